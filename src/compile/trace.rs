//! The variants of a rule that look back at how it gave its rows, to explain a runaway.

use super::clause::{Atom, Literal};
use super::flow::computed_from;
use super::goals::{Goals, Purpose};
use super::pattern::{Vars, as_patterns, vars_of};
use super::predicate::Key;
use super::rule::{Head, LogicalProgram, Role, Rule, TableId};
use super::shape::Adornment;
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
pub(crate) struct Layout {
    key: Key,
    /// The argument in each column.
    arguments: Vec<usize>,
}

impl Layout {
    pub fn fact(&self, row: &[TermId], terms: &mut Terms) -> Result<TermId> {
        let mut arguments = row.to_vec();
        self.arguments.iter().zip(row).for_each(|(&position, &value)| arguments[position] = value);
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

    /// For a rule of a family: one that gives each solution of its atoms, with the member first.
    pub fn for_members(&self) -> Option<Self> {
        let (member, Head::Table(head)) = (self.origin.as_ref()?.member()?, &self.head) else { return None };
        let found = self.atom_vars();
        // What builds the head may be just what has failed. Atoms keep their places.
        let mut body = self.body.clone();
        while body.pop_if(|literal| matches!(literal, Literal::Unify(var, _) if !found.contains(var))).is_some() {}
        let head =
            Head::Table(Atom { relation: head.relation, args: as_patterns([&member].into_iter().chain(&found)) });
        found.contains(&member).then(|| Self { head, body, origin: self.origin.clone(), ..*self })
    }

    pub fn is_of_family(&self) -> bool {
        self.origin.as_ref().is_some_and(|origin| origin.member().is_some())
    }
}

impl LogicalProgram {
    /// Where within its recursion a rule takes the value in this column of its head from.
    pub fn sources(&self, rule: &Rule, column: usize, kept: TableId) -> Vec<Backtrace> {
        let Head::Table(head) = &rule.head else { return Vec::new() };
        let wanted = computed_from(&rule.body, vars_of([&head.args[column]]));
        let spec = |table| if let TableId::Derived(number) = table { self.tables.get(number) } else { None };
        let mut sources = Vec::new();
        for (_, atom) in rule.atoms() {
            let (Some(own), Some(kept)) = (spec(atom.relation), spec(kept)) else { continue };
            if own.component != kept.component && !matches!(own.role, Role::Supplementary) {
                continue;
            }
            let first = if own.best.is_some() { own.width - 1 } else { 0 };
            for column in (first..own.width).filter(|&column| !vars_of([&atom.args[column]]).is_disjoint(&wanted)) {
                let body = rule.body.iter().cloned().chain([Literal::Atom(head.clone())]).collect();
                let rule = Rule { head: Head::Table(atom.clone()), body, origin: rule.origin.clone(), ..*rule };
                sources.push(Backtrace { rule, table: atom.relation, column });
            }
        }
        sources
    }
}

impl Goals {
    /// The layout of a table that keeps only its best rows. The given arguments come first.
    pub fn layout(&self, table: TableId) -> Option<Layout> {
        self.by_purpose.iter().find_map(|(purpose, goal)| match purpose {
            Purpose::Clauses(key) if self.goals[goal.0].answers == table => {
                let mut arguments: Vec<usize> = (0..key.shapes.len()).collect();
                arguments.sort_by_key(|&position| key.shapes[position] != Adornment::Bound);
                Some(Layout { key: self.logical.keys[&key.predicate], arguments })
            }
            _ => None,
        })
    }
}
