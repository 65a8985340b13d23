//! Brings the arithmetic that a kept value passes through into the clause itself.

use super::column_trend;
use super::trend::Trend;
use crate::compile::analysis::views::Scene;
use crate::compile::ir::{Atom, Clause, Literal, Vars, linked_vars, vars_of};

/// The most views that are looked into for one clause.
const MOST_UNFOLDINGS: usize = 256;

/// The clause once for each way through the views that compute on a kept value, or test one.
pub(super) fn unfoldings(clause: &Clause, scene: Scene<'_>) -> Vec<Clause> {
    let mut pending = vec![clause.clone()];
    let mut expanded = Vec::new();
    let mut unfoldings = 0;
    while let Some(mut clause) = pending.pop() {
        let reached = reached(&clause, scene);
        let computes = |literal: &Literal| match literal {
            Literal::Atom(atom) => {
                scene.is_view(atom.relation)
                    && scene.analysis.of(atom.relation).invents
                    && !(&literal.vars() - &sources(atom, scene)).is_disjoint(&reached)
            }
            _ => false,
        };
        match clause.body.iter().position(computes).filter(|_| unfoldings < MOST_UNFOLDINGS) {
            Some(position) => {
                pending.extend(scene.unfold(&clause, position));
                unfoldings += 1;
            }
            None => {
                for position in 0..clause.body.len() {
                    if let Some(comparison) = scene.denied_comparison(&clause, position) {
                        clause.body[position] = comparison;
                    }
                }
                expanded.push(clause);
            }
        }
    }
    expanded
}

/// The variables at an atom's moving columns.
fn sources(atom: &Atom, scene: Scene<'_>) -> Vars {
    let moving = (0..atom.args.len()).filter(|&column| column_trend(atom.relation, column, scene) != Trend::Fixed);
    vars_of(moving.map(|column| &atom.args[column]))
}

/// The variables that take a kept value, and those that calls link to them.
fn reached(clause: &Clause, scene: Scene<'_>) -> Vars {
    let own = scene.analysis.of(clause.head.relation).scc;
    let atoms = clause.body.iter().filter_map(Literal::atom);
    let recursive = atoms.filter(|atom| scene.analysis.of(atom.relation).scc == own);
    let calls = clause.body.iter().filter(|literal| matches!(literal, Literal::Call { .. }));
    linked_vars(calls, recursive.flat_map(|atom| sources(atom, scene)).collect())
}
