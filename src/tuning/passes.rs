//! The names of the optional rewrites, and which of them are on.

/// An optional rewrite of the rules. Without it, the answers are the same, but may take longer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Pass {}

/// The passes that are switched on.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Passes {}
