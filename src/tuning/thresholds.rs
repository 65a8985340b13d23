//! Every size at which one way to get the answers gives way to another.

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Thresholds {
    // In the compiler.

    // In the evaluator.
}

impl Thresholds {
    /// The sizes that the benchmarks favour.
    pub const TUNED: Self = Self {
        // In the compiler.

        // In the evaluator.
    };

    /// Sizes that a few rows cross, so that small tests take the ways meant for large inputs.
    pub const LOW: Self = Self {
        // In the compiler.

        // In the evaluator.
    };
}

impl Default for Thresholds {
    fn default() -> Self {
        Self::TUNED
    }
}
