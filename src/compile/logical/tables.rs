//! The relations of the logical program.

use crate::compile::analysis::Scc;
use crate::compile::ir::{Best, Pattern, PredicateId};
use crate::term::{TermId, row_width};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum TableId {
    /// The facts of a predicate.
    Facts(PredicateId),
    Derived(usize),
}

/// Something that questions have asked for: some tables, and the rules that fill them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct GoalId(pub usize);

pub(crate) struct TableSpec {
    pub arity: usize,
    pub role: Role,
    /// The goal that it was made for.
    pub owner: GoalId,
    /// Rows that do not improve on the last column so far are left out.
    pub best: Option<Best>,
    /// The recursion whose answers these are.
    pub scc: Option<Scc>,
}

impl TableSpec {
    pub fn new(arity: usize, role: Role, owner: GoalId) -> Self {
        Self { arity, role, owner, best: None, scc: None }
    }

    /// How many columns its atoms have.
    pub fn width(&self) -> usize {
        row_width(self.arity)
    }
}

/// The value in the one column that a relation of no arguments has, so that every row has a column.
pub(super) const UNIT: Pattern = Pattern::Const(TermId(0));

/// What a derived table holds.
#[derive(Clone, Copy)]
pub(crate) enum Role {
    Answers(PredicateId),
    /// The demands: the values of the bound arguments that a predicate is asked for.
    Magic(PredicateId),
    /// The solutions of some of a rule's antecedents.
    Supplementary,
}
