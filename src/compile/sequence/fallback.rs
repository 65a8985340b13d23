//! What to place when nothing is sure to give all of its answers.
//!
//! Mostly that is a fold whose group nothing binds. Its groups are then listed from its rows, and where several
//! antecedents could list them, each does so in a sequence of its own.

use super::{Ending, Instance, Rank, Sequence, Sequencer, Step};
use crate::compile::clause::Literal;
use crate::compile::modes;
use crate::compile::objection::Scene;
use crate::compile::pattern::{Pattern, Substitution, Var, Vars, vars_of};
use crate::compile::shape::Adornment;
use crate::compile::study::Safety;
use crate::compile::subgoal::Subgoal;
use crate::procedure::Law;
use crate::term::{Fold, TermId};

/// The most sequences for one clause.
const MOST_BRANCHES: usize = 256;

const ZERO: Pattern = Pattern::Const(TermId(0));

struct Candidate {
    safety: Safety,
    rank: (Rank, usize),
    position: usize,
    step: Step,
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

impl Sequencer<'_, '_> {
    /// Places the safest of the literals that are left, and returns whether there was any.
    pub(super) fn fall_back(&mut self, sequences: &mut Vec<Sequence>, counts: &mut Vars) -> bool {
        let mut candidates: Vec<_> =
            (0..self.draft.rest.len()).filter_map(|position| self.candidate(position)).collect();
        candidates.retain(|candidate| candidate.safety < Safety::Refused || self.draft.objection.is_none());
        candidates.sort_by_key(|candidate| (candidate.safety, candidate.is_barren, candidate.rank));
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
            chosen = binder.map_or(chosen, |binder| vec![candidates.remove(binder)]);
        }
        if chosen[0].is_barren {
            if chosen[0].lists_rows || self.draft.objection.is_some() {
                return false;
            }
            chosen.truncate(1);
            let refusing = &mut chosen[0];
            (refusing.step, refusing.safety) = self.with_zeros_shown(refusing.step.clone());
        }
        if sequences.len() + chosen.len() > MOST_BRANCHES {
            let error = modes::unlisted(&self.draft.clause, &chosen[0].finds, self.oracle.context.terms);
            let (clause, leaves, steps) =
                (self.draft.clause.clone(), self.draft.leaves.clone(), self.draft.steps.clone());
            sequences.push(Sequence {
                clause,
                leaves,
                steps,
                ending: Ending::Refuse(error.into()),
                safety: Some(Safety::Refused),
            });
            chosen.truncate(1);
        }
        for other in chosen.split_off(1) {
            let mut branch = Sequencer { known: self.known.clone(), draft: self.draft.clone(), oracle: self.oracle };
            branch.take(other, counts);
            branch.run(sequences, counts);
        }
        chosen.into_iter().for_each(|first| self.take(first, counts));
        true
    }

    fn candidate(&mut self, position: usize) -> Option<Candidate> {
        let (literal, none) = (self.draft.rest[position].clone(), Vars::new());
        let (rank, step, least, finds) = match (&literal, self.rank(position)) {
            (_, Some(rank)) => {
                let least = if rank.0 == Rank::LastResort { Safety::Inverted } else { Safety::Complete };
                (Some(rank), self.step(position, &none)?, least, literal.vars())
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
            if rank.is_none() { counts_nothing(&literal) } else { self.with_zeros_shown(step.clone()).1 > safety };
        Some(Candidate {
            safety,
            is_barren: safety == Safety::Partial && needs_zero,
            rank: rank.unwrap_or((Rank::LastResort, usize::MAX)),
            position,
            step,
            lists_rows: rank.is_none(),
            finds: &finds - &self.known.bound,
        })
    }

    fn safety(&mut self, step: &Step) -> Safety {
        if let Step::Derived(_, subgoal) = step { self.oracle.safety(&subgoal.key) } else { Safety::Complete }
    }

    /// Makes each 0 a part of a partial subgoal's shape, so that its clauses see whether it is a count.
    fn with_zeros_shown(&mut self, mut step: Step) -> (Step, Safety) {
        if self.safety(&step) == Safety::Partial
            && let Step::Derived(Literal::Atom(atom), Subgoal { key, leaves, .. }) = &mut step
            && self.oracle.context.predicates.best(atom.relation).is_none()
        {
            for position in (0..atom.args.len()).filter(|&position| atom.args[position] == ZERO) {
                if key.shapes[position] == Adornment::Bound {
                    leaves
                        .bound
                        .remove(key.shapes[..position].iter().map(|shape| shape.count(&Adornment::Bound)).sum());
                    key.shapes[position] = Adornment::Head(TermId(0));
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

impl Instance<'_> {
    /// The instances in which a comparison with constants lets one of the `counts` be 0 and not 1. No listed group
    /// could answer those, and every other one does. In them the count is a constant, which makes them refuse.
    pub(super) fn for_empty_groups(&self, counts: &Vars, scene: Scene<'_>) -> Vec<Self> {
        let mut variants = Vec::new();
        for position in (0..self.clause.body.len()).filter(|_| !counts.is_empty()) {
            let test =
                scene.denied_comparison(&self.clause, position).unwrap_or_else(|| self.clause.body[position].clone());
            let unknowns: Vec<Var> =
                test.vars().into_iter().filter(|&var| !self.clause.origin.is_parameter(var)).collect();
            let (&[count], Literal::Call { predicate, attached, args, denied }) = (&unknowns[..], test) else {
                continue;
            };
            let is_range =
                attached.signature.law == Some(Law::Order) || attached.signature.law == Some(Law::Equality) && !denied;
            if !counts.contains(&count) || !is_range {
                continue;
            }
            let [zero, one] = [0, 1]
                .map(|value| Substitution::from([(count, Pattern::Const(TermId::natural(value).unwrap_or_default()))]));
            let (mut variant, args) = (self.clone(), args.iter().map(|arg| arg.substituted(&one)).collect());
            variant.clause.body.push(Literal::Call { predicate, attached, args, denied: !denied });
            variant.clause.substitute(&zero);
            let leaves = variant.leaves.bound.iter_mut().chain(&mut variant.leaves.free);
            leaves.for_each(|leaf| *leaf = leaf.substituted(&zero));
            variants.push(variant);
        }
        variants
    }
}
