//! What an executor is given to do, and what it reports.

use std::time::Duration;

use crate::compile::{Head, Refusal, Rule};
use crate::diagnostic::Diagnostic;
use crate::eval::fault::Fault;
use crate::eval::operators::{CallLog, Runtime};
use crate::eval::plan::Plan;
use crate::eval::storage::{Table, Tables};
use crate::term::{TermId, Terms};

pub(crate) trait Executor {
    /// Sends the source's rows through the plan, and the head's rows to their sink.
    fn execute(&mut self, job: Job<'_>) -> Result<Report, Fault>;
}

/// One run of one plan.
pub(crate) struct Job<'a> {
    pub rule: &'a Rule,
    pub plan: &'a Plan,
    pub source: Source<'a>,
    /// Where the rows go, if not to the head's table.
    pub sink: Option<&'a Table>,
    pub tables: &'a mut Tables,
    pub terms: &'a mut Terms,
    pub runtime: Runtime<'a>,
}

impl Job<'_> {
    /// Readies the range indexes that the plan searches, for about this many source rows.
    #[inline]
    pub fn prepare_range_indexes(&mut self, rows: usize) -> Result<(), Fault> {
        for step in &self.plan.steps {
            if let Some((table, within)) = step.action.range_search() {
                let tries = within.tries.saturating_mul(rows.max(1));
                self.tables[table].prepare_range_index(&within.order, tries, self.terms, self.runtime.watch)?;
            }
        }
        Ok(())
    }
}

/// The rows that a run starts from.
#[derive(Clone, Copy)]
pub(crate) enum Source<'a> {
    All,
    /// The last round's rows of the atom at this position.
    Recent(usize),
    /// These rows of the atom at this position, end to end.
    Listed(usize, &'a [TermId]),
    /// Likewise, but its table need not have them.
    Foreign(usize, &'a [TermId]),
}

impl Source<'_> {
    /// The position of the atom that the rows are for.
    pub fn delta(self) -> Option<usize> {
        match self {
            Self::All => None,
            Self::Recent(position) | Self::Listed(position, _) | Self::Foreign(position, _) => Some(position),
        }
    }
}

/// Where a plan's rows go.
#[derive(Clone, Copy)]
pub(crate) enum Sink<'a> {
    Table(&'a Table),
    Refusal(&'a Refusal),
}

impl<'a> Sink<'a> {
    pub fn new(rule: &'a Rule, other: Option<&'a Table>, tables: &'a Tables) -> Self {
        match &rule.head {
            Head::Table(head) => Self::Table(other.unwrap_or(&tables[head.relation])),
            Head::Refusal(refusal) => Self::Refusal(refusal),
        }
    }
}

/// The calls that one step has made, if a profile wants them.
pub(crate) struct StepCalls {
    pub step: usize,
    pub calls: usize,
    pub time: Duration,
}

/// What a run leaves besides its rows.
#[derive(Default)]
pub(crate) struct Report {
    /// How many it made, repeats included.
    pub rows: usize,
    /// How many rows went into its steps or came out of them.
    pub effort: usize,
    /// Whether it used up its allowance, so that some rows may be missing.
    pub is_cut: bool,
    pub notes: Vec<Diagnostic>,
    pub calls: Vec<StepCalls>,
}

impl Report {
    pub fn add_calls(&mut self, step: usize, mut log: CallLog) {
        self.is_cut |= log.is_cut;
        self.notes.append(&mut log.notes);
        if log.calls > 0 {
            self.calls.push(StepCalls { step, calls: log.calls, time: log.time });
        }
    }

    /// Adds the report of another thread.
    pub fn absorb(&mut self, mut other: Self) {
        self.rows += other.rows;
        self.effort += other.effort;
        self.is_cut |= other.is_cut;
        self.notes.append(&mut other.notes);
        self.calls.append(&mut other.calls);
    }
}
