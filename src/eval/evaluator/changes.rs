//! Brings the tables up to date with what was asserted and retracted, and records what that changes.

use std::sync::Arc;

use super::{Evaluator, Known};
use crate::compile::{AccessHint, PredicateId, Program, TableId, Withdrawn};
use crate::diagnostic::Error;
use crate::eval::lookup::Lookup;
use crate::eval::storage::Table;
use crate::term::{TermId, Terms};

impl Evaluator {
    /// Stores the new facts, and drops what rests on a predicate with new rules, which the compiled ones don't know of.
    pub fn take_changes(&mut self, program: &mut Program, terms: &mut Terms) -> Result<(), Error> {
        self.take_changes_returning(None, program, terms).map(drop)
    }

    /// Likewise, and gives back the new rows of one predicate, as they came.
    pub fn take_changes_returning(
        &mut self,
        wanted: Option<PredicateId>,
        program: &mut Program,
        terms: &mut Terms,
    ) -> Result<Vec<TermId>, Error> {
        program.wake(terms)?;
        let is_outdated = self.fixpoint.consulted.is_outdated(program, terms);
        program.conclusions.changed = Default::default();
        let mut redefined = std::mem::take(&mut program.redefined);
        redefined.retain(|&predicate| self.fixpoint.goals.rest_on(predicate));
        if is_outdated || !program.emptied.is_empty() || self.fixpoint.is_worn() {
            self.reset();
        } else if !redefined.is_empty() {
            match self.fixpoint.invalidate(&redefined, &program.predicates) {
                Some(goals) => self.lookups.retain(|_, lookup| !goals.contains(&lookup.goal)),
                None => self.reset(),
            }
            self.schedules.clear();
            self.domains.clear();
        }
        self.fixpoint.catch_up_with(&program.predicates);
        for predicate in program.emptied.drain(..) {
            let table = &mut self.fixpoint.tables[TableId::Facts(predicate)];
            *table = Table::new(table.width());
        }
        self.fixpoint.dred.spent = 0;
        if program.new_facts.keys().any(|&predicate| self.fixpoint.up_to_date.is_sensitive(predicate))
            && self.fixpoint.expect_late_rows(terms).is_err()
        {
            self.reset();
        }
        let mut returned = Vec::new();
        for (predicate, cells) in program.new_facts.drain().filter(|(_, cells)| !cells.is_empty()) {
            self.fixpoint.tables.offer(TableId::Facts(predicate), &cells, terms);
            if wanted == Some(predicate) {
                returned = cells;
            }
        }
        self.fixpoint.deliver_all();
        self.fixpoint.report_bytes();
        Ok(returned)
    }

    /// Takes out facts and rules, and all that rested only on them.
    pub fn withdraw(&mut self, withdrawn: &Withdrawn, terms: &mut Terms) {
        let up_to_date = &self.fixpoint.up_to_date;
        let is_sensitive = withdrawn.rows.keys().any(|&predicate| up_to_date.is_sensitive(predicate))
            || withdrawn.has_clauses() && up_to_date.has_sensitive();
        let begun = if is_sensitive { self.fixpoint.expect_late_rows(terms) } else { Ok(()) };
        if begun.and_then(|()| self.fixpoint.withdraw(withdrawn, terms)).is_err() {
            self.reset();
            for (&predicate, cells) in &withdrawn.rows {
                self.fixpoint.tables[TableId::Facts(predicate)].remove_any(cells, terms);
            }
        }
    }

    fn whole(&self, predicate: PredicateId, program: &Program) -> Option<Arc<Lookup>> {
        let known = Known::from_elem(false, program.predicates[predicate].key.arity);
        self.lookups.get(&(predicate, known, AccessHint { rare: true, varying: None })).cloned()
    }

    /// Starts to record the changes to a predicate that has just been asked for in full.
    pub fn start_journal(&mut self, predicate: PredicateId, program: &Program) {
        if let Some(lookup) = self.whole(predicate, program) {
            self.fixpoint.tables[lookup.answers].start_journal();
        }
    }

    /// The rows that it has gained since, unless there was a fresh start.
    pub fn take_news(&mut self, predicate: PredicateId, program: &Program) -> Option<Vec<TermId>> {
        let lookup = self.whole(predicate, program)?;
        let table = &mut self.fixpoint.tables[lookup.answers];
        let mut cells = table.take_news()?;
        lookup.rearrange(&mut cells, table.width());
        Some(cells)
    }
}
