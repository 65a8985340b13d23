//! Turns a linear closure around, so that it recurses at the end that a goal knows.
//!
//! With `x` known, `T(x,z) :- E(x,y), T(y,z)` derives the paths of every node that `x` reaches.
//! `T(x,z) :- T(x,y), E(y,z)` has the same rows, and derives only those of `x`.

use crate::compile::analysis::{Analysis, LinearClosure, rearranged};
use crate::compile::env::CompileEnv;
use crate::compile::ir::{AdornedPredicate, Clause, Literal};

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
    let step = recursing_on(&closure, closure.composition.known_leg(key)?)?;
    Some(vec![closure.exit.clone(), step])
}

/// The step with the recursion on this leg, unless it is there already.
fn recursing_on(closure: &LinearClosure<'_>, leg: usize) -> Option<Clause> {
    let LinearClosure { exit, link, step, composition } = closure;
    let near = composition.legs[leg];
    let far = composition.legs[1 - leg];
    let old_link = step.body[near].atom().filter(|atom| atom.relation == link.relation)?;
    let mut new_link = rearranged(old_link, link, &exit.head)?;
    let mut path = step.body[far].atom()?.clone();
    // Each leg keeps its cost, and takes the other's place.
    for end in [composition.from, composition.to] {
        std::mem::swap(&mut new_link.args[end], &mut path.args[end]);
    }
    let mut step = Clause::clone(step);
    step.body[near] = Literal::Atom(path);
    step.body[far] = Literal::Atom(rearranged(&new_link, &exit.head, link)?);
    Some(step)
}
