//! Finds the goals of a predicate, and the rules of a statement. It catches up only when a change needs it.

use hashbrown::HashMap;

use crate::compile::ir::{PredicateId, Withdrawn};
use crate::compile::logical::{GoalId, Rule};
use crate::term::TermId;

#[derive(Default)]
pub(super) struct BySource {
    goals: HashMap<PredicateId, Vec<GoalId>>,
    rules: HashMap<TermId, Vec<usize>>,
    known_goals: usize,
    known_rules: usize,
}

impl BySource {
    /// Takes in the new ones among so many goals.
    pub fn catch_up_with_goals(&mut self, count: usize, predicate_of: impl Fn(GoalId) -> PredicateId) {
        for goal in (self.known_goals..count).map(GoalId) {
            self.goals.entry(predicate_of(goal)).or_default().push(goal);
        }
        self.known_goals = count;
    }

    pub fn goals_of(&self, predicate: PredicateId) -> &[GoalId] {
        self.goals.get(&predicate).map_or(&[], Vec::as_slice)
    }

    pub fn retain_goals(&mut self, predicate: PredicateId, mut stays: impl FnMut(GoalId) -> bool) {
        self.goals.entry(predicate).or_default().retain(|&goal| stays(goal));
    }

    /// Returns the rules among `all` that are withdrawn, in order, and forgets them.
    pub fn take_rules(&mut self, withdrawn: &Withdrawn, all: &[Rule]) -> Vec<usize> {
        for (number, rule) in all.iter().enumerate().skip(self.known_rules) {
            if let Some(origin) = &rule.origin {
                self.rules.entry(origin.formula).or_default().push(number);
            }
        }
        self.known_rules = all.len();
        let is_gone = |rule: &mut usize| all[*rule].origin.as_ref().is_some_and(|origin| withdrawn.covers(origin));
        let mut gone = Vec::new();
        for statement in withdrawn.formulas() {
            gone.extend(self.rules.entry(statement).or_default().extract_if(.., is_gone));
        }
        gone.sort_unstable();
        gone
    }
}
