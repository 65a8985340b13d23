//! The rows that one thread has made, and not yet handed over as a sorted run.
//!
//! A rule that keeps its source's first column makes its rows nearly in order. Those are sorted a block at a
//! time, while they are still in the cache, and never as a whole.

use super::merge::{absorb_few, keep_distinct};
use super::radix_sort::sort_distinct;
use super::row::Row;

const BLOCK_ROWS: usize = 1 << 14;
/// Rows are taken to be nearly in order if this many of them, evenly spaced, are.
const SAMPLES: usize = 8;

#[derive(Default)]
pub(super) struct LooseRows<R> {
    pub rows: Vec<R>,
    /// How many rows at the front are sorted and distinct.
    sorted: usize,
    /// How many rows were unsorted when they last proved to be in no order.
    disordered: usize,
}

impl<R: Row> LooseRows<R> {
    pub fn sorted_len(&self) -> usize {
        self.sorted
    }

    #[inline]
    pub fn unsorted_len(&self) -> usize {
        self.rows.len() - self.sorted
    }

    /// Whether enough rows have gathered for [`Self::sort_block`].
    #[inline]
    pub fn has_block(&self) -> bool {
        self.unsorted_len() >= BLOCK_ROWS.max(2 * self.disordered)
    }

    /// Sorts the latest rows in with the others, if they are nearly in order. If they lie far back, they
    /// start anew, and the earlier ones are returned as a run.
    pub fn sort_block(&mut self) -> Option<Vec<R>> {
        let run = self.split_off_run();
        let block = &self.rows[self.sorted..];
        if self.sorted > 0 || block.iter().step_by(block.len().div_ceil(SAMPLES)).is_sorted() {
            self.sort_rest();
        } else {
            self.disordered = block.len();
        }
        run
    }

    /// The sorted rows, if the others reach too far back among them for a cheap merge.
    pub fn split_off_run(&mut self) -> Option<Vec<R>> {
        let (sorted, rest) = self.rows.split_at(self.sorted);
        let farthest = &sorted[sorted.len().checked_sub(1 + 2 * rest.len().max(BLOCK_ROWS))?];
        if rest.iter().all(|row| row > farthest) {
            return None;
        }
        let rest = self.rows.split_off(self.sorted);
        Some(std::mem::replace(self, Self { rows: rest, sorted: 0, disordered: 0 }).rows)
    }

    /// Sorts the rows that are not sorted yet, and merges them with those that they overlap.
    pub fn sort_rest(&mut self) {
        let kept = sort_distinct(&mut self.rows[self.sorted..]);
        self.rows.truncate(self.sorted + kept);
        let (earlier, later) = self.rows.split_at(self.sorted);
        if let (Some(last), Some(first)) = (earlier.last(), later.first())
            && first <= last
        {
            let start = earlier.partition_point(|row| row < first);
            let end = self.sorted + later.partition_point(|row| row <= last);
            let mut merged = absorb_few(earlier[start..].to_vec(), &self.rows[self.sorted..end]);
            let kept = keep_distinct(&mut merged);
            merged.truncate(kept);
            self.rows.splice(start..end, merged);
        }
        self.sorted = self.rows.len();
        self.disordered = 0;
    }
}
