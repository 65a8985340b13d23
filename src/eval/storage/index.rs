//! A set of rows in one column order, as datafrog holds it: sorted batches of falling size, and the
//! batch that the last round added.

use std::sync::{Mutex, MutexGuard, PoisonError};

use datafrog::Relation;
use rayon::prelude::*;

use super::directory::{Directory, LazyDirectory};
use super::merge::{gallop, subtract, union};
use super::row::{Row, Triple};
use super::sort::sort_distinct;
use super::{PARALLEL_ROWS, pieces};
use crate::term::TermId;

/// Offered rows are sorted whenever this many have gathered, so that repeats can't fill the memory.
const MOST_LOOSE: usize = 1 << 20;
/// Up to this many new rows are looked up one by one.
const FEW_ROWS: usize = 64;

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

    /// Ends a round: the offered rows become the last batch. Those that are `all_new` need no check.
    fn advance(&mut self, all_new: bool);

    /// Merges all batches but the last round's into one.
    fn compact(&mut self);
}

pub(super) fn new_index(width: usize) -> Box<dyn Index> {
    fn of<R: Row>(width: usize) -> Box<dyn Index> {
        let (recent, directories) = (Relation { elements: Vec::new() }, vec![LazyDirectory::default()]);
        Box::new(Batches::<R> { width, stable: Vec::new(), recent, directories, offered: Mutex::default() })
    }
    match width {
        1 => of::<u32>(width),
        2 => of::<u64>(width),
        3 => of::<Triple>(width),
        4 => of::<u128>(width),
        5..=8 => of::<[u32; 8]>(width),
        _ => of::<Box<[u32]>>(width),
    }
}

struct Batches<R: Row> {
    width: usize,
    stable: Vec<Relation<R>>,
    recent: Relation<R>,
    /// One for each batch.
    directories: Vec<LazyDirectory>,
    offered: Mutex<Offered<R>>,
}

#[derive(Default)]
struct Offered<R> {
    loose: Vec<R>,
    sorted: Vec<Vec<R>>,
}

/// The rows of `batch` that start with `key`. Searching goes on from `from` unless there is a directory.
#[inline]
fn search<R: Row>(batch: &[R], directory: Option<&Directory>, from: Option<usize>, key: &[TermId]) -> (usize, usize) {
    let (low, high) = (R::pack(key, 0), R::pack(key, u32::MAX));
    let start = match (directory.zip(key.first()), from) {
        (Some((directory, first)), _) => {
            let near = directory.near(first.0);
            let rows = &batch[near.clone()];
            if rows.first().is_none_or(|row| *row >= low) && rows.last().is_none_or(|row| *row <= high) {
                return (near.start, near.end);
            }
            near.start + rows.partition_point(|row| *row < low)
        }
        (None, Some(from)) => from + gallop(&batch[from..], |row| *row < low),
        (None, None) => batch.partition_point(|row| *row < low),
    };
    (start, start + gallop(&batch[start..], |row| *row <= high))
}

impl<R: Row> Batches<R> {
    fn batch(&self, batch: usize) -> &[R] {
        self.stable.get(batch).unwrap_or(&self.recent)
    }

    fn offered(&self) -> MutexGuard<'_, Offered<R>> {
        self.offered.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The batches whose span takes in a row from `low` to `high`, each with its directory.
    #[inline]
    fn spanning<'s>(&'s self, low: &'s R, high: &'s R) -> impl Iterator<Item = (&'s [R], Option<&'s Directory>)> {
        let batches = self.stable.iter().chain([&self.recent]).zip(&self.directories);
        let spanning = batches.filter(move |(rows, _)| rows.last().is_some_and(|last| low <= last && rows[0] <= *high));
        spanning.map(|(rows, directory)| (&rows[..], directory.for_searches(rows, 1)))
    }

    fn has(&self, row: &R) -> bool {
        self.spanning(row, row).any(|(rows, directory)| {
            directory.map_or(rows, |directory| &rows[directory.near(row.column(0))]).binary_search(row).is_ok()
        })
    }

    fn unpack_rows(&self, rows: &[R], cells: &mut Vec<TermId>) {
        let first = cells.len();
        cells.resize(first + rows.len() * self.width, TermId::default());
        for column in 0..self.width {
            let targets = cells[first..].chunks_exact_mut(self.width);
            targets.zip(rows).for_each(|(target, row)| target[column] = TermId(row.column(column)));
        }
    }

    /// The offered rows, sorted and distinct.
    fn take_offered(&mut self) -> Vec<R> {
        let Offered { mut loose, mut sorted } =
            std::mem::take(self.offered.get_mut().unwrap_or_else(PoisonError::into_inner));
        let (width, pieces) = (self.width, pieces(loose.len()));
        if pieces > 1 {
            let sort = |piece: &[R]| {
                let mut rows = piece.to_vec();
                sort_distinct(&mut rows, width);
                rows
            };
            sorted.par_extend(loose.par_chunks(loose.len().div_ceil(pieces)).map(sort));
            drop(loose);
        } else {
            sort_distinct(&mut loose, width);
            if sorted.is_empty() {
                return loose;
            }
            sorted.push(loose);
        }
        loop {
            sorted.sort_unstable_by_key(|run| std::cmp::Reverse(run.len()));
            match (sorted.pop(), sorted.pop()) {
                (Some(left), Some(right)) => sorted.push(union(&left, &right, true)),
                (only, _) => return only.unwrap_or_default(),
            }
        }
    }

    /// Has datafrog end the round: it moves the recent rows among the stable ones, and `fresh` in their place.
    fn rotate(&mut self, fresh: Vec<R>) {
        // datafrog would merge these too, but on one thread and with a branch for each row.
        while self.recent.len() >= PARALLEL_ROWS / 8
            && let Some(last) = self.stable.pop_if(|last| last.len() <= 2 * self.recent.len())
        {
            self.recent.elements = union(&last, &self.recent, false);
        }
        let merges = !self.recent.is_empty();
        R::with_variable(|iteration, variable| {
            let mut exchange = || {
                std::mem::swap(&mut *variable.stable.borrow_mut(), &mut self.stable);
                std::mem::swap(&mut *variable.recent.borrow_mut(), &mut self.recent);
            };
            exchange();
            variable.insert(Relation { elements: fresh });
            iteration.changed();
            exchange();
        });
        let stable = self.stable.len();
        self.directories.truncate(stable - usize::from(merges));
        self.directories.resize_with(stable + 1, LazyDirectory::default);
    }
}

impl<R: Row> Index for Batches<R> {
    fn batches(&self) -> usize {
        self.stable.len() + 1
    }

    fn batch_len(&self, batch: usize) -> usize {
        self.batch(batch).len()
    }

    fn find(&self, batch: usize, keys: &[TermId], key_width: usize, found: &mut Vec<Range>) {
        let rows = self.batch(batch);
        let (Some(first), Some(last)) = (rows.first(), rows.last()) else { return };
        let span = first.column(0)..=last.column(0);
        if !keys.iter().step_by(key_width).any(|key| span.contains(&key.0)) {
            return;
        }
        let directory = self.directories[batch].for_searches(rows, keys.len() / key_width);
        let mut previous: Option<(&[TermId], usize)> = None;
        for (number, key) in keys.chunks_exact(key_width).enumerate() {
            let from = previous.filter(|&(previous, _)| directory.is_none() && previous <= key).map(|(_, start)| start);
            let (start, end) = search(rows, directory, from, key);
            previous = Some((key, start));
            if start < end {
                found.push(Range { key: number as u32, start: start as u32, end: end as u32 });
            }
        }
    }

    fn collect(&self, key: &[TermId], cells: &mut Vec<TermId>) {
        for (rows, directory) in self.spanning(&R::pack(key, 0), &R::pack(key, u32::MAX)) {
            let (start, end) = search(rows, directory, None, key);
            self.unpack_rows(&rows[start..end], cells);
        }
    }

    fn contains(&self, row: &[TermId]) -> bool {
        self.has(&R::pack(row, 0))
    }

    fn gather(&self, batch: usize, column: usize, negate: bool, rows: &[u32], cells: &mut [TermId], stride: usize) {
        let batch = self.batch(batch);
        for (cell, &row) in cells.iter_mut().step_by(stride).zip(rows) {
            *cell = TermId(batch[row as usize].column(column)).negated_if(negate);
        }
    }

    fn unpack(&self, batch: usize, rows: std::ops::Range<usize>, cells: &mut Vec<TermId>) {
        self.unpack_rows(&self.batch(batch)[rows], cells);
    }

    fn column(&self, batch: usize, range: Range, column: usize, values: &mut Vec<TermId>) {
        values.extend(self.batch(batch)[range.rows()].iter().map(|row| TermId(row.column(column))));
    }

    fn intersect(&self, batch: usize, range: Range, column: usize, values: &[TermId], common: &mut Vec<TermId>) {
        let rows = &self.batch(batch)[range.rows()];
        // Each search stands alone, so the processor overlaps them, which it can't when galloping.
        let is_there = |value: &&TermId| rows.binary_search_by_key(&value.0, |row| row.column(column)).is_ok();
        common.extend(values.iter().filter(is_there));
    }

    fn offer(&self, cells: &[TermId]) {
        let mut offered = self.offered();
        R::pack_all(cells, self.width, &mut offered.loose);
        if offered.loose.len() < MOST_LOOSE {
            return;
        }
        let mut run = std::mem::take(&mut offered.loose);
        drop(offered);
        sort_distinct(&mut run, self.width);
        loop {
            let similar = self.offered().sorted.pop_if(|last| last.len() <= run.len() + run.len() / 2);
            match similar {
                Some(other) => run = union(&other, &run, true),
                None => return self.offered().sorted.push(run),
            }
        }
    }

    fn advance(&mut self, all_new: bool) {
        let mut fresh = self.take_offered();
        if !all_new && fresh.len() <= FEW_ROWS {
            fresh.retain(|row| !self.has(row));
        } else if !all_new {
            subtract(&mut fresh, &(0..self.batches()).map(|batch| self.batch(batch)).collect::<Vec<_>>());
            fresh.shrink_to_fit();
        }
        if !fresh.is_empty() || !self.recent.is_empty() {
            self.rotate(fresh);
        }
    }

    fn compact(&mut self) {
        while let [.., _, _] = self.stable[..]
            && let (Some(small), Some(large)) = (self.stable.pop(), self.stable.pop())
        {
            self.stable.push(Relation { elements: union(&large, &small, false) });
            self.directories = (0..self.batches()).map(|_| LazyDirectory::default()).collect();
        }
    }
}
