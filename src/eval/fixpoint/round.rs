//! One round: the tables take their new rows, and the rules that read them run.

use super::Fixpoint;
use super::rule_state::{Inbox, Output};
use crate::compile::{Head, Literal, TableId, Task};
use crate::eval::exec::{Datafrog, Derived, Executor, Leeway, Run, Source};
use crate::eval::fault::Fault;
use crate::eval::storage::{PARALLEL_ROWS, Subscriber};
use crate::term::Terms;

/// The limits on time and memory are checked once in this many rounds.
pub(super) const CHECKED_ROUNDS: usize = 64;

impl Fixpoint {
    /// Stores the offered rows while no rule is running, which only fills inboxes.
    pub fn deliver_all(&mut self) {
        while self.advance_tables() {}
    }

    /// Ends a round and starts the next. Returns whether any table had new rows.
    #[inline]
    pub(super) fn round(&mut self, terms: &mut Terms) -> Result<bool, Fault> {
        let has_changed = self.advance_tables();
        let changed = std::mem::take(&mut self.changed);
        self.run_readers(&changed, None, terms)?;
        self.changed = changed;
        Ok(has_changed)
    }

    /// Likewise, but datafrog goes on by itself for as many rounds as it has the leeway for. Returns their number.
    pub(super) fn iterate(&mut self, leeway: Leeway, terms: &mut Terms) -> Result<usize, Fault> {
        if !self.advance_tables() {
            return Ok(0);
        }
        let mut datafrog = Datafrog::default();
        let rounds = datafrog.iterate(&self.changed.clone(), leeway, |changed, datafrog| {
            if self.round.is_multiple_of(CHECKED_ROUNDS) {
                self.runner.watch.add_progress(CHECKED_ROUNDS);
                terms.report_bytes();
                self.runner.watch.check_room(datafrog.bytes())?;
            }
            self.run_readers(changed, Some(datafrog), terms)
        });
        for Derived { table, stable, recent } in datafrog.into_derived() {
            // The running rules have seen the stable rows, so only the others are told of those.
            if rounds.is_ok() && !stable.is_empty() {
                self.tables.offer(table, &stable, terms);
                drop(stable);
                self.advance(table);
            }
            if !recent.is_empty() {
                self.tables.offer(table, &recent, terms);
            }
        }
        rounds
    }

    /// Has each table keep its new rows, and returns whether any had some.
    #[inline]
    pub(super) fn advance_tables(&mut self) -> bool {
        self.changed.clear();
        let mut touched = std::mem::take(&mut self.tables.touched);
        touched.retain(|&id| {
            let has_changed = self.advance(id);
            self.tables[id].is_touched = has_changed;
            has_changed
        });
        self.changed.extend(&touched);
        self.tables.touched = touched;
        !self.changed.is_empty()
    }

    /// Has a table keep its new rows, gives them to its readers that are not running, and returns whether there were any.
    #[inline]
    fn advance(&mut self, id: TableId) -> bool {
        let table = &mut self.tables[id];
        let started = self.runner.profiler.is_some().then(|| self.runner.watch.now());
        let added = table.advance(&self.runner.thresholds);
        if let (Some(profiler), Some(started)) = (&mut self.runner.profiler, started) {
            profiler.table_advanced(id, self.runner.watch.since(started));
        }
        if added == 0 {
            return false;
        }
        if let TableId::Derived(_) = id {
            self.derived_rows += added;
            self.runner.kept_rows += added;
            self.derived_cells += added * table.width();
        }
        if self.dred.is_on {
            self.note_late_rows(id);
        }
        self.deliver(id, added);
        true
    }

    #[inline]
    fn deliver(&mut self, id: TableId, rows: usize) {
        let table = &self.tables[id];
        for &Subscriber { task, position } in &table.subscribers.readers {
            match task {
                Task::Rule(rule) if self.rules[rule].is_running => {}
                Task::Rule(rule) => {
                    self.up_to_date.note_work(rule);
                    if let Some(cells) = self.rules[rule].room(position, rows, table, &self.runner.thresholds) {
                        table.append_recent(cells);
                    }
                }
                Task::Calls(procedure) => self.calls[procedure].receive(position, table, self.dred.is_on),
            }
        }
    }

    /// Runs each running rule on the new rows of these tables.
    #[inline]
    fn run_readers(
        &mut self,
        changed: &[TableId],
        mut iteration: Option<&mut (dyn Executor + '_)>,
        terms: &mut Terms,
    ) -> Result<(), Fault> {
        self.round += 1;
        for &id in changed {
            for reader in 0..self.tables[id].subscribers.readers.len() {
                let Subscriber { task, position } = self.tables[id].subscribers.readers[reader];
                if let Task::Rule(rule) = task
                    && self.rules[rule].is_running
                {
                    self.run_rule(rule, Source::Recent(position), iteration.as_deref_mut(), terms)?;
                }
            }
        }
        Ok(())
    }

    /// Checks the number of rows, and keeps the count of their bytes up to date.
    #[inline]
    pub(super) fn check_derived_facts(&mut self) -> Result<(), Fault> {
        if self.derived_rows >= self.next_report {
            self.report_bytes();
        }
        Fault::check_derived_facts(self.runner.kept_rows, &self.runner.watch.limits)
    }

    /// Runs a rule on the rows that it has not seen.
    pub(super) fn empty_inbox(&mut self, rule: usize, terms: &mut Terms) -> Result<(), Fault> {
        let Some(Inbox(inbox)) = self.rules[rule].take_inbox(&self.goals.logical.rules[rule], &self.tables) else {
            return self.run_rule(rule, Source::All, None, terms);
        };
        for (position, cells) in &inbox {
            self.run_rule(rule, Source::Listed(*position, cells), None, terms)?;
        }
        Ok(())
    }

    pub(super) fn run_rule(
        &mut self,
        number: usize,
        source: Source<'_>,
        iteration: Option<&mut (dyn Executor + '_)>,
        terms: &mut Terms,
    ) -> Result<(), Fault> {
        let rules = &self.goals.logical;
        let rule = &rules.rules[number];
        let state = &mut self.rules[number];
        state.has_run = true;
        if let Some(pace) = self.meter.pace {
            self.runner.most_effort = (pace.cuts_any_rule || state.is_contested).then_some(pace.longest_run);
        }
        let delta = source.delta().filter(|&position| matches!(rule.body.get(position), Some(Literal::Atom(_))));
        let run = match source {
            Source::Listed(position, cells) if delta.is_none() => {
                let Some(run) = self.dred.rederiving(rules, number, position, cells, &self.tables) else {
                    return Ok(());
                };
                run
            }
            _ => Run { rule, plans: &mut state.plans, source, sink: None },
        };
        let made = match self.runner.run_in(iteration, rules, run, &mut self.tables, terms) {
            Ok(made) => made,
            Err(fault) => {
                self.note_failure(number, delta);
                return Err(fault);
            }
        };
        state.effort += made.effort;
        self.meter.effort += made.effort;
        if let Head::Table(head) = &rule.head
            && made.rows > 0
        {
            self.tables.touch(head.relation);
            state.output = Output { rows: state.output.rows + made.rows, round: self.round, delta };
            if made.rows >= PARALLEL_ROWS {
                let bytes = self.tables.touched.iter().map(|&id| self.tables[id].prospect().bytes).sum();
                self.runner.watch.check_room(bytes)?;
            }
        }
        if made.is_cut {
            self.cut_short(number);
        }
        Ok(())
    }

    pub(super) fn note_failure(&mut self, rule: usize, delta: Option<usize>) {
        let output = &mut self.rules[rule].output;
        *output = Output { round: self.round, delta, ..*output };
        self.failed_rule = Some(rule);
    }

    /// A rule that has used up its allowance must run on all rows next time.
    pub(super) fn cut_short(&mut self, rule: usize) {
        self.rules[rule].inbox = None;
        self.is_cut = true;
    }
}
