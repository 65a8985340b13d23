//! A change to the text that would cure a diagnostic.

use super::source::Span;

/// It is made in the file of the diagnostic's main place.
#[derive(Clone, Debug)]
#[cfg_attr(not(feature = "cli"), expect(dead_code, reason = "only editors and `check --format json` read it"))]
pub(crate) struct Fix {
    pub replacement: Option<String>,
    /// What is replaced, unless it is that place.
    pub span: Option<Span>,
    /// The library that must be loaded before it.
    pub library: Option<String>,
}

impl Fix {
    pub fn writing(replacement: impl ToString) -> Self {
        Self { replacement: Some(replacement.to_string()), span: None, library: None }
    }

    pub fn loading(library: &str) -> Self {
        Self { replacement: None, span: None, library: Some(library.to_owned()) }
    }

    pub fn at(self, span: Span) -> Self {
        Self { span: Some(span), ..self }
    }
}
