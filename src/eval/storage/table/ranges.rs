//! Keeps a table's range indexes in step with its rows.

use super::Table;
use crate::diagnostic::Result;
use crate::eval::storage::range_index::{RangeIndex, RangeOrder, Run};
use crate::term::{TermId, Terms};
use crate::watch::Watch;

impl Table {
    /// The runs of a range index, if it is up to date.
    pub fn range_index(&self, order: &RangeOrder) -> Option<&[Run]> {
        self.range_indexes.iter().find(|index| index.order() == order)?.runs(self.len)
    }

    /// Brings a range index up to date for searches that would otherwise try this many rows, if that pays.
    pub fn prepare_range_index(
        &mut self,
        order: &RangeOrder,
        tries: usize,
        terms: &Terms,
        watch: &Watch,
    ) -> Result<()> {
        let known = self.range_indexes.iter().position(|index| index.order() == order);
        let number = known.unwrap_or_else(|| {
            self.range_indexes.push(RangeIndex::new(order.clone(), self.width));
            self.range_indexes.len() - 1
        });
        self.range_indexes[number].prepare(&*self.indexes[order.index].rows, self.len, tries, terms, watch)
    }

    pub(super) fn add_recent_to_range_indexes(&mut self) {
        for index in &mut self.range_indexes {
            index.add_recent(&*self.indexes[index.order().index].rows);
        }
    }

    pub(super) fn remove_from_range_indexes(&mut self, cells: &[TermId], terms: &Terms) {
        for index in &mut self.range_indexes {
            index.remove(&self.indexes[index.order().index].reorder(cells), terms);
        }
    }
}
