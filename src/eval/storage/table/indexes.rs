//! Building a table's indexes, and sharing them with forks.

use std::sync::{Arc, PoisonError};

use super::Table;
use crate::eval::storage::batches::new_index;
use crate::eval::storage::index::{Index, Novelty};
use crate::eval::storage::threads::PARALLEL_ROWS;
use crate::term::TermId;
use crate::tuning::Thresholds;

/// A table's rows in one column order. Forks share them until they change them.
#[derive(Clone)]
pub(super) struct Arranged {
    /// The table's column for each of the index's.
    order: Vec<usize>,
    pub rows: Arc<dyn Index>,
}

impl Arranged {
    pub fn new(order: Vec<usize>) -> Self {
        Self { rows: new_index(order.len()), order }
    }

    /// Rows of the table, with their columns in this order.
    pub fn reorder(&self, cells: &[TermId]) -> Vec<TermId> {
        let width = self.order.len();
        let mut reordered = vec![TermId::default(); cells.len()];
        for (target, &source) in self.order.iter().enumerate() {
            for (to, from) in reordered.chunks_exact_mut(width).zip(cells.chunks_exact(width)) {
                to[target] = from[source];
            }
        }
        reordered
    }

    fn starts_with(&self, key: &[usize]) -> bool {
        self.order[..key.len()].iter().all(|column| key.contains(column))
    }
}

impl Table {
    /// The table's column for each of an index's.
    pub fn column_order(&self, index: usize) -> &[usize] {
        &self.indexes[index].order
    }

    pub fn has_index_on(&self, key: &[usize]) -> bool {
        self.indexes.iter().any(|index| index.starts_with(key))
    }

    /// Counts a scan that an index on these columns would have spared, and returns how many there have been.
    pub fn count_scan(&mut self, key: &[usize]) -> usize {
        let scans = self.scans.entry_ref(key).or_default();
        *scans += 1;
        *scans
    }

    /// The number of an index that starts with the `key` columns, in any order.
    pub fn index_on(&mut self, key: &[usize]) -> usize {
        if let Some(index) = self.indexes.iter().position(|index| index.starts_with(key)) {
            return index;
        }
        let pooled = self.pooled.get().cloned().unwrap_or_default();
        let pool = || pooled.lock().unwrap_or_else(PoisonError::into_inner);
        let built_by_a_fork = pool().iter().find(|index| index.starts_with(key)).cloned();
        match built_by_a_fork {
            Some(index) => self.indexes.push(index),
            None => {
                self.build_index(key);
                pool().extend(self.indexes.last().cloned());
            }
        }
        self.indexes.len() - 1
    }

    /// The rows that have the `known` values in their first columns, end to end. It builds the index that it needs.
    pub fn rows_with(&mut self, known: &[Option<TermId>]) -> Vec<TermId> {
        let columns: Vec<usize> = (0..known.len()).filter(|&column| known[column].is_some()).collect();
        let index = self.index_on(&columns);
        let Arranged { order, rows } = &self.indexes[index];
        let key: Vec<TermId> = order[..columns.len()].iter().filter_map(|&column| known[column]).collect();
        let mut found = Vec::new();
        rows.collect(&key, &mut found);
        let mut cells = vec![TermId::default(); found.len()];
        for (row, arranged) in cells.chunks_exact_mut(self.width).zip(found.chunks_exact(self.width)) {
            for (&column, &value) in order.iter().zip(arranged) {
                row[column] = value;
            }
        }
        cells
    }

    fn build_index(&mut self, key: &[usize]) {
        let rest = (0..self.width).filter(|column| !key.contains(column));
        self.indexes.push(Arranged::new(key.iter().copied().chain(rest).collect()));
        let index = self.indexes.len() - 1;
        let recent = self.recent_batch();
        // Two rounds, so that its recent rows are the first index's.
        for batches in [0..recent, recent..recent + 1] {
            for batch in batches {
                self.copy_batch(batch, index);
            }
            self.change(index, |index| index.advance(Novelty::AllNew, &Thresholds::TUNED));
        }
    }

    /// Offers one of the first index's batches to another index.
    pub(super) fn copy_batch(&self, batch: usize, index: usize) {
        let rows = self.index(0).batch_len(batch);
        let reordered = |rows| {
            let mut cells = Vec::new();
            self.index(0).unpack(batch, rows, &mut cells);
            self.indexes[index].reorder(&cells)
        };
        match rows {
            0 => {}
            1..=PARALLEL_ROWS => self.index(index).offer(&reordered(0..rows)),
            _ => self.index(index).offer_many(rows, &|rows| reordered(rows).into()),
        }
    }

    /// Stops sharing with forks, as the table must before its rows change.
    pub fn unshare(&mut self) {
        if self.pooled.take().is_none() {
            return;
        }
        for index in &mut self.indexes {
            if Arc::strong_count(&index.rows) > 1 {
                index.rows = index.rows.duplicate();
            }
        }
    }

    /// Changes an index, unless it is shared.
    #[inline]
    pub(super) fn change(&mut self, index: usize, change: impl FnOnce(&mut dyn Index)) {
        if let Some(index) = Arc::get_mut(&mut self.indexes[index].rows) {
            change(index);
        }
    }

    /// Merges an index's batches if this many searches would otherwise cost more.
    pub fn prepare_for(&mut self, index: usize, searches: usize) {
        let spare_batches = self.index(index).batches().saturating_sub(2);
        if searches * spare_batches * 4 > self.len {
            self.change(index, |index| index.compact());
        }
    }
}
