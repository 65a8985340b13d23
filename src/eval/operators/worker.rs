//! What an operator may use besides its row.

use crate::diagnostic::Result;
use crate::eval::fault::Fault;
use crate::procedure::{Argument, Cache};
use crate::term::{TermId, Terms};
use crate::tuning::Thresholds;
use crate::watch::Watch;

/// What is the same for every thread of one run of a plan.
#[derive(Clone, Copy)]
pub(crate) struct Runtime<'a> {
    pub cache: &'a Cache,
    pub watch: &'a Watch,
    pub thresholds: &'a Thresholds,
    /// The most rows to make, where the question may not need them all.
    pub allowance: Option<usize>,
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

/// A thread's hold on the terms. Shared by several threads, they can be found but not added.
pub(crate) enum Store<'a> {
    Shared(&'a Terms),
    Exclusive(&'a mut Terms),
}

impl Store<'_> {
    #[inline]
    pub fn terms(&self) -> &Terms {
        match self {
            Self::Shared(terms) => terms,
            Self::Exclusive(terms) => terms,
        }
    }

    /// The id of a value, unless it is new and can't be added.
    #[inline]
    pub fn id_of(&mut self, argument: &Argument) -> Result<Option<TermId>> {
        match self {
            Self::Shared(terms) => Ok(argument.find(terms)),
            Self::Exclusive(terms) => argument.intern(terms).map(Some),
        }
    }
}
