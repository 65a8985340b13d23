//! Regroups a path that was proved link by link, so that its proof is as low as its length allows.

use hashbrown::HashSet;

use super::Inquirer;
use super::search::{Claim, Graph, Premises};
use super::shortest::{Chosen, shortest};
use crate::compile::{Clause, Composition, Literal, Pattern, Row, TransitiveRule};
use crate::diagnostic::Result;
use crate::term::TermId;

/// Many answers share more as they are, so regrouping may add only this many links for each way.
const LINKS_PER_WAY: usize = 2;

/// A transitive rule, and one use of it whose other premises hold for any two legs of the path.
struct Joint {
    rule: Clause,
    shape: Composition,
    /// A node for each antecedent that has one.
    premises: Vec<Option<usize>>,
}

impl Inquirer<'_> {
    pub(super) fn balance(
        &mut self,
        graph: &mut Graph,
        chosen: Vec<Option<Chosen>>,
        roots: &[usize],
    ) -> Result<Vec<Option<Chosen>>> {
        let (mut pending, mut seen, mut allowance) = (roots.to_vec(), HashSet::new(), LINKS_PER_WAY * graph.ways.len());
        while let Some(top) = pending.pop() {
            let Some(Chosen { way, .. }) = chosen[top].filter(|_| seen.insert(top)) else { continue };
            let Some(joint) = self.joint(way, graph) else {
                pending.extend(&graph.ways[way].premises);
                continue;
            };
            let (mut legs, mut rest) = (Vec::new(), top);
            while let Some(next) = chosen[rest].and_then(|chosen| self.legs(chosen.way, graph)) {
                legs.push(next[0]);
                rest = next[1];
            }
            legs.push(rest);
            let Some(left) = allowance.checked_sub(legs.len()) else { break };
            allowance = left;
            self.join(&legs, &joint, graph)?;
            pending.extend(legs);
        }
        Ok(shortest(graph, graph.nodes.len()))
    }

    /// The rule and its shape, if a way is a step of a transitive rule with no cost to add up.
    fn transitive_rule(&self, way: usize, graph: &Graph) -> Option<&TransitiveRule> {
        let way = &graph.ways[way];
        let rule = self.program.transitive_rule(graph.nodes[way.node].predicate)?;
        (way.rule.is_some() && rule.composition.cost.is_none()).then_some(rule)
    }

    fn legs(&self, way: usize, graph: &Graph) -> Option<[usize; 2]> {
        let TransitiveRule { clause: rule, composition: shape, .. } = self.transitive_rule(way, graph)?;
        let premise = |leg: usize| rule.body[..leg].iter().filter_map(Literal::predicate).count();
        Some(shape.legs.map(|leg| graph.ways[way].premises[premise(leg)]))
    }

    fn joint(&self, way: usize, graph: &Graph) -> Option<Joint> {
        let TransitiveRule { clause: rule, composition: shape, .. } = self.transitive_rule(way, graph)?.clone();
        let mut nodes = graph.ways[way].premises.iter().copied();
        let premises = rule.body.iter().map(|literal| literal.predicate().and_then(|_| nodes.next())).collect();
        Some(Joint { rule, shape, premises })
    }

    /// The node for the path of these legs, with a way that joins its halves.
    fn join(&mut self, legs: &[usize], joint: &Joint, graph: &mut Graph) -> Result<usize> {
        let Joint { rule, shape, .. } = joint;
        if let &[only] = legs {
            return Ok(only);
        }
        let (front, back) = legs.split_at(legs.len() / 2);
        let halves = [self.join(front, joint, graph)?, self.join(back, joint, graph)?];
        let rows: [Row; 2] = halves.map(|half| graph.nodes[half].row.clone());
        let values: Vec<(&Pattern, TermId)> = (0..2)
            .flat_map(|leg| rule.body[shape.legs[leg]].patterns().into_iter().zip(rows[leg].iter().copied()))
            .collect();
        let value_of = |pattern: &Pattern| values.iter().find(|pair| pair.0 == pattern).map(|pair| pair.1);
        let mut premises = Premises::new();
        for (position, (literal, &used)) in rule.body.iter().zip(&joint.premises).enumerate() {
            let Some(used) = used else { continue };
            let mut node = graph.nodes[used].clone();
            premises.push(match shape.legs.iter().position(|&leg| leg == position) {
                Some(leg) => halves[leg],
                None => {
                    // Only a test that nodes differ can get new values, and a shortest path has none twice.
                    let arguments = literal.patterns().into_iter().zip(&mut node.row);
                    arguments.for_each(|(pattern, value)| *value = value_of(pattern).unwrap_or(*value));
                    let test = self.node(node.claim, node.predicate, node.row, graph);
                    if test != used {
                        graph.add_way(test, None, Premises::new());
                    }
                    test
                }
            });
        }
        let mut row = rows[0].clone();
        row[shape.to] = rows[1][shape.to];
        let path = self.node(Claim::Holds, rule.head.relation, row, graph);
        graph.add_way(path, Some(rule.origin.formula), premises);
        Ok(path)
    }
}
