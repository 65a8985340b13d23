//! A relation, kept in each column order that some join needs.

use std::ops::{Index as Subscript, IndexMut};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use hashbrown::{HashMap, HashSet};
use rayon::prelude::*;

use super::PARALLEL_ROWS;
use super::batches::new_index;
use super::best_per_key::Leaders;
use super::index::Index;
use super::range_index::Ordered;
use super::statistics::fan_out;
use crate::compile::Statistics;
use crate::compile::{Best, TableId, Task};
use crate::diagnostic::Result;
use crate::eval::plan::Catalog;
use crate::term::{TermId, Terms};
use crate::watch::Watch;

/// An index, with the table's column for each of its own. Forks share one until they change it.
type Arranged = (Vec<usize>, Arc<dyn Index>);

pub(crate) struct Table {
    width: usize,
    len: usize,
    /// How many rows have ever come, those that have gone again included.
    gained: usize,
    /// The first has the table's order.
    indexes: Vec<Arranged>,
    /// The indexes that any fork has built on these same rows.
    pooled: OnceLock<Arc<Mutex<Vec<Arranged>>>>,
    ordered: Vec<Ordered>,
    leaders: Option<Mutex<Leaders>>,
    /// While one is kept: each row that has come or gone, and whether it came first.
    pub journal: Option<HashMap<Vec<TermId>, bool>>,
    /// Who wants to hear of new rows, each with a number of its own choosing.
    pub readers: Vec<(Task, usize)>,
    /// Those that take the table as complete, and so must hear of rows that come late.
    pub wary: Vec<(Task, usize)>,
    /// The rules that give it rows.
    pub writers: Vec<usize>,
    /// Whether the table is on the list of those to advance.
    pub is_touched: bool,
}

impl Table {
    pub fn new(width: usize, best: Option<Best>) -> Self {
        let (indexes, leaders) =
            (vec![((0..width).collect(), new_index(width))], best.map(Leaders::new).map(Mutex::new));
        let (pooled, ordered, readers, wary, writers) = Default::default();
        Self {
            width,
            len: 0,
            gained: 0,
            indexes,
            pooled,
            ordered,
            leaders,
            journal: None,
            readers,
            wary,
            writers,
            is_touched: false,
        }
    }

    /// A table of the same facts, which copies an index only to change it.
    pub fn fork(&self) -> Self {
        let (indexes, pooled) = (self.indexes.clone(), Arc::clone(self.pooled.get_or_init(Arc::default)).into());
        let (ordered, readers, wary, writers) = Default::default();
        Self {
            indexes,
            pooled,
            ordered,
            leaders: None,
            journal: None,
            readers,
            wary,
            writers,
            is_touched: false,
            ..*self
        }
    }

    /// Stops sharing with forks, as the table must before its rows change.
    pub fn unshare(&mut self) {
        if self.pooled.take().is_some() {
            for (_, index) in self.indexes.iter_mut().filter(|(_, index)| Arc::strong_count(index) > 1) {
                *index = index.duplicate();
            }
        }
    }

    /// Changes an index, unless it is shared.
    #[inline]
    fn change(&mut self, index: usize, change: impl FnOnce(&mut dyn Index)) {
        if let Some(index) = Arc::get_mut(&mut self.indexes[index].1) {
            change(index);
        }
    }

    /// The filter of a `keep-min` or `keep-max` table.
    #[inline]
    pub fn leaders(&mut self) -> Option<&mut Leaders> {
        Some(self.leaders.as_mut()?.get_mut().unwrap_or_else(PoisonError::into_inner))
    }

    /// Queues the rows on offer that must wait their turn, and returns whether the queue goes on.
    pub fn hold_back(&mut self, terms: &Terms) -> bool {
        let width = self.width;
        self.leaders().is_some_and(|leaders| leaders.hold_back(width, terms))
    }

    /// Offers the best queued rows, and returns whether there were any.
    pub fn release(&mut self) -> bool {
        let width = self.width;
        self.leaders().is_some_and(|leaders| leaders.release(width))
    }

    /// After these rows were taken out, lets the best of those that remain for their keys lead.
    pub fn elect(&mut self, removed: &[TermId], terms: &Terms) {
        let (width, mut remaining) = (self.width, Vec::new());
        let Some(leaders) = self.leaders() else { return };
        leaders.forget(removed, width);
        let keys: HashSet<&[TermId]> = removed.chunks_exact(width).map(|row| &row[..width - 1]).collect();
        keys.into_iter().for_each(|key| self.index(0).collect(key, &mut remaining));
        if let Some(leaders) = self.leaders() {
            leaders.consider(&remaining, width, terms);
            leaders.take_improved(width);
        }
    }

    fn note(&mut self, cells: &[TermId], came: bool) {
        if let Some(journal) = &mut self.journal {
            cells.chunks_exact(self.width).for_each(|row| _ = journal.entry_ref(row).or_insert(came));
        }
    }

    /// Ends the journal, if one is kept, and returns the rows that are new since it began.
    pub fn take_news(&mut self) -> Option<Vec<TermId>> {
        let news = self.journal.take()?.into_iter().filter(|(row, came)| *came && self.index(0).contains(row));
        Some(news.flat_map(|(row, _)| row).collect())
    }

    /// Takes out those of these rows that it has, between rounds.
    pub fn remove_any(&mut self, cells: &[TermId]) {
        let mut rows: Vec<&[TermId]> =
            cells.chunks_exact(self.width).filter(|row| self.index(0).contains(row)).collect();
        rows.sort_unstable();
        rows.dedup();
        self.remove(&rows.concat());
    }

    /// Takes out distinct rows that it has, between rounds.
    pub fn remove(&mut self, cells: &[TermId]) {
        self.unshare();
        self.ordered.clear();
        self.note(cells, false);
        self.len -= cells.len() / self.width;
        for index in 0..self.indexes.len() {
            let order = &self.indexes[index].0;
            let reordered: Vec<TermId> =
                cells.chunks_exact(self.width).flat_map(|row| order.iter().map(|&column| row[column])).collect();
            self.change(index, |index| index.remove(&reordered));
        }
    }

    pub fn width(&self) -> usize {
        self.width
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn gained(&self) -> usize {
        self.gained
    }

    pub fn index(&self, index: usize) -> &dyn Index {
        &*self.indexes[index].1
    }

    /// The batch that the last round added, and its length.
    pub fn recent(&self) -> (usize, usize) {
        let batch = self.index(0).batches() - 1;
        (batch, self.index(0).batch_len(batch))
    }

    /// Takes rows for the next round, from any thread.
    pub fn offer(&self, cells: &[TermId], terms: &Terms) {
        match &self.leaders {
            Some(leaders) => leaders.lock().unwrap_or_else(PoisonError::into_inner).consider(cells, self.width, terms),
            None if cells.len() > 16 * PARALLEL_ROWS * self.width => {
                cells.par_chunks(PARALLEL_ROWS * self.width).for_each(|cells| self.index(0).offer(cells));
            }
            None => self.index(0).offer(cells),
        }
    }

    /// About how many bytes this many rows take in one index.
    pub fn bytes(&self, rows: usize) -> usize {
        rows * match self.width {
            ..=4 => self.width * size_of::<TermId>(),
            5..=8 => 8 * size_of::<TermId>(),
            _ => (self.width + 8) * size_of::<TermId>(),
        }
    }

    /// About how many bytes the rows take in all indexes.
    pub fn held_bytes(&self) -> usize {
        self.bytes(self.len * (self.indexes.len() + self.ordered.len()))
    }

    /// About how many more bytes the end of the round takes, and the fewest rows that it adds.
    pub fn prospect(&self) -> (usize, usize) {
        let (rows, distinct) = self.index(0).on_offer();
        // Merging two batches takes room for the shorter.
        (self.bytes(rows * self.indexes.len() + self.len / 4), distinct.saturating_sub(self.len))
    }

    /// Ends a round, and returns how many of the offered rows are new.
    pub fn advance(&mut self) -> usize {
        let width = self.width;
        if let Some(leaders) = self.leaders() {
            let improved = leaders.take_improved(width);
            self.index(0).offer(&improved);
        }
        self.change(0, |index| index.advance(false));
        let (batch, added) = self.recent();
        for index in 1..self.indexes.len() {
            self.copy(batch, index);
            self.change(index, |index| index.advance(true));
        }
        if self.journal.is_some() {
            let mut cells = Vec::new();
            self.index(0).unpack(batch, 0..added, &mut cells);
            self.note(&cells, true);
        }
        self.len += added;
        self.gained += added;
        added
    }

    /// Ends a round, and returns the offered rows that are new, end to end.
    pub fn take_new_rows(&mut self) -> Vec<TermId> {
        self.advance();
        let ((batch, rows), mut cells) = (self.recent(), Vec::new());
        self.index(0).unpack(batch, 0..rows, &mut cells);
        cells
    }

    /// Offers one of the first index's batches to another index.
    fn copy(&self, batch: usize, index: usize) {
        let (order, rows) = (&self.indexes[index].0, self.index(0).batch_len(batch));
        let copy = |start: usize| {
            let mut cells = Vec::new();
            self.index(0).unpack(batch, start..rows.min(start + PARALLEL_ROWS), &mut cells);
            let mut reordered = vec![TermId::default(); cells.len()];
            for (target, &source) in order.iter().enumerate() {
                let pairs = reordered.chunks_exact_mut(self.width).zip(cells.chunks_exact(self.width));
                pairs.for_each(|(to, from)| to[target] = from[source]);
            }
            self.index(index).offer(&reordered);
        };
        match rows {
            0 => {}
            1..=PARALLEL_ROWS => copy(0),
            _ => (0..rows).into_par_iter().step_by(PARALLEL_ROWS).for_each(copy),
        }
    }

    fn build_index(&mut self, key: &[usize]) {
        let order = key.iter().copied().chain((0..self.width).filter(|column| !key.contains(column))).collect();
        self.indexes.push((order, new_index(self.width)));
        let (index, (recent, _)) = (self.indexes.len() - 1, self.recent());
        for batches in [0..recent, recent..recent + 1] {
            batches.for_each(|batch| self.copy(batch, index));
            self.change(index, |index| index.advance(true));
        }
    }

    /// The number and the column order of an index that starts with the `key` columns, in any order.
    pub fn index_on(&mut self, key: &[usize]) -> (usize, Vec<usize>) {
        let index = starting_with(&self.indexes, key).unwrap_or_else(|| {
            let pooled = self.pooled.get().cloned().unwrap_or_default();
            let pool = || pooled.lock().unwrap_or_else(PoisonError::into_inner);
            let found = Some(pool()).and_then(|pool| Some(pool[starting_with(&pool, key)?].clone()));
            match found {
                Some(index) => self.indexes.push(index),
                None => {
                    self.build_index(key);
                    pool().extend(self.indexes.last().cloned());
                }
            }
            self.indexes.len() - 1
        });
        (index, self.indexes[index].0.clone())
    }

    /// An index's rows in the order of one column's terms, if that copy is up to date.
    pub fn ordered(&self, index: usize, key_width: usize, column: usize) -> Option<&Ordered> {
        self.ordered
            .iter()
            .find(|copy| (copy.index, copy.key_width, copy.column, copy.len()) == (index, key_width, column, self.len))
    }

    pub fn order(&mut self, index: usize, key_width: usize, column: usize, terms: &Terms, watch: &Watch) -> Result<()> {
        if self.ordered(index, key_width, column).is_none() {
            self.ordered.retain(|copy| copy.len() == self.len);
            watch.check_room(self.bytes(self.len) + self.len * size_of::<usize>())?;
            self.ordered.push(Ordered::new(self.index(index), index, key_width, column, self.width, terms, watch)?);
        }
        Ok(())
    }

    /// Merges an index's batches if this many searches would otherwise cost more.
    pub fn prepare_for(&mut self, index: usize, searches: usize) {
        let spare_batches = self.index(index).batches().saturating_sub(2);
        if searches * spare_batches * 4 > self.len {
            self.change(index, |index| index.compact());
        }
    }
}

fn starting_with(indexes: &[Arranged], key: &[usize]) -> Option<usize> {
    indexes.iter().position(|(order, _)| order[..key.len()].iter().all(|column| key.contains(column)))
}

/// Every table of a knowledge base.
#[derive(Default)]
pub(crate) struct Tables {
    /// By predicate.
    pub facts: Vec<Table>,
    pub derived: Vec<Table>,
}

impl Subscript<TableId> for Tables {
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

impl Catalog for Tables {
    fn has_index(&self, table: TableId, key: &[usize]) -> bool {
        starting_with(&self[table].indexes, key).is_some()
    }

    fn index(&mut self, table: TableId, key: &[usize]) -> (usize, Vec<usize>) {
        self[table].index_on(key)
    }
}
