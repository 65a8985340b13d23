//! Runs a query's stages for as long as its answers need, and reverses the speculations that go badly.

use std::sync::Arc;

use super::budget::Budget;
use super::race::Race;
use super::rival::Asked;
use super::schedules::Agenda;
use super::{Evaluator, Requests};
use crate::compile::{AccessHint, Program, Schedule};
use crate::diagnostic::ErrorKind;
use crate::eval::fault::Fault;
use crate::eval::fixpoint::{Halt, StageEnd};
use crate::eval::lookup::Lookup;
use crate::eval::storage::Tables;
use crate::term::Terms;

/// The first slice of rounds for a proof's requests, in which most recursions that do end will.
const PATIENT_SLICE: usize = 64;

/// Likewise for a question with no variables, which has only one answer to stop at.
const GROUND_SLICE: usize = 3;

/// The most rows in one slice, for a listing that may be endless.
const LISTING_ROWS: usize = 1 << 20;

impl Evaluator {
    /// Derives what the requests need of stratified clauses. Returns where the rows are, and whether it stopped short.
    pub(super) fn derive(
        &mut self,
        requests: &Requests<'_>,
        mut budget: Budget,
        program: &mut Program,
        terms: &mut Terms,
    ) -> Result<(Arc<Lookup>, bool), Fault> {
        self.take_changes(program, terms)?;
        let hint = if budget.is_question { self.access_hint(requests, program) } else { AccessHint::default() };
        let &Requests { predicate, known, .. } = requests;
        loop {
            budget.running = None;
            let lookup = self.lookup(predicate, known, hint, program, terms);
            let mark = terms.mark();
            let attempt = lookup.map_err(Halt::from).and_then(|lookup| {
                if (budget.patience.is_some() || requests.is_ground()) && self.fixpoint.goals.may_be_endless(predicate)
                {
                    budget.enough = Some(if budget.wants_all { usize::MAX } else { 1 });
                }
                // Until a repair has run its course, some of the rows may be wrong.
                if budget.enough.is_some() && self.fixpoint.dred.is_on {
                    return Err(Halt::BeyondRepair);
                }
                let is_complete = self.attempt(&lookup, Asked { requests, hint }, &mut budget, program, terms)?;
                Ok((lookup, !is_complete))
            });
            // Only the tables, which are about to be forgotten, hold the terms that a runaway has built.
            if matches!(&attempt, Err(Halt::Fault(fault)) if fault.error.kind() != ErrorKind::Input && fault.cited.is_empty())
            {
                terms.roll_back(mark);
                program.recursions.forget_misses();
            }
            let limit = match attempt {
                Ok(found) => return Ok(found),
                Err(Halt::Unprepared(procedure)) => {
                    self.prepare_reads(procedure, program, terms).inspect_err(|_| self.reset())?;
                    continue;
                }
                Err(Halt::Overdeleted | Halt::Outrun) => continue,
                Err(Halt::BeyondRepair) => {
                    self.reset();
                    continue;
                }
                Err(Halt::OutOfTurn) => None,
                Err(Halt::Fault(fault)) if fault.error.kind() == ErrorKind::Limit && budget.running.is_some() => {
                    Some(fault)
                }
                Err(Halt::Fault(fault)) => return Err(self.give_up(fault)),
            };
            self.reset();
            if let Some(turns) = budget.running.map(|running| &mut budget.turns[running])
                && (!turns.pass(&mut self.reversals, limit) || self.watch().check_signals().is_err())
                && let Some(fault) = turns.first_limit.take()
            {
                return Err(self.give_up(fault));
            }
        }
    }

    fn give_up(&mut self, fault: Fault) -> Fault {
        self.reset();
        self.reversals.clear();
        fault
    }

    pub(super) fn demand(&mut self, lookup: &Lookup, requests: &Requests<'_>, terms: &Terms) {
        for (table, row) in requests.each().filter_map(|request| lookup.demand(request)) {
            if !self.fixpoint.tables[table].contains(&row) {
                self.fixpoint.tables.offer(table, &row, terms);
            }
        }
        self.fixpoint.deliver_all();
    }

    /// Makes the requests and works on them, and returns whether to the end.
    fn attempt(
        &mut self,
        lookup: &Lookup,
        asked: Asked<'_>,
        budget: &mut Budget,
        program: &Program,
        terms: &mut Terms,
    ) -> Result<bool, Halt> {
        self.demand(lookup, asked.requests, terms);
        while !self.fixpoint.up_to_date.has(lookup.goal) {
            let may_stop_early = budget.enough.is_some();
            let Agenda { schedule, goals } = self.agenda(lookup.goal, may_stop_early, program, terms)?;
            if budget.is_question && (!may_stop_early || asked.requests.is_ground()) {
                self.weigh_fan_out(&schedule, asked, program, terms)?;
            }
            let has =
                |enough, tables: &Tables| asked.requests.each().all(|request| lookup.count(request, tables) >= enough);
            if !self.run_stages(&schedule, asked, has, budget, program, terms)? {
                return Ok(false);
            }
            let Some(goals) = goals else { break };
            self.fixpoint.note_run(&goals);
            if !self.fixpoint.up_to_date.has(lookup.goal) {
                self.schedules.note_demanding(lookup.goal);
            }
        }
        Ok(true)
    }

    /// Returns whether the stages ran to their end. If some rows are enough, they take turns in growing slices of rounds.
    fn run_stages(
        &mut self,
        schedule: &Schedule,
        asked: Asked<'_>,
        has: impl Fn(usize, &Tables) -> bool,
        budget: &mut Budget,
        program: &Program,
        terms: &mut Terms,
    ) -> Result<bool, Halt> {
        let mut slice = match (budget.enough, budget.patience) {
            (None, _) => usize::MAX,
            // To stop short of the fixpoint leaves the rules busy for every later question.
            (Some(_), None) if asked.requests.is_ground() => GROUND_SLICE,
            (Some(_), None) => 1,
            (Some(_), Some(_)) => PATIENT_SLICE,
        };
        let mut allowance = program.thresholds.first_allowance;
        let mut race = None;
        loop {
            let mut is_complete = true;
            let mut is_cut = false;
            for (number, stage) in schedule.stages.iter().enumerate() {
                let turn = budget.begin_stage(&stage.speculative, &self.reversals, &program.thresholds);
                let rounds = if stage.must_finish { turn.rounds } else { turn.rounds.min(slice) };
                let wanted = (budget.enough.is_some() && !stage.must_finish).then_some(allowance);
                let rows = wanted.into_iter().chain(turn.rows).min();
                // Under another budget, or in a repair, the stage has other reasons to stop and to go on.
                if stage.is_contested && rounds == usize::MAX && rows.is_none() && !self.fixpoint.dred.is_on {
                    let race = race.get_or_insert_with(|| Race::new(schedule, asked, &mut self.fixpoint));
                    race.run(number, self, &mut budget.settled, program, terms)?;
                    continue;
                }
                self.fixpoint.runner.allowance = rows;
                let end = self.fixpoint.run(stage, rounds, program, terms)?;
                let is_turn_over = match end {
                    StageEnd::Fixpoint | StageEnd::Paused => false,
                    StageEnd::OutOfRounds => rounds == turn.rounds,
                    StageEnd::OutOfRows => rows == turn.rows,
                };
                if is_turn_over && budget.running.is_some() {
                    return Err(Halt::OutOfTurn);
                }
                is_cut |= end == StageEnd::OutOfRows;
                is_complete &= end == StageEnd::Fixpoint;
            }
            if is_complete
                || budget.enough.is_some_and(|enough| has(enough, &self.fixpoint.tables))
                || budget.patience.is_some_and(|patience| slice >= patience)
                || budget.wants_all && is_cut && allowance >= LISTING_ROWS
            {
                return Ok(is_complete);
            }
            if is_cut {
                allowance = allowance.saturating_mul(2);
            } else {
                slice = slice.saturating_add(slice.div_ceil(4));
            }
        }
    }
}
