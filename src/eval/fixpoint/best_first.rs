//! Rounds in which the rows of `keep-min` and `keep-max` tables go on best first, as in Dijkstra's algorithm.

use super::Fixpoint;
use super::round::CHECKED_ROUNDS;
use crate::eval::fault::Fault;
use crate::term::Terms;

impl Fixpoint {
    /// Starts a queue for each kept table that has been improving too often, and returns whether any has one.
    #[inline]
    pub(super) fn start_queues(&mut self) -> bool {
        for &id in &self.changed {
            if self.tables[id].best_per_key().is_some_and(|best| best.start_queue(&self.runner.thresholds)) {
                self.queued.push(id);
            }
        }
        !self.queued.is_empty()
    }

    /// Runs until the queues are empty. Each key passes through once, so these rounds count towards no limit.
    pub(super) fn run_queues(&mut self, terms: &mut Terms) -> Result<(), Fault> {
        let mut rounds = 0;
        while !self.queued.is_empty() {
            self.queued.retain(|&id| self.tables[id].best_per_key().is_some_and(|best| best.hold_back(terms)));
            if !self.round(terms)? {
                self.queued.retain(|&id| {
                    self.tables.touch(id);
                    self.tables[id].best_per_key().is_some_and(|best| best.release())
                });
                continue;
            }
            self.check_derived_facts()?;
            if rounds % CHECKED_ROUNDS == 0 {
                self.runner.watch.add_progress(CHECKED_ROUNDS);
                terms.report_bytes();
                self.runner.watch.check()?;
            }
            rounds += 1;
        }
        Ok(())
    }
}
