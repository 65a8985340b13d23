//! What the evaluator needs of a set of sorted rows.

use std::sync::Arc;

use crate::term::TermId;

/// The rows of a batch that match one key.
#[derive(Clone, Copy, Default)]
pub(crate) struct Range {
    pub key: u32,
    pub start: u32,
    pub end: u32,
}

impl Range {
    pub fn rows(self) -> std::ops::Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// The row type is hidden here, and each call does a whole batch's work.
pub(crate) trait Index: Send + Sync {
    /// The number of batches. The last is the last round's, and may be empty.
    fn batches(&self) -> usize;

    fn batch_len(&self, batch: usize) -> usize;

    /// Appends the matches in `batch` for each of the keys, which lie end to end.
    fn find(&self, batch: usize, keys: &[TermId], key_width: usize, found: &mut Vec<Range>);

    /// Appends every row that starts with `key`.
    fn collect(&self, key: &[TermId], cells: &mut Vec<TermId>);

    fn contains(&self, row: &[TermId]) -> bool;

    /// Whether `contains` as a rule needs no search.
    fn has_bitmap(&self) -> bool;

    /// Writes one column of the chosen rows to every `stride`th cell.
    fn gather(&self, batch: usize, column: usize, negate: bool, rows: &[u32], cells: &mut [TermId], stride: usize);

    /// Appends these rows of a batch.
    fn unpack(&self, batch: usize, rows: std::ops::Range<usize>, cells: &mut Vec<TermId>);

    /// Appends one column of a range's rows.
    fn column(&self, batch: usize, range: Range, column: usize, values: &mut Vec<TermId>);

    /// Appends those of the `values` that the last column of a range's rows has.
    fn intersect(&self, batch: usize, range: Range, column: usize, values: &[TermId], common: &mut Vec<TermId>);

    /// Takes rows for the next round, from any thread.
    fn offer(&self, cells: &[TermId]);

    /// How many rows are on offer, and how many of them are surely distinct.
    fn on_offer(&self) -> (usize, usize);

    /// Ends a round: the offered rows become the last batch. Those that are `all_new` need no check.
    fn advance(&mut self, all_new: bool);

    /// Takes these rows out, between rounds. It must have them all.
    fn remove(&mut self, cells: &[TermId]);

    /// A copy, made between rounds.
    fn duplicate(&self) -> Arc<dyn Index>;

    /// Merges all batches but the last round's into one.
    fn compact(&mut self);
}
