//! Dropping just the tables that a change to the rules outdates.

use super::Fixpoint;
use crate::compile::{PredicateId, Predicates};
use crate::eval::storage::Table;

/// A dropped rule still takes about as much room as this many derived cells.
const CELLS_PER_RULE: usize = 64;

impl Fixpoint {
    /// Drops what rests on these predicates' rules, and returns the predicates that do, unless all must go.
    pub fn invalidate(&mut self, redefined: &[PredicateId], predicates: &Predicates) -> Option<Vec<PredicateId>> {
        if redefined.is_empty() {
            return Some(Vec::new());
        }
        let outdated = self.goals.invalidate(redefined, predicates)?;
        self.unsubscribe(&outdated.rules);
        for &id in &outdated.tables {
            let table = &mut self.tables[id];
            self.derived_cells -= table.len() * table.width();
            self.runner.kept_rows -= table.len();
            *table = Table::new(table.width());
        }
        self.runner.watch.note_freed();
        (!self.is_littered()).then_some(outdated.predicates)
    }

    /// Whether the rules that were dropped weigh more than the tables and the rules that are left.
    pub fn is_littered(&self) -> bool {
        let costly_rules = self.dropped_rules.saturating_sub(self.runner.thresholds.free_dropped_rules);
        let live_rules = self.rules.len().saturating_sub(self.dropped_rules);
        costly_rules > live_rules + self.derived_cells / CELLS_PER_RULE
    }
}
