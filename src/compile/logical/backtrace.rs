//! The variants of a rule that look back at how it gave its rows, to explain a runaway.

use super::program::LogicalProgram;
use super::rule::{Head, Rule};
use super::tables::{Role, TableId};
use crate::compile::ir::{Atom, Key, Literal, Vars, as_patterns, computed_from, vars_of};
use crate::diagnostic::Result;
use crate::term::{TermId, Terms};

/// A rule that starts from listed rows of another's head, which are its last atom. It gives the rows
/// of `table` whose value in `column` they were computed from.
pub(crate) struct Backtrace {
    pub rule: Rule,
    pub table: TableId,
    pub column: usize,
}

/// How a kept predicate's facts lie in one of its tables.
pub(crate) struct FactLayout {
    pub key: Key,
    /// The argument in each column.
    pub arguments: Vec<usize>,
}

impl FactLayout {
    pub fn fact(&self, row: &[TermId], terms: &mut Terms) -> Result<TermId> {
        let mut arguments = row.to_vec();
        for (&position, &value) in self.arguments.iter().zip(row) {
            arguments[position] = value;
        }
        self.key.fact(&arguments, terms)
    }
}

impl Rule {
    fn atom_vars(&self) -> Vars {
        vars_of(self.atoms().flat_map(|(_, atom)| &atom.args))
    }

    /// Whether it can give a value that none of its atoms has.
    pub fn invents(&self) -> bool {
        !self.head_vars().is_subset(&self.atom_vars())
    }

    /// For a rule that statements share: one that gives each solution of its atoms, with the statement first.
    pub fn for_members(&self) -> Option<Self> {
        let member = self.origin.as_ref()?.member()?;
        let Head::Table(head) = &self.head else { return None };
        let found = self.atom_vars();
        if !found.contains(&member) {
            return None;
        }
        // What builds the head may be just what has failed. Atoms keep their places.
        let mut body = self.body.clone();
        while body.pop_if(|literal| matches!(literal, Literal::Unify(var, _) if !found.contains(var))).is_some() {}
        let args = as_patterns([&member].into_iter().chain(&found));
        Some(self.variant(Head::Table(Atom { relation: head.relation, args }), body))
    }

    /// Whether it serves several statements, which [`for_members`](Self::for_members) tells apart.
    pub fn is_shared(&self) -> bool {
        self.origin.as_ref().is_some_and(|origin| origin.member().is_some())
    }
}

impl LogicalProgram {
    /// Where within its recursion a rule takes the value in this column of its head from.
    pub fn sources(&self, rule: &Rule, column: usize, kept: TableId) -> Vec<Backtrace> {
        let Head::Table(head) = &rule.head else { return Vec::new() };
        let Some(kept) = self.spec(kept) else { return Vec::new() };
        let wanted = computed_from(&rule.body, vars_of([&head.args[column]]));
        let mut sources = Vec::new();
        for (_, atom) in rule.atoms() {
            let Some(own) = self.spec(atom.relation) else { continue };
            if own.scc != kept.scc && !matches!(own.role, Role::Supplementary) {
                continue;
            }
            let first = if own.best.is_some() { own.width() - 1 } else { 0 };
            for column in (first..own.width()).filter(|&column| !vars_of([&atom.args[column]]).is_disjoint(&wanted)) {
                let body = rule.body.iter().cloned().chain([Literal::Atom(head.clone())]).collect();
                let rule = rule.variant(Head::Table(atom.clone()), body);
                sources.push(Backtrace { rule, table: atom.relation, column });
            }
        }
        sources
    }
}
