//! Runs join plans.

pub(crate) mod runner;
pub(crate) mod tuned;
