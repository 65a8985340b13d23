//! Making patterns equal, and putting a clause's body in the place of an atom.

use super::clause::{Clause, Literal};
use super::pattern::{Pattern, Substitution, Var};
use crate::term::Terms;

pub(super) struct Unifier {
    pub substitution: Substitution,
    /// Members with no order can be paired in several ways, so they are left as they are, and may still differ.
    pub is_exact: bool,
}

/// The most general way to make each pair equal, if there is one. A variable on the left gives way to one on the right.
pub(super) fn unify(mut pending: Vec<[Pattern; 2]>, terms: &Terms) -> Option<Unifier> {
    let mut unifier = Unifier { substitution: Substitution::new(), is_exact: true };
    while let Some(pair) = pending.pop() {
        match pair.map(|pattern| pattern.substituted(&unifier.substitution)) {
            [left, right] if left == right => {}
            [Pattern::Var(var, negated), other] | [other, Pattern::Var(var, negated)] => {
                other.all_vars(&|inner| inner != var).then_some(())?;
                unifier.substitution.insert(var, other.negated_if(negated));
            }
            [left, right] => {
                let ((form, parts, negated), other) = (left.opened(terms)?, right.opened(terms)?);
                if form.is_unordered() {
                    unifier.is_exact = false;
                } else {
                    ((form, parts.len(), negated) == (other.0, other.1.len(), other.2)).then_some(())?;
                    pending.extend(parts.into_iter().zip(other.1).map(<[_; 2]>::from));
                }
            }
        }
    }
    Some(unifier)
}

impl Clause {
    pub(super) fn substitute(&mut self, substitution: &Substitution) {
        self.patterns_mut().for_each(|pattern| *pattern = pattern.substituted(substitution));
    }

    /// The clause without the atom at `position`, and with the body of one of that atom's clauses at its end.
    pub(super) fn unfolded(&self, position: usize, definition: &Self, terms: &Terms) -> Option<Self> {
        let (mut clause, mut definition) = (self.clone(), definition.clone());
        for pattern in definition.patterns_mut() {
            *pattern = pattern.map_vars(&mut |var| Var(self.var_count + var.0).into());
        }
        let Literal::Atom(atom) = clause.body.remove(position) else { return None };
        let unifier = unify(definition.head.args.into_iter().zip(atom.args).map(<[_; 2]>::from).collect(), terms)?;
        clause.body.extend(definition.body);
        clause.var_count += definition.var_count;
        clause.substitute(&unifier.substitution);
        Some(clause)
    }
}
