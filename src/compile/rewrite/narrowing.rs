//! Leaves one argument of a test open, where that lets its recursion run the narrower way.
//!
//! To see whether a is under b in a hierarchy, it is better to climb from a than to descend from b.

use super::levels::{GoalChoice, Recursion, SipsSource};
use crate::compile::env::CompileEnv;
use crate::compile::ir::{AdornedPredicate, Adornment, Leaves, Literal, Sips, vars_of};
use crate::compile::logical::TableId;

pub(super) fn run(choice: &mut GoalChoice<'_>, source: &mut dyn SipsSource, env: CompileEnv<'_>) -> bool {
    let key = choice.subgoal.key.clone();
    let args = &choice.atom.args;
    let is_test = args.len() > 1 && key.adornments.iter().all(|adornment| *adornment == Adornment::Bound);
    if choice.is_recursive || !is_test || !source.is_materializable(key.predicate, env) {
        return false;
    }
    let Some(mut narrowest) = widest(&source.recursions(&key, env), env) else { return false };
    let mut is_changed = false;
    for position in (0..args.len()).filter(|&position| key.steady != Some(position)) {
        let mut relaxed = AdornedPredicate { steady: None, ..key.clone() };
        relaxed.adornments[position] = Adornment::Free;
        let recursions = source.recursions(&relaxed, env);
        if let Some(fan_out) = widest(&recursions, env)
            && fan_out < narrowest
            && recursions.iter().all(|recursion| asks_nothing_new(recursion, &relaxed))
        {
            let mut bound = args.clone();
            let free = vec![bound.remove(position)];
            choice.subgoal.key = relaxed;
            choice.subgoal.leaves = Leaves { bound, free };
            narrowest = fan_out;
            is_changed = true;
        }
    }
    is_changed
}

fn asks_nothing_new(recursion: &Recursion, key: &AdornedPredicate) -> bool {
    recursion.calls.iter().all(|call| call.key == *key && call.leaves.bound == recursion.sips.leaves.bound)
}

fn widest(recursions: &[Recursion], env: CompileEnv<'_>) -> Option<usize> {
    recursions.iter().map(|recursion| fan_out(&recursion.sips, env)).max()
}

/// The most rows for one binding that any of the steps finds among the facts.
fn fan_out(sips: &Sips, env: CompileEnv<'_>) -> usize {
    let mut bound = vars_of(&sips.leaves.bound);
    let mut widest = 1;
    for step in &sips.steps {
        if let Literal::Atom(atom) = step.literal() {
            let key: Vec<usize> = (0..atom.args.len()).filter(|&at| atom.args[at].is_known(&bound)).collect();
            let facts = TableId::Facts(env.predicates.store_of(atom.relation));
            widest = widest.max(env.statistics.fan_out(facts, &key));
        }
        bound.extend(step.literal().vars());
    }
    widest
}
