//! The type of the stable names that diagnostics carry.

use std::fmt;

/// The kinds of [`Error`](crate::Error) that a caller may treat differently.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A fault in a file, a statement or a procedure call.
    Input,
    /// The work passed one of belfrog's stated limits.
    Limit,
    /// [`Handle::cancel`](crate::Handle::cancel) stopped the work.
    Cancelled,
    /// An `expect`, `expect-none` or `expect-count` statement does not hold.
    Expectation,
}

/// The kind of cause of an error, a warning or a note, under a name that stays the same between versions.
///
/// A plugin may use the constants here, or make its own:
///
/// ```
/// use belfrog::{Code, Error};
///
/// const UNKNOWN_CITY: Code = Code::new("atlas-unknown-city");
/// assert_eq!(Error::new(UNKNOWN_CITY, "there is no Atlantis").code().name(), "atlas-unknown-city");
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Code {
    name: &'static str,
    kind: ErrorKind,
}

impl Code {
    /// A code for a fault in the input, a warning or a note. By custom the name is in kebab case.
    pub const fn new(name: &'static str) -> Self {
        Self { name, kind: ErrorKind::Input }
    }

    /// A code for work that passes a limit.
    pub const fn limit(name: &'static str) -> Self {
        Self { name, kind: ErrorKind::Limit }
    }

    pub(super) const fn of_kind(self, kind: ErrorKind) -> Self {
        Self { kind, ..self }
    }

    /// The name, such as `unknown-predicate`.
    pub const fn name(self) -> &'static str {
        self.name
    }

    /// The kind of an error that has this code.
    pub const fn kind(self) -> ErrorKind {
        self.kind
    }
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}
