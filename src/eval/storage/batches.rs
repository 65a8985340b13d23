//! A set of rows in one column order: sorted batches of falling size, and the batch that the last round added.

mod search;

use std::sync::Arc;

use rayon::prelude::*;

use self::search::narrowed;
use super::dense_bitmap::LazyBitmap;
use super::directory::LazyDirectory;
use super::index::{CellsOf, Index, Matches, Novelty, PendingCount, Range};
use super::merge::{absorb, absorb_few, gallop, merge_shortest_first, subtract, union};
use super::pending::Pending;
use super::radix_sort::CACHED_ROWS;
use super::removal::{Removals, cut, is_fragmented, remove_from};
use super::row::{Row, Triple, room_for};
use super::threads::PARALLEL_ROWS;
use crate::term::TermId;
use crate::tuning::Thresholds;

/// Up to this many rows are dealt with one by one.
const FEW_ROWS: usize = 64;
/// From this many rows on, a batch is worth the set-up of a large merge, and is given no spare room.
const MANY_ROWS: usize = 256;
/// Where a bitmap tells new rows from old, a batch of this many rows and a sixteenth of all is not merged again.
const SEALED_ROWS: usize = 1 << 18;

pub(super) fn new_index(width: usize) -> Arc<dyn Index> {
    match room_for(width) {
        Some(1) => Batches::<u32>::empty(width),
        Some(2) => Batches::<u64>::empty(width),
        Some(3) => Batches::<Triple>::empty(width),
        Some(4) => Batches::<u128>::empty(width),
        Some(6) => Batches::<[u64; 3]>::empty(width),
        Some(8) => Batches::<[u64; 4]>::empty(width),
        Some(12) => Batches::<[u64; 6]>::empty(width),
        Some(16) => Batches::<[u64; 8]>::empty(width),
        Some(24) => Batches::<[u64; 12]>::empty(width),
        _ => Batches::<Box<[u32]>>::empty(width),
    }
}

/// The batches are numbered in the order of these fields.
#[derive(Default)]
struct Batches<R: Row> {
    sealed: Vec<Vec<R>>,
    stable: Vec<Vec<R>>,
    recent: Vec<R>,
    /// One for each batch.
    directories: Vec<LazyDirectory>,
    /// The fewest rows of a batch that gets one.
    directory_rows: usize,
    width: usize,
    len: usize,
    pending: Pending<R>,
    dense: LazyBitmap,
    removals: Removals,
}

impl<R: Row> Batches<R> {
    fn empty(width: usize) -> Arc<dyn Index> {
        Arc::new(Self { directories: vec![LazyDirectory::default()], width, ..Self::default() })
    }

    #[inline]
    fn batch(&self, batch: usize) -> &[R] {
        self.sealed.get(batch).or_else(|| self.stable.get(batch - self.sealed.len())).unwrap_or(&self.recent)
    }

    #[inline]
    fn unpack_rows(&self, rows: &[R], cells: &mut Vec<TermId>) {
        let width = if R::NARROW_WIDTH > 0 { R::NARROW_WIDTH } else { self.width };
        let first = cells.len();
        // Each row is written with its padding, which is a copy of fixed size. The next row covers that.
        let room = width.max(R::ROOM);
        cells.resize(first + rows.len() * width + room - width, TermId::default());
        let targets = &mut cells[first..];
        for (number, row) in rows.iter().enumerate() {
            let target = &mut targets[number * width..][..if R::ROOM > 0 { R::ROOM } else { width }];
            for (column, cell) in target.iter_mut().enumerate() {
                *cell = TermId(row.column(column));
            }
        }
        cells.truncate(first + rows.len() * width);
    }

    /// The rows on offer, sorted and distinct.
    #[inline]
    fn take_pending(&mut self) -> Vec<R> {
        let rows = self.pending.take();
        let Some(bitmap) = self.dense.bitmap.as_mut().filter(|bitmap| bitmap.marked() > 0) else { return rows };
        let marked = bitmap.take_marked();
        if rows.is_empty() { marked } else { union(&rows, &marked) }
    }

    /// Moves the recent rows among the stable ones, and `fresh` in their place.
    fn rotate(&mut self, fresh: Vec<R>) {
        let mut merged = std::mem::replace(&mut self.recent, fresh);
        let merges = !merged.is_empty();
        if merges {
            // Each batch stays more than twice as large as the next, so there are few, and each row is merged seldom.
            while let Some(last) = self.stable.pop_if(|last| last.len() <= 2 * merged.len()) {
                merged = if last.len() + merged.len() < MANY_ROWS {
                    absorb_few(last, &merged)
                } else {
                    absorb(last, merged)
                };
            }
            self.stable.push(merged);
        }
        if self.dense.bitmap.is_some()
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
        if let Some(directory) = self.directory(batch, rows, keys.len() / key_width) {
            return Self::find_by_directory(rows, directory, keys, key_width, found);
        }
        for (number, key) in keys.chunks_exact(key_width).enumerate() {
            let low = R::pack(key, 0);
            let high = R::pack(key, u32::MAX);
            let start = rows.partition_point(|row| *row < low);
            let end = start + gallop(&rows[start..], |row| *row <= high);
            if start < end {
                found.push(Range { key: number as u32, start: start as u32, end: end as u32 });
            }
        }
    }

    fn collect(&self, key: &[TermId], cells: &mut Vec<TermId>) {
        if key.is_empty() {
            for batch in 0..self.batches() {
                self.unpack_rows(self.batch(batch), cells);
            }
            return;
        }
        let low = R::pack(key, 0);
        let high = R::pack(key, u32::MAX);
        self.any_near(&low, &high, |rows| {
            let rest = &rows[rows.partition_point(|row| *row < low)..];
            self.unpack_rows(&rest[..gallop(rest, |row| *row <= high)], cells);
            false
        });
    }

    fn only_match(&self, key: &[TermId], row: &mut [TermId]) -> Matches {
        let (low, high) = (R::pack(key, 0), R::pack(key, u32::MAX));
        let mut count = 0;
        self.any_near(&low, &high, |rows| {
            let rest = &rows[rows.partition_point(|row| *row < low)..];
            for found in rest.iter().take(2).take_while(|&found| *found <= high) {
                for (column, cell) in row.iter_mut().enumerate() {
                    *cell = TermId(found.column(column));
                }
                count += 1;
            }
            count > 1
        });
        match count {
            0 => Matches::None,
            1 => Matches::One,
            _ => Matches::Unknown,
        }
    }

    fn has_key(&self, key: &[TermId]) -> bool {
        if key.is_empty() {
            return self.len > 0;
        }
        let (low, high) = (R::pack(key, 0), R::pack(key, u32::MAX));
        self.any_near(&low, &high, |rows| !narrowed(rows, 0..rows.len(), &low, &high).is_empty())
    }

    fn contains(&self, row: &[TermId]) -> bool {
        self.has(&R::pack(if row.is_empty() { const { &[TermId(0)] } } else { row }, 0))
    }

    fn has_bitmap(&self) -> bool {
        self.dense.bitmap.is_some()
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
            let mut bases = [0; LANES];
            let mut size = rows.len();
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
            for (&value, base) in group.iter().zip(bases) {
                if rows[base].column(column) == value.0 {
                    common.push(value);
                }
            }
        }
    }

    fn offer(&self, cells: &[TermId]) {
        let Some(bitmap) = self.dense.bitmap.as_ref().filter(|_| cells.len() > FEW_ROWS) else {
            return self.pending.add(|loose| R::pack_all(cells, self.width, loose));
        };
        let mut rows = Vec::new();
        R::pack_all(cells, self.width, &mut rows);
        bitmap.sift(&mut rows);
        bitmap.mark(&mut rows);
        self.pending.add(|loose| loose.append(&mut rows));
    }

    fn offer_many(&self, rows: usize, cells_of: CellsOf<'_>) {
        let piece = |number: usize| cells_of(number * PARALLEL_ROWS..rows.min((number + 1) * PARALLEL_ROWS));
        if rows <= CACHED_ROWS || self.has_bitmap() {
            return (0..rows.div_ceil(PARALLEL_ROWS)).into_par_iter().for_each(|number| self.offer(&piece(number)));
        }
        // In one list they need no merge of each thread's rows, which would take as much memory again.
        let mut all = R::blank(rows);
        all.par_chunks_mut(PARALLEL_ROWS).enumerate().for_each_init(Vec::new, |packed, (number, own)| {
            packed.clear();
            R::pack_all(&piece(number), self.width, packed);
            own.swap_with_slice(packed);
        });
        self.pending.add_run(all);
    }

    fn pending(&self) -> PendingCount {
        let mut count = self.pending.count();
        count.rows += self.dense.bitmap.as_ref().map_or(0, |bitmap| bitmap.marked());
        count
    }

    fn take_offered(&mut self, cells: &mut Vec<TermId>) {
        let rows = self.take_pending();
        self.unpack_rows(&rows, cells);
    }

    fn advance(&mut self, novelty: Novelty, thresholds: &Thresholds) {
        self.directory_rows = thresholds.directory_rows;
        let mut fresh = self.take_pending();
        let needs_search = novelty == Novelty::Unknown && !fresh.is_empty() && !self.dense.admit(&mut fresh);
        if needs_search && fresh.len() <= FEW_ROWS {
            fresh.retain(|row| !self.search(row));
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
        if needs_search && self.dense.is_due::<R>(self.len, thresholds) {
            let batches: Vec<&[R]> =
                self.sealed.iter().chain(&self.stable).chain([&self.recent]).map(|batch| &batch[..]).collect();
            self.dense.rebuild(&batches, self.len);
        }
        if let Some(bitmap) = &mut self.dense.bitmap {
            bitmap.expect(self.recent.len(), thresholds);
        }
    }

    fn remove(&mut self, cells: &[TermId]) {
        let mut rows = Vec::new();
        R::pack_all(cells, self.width, &mut rows);
        rows.sort_unstable();
        self.len -= rows.len();
        if let Some(bitmap) = &mut self.dense.bitmap {
            bitmap.forget(&rows);
        }
        if let Some(piece_rows) = self.removals.note(self.len) {
            if is_fragmented(self.sealed.len(), piece_rows, self.len) {
                self.compact();
            } else if cut(&mut self.sealed, &mut self.stable, piece_rows) {
                self.directories.clear();
                self.directories.resize_with(self.sealed.len() + self.stable.len() + 1, LazyDirectory::default);
            }
        }
        remove_from(self.sealed.iter_mut().chain(&mut self.stable), &mut self.directories, &rows);
    }

    fn duplicate(&self) -> Arc<dyn Index> {
        Arc::new(Self {
            sealed: self.sealed.clone(),
            stable: self.stable.clone(),
            recent: self.recent.clone(),
            directories: self.directories.iter().map(|_| LazyDirectory::default()).collect(),
            directory_rows: self.directory_rows,
            width: self.width,
            len: self.len,
            ..Self::default()
        })
    }

    fn compact(&mut self) {
        self.removals = Removals::default();
        let batches = self.sealed.drain(..).chain(self.stable.drain(..)).collect();
        self.stable.extend(merge_shortest_first(batches, absorb));
        self.directories = (0..=self.stable.len()).map(|_| LazyDirectory::default()).collect();
    }
}
