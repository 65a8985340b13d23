//! The stated limits. Passing one is an error of kind [`Limit`](crate::ErrorKind::Limit).

/// The most digits that a number may have when written out in full.
pub const MAX_DIGITS: usize = 10_000;

/// The deepest that a term may nest, whether it is written or derived.
pub const MAX_TERM_DEPTH: usize = 10_000;

/// The deepest that a variable or a connective may be nested in one statement.
pub const MAX_RULE_DEPTH: usize = 200;

/// The most facts that the sets in one fact or consequent may stand for.
pub const MAX_SET_FACTS: usize = 10_000_000;

/// The most cells, of 8 bytes each, that exact inference on a Bayesian network may hold at once.
pub const MAX_NETWORK_CELLS: usize = 1 << 28;

/// The most probabilities that the tables of one network file may stand for.
pub const MAX_NETWORK_FILE_CELLS: usize = 4_000_000;

/// The most rounds that one recursion may take, plus [`ROUNDS_PER_FACT`] for each fact.
pub const MAX_ROUNDS: usize = 5_000_000;

/// How much each fact adds to [`MAX_ROUNDS`], so that a walk along any chain of facts fits.
pub const ROUNDS_PER_FACT: usize = 100;

/// The most values, rows times columns, that rules may keep at one time.
pub const MAX_DERIVED_VALUES: usize = 1_000_000_000;

/// The most premises, over all rule instances, that the search for a shortest proof may look at.
pub const MAX_PROOF_SEARCH: usize = 20_000_000;

/// The most choices of antecedents that a rule may have, when it is asked as a question.
pub const MAX_SUPPOSITIONS: usize = 10_000;

/// The most atoms that a question on `allModels` may mention.
pub const MAX_MODEL_ATOMS: usize = 28;

/// The most atoms that the quantifiers in the formulas of one posterior may stand for, and the most
/// answers of `BestSubset`.
pub const MAX_FORMULA_INSTANCES: usize = 1_000_000;

/// Runs `work` with enough stack for one more level of a recursion over terms.
pub(crate) fn with_stack<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(128 << 10, 4 << 20, work)
}
