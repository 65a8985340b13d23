//! The choice of an executor.

/// What executes the rules. The answers are the same with either.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[non_exhaustive]
pub enum Engine {
    /// belfrog's own joins, on all threads
    #[default]
    Tuned,
    /// datafrog's joins and leapjoins, on one thread: the plain reference
    Datafrog,
}
