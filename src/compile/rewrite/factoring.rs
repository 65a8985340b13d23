//! Keeps no answers for the values that a tail recursion passes through.
//!
//! Magic sets alone would keep the answers for each such value, which is quadratic. It is enough to list the values
//! that each demand reaches, by a [search](super::linear) whose context is the demand. That pays if the demands are
//! few, or if each has about as many answers as it reaches values.

use super::estimate::Estimator;
use super::levels::{GoalChoice, SipsSource};
use super::linear::LinearRecursion;
use crate::compile::env::CompileEnv;
use crate::compile::ir::{AdornedPredicate, Adornment, Atom, Blueprint, Derivation, Layout, Leaves, Premise, Target};
use crate::tuning::Pass;

pub(super) fn run(choice: &mut GoalChoice<'_>, source: &mut dyn SipsSource, env: CompileEnv<'_>) -> bool {
    let key = &choice.subgoal.key;
    if choice.is_recursive || !source.analysis().of(key.predicate).is_recursive {
        return false;
    }
    let is_rare = choice.subgoal.rare;
    let most_clauses = if is_rare { usize::MAX } else { env.thresholds.most_inlined_clauses };
    let Some(recursion) = LinearRecursion::of(key, most_clauses, source, env) else { return false };
    let pays =
        recursion.has_tail_calls() && (is_rare || recursion.is_dense(Estimator { analysis: source.analysis(), env }));
    if pays {
        choice.blueprint = Some(Blueprint { pass: Pass::Factoring, layout: factored(key, &recursion) });
    }
    pays
}

fn factored(key: &AdornedPredicate, recursion: &LinearRecursion) -> Layout {
    let width = key.count(&Adornment::Bound);
    let mut var_count = 0;
    let (_, leaves) = key.general_atom(&mut var_count);
    let answers = Derivation::new(leaves.clone(), var_count, Premise::Nothing);

    // reached(d, d) :- demand(d)
    let mut layout = Layout::default();
    let starts = layout.add_table(2 * width);
    let target = Target::Table(Atom { relation: starts, args: [&leaves.bound[..], &leaves.bound[..]].concat() });
    layout.derivations.push(Derivation { target, ..answers.clone() });

    let found = recursion.search(starts, &mut layout);
    if layout.derivations.iter().flat_map(|derivation| &derivation.tables).any(|(_, atom)| atom.relation == found) {
        let args = [leaves.bound.clone(), recursion.found_columns(&leaves)].concat();
        layout.derivations.push(Derivation {
            demand: None,
            tables: vec![(0, Atom { relation: found, args })],
            ..answers
        });
        return layout;
    }
    // Nothing goes on from what is found, so it can go straight to the answers.
    for derivation in &mut layout.derivations {
        if let Target::Table(atom) = &derivation.target
            && atom.relation == found
        {
            let (bound, free) = atom.args.split_at(width);
            derivation.target = Target::Answers(Leaves { bound: bound.to_vec(), free: free.to_vec() });
        }
    }
    layout
}
