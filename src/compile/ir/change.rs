//! How a predicate's definition has changed.

#[derive(Clone, Copy)]
pub(crate) enum Change {
    /// It has gained the clause with this number.
    Clause(usize),
    FirstFacts,
    /// Its rules must be written anew.
    Other,
}
