//! With both ends of a closure known, marks the one that takes fewer values, so that the search starts there.
//!
//! A thousand tests of `Path(x, home)` then share one search backwards from `home`.

use super::levels::{Asker, Suppliers};
use crate::compile::env::CompileEnv;
use crate::compile::ir::{AdornedPredicate, Adornment, Atom, Pattern, Subgoal};

pub(super) fn run(subgoal: &mut Subgoal, atom: &Atom, asker: Asker<'_>, env: CompileEnv<'_>) -> bool {
    subgoal.key.steady = steady_end(&subgoal.key, atom, asker, env);
    subgoal.key.steady.is_some()
}

fn steady_end(key: &AdornedPredicate, atom: &Atom, asker: Asker<'_>, env: CompileEnv<'_>) -> Option<usize> {
    let [from, to] = env.closures.ends(atom.relation, env.predicates)?;
    if key.adornments[from] != Adornment::Bound || key.adornments[to] != Adornment::Bound {
        return None;
    }
    let is_steady = |end: usize, other: usize| match asker {
        Asker::Lookup(hint) => hint.varying == Some(other),
        Asker::Clause(goal, _) if goal.predicate == atom.relation => goal.steady == Some(end),
        Asker::Clause(_, suppliers) => takes_fewer_values(&atom.args[end], &atom.args[other], suppliers),
    };
    if is_steady(from, to) { Some(from) } else { is_steady(to, from).then_some(to) }
}

fn takes_fewer_values(end: &Pattern, other: &Pattern, suppliers: &Suppliers) -> bool {
    let Suppliers { fixed, demanded, derived } = suppliers;
    end.is_known(fixed) && !other.is_known(fixed)
        || end.is_known(demanded) && !other.is_ground() && other.is_known(derived)
}
