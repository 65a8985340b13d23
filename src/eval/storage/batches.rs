//! A set of rows in one column order, as datafrog holds it: sorted batches of falling size, and the
//! batch that the last round added.

use std::sync::Arc;

use datafrog::Relation;

use super::dense_bitmap::Seen;
use super::directory::{Directory, LazyDirectory};
use super::index::{Index, Range};
use super::merge::{absorb, gallop, subtract, take_out, union};
use super::pending::Offered;
use super::row::{Row, Triple};
use crate::term::TermId;

/// Up to this many rows are dealt with one by one.
const FEW_ROWS: usize = 64;
/// From this many rows on, our own merge is worth its set-up.
const MANY_ROWS: usize = 256;
/// Where a bitmap tells new rows from old, a batch of this many rows and a sixteenth of all is not merged again.
const SEALED_ROWS: usize = 1 << 18;

pub(super) fn new_index(width: usize) -> Arc<dyn Index> {
    match width {
        1 => Batches::<u32>::empty(width),
        2 => Batches::<u64>::empty(width),
        3 => Batches::<Triple>::empty(width),
        4 => Batches::<u128>::empty(width),
        5..=8 => Batches::<[u32; 8]>::empty(width),
        _ => Batches::<Box<[u32]>>::empty(width),
    }
}

/// The batches are numbered in the order of these fields.
struct Batches<R: Row> {
    sealed: Vec<Relation<R>>,
    stable: Vec<Relation<R>>,
    recent: Relation<R>,
    /// One for each batch.
    directories: Vec<LazyDirectory>,
    width: usize,
    len: usize,
    offered: Offered<R>,
    seen: Seen,
}

/// The rows among `near` that lie from `low` to `high`.
#[inline]
fn narrowed<R: Row>(batch: &[R], near: std::ops::Range<usize>, low: &R, high: &R) -> std::ops::Range<usize> {
    let rows = &batch[near.clone()];
    near.start + rows.partition_point(|row| row < low)..near.start + rows.partition_point(|row| row <= high)
}

impl<R: Row> Batches<R> {
    fn empty(width: usize) -> Arc<dyn Index> {
        let (recent, directories) = (Relation { elements: Vec::new() }, vec![LazyDirectory::default()]);
        let (offered, seen) = Default::default();
        Arc::new(Self { sealed: Vec::new(), stable: Vec::new(), recent, directories, width, len: 0, offered, seen })
    }

    #[inline]
    fn batch(&self, batch: usize) -> &[R] {
        self.sealed.get(batch).or_else(|| self.stable.get(batch - self.sealed.len())).unwrap_or(&self.recent)
    }

    /// Visits, in each batch, the rows among which those from `low` to `high` lie, until `visit` says true.
    #[inline]
    fn any_near(&self, low: &R, high: &R, mut visit: impl FnMut(&[R]) -> bool) -> bool {
        self.directories.iter().enumerate().rev().any(|(batch, directory)| {
            let rows = self.batch(batch);
            let is_spanned = rows.last().is_some_and(|last| low <= last && rows[0] <= *high);
            is_spanned
                && visit(directory.for_searches(rows, 1).map_or(rows, |directory| &rows[directory.near(low.column(0))]))
        })
    }

    fn has(&self, row: &R) -> bool {
        self.seen
            .bitmap
            .as_ref()
            .and_then(|bitmap| bitmap.has(row))
            .unwrap_or_else(|| self.any_near(row, row, |rows| rows.binary_search(row).is_ok()))
    }

    #[inline]
    fn unpack_rows(&self, rows: &[R], cells: &mut Vec<TermId>) {
        let (first, width) = (cells.len(), if R::NARROW_WIDTH > 0 { R::NARROW_WIDTH } else { self.width });
        cells.resize(first + rows.len() * width, TermId::default());
        for (target, row) in cells[first..].chunks_exact_mut(width).zip(rows) {
            (0..width).for_each(|column| target[column] = TermId(row.column(column)));
        }
    }

    /// Finds keys in two passes with few branches, so that the processor can overlap their cache misses.
    fn find_by_directory(rows: &[R], directory: &Directory, keys: &[TermId], key_width: usize, found: &mut Vec<Range>) {
        let first = found.len();
        found.resize(first + keys.len() / key_width, Range::default());
        let (ranges, mut count) = (&mut found[first..], 0);
        for (number, key) in keys.iter().step_by(key_width).enumerate() {
            let near = directory.near(key.0);
            ranges[count] = Range { key: number as u32, start: near.start as u32, end: near.end as u32 };
            count += usize::from(!near.is_empty());
        }
        if key_width > 1 || !directory.is_exact {
            for position in 0..std::mem::take(&mut count) {
                let near = ranges[position];
                let key = &keys[near.key as usize * key_width..][..key_width];
                let exact = narrowed(rows, near.rows(), &R::pack(key, 0), &R::pack(key, u32::MAX));
                ranges[count] = Range { start: exact.start as u32, end: exact.end as u32, ..near };
                count += usize::from(!exact.is_empty());
            }
        }
        found.truncate(first + count);
    }

    /// Has datafrog end the round: it moves the recent rows among the stable ones, and `fresh` in their place.
    fn rotate(&mut self, fresh: Vec<R>) {
        let merges = !self.recent.is_empty();
        // datafrog would do the large merges too, but on one thread and with a branch for each row.
        let size = self
            .stable
            .iter()
            .rev()
            .fold(self.recent.len(), |size, last| size + if last.len() <= 2 * size { last.len() } else { 0 });
        while size >= MANY_ROWS
            && let Some(last) = self.stable.pop_if(|last| last.len() <= 2 * self.recent.elements.len())
        {
            self.recent.elements = absorb(last.elements, std::mem::take(&mut self.recent.elements));
        }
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
        if self.seen.bitmap.is_some()
            && self.stable.first().is_some_and(|first| first.len() >= SEALED_ROWS.max(self.len / 16))
        {
            self.sealed.push(self.stable.remove(0));
        }
        let older = self.sealed.len() + self.stable.len();
        self.directories.truncate(older - usize::from(merges));
        self.directories.resize_with(older + 1, LazyDirectory::default);
    }
}

impl<R: Row> Index for Batches<R> {
    fn batches(&self) -> usize {
        self.directories.len()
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
        if let Some(directory) = self.directories[batch].for_searches(rows, keys.len() / key_width) {
            return Self::find_by_directory(rows, directory, keys, key_width, found);
        }
        for (number, key) in keys.chunks_exact(key_width).enumerate() {
            let (low, high) = (R::pack(key, 0), R::pack(key, u32::MAX));
            let start = rows.partition_point(|row| *row < low);
            let end = start + gallop(&rows[start..], |row| *row <= high);
            found.extend((start < end).then_some(Range { key: number as u32, start: start as u32, end: end as u32 }));
        }
    }

    fn collect(&self, key: &[TermId], cells: &mut Vec<TermId>) {
        if key.is_empty() {
            return (0..self.batches()).for_each(|batch| self.unpack_rows(self.batch(batch), cells));
        }
        let (low, high) = (R::pack(key, 0), R::pack(key, u32::MAX));
        self.any_near(&low, &high, |rows| {
            let rest = &rows[rows.partition_point(|row| *row < low)..];
            self.unpack_rows(&rest[..gallop(rest, |row| *row <= high)], cells);
            false
        });
    }

    fn contains(&self, row: &[TermId]) -> bool {
        self.has(&R::pack(if row.is_empty() { const { &[TermId(0)] } } else { row }, 0))
    }

    fn has_bitmap(&self) -> bool {
        self.seen.bitmap.is_some()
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
        const LANES: usize = 8;
        let rows = &self.batch(batch)[range.rows()];
        let column = if R::NARROW_WIDTH > 0 { R::NARROW_WIDTH - 1 } else { column };
        // Several binary searches go in step, so that each one's wait for memory overlaps the others'.
        for group in values.chunks(LANES).filter(|_| !rows.is_empty()) {
            let wanted: [u32; LANES] = std::array::from_fn(|lane| group[lane.min(group.len() - 1)].0);
            let (mut bases, mut size) = ([0; LANES], rows.len());
            while size > 1 {
                let half = size / 2;
                for (base, wanted) in bases.iter_mut().zip(wanted) {
                    *base = std::hint::select_unpredictable(
                        rows[*base + half].column(column) <= wanted,
                        *base + half,
                        *base,
                    );
                }
                size -= half;
            }
            common.extend(
                group
                    .iter()
                    .zip(bases)
                    .filter(|(value, base)| rows[*base].column(column) == value.0)
                    .map(|(&value, _)| value),
            );
        }
    }

    fn offer(&self, cells: &[TermId]) {
        if cells.len() <= FEW_ROWS {
            return self.offered.add(|loose| R::pack_all(cells, self.width, loose));
        }
        let mut rows = Vec::new();
        R::pack_all(cells, self.width, &mut rows);
        if let Some(bitmap) = &self.seen.bitmap {
            bitmap.sift(&mut rows);
            bitmap.mark(&mut rows);
        }
        self.offered.add(|loose| loose.append(&mut rows));
    }

    fn on_offer(&self) -> (usize, usize) {
        let (rows, distinct) = self.offered.counts();
        (rows + self.seen.bitmap.as_ref().map_or(0, |bitmap| bitmap.marked()), distinct)
    }

    fn advance(&mut self, all_new: bool) {
        let mut fresh = self.offered.take();
        if let Some(bitmap) = self.seen.bitmap.as_mut().filter(|bitmap| bitmap.marked() > 0) {
            let marked = bitmap.take_marked();
            fresh = if fresh.is_empty() { marked } else { union(&fresh, &marked) };
        }
        let needs_search = !all_new && !fresh.is_empty() && !self.seen.admit(&mut fresh);
        if needs_search && fresh.len() <= FEW_ROWS {
            fresh.retain(|row| !self.any_near(row, row, |rows| rows.binary_search(row).is_ok()));
        } else if needs_search && self.len > 0 {
            subtract(&mut fresh, &(0..self.batches()).map(|batch| self.batch(batch)).collect::<Vec<_>>());
        }
        if fresh.capacity() > MANY_ROWS {
            fresh.shrink_to_fit();
        }
        self.len += fresh.len();
        if !fresh.is_empty() || !self.recent.is_empty() {
            self.rotate(fresh);
        }
        if needs_search && self.seen.is_due::<R>(self.len) {
            let batches: Vec<&[R]> =
                self.sealed.iter().chain(&self.stable).chain([&self.recent]).map(|batch| &batch[..]).collect();
            self.seen.rebuild(&batches, self.len);
        }
        self.seen.bitmap.iter_mut().for_each(|bitmap| bitmap.expect(self.recent.len()));
    }

    fn remove(&mut self, cells: &[TermId]) {
        let mut rows = Vec::new();
        R::pack_all(cells, self.width, &mut rows);
        rows.sort_unstable();
        self.len -= rows.len();
        self.seen.bitmap.iter_mut().for_each(|bitmap| bitmap.forget(&rows));
        for (batch, directory) in self.sealed.iter_mut().chain(&mut self.stable).zip(&mut self.directories) {
            if take_out(&mut batch.elements, &rows) {
                *directory = LazyDirectory::default();
            }
        }
    }

    fn duplicate(&self) -> Arc<dyn Index> {
        let (sealed, stable, recent) = (self.sealed.clone(), self.stable.clone(), self.recent.clone());
        let directories = self.directories.iter().map(|_| LazyDirectory::default()).collect();
        let (offered, seen) = Default::default();
        Arc::new(Self { sealed, stable, recent, directories, width: self.width, len: self.len, offered, seen })
    }

    fn compact(&mut self) {
        let mut batches: Vec<Vec<R>> =
            self.sealed.drain(..).chain(self.stable.drain(..)).map(|batch| batch.elements).collect();
        loop {
            batches.sort_unstable_by_key(|batch| std::cmp::Reverse(batch.len()));
            match (batches.pop(), batches.pop()) {
                (Some(small), Some(large)) => batches.push(absorb(large, small)),
                (only, _) => break self.stable.extend(only.map(|elements| Relation { elements })),
            }
        }
        self.directories = (0..=self.stable.len()).map(|_| LazyDirectory::default()).collect();
    }
}
