//! What a call asks about, and what it is given.

use belfrog::procedure::TermId;
use belfrog::{Call, Stop, Term};
use smallvec::{SmallVec, smallvec};

use super::sets_in_events::without_sets;
use crate::plugins::bayes::statement_atoms::{atoms_in, predicate_of};

/// A formula that is asked about, or a pattern whose instances are.
#[derive(Clone, Copy)]
pub struct Target<'a> {
    pub written: Term<'a>,
    /// With no sets in its events, and holes for its variables.
    pub formula: Term<'a>,
}

impl<'a> Target<'a> {
    pub fn new(call: &mut Call<'a>, written: Term<'a>) -> Result<Self, Stop> {
        Ok(Self { written, formula: if written.has_holes() { written } else { without_sets(call, written)? } })
    }

    pub fn is_pattern(&self) -> bool {
        self.formula.has_holes()
    }

    /// The names of the predicates that it mentions, in order.
    pub fn predicates(&self) -> Vec<Term<'a>> {
        let mut names: Vec<_> =
            atoms_in(self.formula).into_iter().filter_map(|atom| Some(predicate_of(atom)?.0)).collect();
        names.sort_unstable();
        names.dedup();
        names
    }
}

/// What a query's result is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Answer,
    Explanation,
    Learning,
}

pub struct Query<'a> {
    /// It tells the query from the others that are under way.
    pub key: (TermId, Option<TermId>),
    pub evidence: SmallVec<[Term<'a>; 1]>,
    pub targets: SmallVec<[Target<'a>; 4]>,
    pub purpose: Purpose,
    /// Whether it must be posed as a circuit, though the networks alone could answer.
    pub needs_circuit: bool,
}

impl<'a> Query<'a> {
    /// That of a call whose first arguments are a target and the evidence.
    pub fn of_call(call: &mut Call<'a>, purpose: Purpose) -> Result<Self, Stop> {
        let (target, evidence) = (call.argument(0), call.argument(1));
        Ok(Self::new(evidence, Some(target), smallvec![Target::new(call, target)?], purpose))
    }

    /// The targets are what was `asked`, unless several calls share the query.
    pub fn new(
        evidence: Term<'a>,
        asked: Option<Term<'a>>,
        targets: SmallVec<[Target<'a>; 4]>,
        purpose: Purpose,
    ) -> Self {
        let key = (evidence.id(), asked.map(Term::id));
        Self { key, evidence: smallvec![evidence], targets, purpose, needs_circuit: false }
    }

    /// What an error is about.
    pub fn subject(&self) -> Option<Term<'a>> {
        self.targets.first().map(|target| target.formula)
    }
}
