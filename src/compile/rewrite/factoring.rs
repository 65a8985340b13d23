//! Keeps no answers for the values that a tail recursion passes through.
//!
//! Magic sets alone would keep the answers for each such value, which is quadratic. For a few demands, it is
//! enough to list the values that each one reaches:
//!
//! ```text
//! reached(d, d) :- demand(d)
//! reached(d, y) :- reached(d, x), step(x, y)    for P(x, z) :- step(x, y), P(y, z)
//! answer(d, z)  :- reached(d, x), exit(x, z)    for P(x, z) :- exit(x, z)
//! ```

use hashbrown::{HashMap, HashSet};

use super::levels::{GoalChoice, SipsSource};
use crate::compile::env::CompileEnv;
use crate::compile::ir::{
    AdornedPredicate, Adornment, Atom, Blueprint, Derivation, Ending, Literal, Pattern, Premise, Scratch, Sips,
    SipsStep, Subgoal, Vars, fresh_var, vars_of,
};
use crate::tuning::Pass;

pub(super) fn run(choice: &mut GoalChoice<'_>, source: &mut dyn SipsSource, env: CompileEnv<'_>) -> bool {
    let key = &choice.subgoal.key;
    if choice.is_recursive || !choice.subgoal.rare || source.analysis().of(key.predicate).kept.is_some() {
        return false;
    }
    let Some(members) = tail_recursion(key, source, env) else { return false };
    choice.blueprint = Some(factored(&members, source, env));
    true
}

/// The goals of a recursion that has only tail calls, `key` first.
fn tail_recursion(
    key: &AdornedPredicate,
    source: &mut dyn SipsSource,
    env: CompileEnv<'_>,
) -> Option<Vec<AdornedPredicate>> {
    if key.count(&Adornment::Bound) == 0 || key.count(&Adornment::Free) == 0 {
        return None;
    }
    let mut members = vec![key.clone()];
    let mut seen = HashSet::<_>::from([key.clone()]);
    let mut next = 0;
    let mut has_calls = false;
    while let Some(member) = members.get(next) {
        for recursion in source.recursions(member, env) {
            let [only] = &recursion.calls[..] else { return None };
            let call = tail_call(&recursion.sips)?;
            if call.key != only.key || call.speculative.is_some() || call.leaves.bound.is_empty() {
                return None;
            }
            if seen.insert(call.key.clone()) {
                members.push(call.key.clone());
            }
            has_calls = true;
        }
        next += 1;
    }
    has_calls.then_some(members)
}

/// The last step, if it asks a goal and hands its answers up unchanged.
fn tail_call(sips: &Sips) -> Option<&Subgoal> {
    let [before @ .., SipsStep::Derived(Literal::Atom(_), subgoal)] = &sips.steps[..] else { return None };
    let mut used: Vars = before.iter().flat_map(|step| step.literal().vars()).collect();
    used.extend(vars_of(sips.leaves.bound.iter().chain(&subgoal.leaves.bound)));
    let passes_through = subgoal.leaves.free == sips.leaves.free
        && sips.leaves.free.iter().all(|leaf| matches!(leaf, Pattern::Var(var, _) if used.insert(*var)));
    (passes_through && matches!(sips.ending, Ending::Derive)).then_some(subgoal)
}

/// Each member gets a table of the demands, and the values that each has reached it with.
fn factored(members: &[AdornedPredicate], source: &mut dyn SipsSource, env: CompileEnv<'_>) -> Blueprint {
    let width = members[0].count(&Adornment::Bound);
    let reached: HashMap<&AdornedPredicate, Scratch> = members.iter().zip((0..).map(Scratch)).collect();
    let mut derivations = vec![seed(&members[0])];
    for member in members {
        let from_clauses = source.sips(member, env).into_iter().map(Derivation::from_sips);
        for mut derivation in Derivation::from_facts(member, env.predicates).into_iter().chain(from_clauses) {
            let demand: Vec<Pattern> = (0..width).map(|_| fresh_var(&mut derivation.var_count).into()).collect();
            let reaching = |relation, values: &[Pattern]| Atom { relation, args: [&demand[..], values].concat() };
            derivation.start = Some(reaching(reached[member], &derivation.leaves.bound));
            if let Premise::Clause(sips) = &mut derivation.premise
                && let Some(call) = tail_call(sips)
                && let Some(&table) = reached.get(&call.key)
            {
                derivation.target = Some(reaching(table, &call.leaves.bound));
                sips.steps.pop();
            }
            derivation.leaves.bound = demand;
            derivations.push(derivation);
        }
    }
    let scratch = members.iter().map(|member| width + member.count(&Adornment::Bound)).collect();
    Blueprint { pass: Pass::Factoring, scratch, derivations }
}

/// `reached(d, d) :- demand(d)`
fn seed(key: &AdornedPredicate) -> Derivation {
    let mut var_count = 0;
    let (_, leaves) = key.general_atom(&mut var_count);
    let target = Atom { relation: Scratch(0), args: [&leaves.bound[..], &leaves.bound[..]].concat() };
    Derivation { leaves, var_count, start: None, premise: Premise::Nothing, target: Some(target) }
}
