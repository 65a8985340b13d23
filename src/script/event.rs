//! What running a script reports: replies, warnings, and how it ended.

use crate::answers::Answers;
use crate::diagnostic::{Diagnostic, Error};
use crate::explain::Proof;

/// Something for the user to see, as [`KnowledgeBase::run`](crate::KnowledgeBase::run) reports it.
#[derive(Debug)]
#[non_exhaustive]
pub enum Event {
    /// A question has been answered.
    Reply(Reply),
    /// A note or a warning.
    Diagnostic(Diagnostic),
    /// An expectation has failed. The run goes on.
    Unmet(Error),
    /// `into` is about to write to a device or a pipe. A listener that buffers its own output should flush it.
    Streaming,
}

/// A question and what came of it.
#[derive(Debug)]
#[non_exhaustive]
pub struct Reply {
    /// The statement as it was written, on one line.
    pub question: String,
    /// What came of it.
    pub outcome: Outcome,
}

/// What came of a question.
#[derive(Debug)]
#[non_exhaustive]
pub enum Outcome {
    /// The instances, from `?`, `ask` or `askifnot`.
    Instances(Answers),
    /// Instances to show as bindings, from `askwh` or `askwhnot`.
    Bindings(Answers),
    /// The number of true instances, from `askcount`.
    Count(usize),
    /// The number of rows that `into` wrote to its file.
    Written(usize),
    /// The beliefs that `!` has added, each as the value of `wff`.
    Inferred(Answers),
    /// What a listing command found, likewise.
    Listed(Answers),
    /// The proofs, from `why`.
    Proof(Proof),
}

impl Outcome {
    /// Whether the question has found nothing.
    pub fn is_empty(&self) -> bool {
        match self {
            Self::Instances(answers) | Self::Bindings(answers) | Self::Inferred(answers) | Self::Listed(answers) => {
                answers.is_empty()
            }
            Self::Count(count) | Self::Written(count) => *count == 0,
            Self::Proof(proof) => proof.roots().len() == 0,
        }
    }
}

/// How a script ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// It ran to its last statement.
    Finished,
    /// Its own `lisp` or the listener ended it.
    Stopped,
}
