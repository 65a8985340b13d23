//! The goals and rules that a change outdates. Those below it keep their rules and their rows.

use hashbrown::HashSet;

use super::goals::{Goals, Purpose};
use crate::compile::ir::{PredicateId, Predicates, Withdrawn};
use crate::compile::logical::{Head, TableId};

pub(crate) struct Invalidated {
    pub predicates: Vec<PredicateId>,
    /// In order.
    pub rules: Vec<usize>,
    pub tables: HashSet<TableId>,
}

impl Goals {
    pub(super) fn index_goals(&mut self) {
        self.by_source.catch_up_with_goals(self.all.len(), |goal| self.all[goal.0].predicate);
    }

    /// Forgets the goals that rest on these predicates, so that the next question that needs one has it written anew.
    /// It gives up if a procedure's calls are among them.
    pub fn invalidate(&mut self, redefined: &[PredicateId], definitions: &Predicates) -> Option<Invalidated> {
        self.index_goals();
        let predicates = self.safety.analysis.users.above(redefined.iter().copied()).concat();
        let mut goals = Vec::new();
        for &predicate in &predicates {
            self.by_source.retain_goals(predicate, |goal| {
                // The stored facts are what they were, and the predicate's links may read them too.
                let stays = matches!(self.all[goal.0].purpose, Purpose::Facts(_));
                if !stays {
                    goals.push(goal);
                }
                stays
            });
        }
        if goals.iter().any(|&goal| self.has_calls(goal)) {
            return None;
        }
        let mut rules: Vec<usize> = goals.iter().flat_map(|&goal| self.rules_of(goal)).copied().collect();
        rules.sort_unstable();
        let heads = rules.iter().filter_map(|&rule| match &self.logical.rules[rule].head {
            Head::Table(head) if !self.logical.is_magic(head.relation) => Some(head.relation),
            _ => None,
        });
        let tables = heads.chain(goals.iter().filter_map(|goal| self.all[goal.0].magic)).collect();

        for &predicate in &predicates {
            self.safety.discard(predicate, definitions);
            self.reconsidered.remove(&predicate);
        }
        for goal in goals {
            let goal = &mut self.all[goal.0];
            self.by_purpose.remove(&goal.purpose);
            goal.needs.clear();
            goal.has_either_way = false;
        }
        Some(Invalidated { predicates, rules, tables })
    }

    /// The predicates whose rules have taken in clauses that are gone, under origins of their own.
    pub fn take_borrowers(&mut self, withdrawn: &Withdrawn) -> Vec<PredicateId> {
        self.safety.take_borrowers(&withdrawn.heads)
    }

    /// Writes no more rules for clauses that are gone, and returns those that it has written.
    pub fn forget(&mut self, withdrawn: &Withdrawn) -> Vec<usize> {
        self.safety.forget(withdrawn);
        self.by_source.take_rules(withdrawn, &self.logical.rules)
    }
}
