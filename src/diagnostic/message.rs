//! A message for the user: its severity, its code, its places and its hint.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use super::code::Code;
use super::fix::Fix;
use super::site::Site;

/// How much a [`Diagnostic`] matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    /// Something worth knowing about an answer or a statement.
    Note,
    /// Something that is allowed but probably not meant.
    Warning,
    /// Something that stopped a statement.
    Error,
}

/// A message for the user. `Display` shows it with its source lines, and `{:#}` adds a terminal's colours.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Diagnostic {
    /// How much it matters.
    pub severity: Severity,
    /// The kind of cause, under a stable name.
    pub code: Code,
    /// What happened, in one sentence.
    pub message: String,
    /// The places concerned, the main one first, each with a label that may be empty.
    pub sites: Vec<(Site, String)>,
    /// What to do about it.
    pub hint: Option<String>,
    /// The likeliest comes first.
    pub(crate) fixes: Vec<Fix>,
    pub(super) cause: Option<Cause>,
}

/// Another program's error, which lies behind one of belfrog's. It is only ever read.
pub(crate) type Cause = Arc<AssertUnwindSafe<Box<dyn std::error::Error + Send + Sync>>>;

impl Diagnostic {
    /// A plugin's message with no code of its own.
    pub fn new(severity: Severity, message: impl Into<String>) -> Self {
        Self::coded(severity, Code::PLUGIN_MESSAGE, message)
    }

    /// A note that points nowhere yet.
    pub fn note(code: Code, message: impl Into<String>) -> Self {
        Self::coded(Severity::Note, code, message)
    }

    /// A warning that points nowhere yet.
    pub fn warning(code: Code, message: impl Into<String>) -> Self {
        Self::coded(Severity::Warning, code, message)
    }

    pub(super) fn coded(severity: Severity, code: Code, message: impl Into<String>) -> Self {
        Self { severity, code, message: message.into(), sites: Vec::new(), hint: None, fixes: Vec::new(), cause: None }
    }

    /// The main place, if it has any.
    pub fn site(&self) -> Option<&Site> {
        self.sites.first().map(|(site, _)| site)
    }

    /// Points at one more place.
    pub fn at(mut self, site: Site, label: impl Into<String>) -> Self {
        self.sites.push((site, label.into()));
        self
    }

    /// Says what to do about it.
    pub fn with_hint(mut self, hint: impl Into<String>) -> Self {
        self.hint = Some(hint.into());
        self
    }

    pub(crate) fn with_fixes(mut self, fixes: impl IntoIterator<Item = Fix>) -> Self {
        self.fixes.extend(fixes);
        self
    }
}
