//! The error of every library call, which holds a diagnostic.

use std::fmt;

use super::code::{Code, ErrorKind};
use super::fix::Fix;
use super::message::{Cause, Diagnostic, Severity};
use super::site::Site;

/// Why a statement or a library call failed. The knowledge base stays usable after it.
#[derive(Clone)]
pub struct Error {
    is_shortage: bool,
    diagnostic: Box<Diagnostic>,
}

/// The result of a library call.
pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    /// An error that points nowhere yet. Its [kind](Self::kind) is that of the code.
    pub fn new(code: Code, message: impl Into<String>) -> Self {
        Self { is_shortage: false, diagnostic: Box::new(Diagnostic::coded(Severity::Error, code, message)) }
    }

    /// A fault in a plugin's input, with no code of its own.
    pub fn input(message: impl Into<String>) -> Self {
        Self::new(Code::PLUGIN_ERROR, message)
    }

    /// A limit that a plugin reached, with no code of its own.
    pub fn limit(message: impl Into<String>) -> Self {
        Self::new(Code::PLUGIN_LIMIT, message)
    }

    /// A lack of memory. Unlike the other limits, it says nothing about whether the work has an end.
    pub(crate) fn shortage(message: impl Into<String>) -> Self {
        Self { is_shortage: true, ..Self::new(Code::MEMORY_LIMIT, message) }
    }

    pub(crate) fn is_shortage(&self) -> bool {
        self.is_shortage
    }

    pub(crate) fn cancelled() -> Self {
        Self::new(Code::CANCELLED, "the work was cancelled")
    }

    /// Work that is not done, since the text is only being [skimmed](crate::watch::Watch::is_skimming).
    pub(crate) fn skimmed() -> Self {
        Self::new(Code::LEFT_OUT, "only a run does this")
    }

    /// Points at one more place.
    pub fn at(mut self, site: Site, label: impl Into<String>) -> Self {
        self.diagnostic.sites.push((site, label.into()));
        self
    }

    /// Points at `site` if the error has no place yet.
    pub(crate) fn or_at(self, site: &Site) -> Self {
        if self.diagnostic.sites.is_empty() { self.at(site.clone(), "") } else { self }
    }

    /// Points at `site` alone.
    pub(crate) fn only_at(mut self, site: Site) -> Self {
        self.diagnostic.sites.clear();
        self.diagnostic.fixes.clear();
        self.at(site, "")
    }

    /// Puts what was being done before the message.
    pub(crate) fn prefixed(mut self, context: impl fmt::Display) -> Self {
        self.diagnostic.message.insert_str(0, &format!("{context}: "));
        self
    }

    /// Says what to do about it.
    pub fn with_hint(mut self, hint: impl Into<String>) -> Self {
        self.diagnostic.hint = Some(hint.into());
        self
    }

    pub(crate) fn with_fixes(mut self, fixes: impl IntoIterator<Item = Fix>) -> Self {
        self.diagnostic.fixes.extend(fixes);
        self
    }

    /// Gives it the [source](std::error::Error::source) of a procedure's failure.
    pub(crate) fn with_cause(mut self, cause: Option<Cause>) -> Self {
        self.diagnostic.cause = cause;
        self
    }

    /// Whether the input was at fault or a limit was reached.
    pub fn kind(&self) -> ErrorKind {
        self.code().kind()
    }

    /// The kind of cause, under a stable name.
    pub fn code(&self) -> Code {
        self.diagnostic.code
    }

    /// The message, its places and its hint.
    pub fn diagnostic(&self) -> &Diagnostic {
        &self.diagnostic
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.diagnostic)
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        Some(&*self.diagnostic.cause.as_ref()?.0)
    }
}

// `main` returning `Err` and `unwrap` both print `Debug`, and should show the source line too.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{self}")
    }
}
