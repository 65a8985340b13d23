//! A change to the text that would cure a diagnostic.

use super::source::Span;

/// It is made in the file of the diagnostic's main place.
#[derive(Clone, Debug)]
#[cfg_attr(not(feature = "cli"), expect(dead_code, reason = "only editors and `check --format json` read it"))]
pub(crate) struct Fix {
    pub replacement: Option<String>,
    pub target: Target,
    /// The library that must be loaded before it.
    pub library: Option<String>,
}

/// What a fix replaces.
#[derive(Clone, Debug)]
#[cfg_attr(not(feature = "cli"), expect(dead_code, reason = "only editors and `check --format json` read it"))]
pub(crate) enum Target {
    MainPlace,
    Each(Vec<Span>),
    /// The last such name within the main place.
    Name(String),
}

impl Fix {
    pub fn writing(replacement: impl ToString) -> Self {
        Self { replacement: Some(replacement.to_string()), target: Target::MainPlace, library: None }
    }

    pub fn loading(library: &str) -> Self {
        Self { replacement: None, target: Target::MainPlace, library: Some(library.to_owned()) }
    }

    pub fn at(self, spans: impl IntoIterator<Item = Span>) -> Self {
        Self { target: Target::Each(spans.into_iter().collect()), ..self }
    }

    pub fn instead_of(self, name: &str) -> Self {
        Self { target: Target::Name(name.to_owned()), ..self }
    }
}
