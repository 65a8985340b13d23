//! A shortcut from a first column to the few rows of a batch that can have it.

use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::row::Row;

/// A binary search in fewer rows than this is quick enough.
const LEAST_ROWS: usize = 128;
/// A directory is built once the batch has had one search for this many rows.
const ROWS_PER_SEARCH: usize = 32;

/// Where each equal slice of the first column's range starts.
pub(super) struct Directory {
    least: u32,
    shift: u32,
    starts: Vec<u32>,
}

impl Directory {
    fn new<R: Row>(rows: &[R]) -> Self {
        let (least, greatest) = (rows[0].column(0), rows[rows.len() - 1].column(0));
        let shift = (1..31).find(|shift| ((greatest - least) >> shift) as usize <= rows.len()).unwrap_or(31);
        let mut starts = vec![0; ((greatest - least) >> shift) as usize + 2];
        rows.iter().for_each(|row| starts[((row.column(0) - least) >> shift) as usize + 1] += 1);
        let mut total = 0;
        for start in &mut starts {
            total += *start;
            *start = total;
        }
        Self { least, shift, starts }
    }

    /// The rows among which those with this first column lie.
    #[inline]
    pub fn near(&self, first: u32) -> Range<usize> {
        let slice = (first.wrapping_sub(self.least) >> self.shift) as usize;
        match self.starts.get(slice..slice + 2) {
            Some(&[start, end]) => start as usize..end as usize,
            _ => 0..0,
        }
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
        if rows.len() < LEAST_ROWS {
            return None;
        }
        self.built.get().or_else(|| {
            let total = self.searches.fetch_add(searches, Ordering::Relaxed) + searches;
            (total * ROWS_PER_SEARCH >= rows.len()).then(|| self.built.get_or_init(|| Directory::new(rows)))
        })
    }
}
