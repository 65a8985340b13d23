//! The semi-naive fixpoint, over rows that datafrog holds.

mod blame;
mod channel;
mod cycle;
mod definitions;
mod discard;
mod evaluator;
mod fault;
mod fixpoint;
mod fold;
mod invoke;
mod join;
mod lookup;
mod matching;
mod pipeline;
mod plan;
mod profile;
mod readings;
mod repeats;
mod revision;
mod runner;
mod service;
mod settled;
mod storage;
mod watchers;

pub(crate) use evaluator::{Evaluator, Found, Requests};
pub(crate) use fault::Fault;
pub(crate) use matching::could_match;
pub(crate) use profile::Profiler;
pub use profile::{ProcedureProfile, Profile, StatementProfile};
