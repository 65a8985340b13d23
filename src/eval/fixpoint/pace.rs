//! Measures the effort that rules take, and stops a stage now and then, so that another way to the answers can have a turn.

use super::Fixpoint;
use crate::compile::Contest;

/// How far a stage may go before it pauses.
#[derive(Clone, Copy)]
pub(crate) struct Pace {
    /// It pauses after the round that takes the effort past this.
    pub until: usize,
    /// One run of a rule is cut short at this effort, and starts again afterwards.
    pub longest_run: usize,
    /// Whether that holds for every rule, or just for those that a contest's other way would do without.
    pub cuts_any_rule: bool,
}

#[derive(Default)]
pub(super) struct Meter {
    pub pace: Option<Pace>,
    /// The rows that have passed through the steps of plans.
    pub effort: usize,
    /// The rounds that the paused stage has had.
    pub paused_rounds: usize,
}

impl Fixpoint {
    /// A measure of the work so far, which is the same on any machine.
    #[inline]
    pub fn effort(&self) -> usize {
        self.meter.effort + self.derived_rows
    }

    /// Starts to measure a contest's rules afresh.
    pub fn enter(&mut self, contest: &Contest) {
        for rule in contest.rules() {
            self.rules[rule].effort = 0;
        }
        for &rule in &contest.own_rules {
            self.rules[rule].is_contested = true;
        }
    }

    pub fn effort_of(&self, rules: &[usize]) -> usize {
        rules.iter().map(|&rule| self.rules[rule].effort).sum()
    }

    /// The effort that is left before the next pause.
    #[inline]
    pub(super) fn effort_left(&self) -> usize {
        self.meter.pace.map_or(usize::MAX, |pace| pace.until.saturating_sub(self.effort()))
    }

    /// Hands the stored facts and the profile over to another fixpoint, or takes them back. Each keeps its own readers.
    pub fn trade(&mut self, other: &mut Self) {
        for (own, others) in self.tables.facts.iter_mut().zip(&mut other.tables.facts) {
            std::mem::swap(own, others);
            std::mem::swap(&mut own.subscribers, &mut others.subscribers);
        }
        std::mem::swap(&mut self.runner.profiler, &mut other.runner.profiler);
    }
}
