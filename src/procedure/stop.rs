//! The ways in which a call ends without finishing.

use std::fmt;

use super::Argument;
use crate::diagnostic::{Error, ErrorKind, Site};

/// Why a call did not finish.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Stop {
    /// A read has no answer yet. The call's answers are dropped, and it runs again later. Make every
    /// read that you can before passing this on, since each wait repeats the call.
    Waiting,
    /// Nothing more can be derived, and [`Call::one`](super::Call::one) still has no value: it is
    /// missing, or it depends on this call. Passed on, this fails the call.
    Unanswered(Failure),
    /// [`Call::one`](super::Call::one) found two values. Passed on, this fails the call.
    Ambiguous(Failure),
    /// The call failed.
    Failed(Failure),
}

impl Stop {
    /// A failure with this message.
    pub fn failed(message: impl fmt::Display) -> Self {
        Failure::new(message).into()
    }
}

/// What went wrong in a call. The engine adds the call itself and the place of the question.
#[derive(Clone, Debug)]
pub struct Failure(pub(crate) Box<Details>);

#[derive(Clone, Debug)]
pub(crate) struct Details {
    pub kind: ErrorKind,
    pub message: String,
    pub hint: Option<String>,
    pub sites: Vec<Site>,
    pub cited: Vec<(String, Vec<Argument>)>,
}

impl Failure {
    /// A fault in the call's input.
    pub fn new(message: impl fmt::Display) -> Self {
        let (sites, cited) = Default::default();
        Self(Box::new(Details { kind: ErrorKind::Input, message: message.to_string(), hint: None, sites, cited }))
    }

    /// A refusal of work that passes a stated limit.
    pub fn limit(message: impl fmt::Display) -> Self {
        let mut failure = Self::new(message);
        failure.0.kind = ErrorKind::Limit;
        failure
    }

    /// Says what to do about it.
    pub fn with_hint(mut self, hint: impl Into<String>) -> Self {
        self.0.hint = Some(hint.into());
        self
    }

    /// Has the error show the lines that state or derive the facts that match these arguments.
    pub fn citing(mut self, predicate: &str, arguments: impl IntoIterator<Item = impl Into<Argument>>) -> Self {
        self.0.cited.push((predicate.to_owned(), arguments.into_iter().map(Into::into).collect()));
        self
    }

    /// Has the error show this place, before the lines that it cites.
    pub fn at(mut self, site: Site) -> Self {
        self.0.sites.push(site);
        self
    }

    /// What went wrong.
    pub fn message(&self) -> &str {
        &self.0.message
    }
}

impl From<Failure> for Stop {
    fn from(failure: Failure) -> Self {
        Self::Failed(failure)
    }
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        let mut failure = Failure::new(&error.diagnostic().message);
        failure.0.kind = error.kind();
        failure.0.hint.clone_from(&error.diagnostic().hint);
        failure.into()
    }
}
