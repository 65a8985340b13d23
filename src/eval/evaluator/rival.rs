//! A second evaluator of one question, which derives some predicates in the other way. It borrows the facts for each turn.

use std::sync::Arc;

use hashbrown::HashMap;

use super::{Evaluator, Requests};
use crate::compile::{AccessHint, Contest, Program, Scc, Schedule, Ways};
use crate::eval::fault::Fault;
use crate::eval::fixpoint::{Halt, Pace};
use crate::term::Terms;

/// What both are to answer.
#[derive(Clone, Copy)]
pub(super) struct Asked<'a> {
    pub requests: &'a Requests<'a>,
    pub hint: AccessHint,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Progress {
    Running,
    /// It has derived all that its changes bear on.
    Won,
    /// It has met a limit.
    Lost,
}

pub(super) struct Rival {
    evaluator: Box<Evaluator>,
    changes: Ways,
    /// It gets one in its first turn.
    schedule: Option<Arc<Schedule>>,
    /// The last stage of each SCC that it has changed.
    last_stages: HashMap<Scc, usize>,
    next_stage: usize,
}

impl Rival {
    pub fn new(leader: &mut Evaluator, changes: Ways, program: &Program) -> Self {
        let mut evaluator = Box::new(Evaluator { reversals: leader.reversals.clone(), ..Evaluator::default() });
        let mut ways = leader.fixpoint.goals.ways().clone();
        ways.extend(&changes);
        let fixpoint = &mut evaluator.fixpoint;
        fixpoint.goals.add_ways(ways);
        fixpoint.runner = leader.fixpoint.runner.twin();
        fixpoint.catch_up_with(&program.predicates);
        Self { evaluator, changes, schedule: None, last_stages: HashMap::new(), next_stage: 0 }
    }

    /// Whether it takes the other way in this contest.
    pub fn changes(&self, contest: &Contest) -> bool {
        self.changes.get(&contest.scc) == Some(&contest.way.other())
    }

    pub fn changed(&self) -> impl Iterator<Item = Scc> {
        self.changes.keys().copied()
    }

    /// Whether it has yet to finish an SCC that it has changed.
    pub fn is_before(&self, scc: Scc) -> bool {
        self.last_stages.get(&scc).is_some_and(|&last| self.next_stage <= last)
    }

    /// Works on until its effort in all is past `until`.
    pub fn take_turn(
        &mut self,
        until: usize,
        longest_run: usize,
        asked: Asked<'_>,
        leader: &mut Evaluator,
        program: &Program,
        terms: &mut Terms,
    ) -> Progress {
        if self.evaluator.fixpoint.effort() >= until {
            return Progress::Running;
        }
        let rows = self.evaluator.fixpoint.derived_rows;
        leader.fixpoint.trade(&mut self.evaluator.fixpoint);
        let progress = self.run(Pace { until, longest_run, cuts_any_rule: true }, asked, program, terms);
        leader.fixpoint.trade(&mut self.evaluator.fixpoint);
        leader.fixpoint.derived_rows += self.evaluator.fixpoint.derived_rows - rows;
        // A fault that the question depends on is one that the leader meets too.
        progress.unwrap_or(Progress::Lost)
    }

    fn run(&mut self, pace: Pace, asked: Asked<'_>, program: &Program, terms: &mut Terms) -> Result<Progress, Halt> {
        let schedule = match &self.schedule {
            Some(schedule) => Arc::clone(schedule),
            None => self.start(asked, program, terms)?,
        };
        let end = self.last_stages.values().max().map_or(schedule.stages.len(), |last| last + 1);
        for stage in &schedule.stages[self.next_stage..end] {
            if !self.evaluator.fixpoint.run_paced(stage, pace, program, terms)? {
                return Ok(Progress::Running);
            }
            self.next_stage += 1;
        }
        Ok(Progress::Won)
    }

    fn start(&mut self, asked: Asked<'_>, program: &Program, terms: &Terms) -> Result<Arc<Schedule>, Fault> {
        let Asked { requests, hint } = asked;
        let lookup = self.evaluator.lookup(requests.predicate, requests.known, hint, program, terms)?;
        self.evaluator.demand(&lookup, requests, terms);
        let schedule = self.evaluator.agenda(lookup.goal, true, program, terms)?.schedule;
        self.last_stages = self.evaluator.fixpoint.goals.last_stages(&schedule);
        self.last_stages.retain(|scc, _| self.changes.contains_key(scc));
        self.schedule = Some(Arc::clone(&schedule));
        Ok(schedule)
    }

    /// Puts its goals and tables in the place of the leader's.
    pub fn replace(
        self,
        leader: &mut Evaluator,
        asked: Asked<'_>,
        program: &Program,
        terms: &Terms,
    ) -> Result<(), Fault> {
        let Evaluator { mut fixpoint, lookups, schedules, .. } = *self.evaluator;
        leader.reset();
        leader.fixpoint.trade(&mut fixpoint);
        fixpoint.derived_rows = leader.fixpoint.derived_rows;
        fixpoint.runner.notes.splice(..0, leader.take_notes());
        leader.fixpoint = fixpoint;
        leader.lookups = lookups;
        leader.schedules = schedules;
        leader.fixpoint.report_bytes();
        leader.lookup(asked.requests.predicate, asked.requests.known, asked.hint, program, terms)?;
        Ok(())
    }
}
