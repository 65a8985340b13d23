//! Regroups a path that was proved link by link, so that its proof is as low as its length allows.

use hashbrown::HashSet;

use super::Explainer;
use super::shortest::{Chosen, shortest};
use crate::compile::{Literal, Pattern, Row, TransitiveRule};
use crate::eval::{Claim, Justification, JustificationGraph, Premises};
use crate::term::TermId;

/// Many answers share more as they are, so regrouping may add only this many links for each justification.
const LINKS_PER_JUSTIFICATION: usize = 2;

/// A transitive rule, and one use of it whose other premises hold for any two legs of the path.
struct Joint {
    rule: TransitiveRule,
    /// A claim for each antecedent that has one.
    premises: Vec<Option<usize>>,
}

impl Explainer<'_> {
    pub(super) fn balance_paths(
        &self,
        graph: &mut JustificationGraph,
        chosen: &[Option<Chosen>],
        roots: &[usize],
    ) -> Vec<Option<Chosen>> {
        let mut pending = roots.to_vec();
        let mut seen = HashSet::new();
        let mut allowance = LINKS_PER_JUSTIFICATION * graph.justifications.len();
        while let Some(top) = pending.pop() {
            let Some(choice) = chosen[top] else { continue };
            if !seen.insert(top) {
                continue;
            }
            let justification = &graph.justifications[choice.justification];
            let Some(joint) = self.joint(justification, graph) else {
                pending.extend(&justification.premises);
                continue;
            };
            let links = self.links_of(top, graph, chosen);
            if links.len() > allowance {
                break;
            }
            allowance -= links.len();
            self.join(&links, &joint, graph);
            pending.extend(links);
        }
        shortest(graph, graph.claims.len())
    }

    /// The rule, if a justification uses a transitive rule with no cost to add up.
    fn transitive_rule(&self, justification: &Justification, graph: &JustificationGraph) -> Option<&TransitiveRule> {
        let predicate = graph.claims[justification.claim].predicate;
        let rule = self.program.transitive_rule(predicate)?;
        (justification.rule.is_some() && rule.composition.cost.is_none()).then_some(rule)
    }

    /// The claims that a path is made of, in order.
    fn links_of(&self, path: usize, graph: &JustificationGraph, chosen: &[Option<Chosen>]) -> Vec<usize> {
        let mut links = Vec::new();
        let mut rest = path;
        while let Some(justification) = chosen[rest].map(|choice| &graph.justifications[choice.justification])
            && let Some(rule) = self.transitive_rule(justification, graph)
        {
            let premise = |leg: usize| rule.clause.body[..leg].iter().filter_map(Literal::predicate).count();
            let [first, second] = rule.composition.legs.map(|leg| justification.premises[premise(leg)]);
            links.push(first);
            rest = second;
        }
        links.push(rest);
        links
    }

    fn joint(&self, justification: &Justification, graph: &JustificationGraph) -> Option<Joint> {
        let rule = self.transitive_rule(justification, graph)?.clone();
        let mut claims = justification.premises.iter().copied();
        let premises = rule.clause.body.iter().map(|literal| literal.predicate().and_then(|_| claims.next())).collect();
        Some(Joint { rule, premises })
    }

    /// The claim for the path of these links, with a justification that joins its halves.
    fn join(&self, links: &[usize], joint: &Joint, graph: &mut JustificationGraph) -> usize {
        let TransitiveRule { clause: rule, composition: shape, .. } = &joint.rule;
        if let &[only] = links {
            return only;
        }
        let (front, back) = links.split_at(links.len() / 2);
        let halves = [self.join(front, joint, graph), self.join(back, joint, graph)];
        let rows: [Row; 2] = halves.map(|half| graph.claims[half].row.clone());
        let mut values: Vec<(&Pattern, TermId)> = Vec::new();
        for (&leg, row) in shape.legs.iter().zip(&rows) {
            values.extend(rule.body[leg].patterns().into_iter().zip(row.iter().copied()));
        }
        let mut premises = Premises::new();
        for (position, (literal, &used)) in rule.body.iter().zip(&joint.premises).enumerate() {
            let Some(used) = used else { continue };
            premises.push(match shape.legs.iter().position(|&leg| leg == position) {
                Some(leg) => halves[leg],
                None => self.with_values(used, literal, &values, graph),
            });
        }
        let mut row = rows[0].clone();
        row[shape.to] = rows[1][shape.to];
        let path = graph.add(Claim::holds(rule.head.relation, row), self.program);
        graph.justify(path, Some(rule.origin.formula), premises);
        path
    }

    /// A premise beside the legs, for other values of the rule's variables. Only a test that two places on the path
    /// differ can get new values, and a shortest path has no place twice, so it holds.
    fn with_values(
        &self,
        premise: usize,
        literal: &Literal,
        values: &[(&Pattern, TermId)],
        graph: &mut JustificationGraph,
    ) -> usize {
        let mut claim = graph.claims[premise].clone();
        for (pattern, argument) in literal.patterns().into_iter().zip(&mut claim.row) {
            if let Some(&(_, value)) = values.iter().find(|(other, _)| *other == pattern) {
                *argument = value;
            }
        }
        let test = graph.add(claim, self.program);
        if test != premise {
            graph.grant(&[test]);
        }
        test
    }
}
