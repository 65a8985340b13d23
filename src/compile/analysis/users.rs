//! For each predicate, those that rest on it directly.

use hashbrown::{HashMap, HashSet};

use crate::compile::graph;
use crate::compile::ir::PredicateId;

/// A retracted clause's uses stay on record, as its goal's needs do.
#[derive(Default)]
pub(crate) struct Users {
    users: HashMap<PredicateId, HashSet<PredicateId>>,
    used: HashMap<PredicateId, Vec<PredicateId>>,
}

impl Users {
    pub fn add(&mut self, user: PredicateId, used: impl IntoIterator<Item = PredicateId>) {
        for used in used {
            if self.users.entry(used).or_default().insert(user) {
                self.used.entry(user).or_default().push(used);
            }
        }
    }

    /// Forgets what a predicate uses.
    pub(super) fn discard(&mut self, user: PredicateId) {
        for used in self.used.remove(&user).unwrap_or_default() {
            self.users.entry(used).or_default().remove(&user);
        }
    }

    /// In order.
    pub fn of(&self, used: PredicateId) -> Vec<PredicateId> {
        let mut users: Vec<PredicateId> = self.users.get(&used).into_iter().flatten().copied().collect();
        users.sort_unstable();
        users
    }

    /// These predicates and all that rest on them, in groups that rest on each other.
    pub fn above(&self, roots: impl IntoIterator<Item = PredicateId>) -> Vec<Vec<PredicateId>> {
        graph::sccs(roots, |used| self.of(used))
    }
}
