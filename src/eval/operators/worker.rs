//! What an operator may use besides its row.

use super::running_folds::RunningFolds;
use super::store::Store;
use crate::eval::fault::Fault;
use crate::procedure::Cache;
use crate::tuning::Thresholds;
use crate::watch::Watch;

/// What is the same for every thread of one run of a plan.
#[derive(Clone, Copy)]
pub(crate) struct Runtime<'a> {
    pub cache: &'a Cache,
    pub folds: &'a RunningFolds,
    pub watch: &'a Watch,
    pub thresholds: &'a Thresholds,
    /// The most rows to make, where the question may not need them all.
    pub allowance: Option<usize>,
    /// The most rows to send through steps, where another way may cost less.
    pub most_effort: usize,
    /// How many rows the derived tables have.
    pub kept_rows: usize,
    /// Whether a profile wants the time of each call.
    pub is_timed: bool,
}

impl Runtime<'_> {
    /// Fails if this many more rows would pass the limit.
    pub fn check_derived_facts(&self, new_rows: usize) -> Result<(), Fault> {
        Fault::check_derived_facts(self.kept_rows + new_rows, &self.watch.limits)
    }
}

pub(crate) struct Worker<'a> {
    pub store: Store<'a>,
    pub runtime: Runtime<'a>,
}

impl<'a> Worker<'a> {
    pub fn new(store: Store<'a>, runtime: Runtime<'a>) -> Self {
        Self { store, runtime }
    }
}
