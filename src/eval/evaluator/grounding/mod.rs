//! Grounding: the instances of the clauses that some claims rest on, found from those claims backwards.
//!
//! Evaluation keeps no record for this. Helper predicates list each clause's `instances`, a level at a time, and those
//! make a `graph`. A search for a proof stops when it has the lowest. For `worlds`, the graph is completed on the twins
//! of the uncertain predicates, and becomes the ground program that procedures see.

mod accounts;
mod certainty;
mod claims;
mod expand;
mod export;
mod graph;
mod instances;
mod plain_questions;
mod requests;
mod worlds;

pub(crate) use self::graph::{Claim, ClaimKind, Justification, JustificationGraph, Premises};
pub(super) use self::requests::AllWorlds;
use super::Evaluator;
use crate::compile::{Program, Twins};
use crate::diagnostic::Site;
use crate::term::Terms;

/// What grounding works on.
pub(crate) struct Grounder<'a> {
    pub program: &'a mut Program,
    pub evaluator: &'a mut Evaluator,
    pub terms: &'a mut Terms,
    /// The question.
    pub site: &'a Site,
    pub purpose: Purpose<'a>,
}

#[derive(Clone, Copy)]
pub(crate) enum Purpose<'a> {
    /// One proof is enough, so `unproven` is taken on trust, and a clause that fails or never ends is left out.
    Proof {
        /// How many premises the search may look at.
        most_premises: usize,
    },
    /// Every instance in every world counts.
    Worlds(&'a Twins),
}
