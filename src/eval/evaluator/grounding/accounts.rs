//! The justification of a call: what its procedure's account names.

use super::Grounder;
use super::graph::{Claim, ClaimKind, JustificationGraph, Premises};
use crate::compile::{PredicateId, Row};
use crate::diagnostic::Result;
use crate::eval::fault::Fault;
use crate::procedure::{Basis, Item};
use crate::term::TermId;

impl Grounder<'_> {
    pub(super) fn expand_calls(
        &mut self,
        group: &[usize],
        procedure: PredicateId,
        denied: bool,
        graph: &mut JustificationGraph,
    ) -> Result<(), Fault> {
        let is_open = |&number: &usize| denied && graph.claims[number].row.iter().any(|&id| self.terms.has_holes(id));
        let (open, closed): (Vec<usize>, Vec<usize>) = group.iter().copied().partition(is_open);
        graph.grant(&open);
        let Some(helper) = self.program.account(procedure, denied, self.site) else { return Ok(()) };
        if closed.is_empty() {
            return Ok(());
        }
        let width = self.program.predicates[procedure].key.arity;
        for (&claim, cells) in closed.iter().zip(self.rows(&closed, helper, width, &[], graph)?) {
            let mut rows: Vec<&[TermId]> = cells.chunks_exact(width + 3).map(|row| &row[width..]).collect();
            rows.sort_unstable();
            if rows.is_empty() && matches!(graph.claims[claim].kind, ClaimKind::Call { in_expression: true, .. }) {
                graph.is_step[claim] = false;
            }
            let items = rows.into_iter().filter_map(|row| Item::read(row[1], row[2], self.terms)).collect();
            self.add_account(claim, items, graph)?;
        }
        Ok(())
    }

    fn add_account(&mut self, call: usize, items: Vec<Item>, graph: &mut JustificationGraph) -> Result<()> {
        let mut own = Premises::new();
        let mut steps = Vec::new();
        for item in items {
            match item {
                Item::Because(formula) => own.push(self.add_formula(formula, graph)?),
                Item::Remark(text) => graph.remarks.entry(call).or_default().push(text),
                Item::Step { formula, basis: Basis::Believed, .. } => steps.push(self.add_formula(formula, graph)?),
                Item::Step { formula, basis, premises } => {
                    let row = Row::from_slice(&[formula, TermId(graph.claims.len() as u32)]);
                    let claim = Claim { kind: ClaimKind::Shown(basis), predicate: graph.claims[call].predicate, row };
                    let step = graph.add(claim, self.program);
                    graph.justify(
                        step,
                        None,
                        premises.into_iter().filter_map(|premise| steps.get(premise).copied()).collect(),
                    );
                    steps.push(step);
                }
                Item::BecauseOf(step) => own.extend(steps.get(step).copied()),
                Item::RemarkOn(step, text) if let Some(&step) = steps.get(step) => {
                    graph.remarks.entry(step).or_default().push(text)
                }
                Item::RemarkOn(..) => {}
            }
        }
        graph.justify(call, None, own);
        Ok(())
    }
}
