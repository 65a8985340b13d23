//! Asks for just the rows in which some arguments are equal, as `Pair(x,x)` needs.

use super::Orderer;
use crate::compile::ir::{Literal, Pattern, SipsStep, Vars};
use crate::procedure::Law;

impl Orderer<'_, '_> {
    /// Places an atom that has infinitely many rows, but not among those that repeat an argument as it does.
    pub(super) fn place_diagonal(&mut self) -> bool {
        for position in 0..self.draft.rest.len() {
            let Literal::Atom(atom) = &self.draft.rest[position] else { continue };
            let equal = self.equal_pairs(&atom.args, |left, right| left == right);
            if !equal.is_empty()
                && let Some(step) = self.step(position, &Vars::new())
                && let Some(step) = self.with_equal(&step, equal)
            {
                self.place(position, step);
                return true;
            }
        }
        false
    }

    /// The step, with its equal arguments made so in its predicate's clauses. A recursion would need its other rows anyway.
    pub(super) fn narrowed_to_diagonal(&mut self, step: SipsStep) -> SipsStep {
        let SipsStep::Derived(Literal::Atom(atom), _) = &step else { return step };
        let traits = self.oracle.analysis.of(atom.relation);
        if traits.is_recursive || traits.may_object {
            return step;
        }
        let equal = self.equal_pairs(&atom.args, |left, right| left == right || self.are_equated(left, right));
        if equal.is_empty() { step } else { self.with_equal(&step, equal).unwrap_or(step) }
    }

    /// Each unknown argument that equals an earlier one, after that one.
    fn equal_pairs(&self, args: &[Pattern], are_equal: impl Fn(&Pattern, &Pattern) -> bool) -> Vec<[usize; 2]> {
        let earlier = |at: usize| Some([args[..at].iter().position(|arg| are_equal(arg, &args[at]))?, at]);
        (0..args.len()).filter(|&at| !args[at].is_known(&self.bindings.bound)).filter_map(earlier).collect()
    }

    /// Whether a call that is still to come holds only if the two are the same.
    fn are_equated(&self, left: &Pattern, right: &Pattern) -> bool {
        self.draft.rest.iter().any(|literal| {
            matches!(literal, Literal::Call { attached, args, denied: false, .. }
                if attached.signature.law == Some(Law::Equality) && args.contains(left) && args.contains(right))
        })
    }

    fn with_equal(&mut self, step: &SipsStep, equal: Vec<[usize; 2]>) -> Option<SipsStep> {
        let SipsStep::Derived(literal, mut subgoal) = step.clone() else { return None };
        subgoal.key.equal = equal;
        let is_kept = self.oracle.env.predicates.best(subgoal.key.predicate).is_some();
        (!is_kept && self.oracle.is_safe(&subgoal.key)).then_some(SipsStep::Derived(literal, subgoal))
    }
}
