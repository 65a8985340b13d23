//! The goals that have no work, neither of their own nor in any goal that they need.
//!
//! A question whose goal is new then runs only what is new, however many rules lie below it.

use crate::compile::{GoalId, Goals};

#[derive(Default)]
struct Standing {
    /// The last era in which it was up to date.
    era: Option<u64>,
    is_known: bool,
    /// The known goals that need it.
    users: Vec<GoalId>,
}

#[derive(Default)]
pub(crate) struct UpToDate {
    era: u64,
    goals: Vec<Standing>,
    /// The goal of each rule of a known goal.
    owners: Vec<Option<GoalId>>,
}

impl UpToDate {
    #[inline]
    pub fn has(&self, goal: GoalId) -> bool {
        self.goals.get(goal.0).is_some_and(|standing| standing.era == Some(self.era))
    }

    pub fn clear(&mut self) {
        self.era += 1;
    }

    fn standing(&mut self, goal: GoalId) -> &mut Standing {
        self.goals.resize_with(self.goals.len().max(goal.0 + 1), Standing::default);
        &mut self.goals[goal.0]
    }

    pub fn add(&mut self, goal: GoalId, goals: &Goals) {
        self.standing(goal).era = Some(self.era);
        if !std::mem::replace(&mut self.standing(goal).is_known, true) {
            for needed in goals.needs(goal) {
                self.standing(needed).users.push(goal);
            }
            self.owners.resize(goals.logical.rules.len(), None);
            self.owners[goals.rules_of(goal)].fill(Some(goal));
        }
    }

    /// Notes that a rule has got work.
    #[inline]
    pub fn note_work(&mut self, rule: usize) {
        let Some(owner) = self.owners.get(rule).copied().flatten().filter(|&owner| self.has(owner)) else { return };
        let mut next = Some(owner);
        let mut pending = Vec::new();
        while let Some(standing) = next.map(|goal| &mut self.goals[goal.0]) {
            if standing.era.take() == Some(self.era) {
                pending.extend(&standing.users);
            }
            next = pending.pop();
        }
    }
}
