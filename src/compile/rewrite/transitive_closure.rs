//! Derives a transitive closure one link at a time, from whichever end a goal knows.
//!
//! As written, `T(x,z) :- T(x,y), T(y,z)` finds each path once for every node on it, and a question
//! about one node derives the paths of all that it reaches. It becomes `T :- Links` and `T :- T, Links`.

use crate::compile::analysis::{Analysis, TransitiveRule};
use crate::compile::env::CompileEnv;
use crate::compile::ir::{AdornedPredicate, Adornment, Atom, Clause, Literal, Origin, Pattern, first_vars};

pub(super) fn run(
    _: &[Clause],
    key: &AdornedPredicate,
    analysis: &Analysis,
    env: CompileEnv<'_>,
) -> Option<Vec<Clause>> {
    let rule = env.closures.transitive_rule(key.predicate)?;
    // One relation among many in a table of triples is not worth a copy of them all.
    let is_worthwhile = !key.is_open() || !rule.clause.head.args.iter().any(Pattern::is_ground);
    if !is_worthwhile || !analysis.of(rule.links).is_finite_and_total() {
        return None;
    }
    Some(vec![exit(rule), step(rule, key)])
}

/// `T :- Links`
fn exit(rule: &TransitiveRule) -> Clause {
    let arity = rule.clause.head.args.len();
    let head = Atom { relation: rule.clause.head.relation, args: first_vars(arity) };
    let body = vec![Literal::Atom(Atom { relation: rule.links, args: first_vars(arity) })];
    // The exit outlives the rule, so it is no part of that statement.
    Clause::new(head, body, arity, Origin::unstated(&rule.clause.origin.site))
}

/// `T :- T, Links` or `T :- Links, T`. With both ends known alike, the search goes forwards.
fn step(rule: &TransitiveRule, key: &AdornedPredicate) -> Clause {
    let composition = &rule.composition;
    let knows_target = key.adornments[composition.to] == Adornment::Bound;
    let path_leg = composition.known_leg(key).unwrap_or(usize::from(knows_target));
    let link_leg = 1 - path_leg;
    let mut step = rule.with_link_as(link_leg);
    // Where both legs know an end, the first one written is the first one taken.
    if composition.legs[path_leg] < composition.legs[link_leg] {
        step.body.swap(composition.legs[0], composition.legs[1]);
    }
    step
}
