//! The limits that can't be changed.

/// The deepest that a variable or a connective may be nested in one statement.
pub const MAX_RULE_DEPTH: usize = 200;

/// The most facts that the sets in one fact or consequent may stand for.
pub const MAX_SET_FACTS: usize = 10_000_000;

/// How much each fact adds to [`Limits::rounds`](super::Limits::rounds), so that a walk along any chain of facts fits.
pub const ROUNDS_PER_FACT: usize = 100;

/// The most premises, over all rule instances, that the search for a shortest proof may look at.
pub const MAX_PROOF_SEARCH: usize = 20_000_000;

/// The most choices of antecedents that a rule may have, when it is asked as a question.
pub const MAX_SUPPOSITIONS: usize = 10_000;

/// How many probabilities in a row may each rest on the next, as where one is the chance of a draw.
pub const MAX_NESTED_WORLDS: usize = 64;
