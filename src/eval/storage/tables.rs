//! Every table of a context, and the list of those that the next round must look at.

use std::ops::{Index, IndexMut};

use super::statistics::fan_out;
use super::table::Table;
use crate::compile::{Statistics, TableId};
use crate::term::{TermId, Terms};

#[derive(Default)]
pub(crate) struct Tables {
    /// By predicate.
    pub facts: Vec<Table>,
    pub derived: Vec<Table>,
    /// Those that have pending rows, or rows from the last round.
    pub touched: Vec<TableId>,
}

impl Tables {
    /// Has the next round look at a table.
    #[inline]
    pub fn touch(&mut self, id: TableId) {
        if !std::mem::replace(&mut self[id].is_touched, true) {
            self.touched.push(id);
        }
    }

    /// Offers rows to a table, for the next round. No cells stand for the one row of no columns.
    pub fn offer(&mut self, id: TableId, cells: &[TermId], terms: &Terms) {
        self[id].unshare();
        self[id].offer(if cells.is_empty() { const { &[TermId(0)] } } else { cells }, terms);
        self.touch(id);
    }
}

impl Index<TableId> for Tables {
    type Output = Table;

    #[inline]
    fn index(&self, id: TableId) -> &Table {
        match id {
            TableId::Facts(predicate) => &self.facts[predicate.0],
            TableId::Derived(number) => &self.derived[number],
        }
    }
}

impl IndexMut<TableId> for Tables {
    #[inline]
    fn index_mut(&mut self, id: TableId) -> &mut Table {
        match id {
            TableId::Facts(predicate) => &mut self.facts[predicate.0],
            TableId::Derived(number) => &mut self.derived[number],
        }
    }
}

impl Statistics for Tables {
    fn fan_out(&self, table: TableId, key: &[usize]) -> usize {
        fan_out(&self[table], key)
    }
}
