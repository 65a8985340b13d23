//! Tables of packed rows, and the kernels that sort, merge and search them.

mod batches;
mod best_per_key;
mod dense_bitmap;
mod directory;
mod index;
mod merge;
mod pending;
mod radix_sort;
mod range_index;
mod row;
mod statistics;
mod table;

pub(super) use index::Range;
pub(super) use range_index::Ordered;
pub(super) use table::{Table, Tables};

/// Work on fewer rows than this stays on one thread, since waking another would cost more.
pub(super) const PARALLEL_ROWS: usize = 1 << 13;

/// How many pieces to cut this many rows into: one for each thread, unless they are few.
fn pieces(rows: usize) -> usize {
    if rows < 2 * PARALLEL_ROWS { 1 } else { rayon::current_num_threads().min(rows / PARALLEL_ROWS) }
}
