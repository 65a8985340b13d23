//! A shortcut from a first column to the few rows of a batch that can have it.

use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::row::Row;

/// A directory is built once the batch has had one search for this many rows.
const ROWS_PER_SEARCH: usize = 32;

/// Up to this many slices, a directory may have twice as many as it has rows if that makes it exact.
const SMALL: usize = 1 << 20;

/// Where each equal slice of the first column's range starts.
pub(super) struct Directory {
    least: u32,
    shift: u32,
    /// Whether each slice holds one value, so that its rows need no look.
    pub is_exact: bool,
    starts: Vec<u32>,
    rows_per_slice: f64,
}

impl Directory {
    fn new<R: Row>(rows: &[R]) -> Self {
        let least = rows[0].column(0);
        let greatest = rows[rows.len() - 1].column(0);
        let has_negations = rows.iter().fold(0, |any, row| any | row.column(0)) & 1;
        let slices = |shift: u32| ((greatest - least) >> shift) as usize;
        let finest = 1 - has_negations;
        let is_exact = slices(finest) <= rows.len().max((2 * rows.len()).min(SMALL));
        let shift =
            if is_exact { finest } else { (1..31).find(|&shift| slices(shift) <= rows.len() / 2).unwrap_or(31) };
        let mut starts = vec![0; ((greatest - least) >> shift) as usize + 2];
        for row in rows {
            starts[((row.column(0) - least) >> shift) as usize + 1] += 1;
        }
        let mut total = 0;
        for start in &mut starts {
            total += *start;
            *start = total;
        }
        let rows_per_slice = rows.len() as f64 / (starts.len() - 1) as f64;
        Self { least, shift, is_exact, starts, rows_per_slice }
    }

    /// Where the rows with this first column would start, if the values were evenly spread.
    #[inline]
    pub fn guess(&self, first: u32) -> usize {
        (f64::from(first.wrapping_sub(self.least) >> self.shift) * self.rows_per_slice) as usize
    }

    /// The rows among which those with this first column lie.
    #[inline]
    pub fn near(&self, first: u32) -> Range<usize> {
        let offset = first.wrapping_sub(self.least);
        // Rotating sends a value that an exact directory has no slice for far out of range.
        let slice = if self.is_exact { offset.rotate_right(self.shift) } else { offset >> self.shift } as usize;
        let last = self.starts.len() - 1;
        self.starts[slice.min(last)] as usize..self.starts[(slice + 1).min(last)] as usize
    }
}

/// A batch's directory, built when searches have made it worth the cost.
#[derive(Default)]
pub(super) struct LazyDirectory {
    searches: AtomicUsize,
    built: OnceLock<Directory>,
}

impl LazyDirectory {
    #[inline]
    pub fn for_searches<R: Row>(&self, rows: &[R], searches: usize) -> Option<&Directory> {
        self.built.get().or_else(|| {
            let total = self.searches.fetch_add(searches, Ordering::Relaxed) + searches;
            (total * ROWS_PER_SEARCH >= rows.len()).then(|| self.built.get_or_init(|| Directory::new(rows)))
        })
    }
}
