//! What the planner needs of the tables.

use crate::compile::{Statistics, TableId};
use crate::eval::storage::Tables;
use crate::tuning::Thresholds;

pub(crate) trait Catalog: Statistics {
    fn has_index(&self, table: TableId, key: &[usize]) -> bool;

    /// Whether to scan a table for constants in these columns. An index, which every later row must
    /// join too, is built only when such scans have cost as much.
    fn may_scan_for(&mut self, table: TableId, key: &[usize], thresholds: &Thresholds) -> bool;

    /// The number and the column order of an index that starts with these columns, in any order.
    fn index(&mut self, table: TableId, key: &[usize]) -> (usize, Vec<usize>);
}

impl Catalog for Tables {
    fn has_index(&self, table: TableId, key: &[usize]) -> bool {
        self[table].has_index_on(key)
    }

    fn may_scan_for(&mut self, table: TableId, key: &[usize], thresholds: &Thresholds) -> bool {
        !self.has_index(table, key) && self[table].count_scan(key) <= thresholds.scans_per_index
    }

    fn index(&mut self, table: TableId, key: &[usize]) -> (usize, Vec<usize>) {
        let index = self[table].index_on(key);
        (index, self[table].column_order(index).to_vec())
    }
}
