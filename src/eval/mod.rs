//! Evaluates the logical program: plans its rules, and runs them to a fixpoint.

mod evaluator;
mod exec;
mod fault;
mod fixpoint;
mod lookup;
mod operators;
mod plan;
mod profile;
mod storage;
mod tabling;

pub(crate) use evaluator::{
    Claim, ClaimKind, Evaluator, Found, Grounder, Justification, JustificationGraph, Premises, Purpose, Requests,
};
pub(crate) use fault::Fault;
pub(crate) use operators::could_match;
pub(crate) use profile::Profiler;
pub use profile::{ProcedureProfile, Profile, StatementProfile};
