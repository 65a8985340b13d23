//! A thread's hold on the terms.

use crate::diagnostic::{Code, Error, Result};
use crate::procedure::Argument;
use crate::term::{NumberIntake, TermId, Terms};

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
