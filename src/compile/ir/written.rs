//! The comparisons and expressions behind a clause's calls, so that proofs and errors show what the user wrote.

use super::key::PredicateId;
use super::pattern::Pattern;
use crate::term::TermId;

/// A comparison, or an equation between an argument's arithmetic and its value.
#[derive(Debug)]
pub(crate) struct Written {
    /// With the user's variables.
    pub formula: TermId,
    /// With the clause's.
    pub pattern: Pattern,
    /// The literals that it has become, each as its predicate, its arguments and whether it is denied.
    pub literals: Vec<(PredicateId, Vec<Pattern>, bool)>,
    /// The procedures that it calls by name.
    pub called: Vec<PredicateId>,
    /// Whether it has an `if`, whose conditions are comparisons of their own.
    pub chooses: bool,
}
