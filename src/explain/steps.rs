//! From the chosen ways to the steps of a proof, in the user's own formulas.

use hashbrown::{HashMap, HashSet};

use super::proof::{Draft, RawStep, Reason};
use super::search::{Claim, Graph, Node};
use super::shortest::Chosen;
use super::{Inquirer, filled};
use crate::compile::Name;
use crate::diagnostic::{Code, Error, Result};
use crate::term::TermId;

/// A node's premises with the helpers' rows replaced by theirs, and any of those that a statement made.
#[derive(Default)]
struct Grounds {
    premises: Vec<usize>,
    statement: Option<usize>,
}

fn grounds(start: usize, graph: &Graph, chosen: &[Option<Chosen>]) -> Grounds {
    let (mut grounds, mut pending, mut seen) = (Grounds::default(), vec![start], HashSet::new());
    while let Some(number) = pending.pop() {
        let Some(Chosen { way, .. }) = chosen[number].filter(|_| seen.insert(number)) else { continue };
        let (way, node) = (&graph.ways[way], &graph.nodes[number]);
        if number != start && graph.is_step[number] {
            grounds.premises.push(number);
            continue;
        }
        if !graph.is_step[number] && node.claim == Claim::Holds && way.rule.is_none() {
            grounds.statement = Some(number);
        }
        let mut premises = way.premises.clone();
        if way.needed < premises.len() {
            premises.sort_by_key(|&premise| chosen[premise].map_or(usize::MAX, |chosen| chosen.rank));
            premises.truncate(way.needed);
        }
        pending.extend(premises.into_iter().rev());
    }
    grounds
}

impl Inquirer<'_> {
    pub(super) fn steps(
        &mut self,
        graph: &Graph,
        chosen: &[Option<Chosen>],
        formulas: &[TermId],
        roots: &[usize],
    ) -> Result<Draft> {
        if let Some((&formula, _)) = formulas.iter().zip(roots).find(|&(_, &root)| chosen[root].is_none()) {
            return Err(Error::new(
                Code::NO_PROOF,
                format!("{} is believed, but no proof of it was found", self.terms.get(formula)),
            )
            .with_hint(
                "it may rest on a value that `keep-min` or `keep-max` dropped, or on a procedure's faulty account",
            ));
        }
        let (mut used, mut pending) = (HashMap::new(), roots.to_vec());
        while let Some(number) = pending.pop() {
            used.entry(number).or_insert_with(|| {
                let grounds = grounds(number, graph, chosen);
                pending.extend(&grounds.premises);
                grounds
            });
        }
        let mut order: Vec<usize> = used.keys().copied().filter(|&number| graph.is_step[number]).collect();
        order.sort_unstable_by_key(|&number| chosen[number].map(|chosen| chosen.rank));
        let (mut draft, mut steps, mut by_formula) = (Draft::default(), HashMap::new(), HashMap::new());
        let premises = |number: usize, steps: &HashMap<usize, usize>| -> Vec<usize> {
            let mut seen = HashSet::new();
            used[&number].premises.iter().map(|premise| steps[premise]).filter(|&step| seen.insert(step)).collect()
        };
        for number in order {
            let node = &graph.nodes[number];
            let (wff, premises) = (self.formula_of(node)?, premises(number, &steps));
            // A path of one link is that link.
            if let [only] = premises[..]
                && draft.steps[only].wff == wff
            {
                steps.insert(number, only);
                continue;
            }
            let rule = chosen[number].and_then(|chosen| graph.ways[chosen.way].rule);
            let stated = used[&number].statement.map(|row| &graph.nodes[row]);
            let statement = self.statement_of(node, wff, rule, stated);
            let reason = match (node.claim, statement) {
                (Claim::Holds, Some(statement)) if statement != wff && !self.terms.has_sets(statement) => Reason::Rule,
                (Claim::Holds | Claim::Tally { .. }, _) => Reason::Hypothesis,
                (Claim::Call(_), _) => Reason::Procedure,
                (Claim::Absent, _) => Reason::Unproven,
                (Claim::Fold, _) => Reason::Fold,
            };
            let remarks = graph.remarks.get(&number).cloned().unwrap_or_default();
            let step = *by_formula.entry((wff, reason)).or_insert_with(|| {
                draft.steps.push(RawStep { wff, reason, statement, premises, remarks });
                draft.steps.len() - 1
            });
            steps.insert(number, step);
        }
        for (&wff, &root) in formulas.iter().zip(roots) {
            let premises = if graph.is_step[root] { vec![steps[&root]] } else { premises(root, &steps) };
            match premises[..] {
                [only] if draft.steps[only].wff == wff => draft.roots.push(only),
                _ => {
                    draft.roots.push(draft.steps.len());
                    draft.steps.push(RawStep {
                        wff,
                        reason: Reason::Parts,
                        statement: None,
                        premises,
                        remarks: Vec::new(),
                    });
                }
            }
        }
        Ok(draft)
    }

    /// The statement behind a step. A row that a statement made, `stated`, names it.
    fn statement_of(&self, node: &Node, wff: TermId, rule: Option<TermId>, stated: Option<&Node>) -> Option<TermId> {
        let (predicate, statements) = (&self.program.predicates[node.predicate], &self.program.statements);
        let part = match (stated, rule, predicate.key.name) {
            _ if node.claim != Claim::Holds => return None,
            (Some(stated), ..) if self.program.predicates[stated.predicate].key.name == Name::Helper => {
                return stated.row.first().copied();
            }
            (Some(stated), ..) => return stated.row.last().copied(),
            (_, Some(_), _) => return rule,
            (.., Name::User(_) | Name::Links(_)) => return None,
            (.., Name::Sets(_)) => self.terms.parts(*node.row.last()?)?.1[0],
            _ => wff,
        };
        let mut holders = statements.formulas().filter(|&statement| self.terms.mentions(statement, part));
        statements.contains(part).then_some(part).or_else(|| holders.next())
    }

    /// The formula that a node stands for.
    pub(super) fn formula_of(&mut self, node: &Node) -> Result<TermId> {
        let predicate = &self.program.predicates[node.predicate];
        let row = &node.row[..];
        let formula = match (predicate.key.name, &predicate.meaning) {
            // A set with no variables in it is named by the formula itself.
            (Name::Sets(_), _) if let Some((_, &[set])) = row.last().and_then(|&name| self.terms.parts(name)) => set,
            (Name::User(_) | Name::Sets(_) | Name::Links(_), _) => predicate.key.fact(row, self.terms)?,
            (_, Some(meaning)) => {
                let value = |var| meaning.columns.binary_search(&var).map_or(TermId::HOLE, |column| row[column]);
                filled(&meaning.formula, &value, self.terms)?
            }
            _ => row.last().copied().unwrap_or(TermId::HOLE),
        };
        match (node.claim, self.terms.parts(formula)) {
            (Claim::Call(denied), _) => Ok(formula.negated_if(denied)),
            (Claim::Absent, _) => {
                let unproven = self.terms.text("unproven")?;
                self.terms.application(unproven, &[formula])
            }
            (Claim::Fold, Some((form, [parts @ .., _]))) => {
                let parts = [parts, &row[row.len() - 1..]].concat();
                self.terms.compound(form, &parts)
            }
            _ => Ok(formula),
        }
    }
}
