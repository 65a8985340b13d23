//! What running a script reports.

use super::Answers;
use crate::diagnostic::{Diagnostic, Error};
use crate::explain::Proof;

/// Something for the user to see, as [`KnowledgeBase::run`](super::KnowledgeBase::run) reports it.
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

/// A statement on one line, without its comments.
pub(super) fn one_line(statement: &str) -> String {
    let (mut line, mut characters) = (String::new(), statement.chars().peekable());
    while let Some(character) = characters.next() {
        match character {
            '"' => {
                line.push('"');
                let mut escaped = false;
                for inner in characters.by_ref() {
                    line.extend(if inner.is_control() { inner.escape_default().collect() } else { vec![inner] });
                    if inner == '"' && !escaped {
                        break;
                    }
                    escaped = inner == '\\' && !escaped;
                }
            }
            ';' => while characters.next_if(|&next| next != '\n').is_some() {},
            _ if character.is_whitespace() || character == '\\' => line.extend((!line.ends_with(' ')).then_some(' ')),
            _ => line.push(character),
        }
    }
    line.trim_end().to_owned()
}
