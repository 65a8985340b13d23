//! What an operator may use besides its row.

use crate::diagnostic::{Code, Error, Result};
use crate::eval::fault::Fault;
use crate::procedure::{Argument, Cache};
use crate::term::{NumberIntake, TermId, Terms};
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

/// A thread's hold on the terms.
pub(crate) enum Store<'a> {
    /// Several threads have it, and can add numbers but nothing else.
    Shared(NumberIntake<'a>),
    Exclusive(&'a mut Terms),
}

impl Store<'_> {
    #[inline]
    pub fn terms(&self) -> &Terms {
        match self {
            Self::Shared(intake) => intake.terms(),
            Self::Exclusive(terms) => terms,
        }
    }

    #[inline]
    pub fn numbers(&mut self) -> NumberIntake<'_> {
        match self {
            Self::Shared(intake) => *intake,
            Self::Exclusive(terms) => terms.number_intake(),
        }
    }

    /// The id of what a procedure has computed. A store is shared only if that was promised to be a number.
    #[inline]
    pub fn id_of(&mut self, argument: &Argument) -> Result<TermId> {
        match (self, argument.as_number()) {
            (Self::Exclusive(terms), _) => argument.intern(terms),
            (Self::Shared(intake), Some(number)) => intake.number(number),
            (Self::Shared(intake), None) => argument.find(intake.terms()).ok_or_else(|| {
                Error::new(Code::PROCEDURE_CONTRACT, "its mode promises numbers, but an answer is not given as one")
            }),
        }
    }
}
