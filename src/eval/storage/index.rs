//! What the evaluator needs of a set of sorted rows.

use std::borrow::Cow;
use std::sync::Arc;

use crate::term::TermId;
use crate::tuning::Thresholds;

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

/// How many rows a search has found.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Matches {
    None,
    One,
    /// Perhaps several, which another way must find.
    Unknown,
}

/// What is known of a round's rows.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Novelty {
    Unknown,
    /// The index has none of them, so they need no check.
    AllNew,
}

/// The rows that wait for the end of the round.
pub(crate) struct PendingCount {
    pub rows: usize,
    /// How many of them are surely distinct.
    pub distinct: usize,
}

/// Gives the cells of some rows, by their numbers.
pub(crate) type CellsOf<'a> = &'a (dyn Fn(std::ops::Range<usize>) -> Cow<'a, [TermId]> + Sync);

/// The row type is hidden here, and each call does a whole batch's work.
pub(crate) trait Index: Send + Sync {
    /// The number of batches. The last is the last round's, and may be empty.
    fn batches(&self) -> usize;

    fn batch_len(&self, batch: usize) -> usize;

    /// Appends the matches in `batch` for each of the keys, which lie end to end.
    fn find(&self, batch: usize, keys: &[TermId], key_width: usize, found: &mut Vec<Range>);

    /// Appends every row that starts with `key`.
    fn collect(&self, key: &[TermId], cells: &mut Vec<TermId>);

    /// Writes the row that starts with `key`, if there is just one.
    fn only_match(&self, key: &[TermId], row: &mut [TermId]) -> Matches;

    /// Whether any row starts with `key`.
    fn has_key(&self, key: &[TermId]) -> bool;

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

    /// Takes this many rows for the next round, on all threads.
    fn offer_many(&self, rows: usize, cells_of: CellsOf<'_>);

    fn pending(&self) -> PendingCount;

    /// Takes back the rows that were offered for the next round.
    fn take_offered(&mut self, cells: &mut Vec<TermId>);

    /// Ends a round: the new ones among the offered rows become the last batch.
    fn advance(&mut self, novelty: Novelty, thresholds: &Thresholds);

    /// Takes these rows out, between rounds. It must have them all.
    fn remove(&mut self, cells: &[TermId]);

    /// A copy, made between rounds.
    fn duplicate(&self) -> Arc<dyn Index>;

    /// Merges all batches but the last round's into one.
    fn compact(&mut self);
}
