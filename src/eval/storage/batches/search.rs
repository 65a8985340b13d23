//! Searching the batches, by their directories where they have them.

use std::hint::black_box;

use super::Batches;
use crate::eval::storage::directory::Directory;
use crate::eval::storage::index::Range;
use crate::eval::storage::row::Row;
use crate::term::TermId;

/// The rows among `near` that lie from `low` to `high`.
#[inline]
pub(super) fn narrowed<R: Row>(batch: &[R], near: std::ops::Range<usize>, low: &R, high: &R) -> std::ops::Range<usize> {
    let rows = &batch[near.clone()];
    near.start + rows.partition_point(|row| row < low)..near.start + rows.partition_point(|row| row <= high)
}

impl<R: Row> Batches<R> {
    /// A batch's directory, if it is worth having one after this many more searches.
    #[inline]
    pub(super) fn directory(&self, batch: usize, rows: &[R], searches: usize) -> Option<&Directory> {
        if rows.len() < self.directory_rows {
            return None;
        }
        self.directories[batch].for_searches(rows, searches)
    }

    /// Visits, in each batch, the rows among which those from `low` to `high` lie, until `visit` says true.
    #[inline]
    pub(super) fn any_near(&self, low: &R, high: &R, mut visit: impl FnMut(&[R]) -> bool) -> bool {
        (0..self.directories.len()).rev().any(|batch| {
            let rows = self.batch(batch);
            let is_spanned = rows.last().is_some_and(|last| low <= last && rows[0] <= *high);
            if !is_spanned {
                return false;
            }
            // A directory finds just one value of the first column, and an empty key spans them all.
            match self.directory(batch, rows, 1).filter(|_| low.column(0) == high.column(0)) {
                Some(directory) => {
                    // Fetching a row on a guess overlaps the wait for it with the wait for the directory.
                    black_box(rows.get(directory.guess(low.column(0))).map(|row| row.column(0)));
                    visit(&rows[directory.near(low.column(0))])
                }
                None => visit(rows),
            }
        })
    }

    #[inline]
    pub(super) fn search(&self, row: &R) -> bool {
        self.any_near(row, row, |rows| rows.binary_search(row).is_ok())
    }

    pub(super) fn has(&self, row: &R) -> bool {
        let known = self.dense.bitmap.as_ref().and_then(|bitmap| bitmap.has(row));
        known.unwrap_or_else(|| self.search(row))
    }

    /// Finds keys in two passes with few branches, so that the processor can overlap their cache misses.
    pub(super) fn find_by_directory(
        rows: &[R],
        directory: &Directory,
        keys: &[TermId],
        key_width: usize,
        found: &mut Vec<Range>,
    ) {
        let first = found.len();
        found.resize(first + keys.len() / key_width, Range::default());
        let ranges = &mut found[first..];
        let mut count = 0;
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
}
