//! What the compiler may know of the sizes of tables.

use super::tables::TableId;

pub(crate) trait Statistics {
    /// About how many rows agree with a random row in the `key` columns. With no key, all of them do.
    fn fan_out(&self, table: TableId, key: &[usize]) -> usize;
}
