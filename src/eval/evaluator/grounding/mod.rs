//! Grounding: the instances of the clauses that some claims rest on, found from those claims backwards.
//!
//! Evaluation keeps no record for this. Helper predicates list each clause's `instances`, a level at a time, and those
//! make a `graph`. A search for a proof stops when it has the lowest. For `worlds`, the graph is completed on the twins
//! of the uncertain predicates, and becomes the ground program that procedures see.

mod accounts;
mod certainty;
mod claims;
mod expand;
mod graph;
mod instances;
mod plain_questions;
mod requests;
mod worlds;

pub(crate) use self::graph::{Claim, ClaimKind, Justification, JustificationGraph, Premises};
pub(super) use self::requests::AllWorlds;
use super::Evaluator;
use crate::compile::{Program, Twins};
use crate::diagnostic::{Result, Site};
use crate::term::{TermId, Terms};

/// About what a claim or a premise takes besides itself, until its proof or its ground program is written.
const SEARCH_BYTES: usize = 100;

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

impl Grounder<'_> {
    /// Adds the claim that a closed formula holds.
    pub fn add_formula(&mut self, formula: TermId, graph: &mut JustificationGraph) -> Result<usize> {
        self.check_room(graph)?;
        let query = self.program.query(formula, &[], true, self.site, self.terms)?;
        Ok(graph.add(Claim::holds(query.predicate, query.known.iter().flatten().copied().collect()), self.program))
    }

    /// Fails unless the limits leave room to search the graph, and for its lists to double.
    fn check_room(&self, graph: &JustificationGraph) -> Result<()> {
        self.evaluator.watch().check_room((graph.claims.len() + graph.size()) * SEARCH_BYTES)
    }
}
