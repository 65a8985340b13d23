//! The fixed limits of Bayesian networks.

/// The most cells, of 8 bytes each, that exact inference may hold at once.
pub const MAX_NETWORK_CELLS: usize = 1 << 28;

/// The most probabilities that the tables of one network file may stand for.
pub const MAX_NETWORK_FILE_CELLS: usize = 4_000_000;

/// The most combinations of values that the frontier sweep may hold at one cut.
pub const MAX_FRONTIER_STATES: usize = 1 << 20;

/// The most steps of that sweep, and of the work on decision diagrams, besides some for each gate.
pub const MAX_FRONTIER_STEPS: usize = 1 << 30;
pub const MAX_DIAGRAM_STEPS: usize = 1 << 25;

/// The most samples of one `BelSampled`.
pub const MAX_SAMPLES: u64 = 1_000_000_000_000;
