//! Folds an atom's own rows, where a fold has no other condition.
//!
//! Plainly, `sum(a)(Amount(c,_,a) : t)` copies the rows of `Amount` into a table of the fold's own.

use super::levels::{FoldPlan, SipsSource};
use crate::compile::analysis::distinct_vars;
use crate::compile::env::CompileEnv;
use crate::compile::ir::{Literal, Subgoal};

pub(super) fn run(
    literal: &Literal,
    helper: &Subgoal,
    source: &mut dyn SipsSource,
    env: CompileEnv<'_>,
) -> Option<FoldPlan> {
    if !matches!(literal, Literal::Fold { .. }) || env.predicates[helper.key.predicate].facts > 0 {
        return None;
    }
    // A second order would be an objection, which needs the helper's rules.
    let [sips] = &source.sips(&helper.key, env)[..] else { return None };
    let [step] = &sips.steps[..] else { return None };
    let Literal::Atom(atom) = step.literal() else { return None };
    let columns = sips.leaves.columns();
    let is_copy = sips.is_complete() && distinct_vars(&atom.args)? == distinct_vars(&columns)?;
    is_copy.then(|| FoldPlan::Direct { step: step.clone(), columns })
}
