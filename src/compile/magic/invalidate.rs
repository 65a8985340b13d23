//! The goals and rules that a new clause outdates, or a retracted one. Those below it keep their rules and their rows.

use hashbrown::{HashMap, HashSet};

use super::goals::Goals;
use crate::compile::graph;
use crate::compile::ir::{PredicateId, Predicates, Withdrawn};
use crate::compile::logical::{GoalId, Head, TableId};

pub(crate) struct Invalidated {
    predicates: HashSet<PredicateId>,
    pub goals: HashSet<GoalId>,
    /// In order.
    pub rules: Vec<usize>,
    pub tables: HashSet<TableId>,
}

impl Goals {
    /// Whether any rule rests on what the predicate's clauses were, or on its having no facts.
    pub fn rest_on(&self, predicate: PredicateId) -> bool {
        self.safety.analysis.covers(predicate)
    }

    /// All that rests on these predicates, unless a procedure's calls do.
    pub fn invalidated_by(&self, redefined: &[PredicateId], predicates: &Predicates) -> Option<Invalidated> {
        let users = self.users(predicates);
        let above = graph::reachable(redefined.iter().copied(), |id| users.get(&id).into_iter().flatten().copied());
        let predicates: HashSet<PredicateId> = above.into_iter().collect();
        let live = self.by_purpose.values().copied();
        let goals: HashSet<GoalId> = live.filter(|goal| predicates.contains(&self.all[goal.0].predicate)).collect();
        if goals.iter().any(|goal| self.all[goal.0].procedure.is_some()) {
            return None;
        }
        let mut rules: Vec<usize> = goals.iter().flat_map(|&goal| self.rules_of(goal)).copied().collect();
        rules.sort_unstable();
        let heads = rules.iter().filter_map(|&rule| match &self.logical.rules[rule].head {
            Head::Table(head) if !self.logical.is_magic(head.relation) => Some(head.relation),
            _ => None,
        });
        let tables = heads.chain(goals.iter().filter_map(|goal| self.all[goal.0].magic)).collect();
        Some(Invalidated { predicates, goals, rules, tables })
    }

    /// For each predicate, those that rest on it directly.
    fn users(&self, predicates: &Predicates) -> HashMap<PredicateId, Vec<PredicateId>> {
        let mut users: HashMap<PredicateId, Vec<PredicateId>> = HashMap::new();
        let mut depend = |user, used| users.entry(used).or_default().push(user);
        for (id, leader) in self.safety.analysis.members() {
            for used in predicates[id].dependencies().chain([leader, predicates.store_of(id)]) {
                depend(id, used);
            }
            depend(leader, id);
        }
        // A retracted clause's needs stay on record, and a procedure's reads are known only here.
        for goal in &self.all {
            for (needed, _) in &goal.needs {
                depend(goal.predicate, self.all[needed.0].predicate);
            }
        }
        users
    }

    /// Forgets goals, so that the next question that needs one has it written anew.
    pub fn invalidate(&mut self, outdated: &Invalidated) {
        self.safety.discard(&outdated.predicates);
        self.by_purpose.retain(|_, goal| !outdated.goals.contains(goal));
        for goal in &outdated.goals {
            self.all[goal.0].needs.clear();
            self.all[goal.0].has_either_way = false;
        }
    }

    /// Writes no more rules for clauses that are gone, and returns those that it has written.
    pub fn forget(&mut self, withdrawn: &Withdrawn) -> Vec<usize> {
        self.safety.forget(withdrawn);
        let rules = &self.logical.rules;
        (0..rules.len())
            .filter(|&rule| rules[rule].origin.as_ref().is_some_and(|origin| withdrawn.covers(origin)))
            .collect()
    }
}
