//! Brings the tables up to date with what was asserted and retracted, and records what that changes.

use std::sync::Arc;

use super::{Evaluator, Known};
use crate::compile::{AccessHint, Change, PredicateId, Program, TableId, Withdrawn};
use crate::diagnostic::Error;
use crate::eval::lookup::Lookup;
use crate::eval::storage::Table;
use crate::term::{TermId, Terms};

impl Evaluator {
    /// Stores the new facts, and writes the new rules or drops what they outdate.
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
        let is_outdated = self.outdate_worlds(program) || self.fixpoint.consulted.is_outdated(program, terms);
        program.conclusions.changed = Default::default();
        let redefined = std::mem::take(&mut program.redefined);
        let mut extended = Vec::new();
        if is_outdated || !program.emptied.is_empty() || self.fixpoint.is_worn() || self.fixpoint.is_littered() {
            self.reset();
        } else if !redefined.is_empty() {
            match self.redefine(&redefined, program, terms) {
                Some(predicates) => extended = predicates,
                None => self.reset(),
            }
        }
        self.fixpoint.catch_up_with(&program.predicates);
        for predicate in program.emptied.drain(..) {
            let table = &mut self.fixpoint.tables[TableId::Facts(predicate)];
            *table = Table::new(table.width());
        }
        self.fixpoint.dred.spent = 0;
        if program.new_facts.keys().chain(&extended).any(|&predicate| self.fixpoint.up_to_date.is_sensitive(predicate))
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

    /// Brings the goals up to date with new definitions, unless only a fresh start will do. Returns the predicates whose
    /// tables stay, and may gain rows.
    fn redefine(
        &mut self,
        redefined: &[(PredicateId, Change)],
        program: &Program,
        terms: &Terms,
    ) -> Option<Vec<PredicateId>> {
        let mut changes = self.fixpoint.goals.sort_changes(redefined, &program.predicates);
        if changes.is_empty() {
            return Some(Vec::new());
        }
        self.fixpoint.catch_up_with(&program.predicates);
        self.outdate(&changes.outdated, program)?;
        for &predicate in &changes.newly_derived {
            self.lookups.remove(predicate);
        }
        let environment = program.environment(terms, &self.reversals, &self.fixpoint.tables);
        // A faulty clause is an error only for the questions that need it.
        if self.fixpoint.goals.extend(&mut changes, environment).ok()? {
            return Some(changes.extended());
        }
        self.outdate(&changes.extended(), program)?;
        Some(Vec::new())
    }

    /// Drops the goals of these predicates and of all that rest on them, unless only a fresh start will do.
    pub(super) fn outdate(&mut self, predicates: &[PredicateId], program: &Program) -> Option<()> {
        self.schedules.clear();
        self.domains.clear();
        for predicate in self.fixpoint.invalidate(predicates, &program.predicates)? {
            self.lookups.remove(predicate);
        }
        Some(())
    }

    /// Takes out facts and rules, and all that rested only on them.
    pub fn withdraw(&mut self, withdrawn: &Withdrawn, program: &Program, terms: &mut Terms) {
        self.worlds.forget();
        if !self.fixpoint.groundings.is_empty() {
            self.reset();
        }
        let outdated = self.fixpoint.goals.take_borrowers(withdrawn);
        if !outdated.is_empty() && self.outdate(&outdated, program).is_none() {
            self.reset();
        }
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
        self.lookups.get(predicate, &known, AccessHint { rare: true, varying: None }).cloned()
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
