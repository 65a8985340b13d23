//! The ways to derive a goal's rows, just before they are written as rules.

use super::adornment::{AdornedPredicate, Leaves};
use super::clause::Atom;
use super::predicates::Predicates;
use super::sips::Sips;
use crate::tuning::Pass;

/// One of the tables that a [`Blueprint`] asks for, by its position there.
#[derive(Clone, Copy)]
pub(crate) struct Scratch(pub usize);

/// All the ways to derive one goal, as a pass has laid them out.
pub(crate) struct Blueprint {
    pub pass: Pass,
    /// The arity of each [`Scratch`] table.
    pub scratch: Vec<usize>,
    pub derivations: Vec<Derivation>,
}

/// `target :- start, premise`
pub(crate) struct Derivation {
    /// The patterns for the columns of the goal's answers.
    pub leaves: Leaves,
    pub var_count: usize,
    /// Without one, it starts from the goal's demands.
    pub start: Option<Atom<Scratch>>,
    pub premise: Premise,
    /// Without one, it gives the goal's answers.
    pub target: Option<Atom<Scratch>>,
}

pub(crate) enum Premise {
    Nothing,
    Facts(Atom),
    Clause(Box<Sips>),
}

impl Derivation {
    /// `answers :- demands, facts`, if the predicate has facts.
    pub fn from_facts(key: &AdornedPredicate, predicates: &Predicates) -> Option<Self> {
        if predicates[key.predicate].facts == 0 {
            return None;
        }
        let mut var_count = 0;
        let (facts, leaves) = key.general_atom(&mut var_count);
        Some(Self { leaves, var_count, start: None, premise: Premise::Facts(facts), target: None })
    }

    /// `answers :- demands, the clause's body`
    pub fn from_sips(sips: Sips) -> Self {
        let leaves = sips.leaves.clone();
        let var_count = sips.clause.var_count;
        Self { leaves, var_count, start: None, premise: Premise::Clause(Box::new(sips)), target: None }
    }
}
