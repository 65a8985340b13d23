//! DRed, or delete and rederive: keeps what was derived right, when facts go or when a table that was taken as complete grows.
//!
//! Every row that may rest on the change is taken out at once. The rules that could still give one
//! get it in their inboxes, and rederive it when a question next needs them.

mod overdeleted;
mod variants;

use self::overdeleted::Overdeleted;
use self::variants::{Phase, VariantKey, Variants};
use super::Fixpoint;
use super::halt::Halt;
use crate::compile::{LogicalProgram, TableId, Task, Withdrawn};
use crate::eval::exec::{Plans, Run, Source};
use crate::eval::operators::Turnover;
use crate::eval::storage::{Subscriber, Tables};
use crate::eval::tabling::{Calls, REQUESTS};
use crate::term::{TermId, Terms};

/// Repairs may always touch this many times one question's cells, before what they leave behind calls for a fresh start.
const FREE_REPAIRS: usize = 64;

#[derive(Default)]
pub(crate) struct Dred {
    /// Whether a change has been made that could reach a table which was taken as complete.
    pub is_on: bool,
    /// The cells that repairs have touched for this question.
    pub spent: usize,
    /// And since the last fresh start.
    churn: usize,
    variants: Variants,
}

impl Dred {
    /// The run for rows that a repair left in a rule's inbox.
    pub(super) fn rederiving<'a>(
        &'a mut self,
        rules: &LogicalProgram,
        rule: usize,
        position: usize,
        cells: &'a [TermId],
        tables: &Tables,
    ) -> Option<Run<'a>> {
        self.variants.run(rules, VariantKey { rule, position, phase: Phase::Rederive }, cells, tables)
    }
}

impl Fixpoint {
    /// Whether so much has been repaired that spare demands and records weigh more than a fresh start.
    pub fn is_worn(&self) -> bool {
        self.dred.churn > FREE_REPAIRS * self.runner.thresholds.dred_cells + 2 * self.derived_cells
    }

    /// Gets ready for a change to facts that something has taken as complete. What a call learned
    /// through the cache is not on record, so every such call must be made again.
    pub fn expect_late_rows(&mut self, terms: &mut Terms) -> Result<(), Halt> {
        self.dred.is_on = true;
        self.runner.folds.start();
        self.runner.cache.clear();
        let mut overdeleted = self.nothing_overdeleted();
        if self.calls.iter().any(Calls::has_read) {
            for procedure in 0..self.calls.len() {
                let calls = self.calls[procedure].untraceable();
                self.overdelete_calls(procedure, calls, &mut overdeleted, terms)?;
            }
        }
        self.delete(overdeleted, terms)
    }

    /// Takes out these facts and rules, and whatever may rest on them.
    pub fn withdraw(&mut self, withdrawn: &Withdrawn, terms: &mut Terms) -> Result<(), Halt> {
        let mut overdeleted = self.nothing_overdeleted();
        for (&predicate, cells) in &withdrawn.rows {
            overdeleted.add_rows(TableId::Facts(predicate), cells, &self.tables, terms);
        }
        if withdrawn.has_clauses() {
            let rules = self.goals.forget(withdrawn);
            for &rule in &rules {
                self.overdelete_rule(rule, &mut overdeleted, terms)?;
            }
            self.unsubscribe(&rules);
        }
        self.delete(overdeleted, terms)
    }

    /// Tells those that took a table as complete of its last round's rows.
    pub(super) fn note_late_rows(&mut self, id: TableId) {
        let table = &self.tables[id];
        if table.subscribers.complete_readers.is_empty() {
            return;
        }
        let cells = table.recent_rows();
        self.dred.churn += cells.len();
        self.runner.folds.note(id, &cells, table.width(), Turnover::Came);
        for &Subscriber { task, position } in &table.subscribers.complete_readers {
            match task {
                Task::Rule(rule) if self.rules[rule].has_run => {
                    self.rules[rule].late.at(position).extend(&cells);
                    self.up_to_date.note_work(rule);
                }
                Task::Rule(_) => {}
                Task::Calls(procedure) => self.calls[procedure].note_change(position, &cells, table.width()),
            }
        }
    }

    /// Takes out what these tasks derived from the lack of rows that have come since, and halts if
    /// there were any such rows. No table may have pending rows.
    #[inline]
    pub(super) fn overdelete_for_late_rows(
        &mut self,
        tasks: impl Iterator<Item = Task>,
        terms: &mut Terms,
    ) -> Result<(), Halt> {
        if !self.dred.is_on {
            return Ok(());
        }
        let mut overdeleted = self.nothing_overdeleted();
        let mut is_any = false;
        for task in tasks {
            match task {
                Task::Rule(rule) => {
                    for (position, cells) in std::mem::take(&mut self.rules[rule].late).0 {
                        self.overdelete_heads(rule, position, &cells, &mut overdeleted, terms)?;
                        is_any = true;
                    }
                }
                Task::Calls(procedure) => {
                    let calls = self.calls[procedure].take_suspects();
                    is_any |= !calls.is_empty();
                    self.overdelete_calls(procedure, calls, &mut overdeleted, terms)?;
                }
            }
        }
        if !is_any {
            return Ok(());
        }
        self.delete(overdeleted, terms)?;
        Err(Halt::Overdeleted)
    }

    fn nothing_overdeleted(&self) -> Overdeleted {
        Overdeleted::new(self.runner.thresholds.dred_cells.max(self.derived_cells))
    }

    fn spend(&mut self, cells: usize) -> Result<(), Halt> {
        self.dred.spent += cells;
        self.dred.churn += cells;
        let most = self.runner.thresholds.dred_cells.max(self.derived_cells / 4);
        if self.dred.spent > most { Err(Halt::BeyondRepair) } else { Ok(()) }
    }

    /// Overdeletes all that a rule has given.
    fn overdelete_rule(&mut self, number: usize, overdeleted: &mut Overdeleted, terms: &mut Terms) -> Result<(), Halt> {
        if !self.rules[number].has_run {
            return Ok(());
        }
        let rules = &self.goals.logical;
        let Some(variant) = rules.rules[number].overdeleting_all() else { return Ok(()) };
        let run = Run { rule: &variant, plans: &mut Plans::new(&variant), source: Source::All, sink: None };
        overdeleted.add_heads(run, rules, &mut self.runner, &mut self.tables, terms)
    }

    /// Overdeletes what a rule may have derived from these rows of one of its literals.
    fn overdelete_heads(
        &mut self,
        rule: usize,
        position: usize,
        cells: &[TermId],
        overdeleted: &mut Overdeleted,
        terms: &mut Terms,
    ) -> Result<(), Halt> {
        let state = &mut self.rules[rule];
        if !state.has_run {
            return Ok(());
        }
        let rules = &self.goals.logical;
        let literal = &rules.rules[rule].body[position];
        if let Some(key) = literal.atom().filter(|_| literal.needs_complete()) {
            state.post(position, cells, &self.tables[key.relation], &self.runner.thresholds);
            self.up_to_date.note_work(rule);
        }
        let key = VariantKey { rule, position, phase: Phase::Overdelete };
        let Some(run) = self.dred.variants.run(rules, key, cells, &self.tables) else { return Ok(()) };
        overdeleted.add_heads(run, rules, &mut self.runner, &mut self.tables, terms)
    }

    /// Overdeletes what these calls of a tabled procedure have given, and has them made again.
    fn overdelete_calls(
        &mut self,
        procedure: usize,
        mut calls: Vec<u32>,
        overdeleted: &mut Overdeleted,
        terms: &Terms,
    ) -> Result<(), Halt> {
        calls.retain(|&call| overdeleted.add_call(procedure, call));
        if calls.is_empty() {
            return Ok(());
        }
        self.spend(calls.len())?;
        self.runner.cache.clear();
        let spec = &self.goals.procedures[procedure];
        for (table, cells) in self.calls[procedure].reopen(&calls, spec, &mut self.tables, terms) {
            overdeleted.add_rows(table, &cells, &self.tables, terms);
        }
        Ok(())
    }

    /// Follows the overdeleted rows through tables that are still whole, and then takes all those rows out.
    fn delete(&mut self, mut overdeleted: Overdeleted, terms: &mut Terms) -> Result<(), Halt> {
        while let Some((id, cells)) = overdeleted.next(&self.tables) {
            if cells.is_empty() {
                continue;
            }
            self.spend(cells.len())?;
            let width = self.tables[id].width();
            let subscribers = &self.tables[id].subscribers;
            for Subscriber { task, position } in [&subscribers.readers[..], &subscribers.complete_readers[..]].concat()
            {
                match task {
                    Task::Rule(rule) => self.overdelete_heads(rule, position, &cells, &mut overdeleted, terms)?,
                    Task::Calls(_) if position == REQUESTS => {}
                    Task::Calls(procedure) => {
                        self.calls[procedure].note_change(position, &cells, width);
                        let calls = self.calls[procedure].take_suspects();
                        self.overdelete_calls(procedure, calls, &mut overdeleted, terms)?;
                    }
                }
            }
        }
        for (id, cells) in overdeleted.into_rows() {
            self.take_out(id, &cells, terms);
        }
        Ok(())
    }

    /// Removes rows from a table, and asks whatever may still give them to rederive them.
    fn take_out(&mut self, id: TableId, cells: &[TermId], terms: &Terms) {
        self.tables[id].remove(cells, terms);
        let table = &self.tables[id];
        self.runner.folds.note(id, cells, table.width(), Turnover::Went);
        if let TableId::Derived(_) = id {
            self.derived_cells -= cells.len();
            self.runner.kept_rows -= cells.len() / table.width();
        }
        for reader in &table.subscribers.readers {
            if let Task::Rule(rule) = reader.task {
                self.rules[rule].may_have_gone_rows = true;
            }
        }
        for &rule in &table.subscribers.writers {
            let past_body = self.goals.logical.rules[rule].body.len();
            self.rules[rule].post(past_body, cells, table, &self.runner.thresholds);
            self.up_to_date.note_work(rule);
        }
        for (calls, procedure) in self.calls.iter_mut().zip(&self.goals.procedures) {
            if procedure.affirmed == id {
                calls.repeat_those_giving(cells, table.width(), terms);
            }
        }
    }
}
