//! The calls of one tabled procedure: which are ready, which wait, and for what.
//!
//! A batch of calls runs only when all below it is quiet. A call whose read has no answer yet leaves a demand
//! and runs again: in the next batch for a complete read, or when its values have arrived.

mod invoke;
mod outcome;
mod reopen;

use hashbrown::DefaultHashBuilder;

use self::invoke::Scratch;
use self::reopen::Record;
use super::definitions::Consulted;
use super::read_plan::{Grounding, ReadCode, ReadKind, ReadPlan};
use super::watchers::Watchers;
use crate::compile::{Program, TabledProcedure};
use crate::eval::exec::Runner;
use crate::eval::fault::Fault;
use crate::eval::storage::{Table, Tables};
use crate::procedure::WorldKind;
use crate::term::{TermId, Terms, row_width};

/// The subscriber's position for the table of requests. Read plans have the others.
pub(crate) const REQUESTS: usize = usize::MAX;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Status {
    Ready,
    /// For this many values.
    Waiting(u32),
    Done,
}

/// Why a call is made.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Occasion {
    /// It is new, or what it waited for has come.
    Ready,
    /// What it waits for will not come.
    Stalled,
}

struct Progress {
    status: Status,
    runs: u32,
    /// How many of its runs came before a repair made it start over.
    void_runs: u32,
    /// A fingerprint of its answers, or 0 if it has given none.
    answered: u64,
}

/// The state of one procedure's calls.
#[derive(Default)]
pub(crate) struct Calls {
    /// Each call's arguments, end to end.
    arguments: Vec<TermId>,
    progress: Vec<Progress>,
    ready: Vec<u32>,
    spare: Vec<u32>,
    /// Calls that have waited for a value, the latest last. Some may be done since.
    waited: Vec<u32>,
    read_plans: Vec<ReadPlan>,
    /// One of each for each read plan.
    watchers: Vec<Watchers>,
    codes: Vec<Option<ReadCode>>,
    /// Kinds of read that need a plan before the next batch.
    pub unprepared: Vec<ReadKind>,
    /// Atoms that must be grounded before it, each with the events of its worlds.
    pub ungrounded: Vec<(WorldKind, TermId)>,
    scratch: Scratch,
    cells: Vec<TermId>,
    hasher: DefaultHashBuilder,
    record: Record,
}

/// What a batch of calls works on.
pub(crate) struct CallBatch<'a> {
    pub procedure: &'a TabledProcedure,
    pub tables: &'a mut Tables,
    pub runner: &'a mut Runner,
    pub program: &'a Program,
    pub consulted: &'a Consulted,
    pub groundings: &'a [Grounding],
    pub terms: &'a mut Terms,
}

impl Calls {
    /// Whether the evaluator has something to do for the calls that are ready.
    pub fn is_unprepared(&self) -> bool {
        !self.unprepared.is_empty() || !self.ungrounded.is_empty()
    }

    pub fn has_ready(&self) -> bool {
        !self.ready.is_empty()
    }

    /// Takes in the recent rows of the requests, or of a read plan's answers. If rows `may_be_late`, a
    /// value that comes after a call has answered makes it a suspect.
    pub fn receive(&mut self, position: usize, table: &Table, may_be_late: bool) {
        if position == REQUESTS {
            table.append_recent(&mut self.arguments);
            for _ in 0..table.recent_len() {
                self.ready.push(self.progress.len() as u32);
                self.progress.push(Progress { status: Status::Ready, runs: 0, void_runs: 0, answered: 0 });
            }
            return;
        }
        self.cells.clear();
        table.append_recent(&mut self.cells);
        for row in self.cells.chunks_exact(table.width()) {
            self.watchers[position].visit(self.read_plans[position].lookup.key_of_row(row), |watcher| {
                let progress = &mut self.progress[watcher.call as usize];
                let was_awaiting = std::mem::take(&mut watcher.awaiting);
                match progress.status {
                    Status::Done if may_be_late && watcher.run > progress.void_runs => {
                        self.record.suspects.push(watcher.call);
                    }
                    _ if watcher.run != progress.runs => {}
                    Status::Ready => {}
                    Status::Waiting(missing @ 2..) if was_awaiting => progress.status = Status::Waiting(missing - 1),
                    Status::Waiting(_) | Status::Done => {
                        progress.status = Status::Ready;
                        self.ready.push(watcher.call);
                    }
                }
            });
        }
    }

    /// Adds a read plan, and returns its number.
    pub fn add_read_plan(&mut self, plan: ReadPlan) -> usize {
        self.codes.push(plan.kind.code());
        self.read_plans.push(plan);
        self.watchers.push(Watchers::default());
        self.read_plans.len() - 1
    }

    /// Runs the calls that are ready.
    pub fn run_ready(&mut self, batch: &mut CallBatch<'_>) -> Result<(), Fault> {
        let mut ready = std::mem::replace(&mut self.ready, std::mem::take(&mut self.spare));
        ready.sort_unstable();
        for calls in ready.chunks(batch.runner.thresholds.call_batch) {
            if self.unprepared.is_empty() {
                self.run(calls, Occasion::Ready, batch)?;
            } else {
                // The later calls would only find out the same.
                self.ready.extend(calls);
            }
        }
        ready.clear();
        self.spare = ready;
        Ok(())
    }

    /// Tells the latest call that still waits that its value will not come. Returns whether there was one.
    pub fn run_stalled(&mut self, batch: &mut CallBatch<'_>) -> Result<bool, Fault> {
        while let Some(call) = self.waited.pop() {
            if matches!(self.progress[call as usize].status, Status::Waiting(_)) {
                self.run(&[call], Occasion::Stalled, batch)?;
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn arguments(&self, call: u32, arity: usize) -> &[TermId] {
        &self.arguments[call as usize * row_width(arity)..][..arity]
    }
}
