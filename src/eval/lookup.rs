//! Asking for and finding a predicate's rows, given some of its arguments.

use std::borrow::Cow;

use smallvec::SmallVec;

use super::storage::Tables;
use crate::compile::{Access, GoalId, TableId};
use crate::term::TermId;

/// Some of a row's positions.
struct Selection {
    positions: Vec<usize>,
    is_prefix: bool,
}

impl Selection {
    fn new(positions: &[usize]) -> Self {
        Self { positions: positions.to_vec(), is_prefix: positions.iter().copied().eq(0..positions.len()) }
    }

    #[inline]
    fn values<'a>(&'a self, row: &'a [TermId]) -> impl Iterator<Item = TermId> + 'a {
        self.positions.iter().map(|&position| row[position])
    }

    #[inline]
    fn of<'a>(&self, row: &'a [TermId]) -> Cow<'a, [TermId]> {
        if self.is_prefix { Cow::Borrowed(&row[..self.positions.len()]) } else { self.values(row).collect() }
    }
}

/// Its methods take a value for every argument, and look only at the known ones.
pub(crate) struct Lookup {
    pub goal: GoalId,
    pub answers: TableId,
    demands: Option<(TableId, Selection)>,
    index: usize,
    /// The argument for each of the index's columns.
    layout: Selection,
    /// The index's key among the arguments, and among the table's columns.
    key: Selection,
    key_columns: Selection,
}

impl Lookup {
    pub fn new(access: Access, known: &[bool], tables: &mut Tables) -> Self {
        let Access { goal, answers, demands, columns } = access;
        let key: Vec<usize> = (0..columns.len()).filter(|&column| known[columns[column]]).collect();
        let index = tables[answers].index_on(&key);
        let order = tables[answers].column_order(index);
        let layout: Vec<usize> = order.iter().filter_map(|&column| columns.get(column).copied()).collect();
        Self {
            goal,
            answers,
            demands: demands.map(|(table, positions)| (table, Selection::new(&positions))),
            index,
            key_columns: Selection::new(&order[..key.len()]),
            key: Selection::new(&layout[..key.len()]),
            layout: Selection::new(&layout),
        }
    }

    /// The row that asks for these arguments, and its table, unless everything is derived anyway.
    #[inline]
    pub fn demand<'a>(&self, arguments: &'a [TermId]) -> Option<(TableId, Cow<'a, [TermId]>)> {
        self.demands.as_ref().map(|(table, selection)| (*table, selection.of(arguments)))
    }

    #[inline]
    pub fn is_asked(&self, arguments: &[TermId], tables: &Tables) -> bool {
        self.demand(arguments).is_none_or(|(table, row)| tables[table].contains(&row))
    }

    pub fn key<'a>(&'a self, arguments: &'a [TermId]) -> impl Iterator<Item = TermId> + 'a {
        self.key.values(arguments)
    }

    /// The key that finds this row of the answers' table.
    pub fn key_of_row<'a>(&'a self, row: &'a [TermId]) -> impl Iterator<Item = TermId> + 'a {
        self.key_columns.values(row)
    }

    /// Appends the arguments of each matching row, or one zero if the predicate has none.
    #[inline]
    pub fn rows(&self, arguments: &[TermId], tables: &Tables, cells: &mut Vec<TermId>) {
        let first = cells.len();
        let table = &tables[self.answers];
        table.index(self.index).collect(&self.key.of(arguments), cells);
        self.rearrange(&mut cells[first..], table.width());
    }

    /// Puts rows of the index in the order of the arguments.
    #[inline]
    pub fn rearrange(&self, cells: &mut [TermId], width: usize) {
        if !self.layout.is_prefix {
            for row in cells.chunks_exact_mut(width) {
                let stored = SmallVec::<[TermId; 8]>::from_slice(row);
                for (&position, value) in self.layout.positions.iter().zip(stored) {
                    row[position] = value;
                }
            }
        }
    }

    pub fn count(&self, arguments: &[TermId], tables: &Tables) -> usize {
        let table = &tables[self.answers];
        if self.key.positions.is_empty() {
            return table.len();
        }
        let index = table.index(self.index);
        let key = self.key.of(arguments);
        let mut ranges = Vec::new();
        for batch in 0..index.batches() {
            index.find(batch, &key, key.len(), &mut ranges);
        }
        ranges.iter().map(|range| range.rows().len()).sum()
    }
}
