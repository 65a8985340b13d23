//! Taking statements back.

use std::sync::Arc;

use hashbrown::{HashMap, HashSet};

use super::predicate::PredicateId;
use super::program::Program;
use crate::diagnostic::Result;
use crate::term::{TermId, Terms};

impl Program {
    /// Removes statements, and returns the rows that the evaluator must take out for them. If any of
    /// them has clauses of its own, the rest are lowered anew instead.
    pub fn retract(
        &mut self,
        formulas: &HashSet<TermId>,
        terms: &mut Terms,
    ) -> Result<HashMap<PredicateId, Vec<TermId>>> {
        let mut rows: HashMap<PredicateId, Vec<TermId>> = HashMap::new();
        if formulas.is_empty() {
            return Ok(rows);
        }
        let are_rows = formulas.is_subset(&self.statements.as_rows);
        for &formula in formulas.iter().filter(|_| are_rows) {
            let site = self.statements.sites[&formula].clone();
            for (predicate, cells) in self.lower(formula, &site, terms)?.facts {
                rows.entry(predicate).or_default().extend(cells);
            }
        }
        let statements = Arc::make_mut(&mut self.statements);
        statements.in_order.retain(|formula| !formulas.contains(formula));
        for formula in formulas {
            statements.sites.remove(formula);
            statements.as_rows.remove(formula);
        }
        if !are_rows {
            self.lower_again(terms)?;
        }
        Ok(rows)
    }
}
