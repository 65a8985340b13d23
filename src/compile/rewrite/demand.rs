//! Uses magic sets even where all of a predicate could be derived.
//!
//! Without this pass, `Ancestor(ann, ?y)` is a lookup among all the ancestors. Demand that is needed is
//! no pass: a predicate that is endless, or may fail, is only ever derived for what is asked of it.

use super::levels::{GoalChoice, SipsSource};
use crate::compile::env::CompileEnv;

pub(super) fn run(choice: &mut GoalChoice<'_>, _: &mut dyn SipsSource, _: CompileEnv<'_>) -> bool {
    let Some(enough) = choice.enough.take().filter(|enough| !enough.key.is_open()) else { return false };
    choice.subgoal = enough;
    true
}
