//! Tabled procedures.

pub(crate) mod calls;
pub(crate) mod definitions;
mod read_log;
pub(crate) mod read_plan;
mod watchers;
