//! Keeps in a table the join of one of several recursive atoms with a fixed atom that joins only with it.
//!
//! That spares the other recursive atoms' new rows from going through a large table to reach the fixed one.

use super::levels::Split;
use crate::compile::analysis::Scc;
use crate::compile::ir::{Atom, Var};
use crate::compile::logical::{LogicalProgram, Rule, TableId};

pub(super) fn run(rule: &Rule, logical: &LogicalProgram, scc: Scc) -> Option<Split> {
    let is_recursive = |atom: &Atom<TableId>| logical.spec(atom.relation).is_some_and(|spec| spec.scc == Some(scc));
    let recursive = rule.atoms().filter(|(_, atom)| is_recursive(atom));
    if recursive.clone().count() < 2 {
        return None;
    }
    for (fixed, _) in rule.atoms().filter(|(_, atom)| !is_recursive(atom)) {
        for (growing, _) in recursive.clone() {
            if let Some(columns) = columns_of_pair(rule, fixed, growing) {
                return Some(Split { is_recursive: true, ..Split::new(vec![fixed, growing], columns) });
            }
        }
    }
    None
}

/// The columns for the join of the atoms at these positions, if keeping it pays.
fn columns_of_pair(rule: &Rule, fixed: usize, growing: usize) -> Option<Vec<Var>> {
    let own = rule.body[fixed].vars();
    let other = rule.body[growing].vars();
    let outside = rule.vars_outside(&[fixed, growing]);
    let head = rule.head_vars();
    let mut columns: Vec<Var> = other.intersection(&outside).copied().collect();
    columns.extend(own.union(&other).filter(|var| head.contains(var) && !outside.contains(var)));
    let pays = own.is_disjoint(&outside) && !own.is_disjoint(&other) && columns.len() <= other.len();
    pays.then_some(columns)
}
