//! Asking for and finding a predicate's rows, given some of its arguments.

use smallvec::SmallVec;

use super::storage::Tables;
use crate::compile::{Access, GoalId, TableId};
use crate::term::TermId;

pub(super) type Key = SmallVec<[TermId; 4]>;

/// Its methods take a value for every argument, and look only at the known ones.
pub(super) struct Lookup {
    access: Access,
    index: usize,
    /// The argument for each of the index's columns. The known ones come first.
    arguments: Vec<usize>,
    known: usize,
}

impl Lookup {
    pub fn new(access: Access, known: &[bool], tables: &mut Tables) -> Self {
        let key: Vec<usize> = (0..access.columns.len()).filter(|&column| known[access.columns[column]]).collect();
        let (index, order) = tables[access.answers].index_on(&key);
        let arguments = order.iter().filter_map(|&column| access.columns.get(column).copied()).collect();
        Self { access, index, arguments, known: key.len() }
    }

    pub fn goal(&self) -> GoalId {
        self.access.goal
    }

    pub fn answers(&self) -> TableId {
        self.access.answers
    }

    /// The row that asks for these arguments, and its table, unless everything is derived anyway.
    pub fn demand(&self, arguments: &[TermId]) -> Option<(TableId, Key)> {
        let (table, positions) = self.access.demands.as_ref()?;
        let row =
            positions.iter().map(|&position| arguments[position]).chain(positions.is_empty().then(TermId::default));
        Some((*table, row.collect()))
    }

    pub fn key(&self, arguments: &[TermId]) -> Key {
        self.arguments[..self.known].iter().map(|&position| arguments[position]).collect()
    }

    /// The key that finds this row of the answers' table.
    pub fn key_of_row(&self, row: &[TermId]) -> Key {
        let column = |position| self.access.columns.iter().position(|column| column == position);
        self.arguments[..self.known].iter().filter_map(column).map(|column| row[column]).collect()
    }

    /// Appends the arguments of each matching row, or one zero if the predicate has none.
    pub fn rows(&self, arguments: &[TermId], tables: &Tables, cells: &mut Vec<TermId>) {
        let (first, table) = (cells.len(), &tables[self.access.answers]);
        table.index(self.index).collect(&self.key(arguments), cells);
        if !self.arguments.is_sorted() {
            for row in cells[first..].chunks_exact_mut(table.width()) {
                let stored = SmallVec::<[TermId; 8]>::from_slice(row);
                self.arguments.iter().zip(stored).for_each(|(&position, value)| row[position] = value);
            }
        }
    }

    pub fn count(&self, arguments: &[TermId], tables: &Tables) -> usize {
        let (table, mut cells) = (&tables[self.access.answers], Vec::new());
        if self.known == 0 {
            return table.len();
        }
        table.index(self.index).collect(&self.key(arguments), &mut cells);
        cells.len() / table.width()
    }
}
