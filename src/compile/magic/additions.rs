//! Sorts the changes to definitions: into additions, which goals can take in as more rules, and those that outdate goals.

use std::collections::{BTreeMap, BTreeSet};

use super::goals::Goals;
use crate::compile::ir::{Change, Literal, PredicateId, Predicates};

/// Each time that a clause is reconsidered, its older rules stay. They may be this many times the clauses.
const MOST_RECONSIDERED: usize = 4;

/// What one predicate has gained.
#[derive(Default)]
pub(super) struct Addition {
    /// The clauses that need rules, by number.
    pub clauses: BTreeSet<usize>,
    pub has_first_facts: bool,
}

#[derive(Default)]
pub(crate) struct Changes {
    pub(super) additions: BTreeMap<PredicateId, Addition>,
    /// The predicates whose goals must be written anew, with all above them.
    pub outdated: Vec<PredicateId>,
    /// Those that have got their first clause, so that a lookup among their facts no longer does.
    pub newly_derived: Vec<PredicateId>,
}

impl Changes {
    pub fn is_empty(&self) -> bool {
        self.additions.is_empty() && self.outdated.is_empty()
    }

    /// The predicates that have additions.
    pub fn extended(&self) -> Vec<PredicateId> {
        self.additions.keys().copied().collect()
    }
}

impl Goals {
    /// Sorts those changes that anything rests on.
    pub fn sort_changes(&mut self, redefined: &[(PredicateId, Change)], predicates: &Predicates) -> Changes {
        let mut changes = Changes::default();
        for &(id, change) in redefined.iter().filter(|&&(id, _)| self.safety.analysis.covers(id)) {
            match change {
                Change::Clause(number) if number < predicates[id].clauses.len() => {
                    changes.additions.entry(id).or_default().clauses.insert(number);
                }
                Change::FirstFacts => changes.additions.entry(id).or_default().has_first_facts = true,
                Change::Clause(_) | Change::Other => changes.outdated.push(id),
            }
        }
        let had_no_clauses = |(&id, addition): (&PredicateId, &Addition)| {
            (addition.clauses.len() == predicates[id].clauses.len()).then_some(id)
        };
        for id in Vec::from_iter(changes.additions.iter().filter_map(had_no_clauses)) {
            if !predicates[id].clauses.is_empty() {
                changes.newly_derived.push(id);
            }
            for user in self.safety.analysis.users.of(id) {
                match self.reconsider(user, id, predicates) {
                    Some(clauses) => changes.additions.entry(user).or_default().clauses.extend(clauses),
                    None => changes.outdated.push(user),
                }
            }
        }
        changes.outdated.extend(self.safety.take_borrowers(&changes.extended()));
        changes.outdated.extend(self.looking_into(changes.extended()));
        changes
    }

    /// The clauses of `user` that need new rules, now that `used` has its first facts or clauses. Their old rules read
    /// just its facts, if they have any. That is no good where they take those for all of its rows.
    fn reconsider(&mut self, user: PredicateId, used: PredicateId, predicates: &Predicates) -> Option<Vec<usize>> {
        let clauses = &predicates[user].clauses;
        let mut is_mentioned = false;
        let mut numbers = Vec::new();
        for (number, clause) in clauses.iter().enumerate() {
            for literal in clause.body.iter().filter(|literal| literal.predicate() == Some(used)) {
                is_mentioned = true;
                match literal {
                    Literal::Atom(_) | Literal::Tally { .. } => numbers.push(number),
                    _ if predicates[used].clauses.is_empty() => {}
                    _ => return None,
                }
            }
        }
        let count = self.reconsidered.entry(user).or_default();
        *count += numbers.len();
        (is_mentioned && *count <= MOST_RECONSIDERED * clauses.len()).then_some(numbers)
    }

    /// These predicates, and those above them, whose goals rest on what the clauses are, and not just on their rows.
    fn looking_into(&mut self, extended: Vec<PredicateId>) -> Vec<PredicateId> {
        if extended.is_empty() {
            return extended;
        }
        self.index_goals();
        let mut above = self.safety.analysis.users.above(extended).concat();
        above.retain(|&id| {
            let mut goals = self.by_source.goals_of(id).iter().map(|goal| &self.all[goal.0]);
            self.safety.analysis.of(id).may_object || goals.any(|goal| goal.is_reshaped || goal.procedure.is_some())
        });
        above
    }
}
