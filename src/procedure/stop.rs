//! The ways in which a call ends without finishing.

use std::fmt;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use super::argument::Argument;
use crate::diagnostic::{Cause, Code, Error, Site};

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
    /// A failure with this message, and no code of its own.
    pub fn failed(message: impl fmt::Display) -> Self {
        Self::coded(Code::PLUGIN_ERROR, message)
    }

    /// A failure with this code and message.
    pub fn coded(code: Code, message: impl fmt::Display) -> Self {
        Failure::coded(code, message).into()
    }
}

/// What went wrong in a call. The engine adds the call itself and the place of the question.
#[derive(Clone, Debug)]
pub struct Failure(pub(crate) Box<Details>);

#[derive(Clone, Debug)]
pub(crate) struct Details {
    pub code: Code,
    pub message: String,
    pub hint: Option<String>,
    pub cause: Option<Cause>,
    pub sites: Vec<Site>,
    pub cited: Vec<(String, Vec<Argument>)>,
}

impl Failure {
    /// A failure with this code and message.
    pub fn coded(code: Code, message: impl fmt::Display) -> Self {
        Self(Box::new(Details {
            code,
            message: message.to_string(),
            hint: None,
            cause: None,
            sites: Vec::new(),
            cited: Vec::new(),
        }))
    }

    /// A fault in the call's input, with no code of its own.
    pub fn new(message: impl fmt::Display) -> Self {
        Self::coded(Code::PLUGIN_ERROR, message)
    }

    /// A refusal of work that passes a stated limit, with no code of its own.
    pub fn limit(message: impl fmt::Display) -> Self {
        Self::coded(Code::PLUGIN_LIMIT, message)
    }

    /// Says what to do about it.
    pub fn with_hint(mut self, hint: impl Into<String>) -> Self {
        self.0.hint = Some(hint.into());
        self
    }

    /// Keeps an error of your own, which the question's error then has as its [source](std::error::Error::source).
    pub fn caused_by(mut self, cause: impl std::error::Error + Send + Sync + 'static) -> Self {
        self.0.cause = Some(Arc::new(AssertUnwindSafe(Box::new(cause))));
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
        let mut failure = Failure::coded(error.code(), &error.diagnostic().message);
        failure.0.hint.clone_from(&error.diagnostic().hint);
        failure.into()
    }
}
