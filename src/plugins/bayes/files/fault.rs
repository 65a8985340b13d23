//! What is wrong with a file, and where.

use belfrog::{Code, Error};

use crate::plugins::bayes::codes;

/// A fault at a byte of the file.
#[derive(Clone, Debug)]
pub struct Fault {
    pub at: usize,
    pub message: String,
    pub code: Code,
}

impl Fault {
    pub fn new(at: usize, message: impl Into<String>) -> Self {
        Self { at, message: message.into(), code: codes::MALFORMED_NETWORK }
    }

    pub fn limit(at: usize, message: impl Into<String>) -> Self {
        Self { code: codes::NETWORK_LIMIT, ..Self::new(at, message) }
    }

    pub fn of_error(at: usize, error: &Error) -> Self {
        Self { code: error.code(), ..Self::new(at, &error.diagnostic().message) }
    }

    /// The fault of finding the first word after `at` in place of `expected`.
    pub fn unexpected(text: &str, at: usize, expected: &str) -> Self {
        match text[at..].split_whitespace().next() {
            Some(found) => Self::new(at, format!("expected {expected}, but found `{}`", excerpt(found))),
            None => Self::new(text.trim_end().len(), format!("expected {expected}, but the file ends")),
        }
    }

    /// The fault of a node whose `kind` is continuous, decision, utility or the like.
    pub fn unsupported_node(at: usize, name: &str, kind: &str) -> Self {
        Self::new(at, format!("{name} is a {kind} node, but a network may have only discrete chance nodes"))
    }

    /// The message, after the file's name, the line and the column.
    pub fn placed(&self, file: &str, text: &str) -> String {
        let before = &text[..text.floor_char_boundary(self.at)];
        let line = 1 + before.matches('\n').count() + before.matches('\r').count() - before.matches("\r\n").count();
        let column = 1 + before.chars().rev().take_while(|c| !matches!(c, '\n' | '\r')).count();
        format!("{file}:{line}:{column}: {}", self.message)
    }

    pub fn into_error(self, file: &str, text: &str) -> Error {
        Error::new(self.code, self.placed(file, text))
    }
}

/// Enough of a file's text to recognise it by.
pub fn excerpt(text: &str) -> String {
    text.chars().take(30).collect::<String>().escape_debug().to_string()
}
