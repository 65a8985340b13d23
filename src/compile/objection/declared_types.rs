//! Objections to a rule that derives a value which breaks its column's declared type.

use std::sync::Arc;

use crate::compile::analysis::doubtful_columns;
use crate::compile::ir::{Clause, Objection, Predicates, test_literal};
use crate::term::Term;

pub(super) fn type_objections(clause: &Clause, predicates: &Predicates) -> Vec<Objection> {
    let owner = clause.head.relation;
    let Some(declaration) = predicates.types_of(predicates[owner].key) else { return Vec::new() };
    let mut objections = Vec::new();
    for (position, kind) in doubtful_columns(clause, predicates) {
        let value = clause.head.args[position].clone();
        let evidence = test_literal(owner, vec![value], move |values| !kind.admits(values[0]));
        let declaration = Arc::clone(declaration);
        let site = clause.origin.site.clone();
        let describe =
            move |values: &[Term<'_>]| declaration.placed(declaration.breach(position, values[0]), Some(&site));
        objections.push(Objection::new(clause.clone(), vec![evidence], Arc::new(describe)));
    }
    objections
}
