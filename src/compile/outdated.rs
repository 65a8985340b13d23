//! The goals that a new clause outdates. Those below it keep their rules and their rows.

use hashbrown::{HashMap, HashSet};

use super::analysis::dependencies;
use super::goals::Goals;
use super::graph;
use super::predicate::{PredicateId, Predicates};
use super::rule::{Head, TableId};
use super::schedule::GoalId;

pub(crate) struct Outdated {
    predicates: HashSet<PredicateId>,
    pub goals: HashSet<GoalId>,
    /// In order.
    pub rules: Vec<usize>,
    pub tables: HashSet<TableId>,
}

impl Goals {
    /// All that rests on these predicates, unless a procedure's calls do.
    pub fn outdated_by(&self, redefined: &[PredicateId], predicates: &Predicates) -> Option<Outdated> {
        let mut users: HashMap<PredicateId, Vec<PredicateId>> = HashMap::new();
        let mut depend = |user, used| users.entry(used).or_default().push(user);
        for (id, leader) in self.studies.analysis.members() {
            dependencies(&predicates[id]).chain([leader, predicates.store_of(id)]).for_each(|used| depend(id, used));
            depend(leader, id);
        }
        // A retracted clause's needs stay on record, and a procedure's reads are known only here.
        for goal in &self.goals {
            goal.needs.iter().for_each(|(needed, _)| depend(goal.predicate, self.goals[needed.0].predicate));
        }
        let above = graph::components(redefined.iter().copied(), |id| users.get(&id).into_iter().flatten().copied());
        let predicates: HashSet<PredicateId> = above.into_iter().flatten().collect();
        let goals: HashSet<GoalId> = self
            .by_purpose
            .values()
            .copied()
            .filter(|goal| predicates.contains(&self.goals[goal.0].predicate))
            .collect();
        let mut rules: Vec<usize> = goals.iter().flat_map(|&goal| self.rules_of(goal)).collect();
        rules.sort_unstable();
        let heads = rules.iter().filter_map(|&rule| match &self.logical.rules[rule].head {
            Head::Table(head) if !self.logical.is_magic(head.relation) => Some(head.relation),
            _ => None,
        });
        let tables = heads.chain(goals.iter().filter_map(|&goal| self.demands(goal))).collect();
        let has_calls = goals.iter().any(|goal| self.goals[goal.0].service.is_some());
        (!has_calls).then_some(Outdated { predicates, goals, rules, tables })
    }

    /// Forgets goals, so that the next question that needs one has it written anew.
    pub fn discard(&mut self, outdated: &Outdated) {
        self.studies.discard(&outdated.predicates);
        self.by_purpose.retain(|_, goal| !outdated.goals.contains(goal));
        outdated.goals.iter().for_each(|goal| self.goals[goal.0].needs.clear());
    }
}
