//! Rules: clauses over tables.

use std::sync::Arc;

use super::tables::{TableId, UNIT};
use crate::compile::ir::{Atom, Literal, Origin, Pattern, Refusal, Var, Vars, atoms_of, fresh_var, vars_of};
use crate::diagnostic::Site;
use crate::tuning::Passes;

#[derive(Clone)]
pub(crate) enum Head {
    Table(Atom<TableId>),
    Refusal(Refusal),
}

impl Head {
    pub fn args(&self) -> &[Pattern] {
        match self {
            Self::Table(atom) => &atom.args,
            Self::Refusal(refusal) => &refusal.witness,
        }
    }

    fn args_mut(&mut self) -> &mut Vec<Pattern> {
        match self {
            Self::Table(atom) => &mut atom.args,
            Self::Refusal(refusal) => &mut refusal.witness,
        }
    }
}

/// In a rule of the logical program, only [`Literal::Unify`] has compound patterns.
pub(crate) struct Rule {
    pub head: Head,
    pub body: Vec<Literal<TableId>>,
    pub var_count: usize,
    /// The statement behind the rule. Rules that only copy facts have none.
    pub origin: Option<Arc<Origin>>,
    /// The passes that have made it or changed it.
    pub passes: Passes,
}

impl Rule {
    /// Another rule with the same variables and origin.
    pub fn variant(&self, head: Head, body: Vec<Literal<TableId>>) -> Self {
        Self { head, body, origin: self.origin.clone(), ..*self }
    }

    pub fn site(&self) -> Option<&Site> {
        self.origin.as_ref().map(|origin| &origin.site)
    }

    pub fn head_vars(&self) -> Vars {
        vars_of(self.head.args())
    }

    /// The literals of the body, but for those at these positions.
    pub fn literals_outside(&self, positions: &[usize]) -> impl Iterator<Item = &Literal<TableId>> {
        let others = self.body.iter().enumerate().filter(|(position, _)| !positions.contains(position));
        others.map(|(_, literal)| literal)
    }

    /// The variables of those literals.
    pub fn vars_outside(&self, positions: &[usize]) -> Vars {
        self.literals_outside(positions).flat_map(Literal::vars).collect()
    }

    pub fn atoms(&self) -> impl Iterator<Item = (usize, &Atom<TableId>)> + Clone {
        atoms_of(&self.body)
    }

    /// Gives each atom of no arguments its [`UNIT`] column.
    pub(super) fn add_unit_columns(&mut self) {
        for literal in &mut self.body {
            match literal {
                Literal::Atom(atom) if atom.args.is_empty() => atom.args.push(fresh_var(&mut self.var_count).into()),
                Literal::Absent(atom) if atom.args.is_empty() => atom.args.push(UNIT),
                _ => {}
            }
        }
        if self.head.args().is_empty() {
            self.head.args_mut().push(UNIT);
        }
    }

    /// Gives each compound a variable of its own.
    pub(super) fn flatten(&mut self) {
        let mut named: Vec<(Var, Pattern)> = Vec::new();
        for pattern in self.body.iter_mut().flat_map(Literal::patterns_mut).chain(self.head.args_mut()) {
            let Pattern::Compound(_, _, negated) = *pattern else { continue };
            let plain = pattern.clone().negated_if(negated);
            let position = named.iter().position(|(_, other)| *other == plain).unwrap_or_else(|| {
                named.push((fresh_var(&mut self.var_count), plain));
                named.len() - 1
            });
            *pattern = Pattern::Var(named[position].0, negated);
        }
        self.body.extend(named.into_iter().map(|(var, pattern)| Literal::Unify(var, pattern)));
    }
}
