//! Tabled procedures: those whose calls go through a table, since they are costly, take patterns or read the knowledge base.

mod calls;
mod definitions;
mod head_filter;
mod read_log;
mod read_plan;
mod watchers;

pub(super) use calls::{CallBatch, Calls, REQUESTS};
pub(super) use definitions::Consulted;
pub(crate) use head_filter::HeadFilter;
pub(super) use read_plan::{Grounding, ReadKind, ReadPlan};
