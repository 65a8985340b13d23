//! What to place when nothing is sure to give all of its answers.
//!
//! Mostly that is a fold whose group nothing binds. Its groups are then listed from its rows, and where several
//! antecedents could list them, each does so in an order of its own.

use super::priority::Priority;
use super::{Orderer, Unfinished};
use crate::compile::analysis::{Scene, unlisted_error};
use crate::compile::ir::{
    Adornment, Ending, Literal, Pattern, Safety, Sips, SipsStep, Subgoal, Substitution, Var, Vars, substitute_all,
    vars_of,
};
use crate::compile::magic::specialize::Instance;
use crate::procedure::Law;
use crate::term::{Fold, TermId};

/// The most orders for one clause.
const MOST_BRANCHES: usize = 256;

const ZERO: Pattern = Pattern::Const(TermId(0));

struct Candidate {
    safety: Safety,
    priority: (Priority, usize),
    position: usize,
    step: SipsStep,
    /// Whether the step lists the rows of the fold at `position`, which itself is still to be placed.
    lists_rows: bool,
    /// The unbound variables that it would find values for.
    finds: Vars,
    /// Whether it needs a count of 0, so that it only adds the odd group whose values are all missing.
    is_barren: bool,
}

/// Whether a literal is a count that only a group with no rows meets.
pub(super) fn counts_nothing(literal: &Literal) -> bool {
    matches!(literal, Literal::Fold { fold: Fold::Count, result, .. } if *result == ZERO)
}

impl Orderer<'_, '_> {
    /// Places the safest of the literals that are left, and returns whether there was any.
    pub(super) fn fall_back(&mut self, orders: &mut Vec<Sips>, counts: &mut Vars) -> bool {
        let mut candidates: Vec<_> =
            (0..self.draft.rest.len()).filter_map(|position| self.candidate(position)).collect();
        candidates.retain(|candidate| candidate.safety < Safety::Refused || self.draft.objection.is_none());
        candidates.sort_by_key(|candidate| (candidate.safety, candidate.is_barren, candidate.priority));
        if candidates.is_empty() {
            return false;
        }
        let mut chosen = vec![candidates.remove(0)];
        if chosen[0].safety == Safety::Partial {
            let mut found = chosen[0].finds.clone();
            while let Some(next) =
                candidates.iter().position(|other| other.safety == Safety::Partial && !other.finds.is_disjoint(&found))
            {
                found.extend(&candidates[next].finds);
                chosen.push(candidates.remove(next));
            }
            // That one gives all the groups, or else an error.
            let binder = candidates
                .iter()
                .position(|other| other.safety == Safety::Doubtful && !other.finds.is_disjoint(&found));
            if let Some(binder) = binder {
                chosen = vec![candidates.remove(binder)];
            }
        }
        if chosen[0].is_barren {
            if chosen[0].lists_rows || self.draft.objection.is_some() {
                return false;
            }
            chosen.truncate(1);
            let refusing = &mut chosen[0];
            (refusing.step, refusing.safety) = self.with_zeros_shown(refusing.step.clone());
        }
        if orders.len() + chosen.len() > MOST_BRANCHES {
            let error = unlisted_error(&self.draft.clause, &chosen[0].finds, self.oracle.env.terms);
            let Unfinished { clause, leaves, steps, .. } = self.draft.clone();
            orders.push(Sips {
                clause,
                leaves,
                steps,
                ending: Ending::Refuse(error.into()),
                safety: Some(Safety::Refused),
            });
            chosen.truncate(1);
        }
        for other in chosen.split_off(1) {
            let mut branch =
                Orderer { bindings: self.bindings.clone(), draft: self.draft.clone(), oracle: self.oracle };
            branch.take(other, counts);
            branch.run(orders, counts);
        }
        self.take(chosen.remove(0), counts);
        true
    }

    fn candidate(&mut self, position: usize) -> Option<Candidate> {
        let literal = self.draft.rest[position].clone();
        let none = Vars::new();
        let (priority, step, least, finds) = match (&literal, self.priority(position)) {
            (_, Some(priority)) => {
                let least = if priority.0 == Priority::LastResort { Safety::Inverted } else { Safety::Complete };
                (Some(priority), self.step(position, &none)?, least, literal.vars())
            }
            (Literal::Fold { key, fold, .. }, None) => {
                let rows = Literal::Atom(self.widened(key));
                // The other folds have no answer for a group with no rows.
                let is_total = matches!(fold, Fold::Count | Fold::Sum | Fold::Product);
                let least = if is_total { Safety::Partial } else { Safety::Complete };
                (None, self.step_for(rows, &none)?, least, vars_of(&key.args))
            }
            _ => return None,
        };
        let safety = self.safety(&step).max(least);
        let needs_zero =
            if priority.is_none() { counts_nothing(&literal) } else { self.with_zeros_shown(step.clone()).1 > safety };
        Some(Candidate {
            safety,
            is_barren: safety == Safety::Partial && needs_zero,
            priority: priority.unwrap_or((Priority::LastResort, usize::MAX)),
            position,
            step,
            lists_rows: priority.is_none(),
            finds: &finds - &self.bindings.bound,
        })
    }

    fn safety(&mut self, step: &SipsStep) -> Safety {
        if let SipsStep::Derived(_, subgoal) = step { self.oracle.safety(&subgoal.key) } else { Safety::Complete }
    }

    /// Makes each 0 a part of a partial subgoal's adornment, so that its clauses see whether it is a count.
    fn with_zeros_shown(&mut self, mut step: SipsStep) -> (SipsStep, Safety) {
        if self.safety(&step) == Safety::Partial
            && let SipsStep::Derived(Literal::Atom(atom), Subgoal { key, leaves, .. }) = &mut step
            && self.oracle.env.predicates.best(atom.relation).is_none()
        {
            for position in (0..atom.args.len()).filter(|&position| atom.args[position] == ZERO) {
                if key.adornments[position] == Adornment::Bound {
                    leaves.bound.remove(
                        key.adornments[..position].iter().map(|adornment| adornment.count(&Adornment::Bound)).sum(),
                    );
                    key.adornments[position] = Adornment::Head(TermId(0));
                }
            }
        }
        let safety = self.safety(&step);
        (step, safety)
    }

    /// Adds to `counts` the variables that may be the count of a listed group.
    fn take(&mut self, candidate: Candidate, counts: &mut Vars) {
        self.draft.safety = self.draft.safety.max(candidate.safety);
        match &self.draft.rest[candidate.position] {
            _ if candidate.safety != Safety::Partial => {}
            Literal::Fold { fold: Fold::Count, result, .. } if candidate.lists_rows => counts.extend(vars_of([result])),
            Literal::Atom(atom) => counts.extend(vars_of(&atom.args)),
            _ => {}
        }
        if candidate.lists_rows {
            self.take_step(candidate.step)
        } else {
            self.place(candidate.position, candidate.step)
        }
    }
}

/// The instances in which a comparison with constants lets one of the `counts` be 0 and not 1. No listed group
/// could answer those, and every other one does. In them the count is a constant, which makes them refuse.
pub(super) fn for_empty_groups<'g>(instance: &Instance<'g>, counts: &Vars, scene: Scene<'_>) -> Vec<Instance<'g>> {
    let clause = &instance.clause;
    let mut variants = Vec::new();
    if counts.is_empty() {
        return variants;
    }
    for (position, literal) in clause.body.iter().enumerate() {
        let test = scene.denied_comparison(clause, position).unwrap_or_else(|| literal.clone());
        let unknowns: Vec<Var> = test.vars().into_iter().filter(|&var| !clause.origin.is_parameter(var)).collect();
        let [count] = unknowns[..] else { continue };
        let Literal::Call { predicate, attached, mut args, denied } = test else { continue };
        let law = attached.signature.law;
        let is_range = law == Some(Law::Order) || law == Some(Law::Equality) && !denied;
        if !counts.contains(&count) || !is_range {
            continue;
        }
        let [zero, one] = [0, 1]
            .map(|value| Substitution::from([(count, Pattern::Const(TermId::natural(value).unwrap_or_default()))]));
        substitute_all(&mut args, &one);
        let mut variant = instance.clone();
        variant.clause.body.push(Literal::Call { predicate, attached, args, denied: !denied });
        variant.clause.substitute(&zero);
        variant.leaves.substitute(&zero);
        variants.push(variant);
    }
    variants
}
