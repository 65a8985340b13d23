//! Runs rules: plans each one, and gives the plan to one of the two executors.

mod datafrog;
mod job;
mod replanning;
mod runner;
mod tuned;

pub(super) use self::datafrog::{Datafrog, Derived, Leeway};
pub(super) use self::tuned::{Held, HeldRounds, Link, LinkReport};
pub(super) use job::{Executor, Source};
pub(super) use replanning::Plans;
pub(super) use runner::{Run, Runner};
