//! When work on rows is worth sharing among threads.

/// Work on fewer rows than this stays on one thread, since waking another would cost more.
pub(crate) const PARALLEL_ROWS: usize = 1 << 13;

/// How many pieces to cut this many rows into: one for each thread, unless they are few.
pub(super) fn pieces(rows: usize) -> usize {
    if rows < 2 * PARALLEL_ROWS { 1 } else { rayon::current_num_threads().min(rows / PARALLEL_ROWS) }
}
