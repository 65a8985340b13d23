//! Checks that only the data can settle.
//!
//! An objection is a copy of a clause that holds just where the clause would give a wrong answer, or
//! silently give none. It is evaluated with the clause, for the same demands, and any solution is an error.

mod declared_types;
mod equal_rows;
mod stray_text;

use crate::compile::analysis::{Scene, review_monotonicity};
use crate::compile::ir::{Atom, Clause, Literal, Objection, Predicates};
use declared_types::type_objections;
use equal_rows::equal_rows_objections;
pub(crate) use stray_text::stray_in_facts;
use stray_text::stray_text_objections;

/// The objections to a predicate's clauses, in the form in which those are evaluated.
pub(crate) fn objections_to(clauses: &[Clause], scene: Scene<'_>) -> Vec<Objection> {
    // The analysis has refused the clauses that this would.
    let mut objections = review_monotonicity(clauses, scene).map_or(Vec::new(), |review| review.objections);
    for clause in clauses {
        objections.extend(stray_text_objections(clause, scene));
        objections.extend(type_objections(clause, scene.predicates));
        objections.extend(equal_rows_objections(clause, scene));
    }
    objections
}

/// The clause with the fold at `position` replaced by an atom, at the end, for each of the fold's rows.
fn with_rows_of_fold(clause: &Clause, position: usize, predicates: &Predicates) -> Option<(Clause, Atom)> {
    let mut clause = clause.clone();
    let Literal::Fold { key: mut rows, .. } = clause.body.remove(position) else { return None };
    rows.args.resize_with(predicates[rows.relation].key.arity, || clause.fresh_var().into());
    clause.body.push(Literal::Atom(rows.clone()));
    Some((clause, rows))
}
