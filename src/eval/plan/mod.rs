//! Join plans, and the planner that makes them. Both executors run the same plans.

mod catalog;
mod describe;
mod lookahead;
mod physical;
mod planner;

pub(crate) use describe::describe;
pub(crate) use physical::{Action, Invoke, Operand, Plan, PlanStep, Probe, Template, Within};
pub(crate) use planner::{Delta, plan};
