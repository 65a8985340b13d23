//! Rounds in which the rows of `keep-min` and `keep-max` tables go on best first, or in topological order.

use super::Fixpoint;
use super::round::CHECKED_ROUNDS;
use crate::compile::TableId;
use crate::eval::fault::Fault;
use crate::eval::storage::RowOrder;
use crate::term::Terms;

/// A sweep may derive this many times the rows that there are, since it can't see what it costs in other tables.
const MOST_SWEEP_GROWTH: usize = 8;

impl Fixpoint {
    /// Puts in order the rows of each kept table that has been improving too often.
    #[inline]
    pub(super) fn run_in_order(&mut self, terms: &mut Terms) -> Result<(), Fault> {
        let mut ordered = Vec::new();
        let mut most_rows = usize::MAX;
        for position in 0..self.tables.touched.len() {
            let id = self.tables.touched[position];
            let Some(best) = self.tables[id].best_per_key() else { continue };
            let Some(order) = best.due_order(&self.runner.thresholds) else { continue };
            // A sweep must see where each of its rows leads, so no other table may hold rows back meanwhile.
            if order == RowOrder::Topological && !ordered.is_empty() {
                continue;
            }
            best.start(order);
            ordered.push(id);
            if order == RowOrder::Topological {
                most_rows = self.derived_rows + MOST_SWEEP_GROWTH * self.runner.kept_rows;
                break;
            }
        }
        if ordered.is_empty() { Ok(()) } else { self.run_ordered(ordered, most_rows, terms) }
    }

    /// Runs until no table holds rows back. Each key passes through just a few times, so these rounds count towards no limit.
    fn run_ordered(&mut self, mut ordered: Vec<TableId>, most_rows: usize, terms: &mut Terms) -> Result<(), Fault> {
        let mut rounds: usize = 0;
        while !ordered.is_empty() {
            ordered.retain(|&id| {
                let Some(best) = self.tables[id].best_per_key() else { return false };
                let goes_on = best.hold_back(terms);
                if goes_on && self.derived_rows > most_rows {
                    best.abandon();
                }
                let goes_on = goes_on && self.derived_rows <= most_rows;
                if !goes_on {
                    self.tables.touch(id);
                }
                goes_on
            });
            if !self.round(terms)? {
                ordered.retain(|&id| {
                    self.tables.touch(id);
                    self.tables[id].best_per_key().is_some_and(|best| best.release(terms))
                });
                continue;
            }
            self.check_derived_facts()?;
            if rounds.is_multiple_of(CHECKED_ROUNDS) {
                self.runner.watch.add_progress(CHECKED_ROUNDS);
                terms.report_bytes();
                self.runner.watch.check()?;
                self.look_for_cycles(terms)?;
            }
            rounds += 1;
        }
        Ok(())
    }
}
