//! Tables of packed rows, and the kernels that sort, merge and search them.

mod batches;
mod best_per_key;
mod dense_bitmap;
mod directory;
mod fields;
mod index;
mod loose_rows;
mod merge;
mod pending;
mod radix_sort;
mod range_index;
mod removal;
mod row;
mod statistics;
mod table;
mod tables;
mod threads;

pub(super) use best_per_key::RowOrder;
pub(super) use index::{Index, Matches, Range};
pub(super) use range_index::{RangeOrder, Run, Total};
pub(super) use table::{Subscriber, Table};
pub(super) use tables::Tables;
pub(super) use threads::PARALLEL_ROWS;
