//! Reading a formula as an atom.

use super::key::{Key, Name};
use crate::term::{Form, TermId, Terms};

/// The predicate and the arguments of an atomic formula.
pub(crate) fn split_atom(terms: &Terms, formula: TermId) -> (Key, Vec<TermId>) {
    let key = |name, arity| Key { name, arity, negated: formula.is_negated() };
    match terms.parts(formula.unnegated()) {
        Some((Form::Apply, parts @ [head, arguments @ ..])) => match terms.parts(*head) {
            None if *head != TermId::HOLE => {
                let mut arguments = arguments.to_vec();
                if terms.has_expressions(formula) {
                    drop_column_names(&mut arguments, terms);
                }
                (key(Name::User(*head), arguments.len()), arguments)
            }
            _ => (key(Name::AnyPredicate, parts.len()), parts.to_vec()),
        },
        None if formula.unnegated() != TermId::HOLE => (key(Name::User(formula.unnegated()), 0), Vec::new()),
        _ => (Key::positive(Name::AnyProposition, 1), vec![formula]),
    }
}

fn drop_column_names(arguments: &mut [TermId], terms: &Terms) {
    for argument in arguments {
        if let Some((Form::Named, &[_, value])) = terms.parts(*argument) {
            *argument = value;
        }
    }
}

/// Whether a formula is only ever worked out, and never asserted, whatever its sign.
pub(crate) fn is_computed(terms: &Terms, formula: TermId) -> bool {
    let form = terms.get(formula.unnegated()).form();
    matches!(form, Some(Form::Fold(_) | Form::Forall | Form::Compare(_) | Form::Chain))
        || unproven_part(terms, formula).is_some()
}

/// The `F` of `unproven(F)`, whatever the sign.
pub(crate) fn unproven_part(terms: &Terms, formula: TermId) -> Option<TermId> {
    Some(terms.get(formula.unnegated()).as_unproven()?.id())
}

/// Whether a formula is neither a connective nor a quantifier.
pub(crate) fn is_atomic(terms: &Terms, formula: TermId) -> bool {
    terms.parts(formula.unnegated()).is_none_or(|(form, _)| matches!(form, Form::Apply | Form::Variable))
}

/// Whether a term has no variable, no set and no expression, and so stands for just itself.
pub(crate) fn is_constant(terms: &Terms, term: TermId) -> bool {
    terms.is_plain(term) && !terms.has_sets(term) && !terms.has_expressions(term)
}
