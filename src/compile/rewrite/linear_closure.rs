//! Turns a linear closure around, so that it recurses at the end that a goal knows.
//!
//! With `x` known, `T(x,z) :- E(x,y), T(y,z)` derives the paths of every node that `x` reaches.
//! `T(x,z) :- T(x,y), E(y,z)` has the same rows, and derives only those of `x`.

use crate::compile::analysis::Analysis;
use crate::compile::env::CompileEnv;
use crate::compile::ir::{AdornedPredicate, Clause};

pub(super) fn run(
    clauses: &[Clause],
    key: &AdornedPredicate,
    analysis: &Analysis,
    env: CompileEnv<'_>,
) -> Option<Vec<Clause>> {
    let closure = env.closures.linear(clauses, env.predicates)?;
    if !analysis.of(closure.link.relation).is_finite_and_total() {
        return None;
    }
    let step = closure.recursing_on(closure.composition.known_leg(key)?)?;
    Some(vec![closure.exit.clone(), step])
}
