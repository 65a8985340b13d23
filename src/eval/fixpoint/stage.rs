//! Runs one stage of a schedule: rounds until all is quiet, and then whatever had to wait for that.

use super::Fixpoint;
use super::halt::Halt;
use super::pace::Pace;
use super::round::CHECKED_ROUNDS;
use super::tiny_rounds::Patience;
use crate::compile::{Program, Stage, Task};
use crate::diagnostic::{Code, Error};
use crate::eval::exec::Leeway;
use crate::eval::fault::Fault;
use crate::eval::storage::Table;
use crate::eval::tabling::{CallBatch, Calls};
use crate::limits::ROUNDS_PER_FACT;
use crate::term::Terms;
use crate::tuning::Engine;

/// How a run of a stage has ended. Short of the fixpoint, the next run goes on from there.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum StageEnd {
    Fixpoint,
    OutOfRounds,
    /// The runner's allowance is used up.
    OutOfRows,
    /// It has gone as far as its pace lets it.
    Paused,
}

impl Fixpoint {
    /// Runs a stage for at most this many `rounds`.
    pub fn run(
        &mut self,
        stage: &Stage,
        rounds: usize,
        program: &Program,
        terms: &mut Terms,
    ) -> Result<StageEnd, Halt> {
        for &rule in &stage.monotone {
            self.rules[rule].is_running = true;
        }
        self.first_round = self.round.saturating_sub(self.meter.paused_rounds);
        self.is_cut = false;
        let result = match self.run_rounds(stage, rounds, program, terms) {
            Err(Halt::Fault(fault)) => Err(self.blame(fault, program, terms).into()),
            other => other,
        };
        for &rule in &stage.monotone {
            self.rules[rule].is_running = false;
        }
        if matches!(result, Ok(StageEnd::OutOfRounds | StageEnd::OutOfRows)) {
            self.deliver_all();
        }
        result
    }

    /// Runs a stage up to its fixpoint or its next pause, and returns whether it is done. After a pause, nothing
    /// else may run on these tables until it goes on.
    pub fn run_paced(&mut self, stage: &Stage, pace: Pace, program: &Program, terms: &mut Terms) -> Result<bool, Halt> {
        self.meter.pace = Some(pace);
        self.runner.allowance = None;
        let end = self.run(stage, usize::MAX, program, terms);
        self.meter.pace = None;
        self.runner.most_effort = None;
        Ok(end? == StageEnd::Fixpoint)
    }

    fn run_rounds(
        &mut self,
        stage: &Stage,
        rounds: usize,
        program: &Program,
        terms: &mut Terms,
    ) -> Result<StageEnd, Halt> {
        let has_no_budget = rounds == usize::MAX && self.runner.allowance.is_none() && self.meter.pace.is_none();
        let most_rows =
            self.runner.allowance.map_or(usize::MAX, |allowance| self.derived_rows.saturating_add(allowance));
        self.overdelete_for_late_rows(stage.monotone.iter().map(|&rule| Task::Rule(rule)), terms)?;
        for &rule in &stage.monotone {
            self.empty_inbox(rule, terms)?;
        }
        let mut done = std::mem::take(&mut self.meter.paused_rounds);
        let mut patience = Patience::new(&self.runner.thresholds);
        loop {
            let more = match self.runner.engine {
                Engine::Tuned => self.advance_rounds(rounds - done, &mut patience, terms)?,
                Engine::Datafrog => self.iterate(self.leeway(done, rounds, most_rows), terms)?,
            };
            if more > 0 {
                terms.report_bytes();
                self.check_limits(done, done + more)?;
                self.look_for_cycles(terms)?;
                done += more;
                self.is_cut |= self.derived_rows > most_rows;
            }
            if self.is_cut {
                return Ok(StageEnd::OutOfRows);
            }
            if more == 0 {
                if !self.run_non_monotone(stage, program, terms)? {
                    return Ok(StageEnd::Fixpoint);
                }
            } else if done == rounds {
                return Ok(StageEnd::OutOfRounds);
            } else if self.effort_left() == 0 {
                self.meter.paused_rounds = done;
                return Ok(StageEnd::Paused);
            } else if has_no_budget {
                self.run_in_order(terms)?;
            }
        }
    }

    /// Runs one round, and then more of them if they have long been tiny. Returns their number.
    #[inline]
    fn advance_rounds(&mut self, most: usize, patience: &mut Patience, terms: &mut Terms) -> Result<usize, Fault> {
        let before = self.derived_rows;
        if !self.round(terms)? {
            return Ok(0);
        }
        if patience.is_over(self.derived_rows - before, &self.runner.thresholds) && most > 1 && !self.is_cut {
            return Ok(1 + self.run_tiny_rounds(most - 1, patience, terms)?);
        }
        Ok(1)
    }

    /// How far datafrog may go by itself, before a budget or a limit could be passed.
    fn leeway(&self, done: usize, most_rounds: usize, most_rows: usize) -> Leeway {
        let limits = &self.runner.watch.limits;
        let next_check = limits.rounds.max(done).next_multiple_of(CHECKED_ROUNDS) + 1;
        let room = limits.derived_facts.saturating_sub(self.runner.kept_rows);
        Leeway {
            rounds: most_rounds.min(next_check) - done,
            rows: most_rows.saturating_sub(self.derived_rows).min(room).min(self.effort_left()),
            growth: 1 << self.runner.thresholds.replan_doublings,
        }
    }

    /// Checks the limits, now that the number of a recursion's rounds has gone from `before` to `rounds`.
    #[inline]
    fn check_limits(&mut self, before: usize, rounds: usize) -> Result<(), Fault> {
        self.check_derived_facts()?;
        // Nothing else is checked but in the first round, and in each one that is a whole period later.
        let last_checked = rounds - (rounds - 1) % CHECKED_ROUNDS;
        if last_checked <= before {
            return Ok(());
        }
        self.runner.watch.add_progress((rounds - before).max(CHECKED_ROUNDS).min(rounds));
        self.runner.watch.check()?;
        if last_checked > self.runner.watch.limits.rounds { self.check_rounds(last_checked) } else { Ok(()) }
    }

    /// The most rounds that one recursion may take.
    pub fn allowed_rounds(&self) -> usize {
        let facts: usize = self.tables.facts.iter().map(Table::len).sum();
        self.runner.watch.limits.rounds + ROUNDS_PER_FACT * facts
    }

    #[cold]
    fn check_rounds(&self, rounds: usize) -> Result<(), Fault> {
        let allowed = self.allowed_rounds();
        if rounds <= allowed {
            return Ok(());
        }
        let message = format!("a recursion is still growing after the limit of {allowed} rounds");
        let hint = if self.changed.iter().any(|&id| self.tables[id].is_subsumptive()) {
            "a kept value can improve for ever, as on a cycle of negative cost"
        } else {
            "if the answers are infinite, bound the rule, or ask for a few with `? (n)`; if not, raise --max-rounds"
        };
        Err(Error::new(Code::ENDLESS_RECURSION, message).with_hint(hint).into())
    }

    /// Of what waits for all below it to be quiet, runs the lowest that has work. Returns whether there was any.
    fn run_non_monotone(&mut self, stage: &Stage, program: &Program, terms: &mut Terms) -> Result<bool, Halt> {
        for stratum in &stage.non_monotone {
            self.overdelete_for_late_rows(stratum.iter().copied(), terms)?;
            for &task in stratum {
                match task {
                    Task::Rule(rule) if self.rules[rule].has_work() => self.empty_inbox(rule, terms)?,
                    Task::Calls(procedure) if self.calls[procedure].is_unprepared() => {
                        return Err(Halt::Unprepared(procedure));
                    }
                    Task::Calls(procedure) if self.calls[procedure].has_ready() => {
                        self.make_calls(procedure, program, terms, Calls::run_ready)?;
                    }
                    _ => continue,
                }
                return Ok(true);
            }
            for &task in stratum {
                if let Task::Calls(procedure) = task
                    && self.make_calls(procedure, program, terms, Calls::run_stalled)?
                {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    fn make_calls<T>(
        &mut self,
        number: usize,
        program: &Program,
        terms: &mut Terms,
        work: fn(&mut Calls, &mut CallBatch<'_>) -> Result<T, Fault>,
    ) -> Result<T, Fault> {
        let Self { goals, tables, runner, calls, consulted, groundings, .. } = self;
        let mut batch =
            CallBatch { procedure: &goals.procedures[number], tables, runner, program, consulted, groundings, terms };
        work(&mut calls[number], &mut batch)
    }
}
