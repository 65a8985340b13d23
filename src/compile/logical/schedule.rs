//! The order in which a goal's rules run.
//!
//! Rules that feed each other form a stage, which runs to a fixpoint after the stages that feed it.
//! Demand flows against the strata, so one stage may span several. Whatever needs a complete table of
//! its own stage is non-monotone: it runs only when all else is quiet, the lowest stratum first.

use std::collections::BTreeSet;

use super::contest::Contest;
use crate::term::TermId;

/// A rule or a tabled procedure, by its number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Task {
    Rule(usize),
    Calls(usize),
}

#[derive(Default)]
pub(crate) struct Stage {
    pub monotone: Vec<usize>,
    /// By stratum, the lowest first.
    pub non_monotone: Vec<Vec<Task>>,
    /// The statements in this stage whose recursion may end only in the other direction.
    pub speculative: Reversals,
    /// Whether something relies on this stage's having reached its fixpoint.
    pub must_finish: bool,
    /// Whether it has rules of a contest.
    pub is_contested: bool,
}

impl Stage {
    pub fn rules(&self) -> impl Iterator<Item = usize> {
        let waiting = self.non_monotone.iter().flatten().filter_map(|task| match task {
            Task::Rule(rule) => Some(rule),
            Task::Calls(_) => None,
        });
        self.monotone.iter().chain(waiting).copied()
    }
}

pub(crate) struct Schedule {
    pub stages: Vec<Stage>,
    pub contests: Vec<Contest>,
}

impl Schedule {
    pub fn rules(&self) -> impl Iterator<Item = usize> {
        self.stages.iter().flat_map(Stage::rules)
    }
}

/// The statements that recurse in the other direction than they would by default.
pub(crate) type Reversals = BTreeSet<TermId>;
