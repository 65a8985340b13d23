//! Dropping just the tables that a new rule outdates.

use hashbrown::HashSet;

use super::Fixpoint;
use crate::compile::{GoalId, PredicateId, Predicates};
use crate::eval::storage::Table;

/// A dropped rule still takes about as much room as this many derived cells.
const CELLS_PER_RULE: usize = 64;

impl Fixpoint {
    /// Drops what rests on these predicates' rules, and returns its goals, unless too little would be left to pay for that.
    pub fn invalidate(&mut self, redefined: &[PredicateId], predicates: &Predicates) -> Option<HashSet<GoalId>> {
        if !self.is_worth_keeping() {
            return None;
        }
        let outdated = self.goals.invalidated_by(redefined, predicates)?;
        self.unsubscribe(&outdated.rules);
        self.goals.invalidate(&outdated);
        self.dropped_rules += outdated.rules.len();
        for &id in &outdated.tables {
            let table = &mut self.tables[id];
            self.derived_cells -= table.len() * table.width();
            self.runner.kept_rows -= table.len();
            *table = Table::new(table.width());
        }
        self.runner.watch.note_freed();
        self.is_worth_keeping().then_some(outdated.goals)
    }

    fn is_worth_keeping(&self) -> bool {
        let costly_rules = self.dropped_rules.saturating_sub(self.runner.thresholds.free_dropped_rules);
        self.derived_cells > costly_rules.saturating_mul(CELLS_PER_RULE)
    }
}
