//! Making patterns equal, and putting a clause's body in the place of an atom.

use super::clause::{Clause, Literal};
use super::pattern::{Pattern, Substitution, Var};
use crate::term::Terms;

pub(crate) struct Unifier {
    pub substitution: Substitution,
    /// Members with no order can be paired in several ways, so they are left as they are, and may still differ.
    pub is_exact: bool,
}

/// The most general way to make each pair equal, if there is one. A variable on the left gives way to one on the right.
pub(crate) fn unify(mut pending: Vec<[Pattern; 2]>, terms: &Terms) -> Option<Unifier> {
    let mut unifier = Unifier { substitution: Substitution::new(), is_exact: true };
    while let Some(pair) = pending.pop() {
        match pair.map(|pattern| pattern.substituted(&unifier.substitution)) {
            [left, right] if left == right => {}
            [Pattern::Var(var, negated), other] | [other, Pattern::Var(var, negated)] => {
                if !other.all_vars(&|inner| inner != var) {
                    return None;
                }
                unifier.substitution.insert(var, other.negated_if(negated));
            }
            [left, right] => {
                let (form, parts, negated) = left.opened(terms)?;
                let (other_form, other_parts, other_negated) = right.opened(terms)?;
                if form.is_unordered() {
                    unifier.is_exact = false;
                } else if form == other_form && parts.len() == other_parts.len() && negated == other_negated {
                    pending.extend(parts.into_iter().zip(other_parts).map(<[_; 2]>::from));
                } else {
                    return None;
                }
            }
        }
    }
    Some(unifier)
}

impl Clause {
    /// The clause without the atom at `position`, and with the body of one of that atom's clauses at its end.
    pub fn unfolded(&self, position: usize, definition: &Self, terms: &Terms) -> Option<Self> {
        let mut clause = self.clone();
        let mut definition = definition.clone();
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
