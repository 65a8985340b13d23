//! The logical program: what the compiler hands to the evaluator.
//!
//! It is Datalog over numbered tables, with a schedule of stages. It says which rows follow from which,
//! and nothing of join orders, indexes or threads, so any executor can run it.

mod access;
mod backtrace;
mod contest;
mod dred;
mod program;
mod rule;
mod schedule;
mod statistics;
mod tables;

pub(crate) use access::{Access, AccessHint, TabledProcedure};
pub(crate) use backtrace::{Backtrace, FactLayout};
pub(crate) use contest::{Contest, Way, Ways};
pub(crate) use program::LogicalProgram;
pub(crate) use rule::{Head, Rule};
pub(crate) use schedule::{Reversals, Schedule, Stage, Task};
pub(crate) use statistics::Statistics;
pub(crate) use tables::{GoalId, Role, TableId, TableSpec};
