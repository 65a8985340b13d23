//! Puts first the columns that a recursive predicate's own clauses join on.
//!
//! One sorting of its rows then serves both to store them and to join them with facts that come later.

use std::cmp::Reverse;

use crate::compile::ir::{AdornedPredicate, Name, Predicates, vars_of_other_atoms};

pub(super) fn run(key: &AdornedPredicate, predicates: &Predicates) -> Option<Vec<usize>> {
    let id = key.predicate;
    // Folds and counts need their keys first, and they look only at helpers and kept predicates.
    if !key.is_open() || !matches!(predicates[id].key.name, Name::User(_)) || predicates.best(id).is_some() {
        return None;
    }
    let mut joins = vec![0; predicates[id].key.arity];
    for clause in &predicates[id].clauses {
        for (position, own) in clause.atoms().filter(|(_, atom)| atom.relation == id) {
            let others = vars_of_other_atoms(&clause.body, position);
            for (count, arg) in joins.iter_mut().zip(&own.args) {
                *count += usize::from(!arg.is_ground() && arg.is_known(&others));
            }
        }
    }
    let mut order: Vec<usize> = (0..joins.len()).collect();
    order.sort_by_key(|&column| Reverse(joins[column]));
    (!order.is_sorted()).then_some(order)
}
