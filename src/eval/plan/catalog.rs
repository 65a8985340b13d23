//! What the planner needs of the tables.

use crate::compile::{Statistics, TableId};
use crate::eval::storage::Tables;

pub(crate) trait Catalog: Statistics {
    fn has_index(&self, table: TableId, key: &[usize]) -> bool;

    /// The number and the column order of an index that starts with these columns, in any order.
    fn index(&mut self, table: TableId, key: &[usize]) -> (usize, Vec<usize>);
}

impl Catalog for Tables {
    fn has_index(&self, table: TableId, key: &[usize]) -> bool {
        self[table].has_index_on(key)
    }

    fn index(&mut self, table: TableId, key: &[usize]) -> (usize, Vec<usize>) {
        let index = self[table].index_on(key);
        (index, self[table].column_order(index).to_vec())
    }
}
