//! What to place when nothing is sure to give all of its answers.
//!
//! Mostly that is a fold whose group nothing binds. Its groups are then listed from its rows, and where several
//! antecedents could list them, each does so in a sequence of its own.

use super::{Ending, Instance, Rank, Sequence, Sequencer, Step};
use crate::compile::clause::Literal;
use crate::compile::modes;
use crate::compile::pattern::{Pattern, Substitution, Var, Vars, vars_of};
use crate::compile::study::Safety;
use crate::procedure::Law;
use crate::term::{Fold, TermId};

/// The most sequences for one clause.
const MOST_BRANCHES: usize = 256;

const ZERO: Pattern = Pattern::Const(TermId(0));

/// A variable that may be the count of a group, where only groups with rows are listed.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Listing {
    count: Var,
    /// Whether it had its value before the groups were listed.
    is_given: bool,
}

struct Candidate {
    safety: Safety,
    rank: (Rank, usize),
    position: usize,
    step: Step,
    /// Whether the step lists the rows of the fold at `position`, which itself is still to be placed.
    lists_rows: bool,
    /// The unbound variables that it would find values for.
    finds: Vars,
}

/// Whether a literal is a count that only a group with no rows meets.
pub(super) fn counts_nothing(literal: &Literal) -> bool {
    matches!(literal, Literal::Fold { fold: Fold::Count, result, .. } if *result == ZERO)
}

impl Sequencer<'_, '_> {
    /// Places the safest of the literals that are left, and returns whether there was any.
    pub(super) fn fall_back(&mut self, sequences: &mut Vec<Sequence>, listings: &mut Vec<Listing>) -> bool {
        let mut candidates: Vec<_> =
            (0..self.draft.rest.len()).filter_map(|position| self.candidate(position)).collect();
        candidates.retain(|candidate| candidate.safety < Safety::Refused || self.draft.objection.is_none());
        candidates.sort_by_key(|candidate| (candidate.safety, candidate.rank));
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
            branch.take(other, listings);
            branch.run(sequences, listings);
        }
        chosen.into_iter().for_each(|first| self.take(first, listings));
        true
    }

    fn candidate(&mut self, position: usize) -> Option<Candidate> {
        let (literal, none) = (self.draft.rest[position].clone(), Vars::new());
        let (rank, step, least, finds) = match (&literal, self.rank(position)) {
            (_, Some(rank)) => {
                let least = if rank.0 == Rank::LastResort { Safety::Inverted } else { Safety::Complete };
                (Some(rank), self.step(position, &none)?, least, literal.vars())
            }
            (Literal::Fold { key, fold, .. }, None) if !counts_nothing(&literal) => {
                let rows = Literal::Atom(self.widened(key));
                // The other folds have no answer for a group with no rows.
                let is_total = matches!(fold, Fold::Count | Fold::Sum | Fold::Product);
                let least = if is_total { Safety::Partial } else { Safety::Complete };
                (None, self.step_for(rows, &none)?, least, vars_of(&key.args))
            }
            _ => return None,
        };
        let own =
            if let Step::Derived(_, subgoal) = &step { self.oracle.safety(&subgoal.key) } else { Safety::Complete };
        Some(Candidate {
            safety: own.max(least),
            rank: rank.unwrap_or((Rank::LastResort, usize::MAX)),
            position,
            step,
            lists_rows: rank.is_none(),
            finds: &finds - &self.known.bound,
        })
    }

    fn take(&mut self, candidate: Candidate, listings: &mut Vec<Listing>) {
        self.draft.safety = self.draft.safety.max(candidate.safety);
        let counts = match &self.draft.rest[candidate.position] {
            _ if candidate.safety != Safety::Partial => Vars::new(),
            Literal::Fold { fold: Fold::Count, result, .. } if candidate.lists_rows => vars_of([result]),
            Literal::Atom(_) => candidate.finds,
            _ => Vars::new(),
        };
        for count in counts {
            let listing = Listing { count, is_given: self.known.bound.contains(&count) };
            listings.extend((!listings.contains(&listing)).then_some(listing));
        }
        if candidate.lists_rows {
            self.take_step(candidate.step)
        } else {
            self.place(candidate.position, candidate.step)
        }
    }
}

impl Instance<'_> {
    /// The instances in which a count must be 0, so that no listed group could answer, and every other one does.
    /// In those the count is a constant, which makes them refuse.
    pub(super) fn for_empty_groups(&self, listings: &[Listing]) -> Vec<Self> {
        let mut variants = Vec::new();
        for &Listing { count, is_given } in listings {
            let tests = self.clause.body.iter().filter(|literal| literal.vars().contains(&count));
            let guards: Vec<_> = if is_given {
                vec![None]
            } else {
                tests.filter_map(|test| failing_one(test, count)).map(Some).collect()
            };
            for guard in guards {
                let (mut variant, zero) = (self.clone(), Substitution::from([(count, ZERO)]));
                variant.clause.body.extend(guard);
                variant.clause.substitute(&zero);
                let leaves = variant.leaves.bound.iter_mut().chain(&mut variant.leaves.free);
                leaves.for_each(|leaf| *leaf = leaf.substituted(&zero));
                variants.push(variant);
            }
        }
        variants
    }
}

/// The literal that holds where a comparison or an `unproven` fails for a count of 1.
fn failing_one(test: &Literal, count: Var) -> Option<Literal> {
    let mut failure = match test.clone() {
        Literal::Call { predicate, attached, args, denied } if attached.signature.law == Some(Law::Order) => {
            Literal::Call { predicate, attached, args, denied: !denied }
        }
        Literal::Absent(atom) => Literal::Atom(atom),
        _ => return None,
    };
    let one = Substitution::from([(count, Pattern::Const(TermId::natural(1)?))]);
    failure.patterns_mut().into_iter().for_each(|arg| *arg = arg.substituted(&one));
    Some(failure)
}
