//! When work on rows is worth sharing among threads.

use rayon::iter::repeat_n;
use rayon::prelude::*;

use super::row::Row;

/// Work on fewer rows than this stays on one thread, since waking another would cost more.
pub(crate) const PARALLEL_ROWS: usize = 1 << 13;

/// How many pieces to cut this many rows into: one for each thread, unless they are few.
pub(super) fn pieces(rows: usize) -> usize {
    if rows < 2 * PARALLEL_ROWS { 1 } else { rayon::current_num_threads().min(rows / PARALLEL_ROWS) }
}

/// This many blank rows. Where they are many, all threads share the first touch of their memory.
pub(super) fn blank_on_all_threads<R: Row>(rows: usize) -> Vec<R> {
    if pieces(rows) == 1 { R::blank(rows) } else { repeat_n(R::default(), rows).with_min_len(PARALLEL_ROWS).collect() }
}
