//! Which values of a consequent are sure to have their columns' declared types.

use crate::compile::ir::{Clause, Literal, Pattern, Predicates};
use crate::term::{Fold, Type};

/// The position and the type of each column that a clause may give a value of another type.
pub(crate) fn doubtful_columns(clause: &Clause, predicates: &Predicates) -> Vec<(usize, Type)> {
    let Some(declaration) = predicates.types_of(predicates[clause.head.relation].key) else { return Vec::new() };
    let is_sure = |value: &Pattern, wanted: Type| {
        clause.body.iter().any(|literal| type_in(literal, value, predicates).is_some_and(|own| wanted.includes(own)))
    };
    declaration.types().filter(|&(position, wanted)| !is_sure(&clause.head.args[position], wanted)).collect()
}

/// The type that a value has wherever the literal holds.
fn type_in(literal: &Literal, value: &Pattern, predicates: &Predicates) -> Option<Type> {
    match literal {
        Literal::Atom(atom) => {
            let mut types = predicates.types_of(predicates[atom.relation].key)?.types();
            types.find(|&(position, _)| atom.args[position] == *value).map(|(_, kind)| kind)
        }
        Literal::Call { attached, args, denied: false, .. } => {
            let signature = &attached.signature;
            let is_numeric =
                !signature.accepts_text && signature.numeric.iter().any(|&position| args[position] == *value);
            is_numeric.then_some(Type::Number)
        }
        Literal::Fold { fold, result, .. } if result == value && !matches!(fold, Fold::Min | Fold::Max) => {
            Some(Type::Number)
        }
        _ => None,
    }
}
