//! The fixed limits of Bayesian networks.

/// The most cells, of 8 bytes each, that exact inference may hold at once.
pub const MAX_NETWORK_CELLS: usize = 1 << 28;

/// The most probabilities that the tables of one network file may stand for.
pub const MAX_NETWORK_FILE_CELLS: usize = 4_000_000;
