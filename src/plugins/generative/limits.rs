//! The fixed limits of generative logic.

/// The most atoms that a question on `allModels` may mention.
pub const MAX_MODEL_ATOMS: usize = 28;

/// The most atoms that the quantifiers in the formulas of one posterior may stand for, and the most
/// answers of `BestSubset`.
pub const MAX_FORMULA_INSTANCES: usize = 1_000_000;
