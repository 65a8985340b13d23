//! The ways to derive a goal's rows, just before they are written as rules.

use super::adornment::{AdornedPredicate, Leaves};
use super::clause::Atom;
use super::pattern::{Pattern, Vars, vars_of};
use super::predicates::Predicates;
use super::sips::Sips;
use crate::tuning::Pass;

/// One of the tables that a [`Layout`] asks for, by its position there.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Scratch(pub usize);

/// All the ways to derive one goal, and the tables that they need on the way.
#[derive(Default)]
pub(crate) struct Layout {
    /// The arity of each [`Scratch`] table.
    pub scratch: Vec<usize>,
    pub derivations: Vec<Derivation>,
    /// Whether the goal is expected to get only a few demands.
    pub is_rare: bool,
}

impl Layout {
    /// A goal's facts and clauses as they stand, given the orders for those.
    pub fn plain(key: &AdornedPredicate, orders: Vec<Sips>, predicates: &Predicates) -> Self {
        let from_clauses = orders.into_iter().map(Derivation::from_sips);
        let derivations = Derivation::from_facts(key, predicates).into_iter().chain(from_clauses).collect();
        Self { scratch: Vec::new(), derivations, is_rare: false }
    }

    pub fn add_table(&mut self, arity: usize) -> Scratch {
        self.scratch.push(arity);
        Scratch(self.scratch.len() - 1)
    }
}

/// A pass's layout for a goal, which makes it a goal of its own.
pub(crate) struct Blueprint {
    pub pass: Pass,
    pub layout: Layout,
}

/// `target :- demand, tables, premise`
#[derive(Clone)]
pub(crate) struct Derivation {
    pub var_count: usize,
    /// The patterns for the goal's demands, if it starts from those.
    pub demand: Option<Vec<Pattern>>,
    /// The tables that it joins, each after this many steps of the premise.
    pub tables: Vec<(usize, Atom<Scratch>)>,
    /// The variables that tell apart the demands, or the searches, that it works for.
    pub context: Vars,
    pub premise: Premise,
    pub target: Target,
}

#[derive(Clone)]
pub(crate) enum Premise {
    Nothing,
    Facts(Atom),
    Clause(Box<Sips>),
}

impl Premise {
    pub fn sips(&self) -> Option<&Sips> {
        match self {
            Self::Clause(sips) => Some(sips),
            Self::Nothing | Self::Facts(_) => None,
        }
    }
}

#[derive(Clone)]
pub(crate) enum Target {
    /// The goal's answers, with the patterns for their columns.
    Answers(Leaves),
    Table(Atom<Scratch>),
}

impl Target {
    pub fn columns(&self) -> Vec<Pattern> {
        match self {
            Self::Answers(leaves) => leaves.columns(),
            Self::Table(atom) => atom.args.clone(),
        }
    }
}

impl Derivation {
    /// `answers :- demands, premise`
    pub fn new(leaves: Leaves, var_count: usize, premise: Premise) -> Self {
        let context = vars_of(&leaves.bound);
        let demand = Some(leaves.bound.clone());
        Self { var_count, demand, tables: Vec::new(), context, premise, target: Target::Answers(leaves) }
    }

    /// `answers :- demands, facts`, if the predicate has facts.
    pub fn from_facts(key: &AdornedPredicate, predicates: &Predicates) -> Option<Self> {
        if predicates[key.predicate].facts == 0 {
            return None;
        }
        let mut var_count = 0;
        let (facts, leaves) = key.general_atom(&mut var_count);
        Some(Self::new(leaves, var_count, Premise::Facts(facts)))
    }

    /// `answers :- demands, the clause's body`
    pub fn from_sips(sips: Sips) -> Self {
        Self::new(sips.leaves.clone(), sips.clause.var_count, Premise::Clause(Box::new(sips)))
    }

    /// Whether it gives its goal only rows that one of its antecedents shows the goal to have already.
    pub fn restates(&self, key: &AdornedPredicate) -> bool {
        let Some(sips) = self.premise.sips() else { return false };
        sips.is_complete() && sips.literals().any(|literal| key.is_restated_by(&sips.clause.head, literal))
    }
}
