//! Dropping just the tables that a new rule outdates.

use hashbrown::HashSet;

use crate::compile::{GoalId, PredicateId, Predicates};
use crate::eval::fixpoint::Fixpoint;
use crate::eval::storage::Table;

/// A dropped rule still takes about as much room as this many derived values.
const VALUES_PER_RULE: usize = 64;
/// This many cost nothing to speak of.
const FREE_RULES: usize = 256;

impl Fixpoint {
    /// Drops what rests on these predicates' rules, and returns its goals, unless too little would be left to pay for that.
    pub fn discard(&mut self, redefined: &[PredicateId], predicates: &Predicates) -> Option<HashSet<GoalId>> {
        let is_worthwhile =
            |values: usize, rules: usize| values > rules.saturating_sub(FREE_RULES).saturating_mul(VALUES_PER_RULE);
        if !is_worthwhile(self.derived_values, self.discarded_rules) {
            return None;
        }
        let outdated = self.goals.outdated_by(redefined, predicates)?;
        self.cut_off(&outdated.rules);
        self.goals.discard(&outdated);
        self.discarded_rules += outdated.rules.len();
        for &id in &outdated.tables {
            let table = &mut self.tables[id];
            self.derived_values -= table.len() * table.width();
            self.runner.kept_rows -= table.len();
            *table = Table::new(table.width(), None);
        }
        self.runner.watch.note_freed();
        is_worthwhile(self.derived_values, self.discarded_rules).then_some(outdated.goals)
    }
}
