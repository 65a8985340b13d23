//! What holds of a group of predicates that depend on each other: a strongly connected component (SCC).

use crate::compile::ir::PredicateId;

/// Predicates that depend on each other, named by the first of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Scc(pub PredicateId);

/// How far the work of deriving all of a predicate goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Extent {
    /// The facts bound it, and ranges that are no wider than a file is long.
    Bounded,
    /// It ends, but a range or a count may go very far.
    Finite,
    /// It may never end.
    Endless,
}

/// What holds of an SCC, or of anything that it depends on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Traits {
    pub scc: Scc,
    /// A procedure call or a value may be an error, so none may be tried that the question does not need.
    pub may_fail: bool,
    /// The data may raise an objection, which only the questions that depend on it should meet.
    pub may_object: bool,
    /// Some clause would try values in very many combinations, were they not given.
    pub is_combinatorial: bool,
    /// Some consequent has a term that no fact has.
    pub invents: bool,
    pub is_recursive: bool,
    /// It is recursive, or something below it is.
    pub rests_on_recursion: bool,
    /// It rests on rows that are stored as a recursion is settled, so today's count of them says nothing.
    pub is_being_settled: bool,
    /// In the SCC itself, some consequent takes values from a question, or builds them from its own.
    pub is_open_ended: bool,
    pub extent: Extent,
    /// A `keep-min` or `keep-max` predicate of the SCC itself.
    pub kept: Option<PredicateId>,
    /// In the SCC itself, a cycle that improves a kept value once improves it for ever.
    pub cycles_are_endless: bool,
    /// Some fact stands for several equal rows of a file.
    pub rests_on_merged: bool,
    /// The most facts that one predicate has.
    pub facts: usize,
    /// Or the most numbers that one bounded range lists, if those are more.
    pub inputs: usize,
    /// About how many rows a predicate of the SCC itself has. A recursion may give far more.
    pub rows: usize,
    /// The most rows that one predicate has, by that estimate.
    pub largest: usize,
}

impl Traits {
    /// Whether deriving any of its rows ends, and with no error.
    pub fn is_finite_and_total(self) -> bool {
        !self.may_fail && self.extent <= Extent::Finite
    }

    /// Whether it is harmless to derive rows that the question does not need.
    pub fn is_bounded_and_total(self) -> bool {
        !self.may_fail && self.extent == Extent::Bounded
    }

    /// The traits with those of more clauses that do not recurse, unless that changes more than their sizes.
    pub(super) fn with(self, added: &Self) -> Option<Self> {
        let mut grown = Self { rows: self.rows.saturating_add(added.rows), ..self };
        grown.inherit(added);
        grown.largest = grown.largest.max(grown.rows);
        let Self { facts, inputs, rows, largest, .. } = self;
        let may_be_endless = added.is_open_ended || self.is_recursive && added.invents;
        (!may_be_endless && Self { facts, inputs, rows, largest, ..grown } == self).then_some(grown)
    }

    pub(super) fn inherit(&mut self, below: &Self) {
        self.may_fail |= below.may_fail;
        self.is_combinatorial |= below.is_combinatorial;
        self.may_object |= below.may_object;
        self.rests_on_merged |= below.rests_on_merged;
        self.invents |= below.invents;
        self.rests_on_recursion |= below.rests_on_recursion;
        self.is_being_settled |= below.is_being_settled;
        self.extent = self.extent.max(below.extent);
        self.inputs = self.inputs.max(below.inputs);
        self.largest = self.largest.max(below.largest);
        self.facts = self.facts.max(below.facts);
    }
}
