//! Reading a formula as an atom.

use super::key::{Key, Name};
use crate::term::{Form, TermId, Terms};

/// The predicate and the arguments of an atomic formula.
pub(crate) fn split_atom(terms: &Terms, formula: TermId) -> (Key, Vec<TermId>) {
    let key = |name, arity| Key { name, arity, negated: formula.is_negated() };
    match terms.parts(formula.unnegated()) {
        Some((Form::Apply, parts @ [head, arguments @ ..])) => match terms.parts(*head) {
            None if *head != TermId::HOLE => (key(Name::User(*head), arguments.len()), arguments.to_vec()),
            _ => (key(Name::AnyPredicate, parts.len()), parts.to_vec()),
        },
        None if formula.unnegated() != TermId::HOLE => (key(Name::User(formula.unnegated()), 0), Vec::new()),
        _ => (Key::positive(Name::AnyProposition, 1), vec![formula]),
    }
}

/// The `F` of `unproven(F)`, whatever the sign.
pub(crate) fn unproven_part(terms: &Terms, formula: TermId) -> Option<TermId> {
    Some(terms.get(formula.unnegated()).as_unproven()?.id())
}

/// Whether a formula is neither a connective nor a quantifier.
pub(crate) fn is_atomic(terms: &Terms, formula: TermId) -> bool {
    terms.parts(formula.unnegated()).is_none_or(|(form, _)| matches!(form, Form::Apply | Form::Variable))
}

/// Whether a term has no variable and no set, and so stands for just itself.
pub(crate) fn is_constant(terms: &Terms, term: TermId) -> bool {
    terms.is_plain(term) && !terms.has_sets(term)
}
