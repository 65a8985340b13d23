//! A relation, kept in each column order that some join needs.

mod indexes;
mod ranges;

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use hashbrown::{HashMap, HashSet};

use self::indexes::Arranged;
use super::best_per_key::BestPerKey;
use super::index::{Index, Novelty};
use super::range_index::RangeIndex;
use super::row::room_for;
use super::threads::PARALLEL_ROWS;
use crate::compile::{Best, Task};
use crate::term::{TermId, Terms, row_width};
use crate::tuning::Thresholds;

/// A rule or a tabled procedure that reads a table.
#[derive(Clone, Copy)]
pub(crate) struct Subscriber {
    pub task: Task,
    /// The position of the rule's literal, or the number of the procedure's read plan.
    pub position: usize,
}

/// Who must hear of a table's changes.
#[derive(Default)]
pub(crate) struct Subscribers {
    /// Those that run on its new rows.
    pub readers: Vec<Subscriber>,
    /// Those that take it as complete, and so must hear of rows that come late.
    pub complete_readers: Vec<Subscriber>,
    /// The rules that give it rows.
    pub writers: Vec<usize>,
}

/// What the end of the round will bring.
pub(crate) struct Prospect {
    /// About how many more bytes it takes.
    pub bytes: usize,
    pub least_new_rows: usize,
}

/// Rows come and go as cells that lie end to end. A row of no columns is one zero.
#[derive(Default)]
pub(crate) struct Table {
    width: usize,
    len: usize,
    /// How many rows have ever come, those that have gone again included.
    gained: usize,
    /// The first has the table's order.
    indexes: Vec<Arranged>,
    /// The indexes that any fork has built on these same rows.
    pooled: OnceLock<Arc<Mutex<Vec<Arranged>>>>,
    /// How often it has been scanned for constants in some columns.
    scans: HashMap<Vec<usize>, usize>,
    range_indexes: Vec<RangeIndex>,
    best_per_key: Option<Mutex<BestPerKey>>,
    /// While one is kept: each row that has come or gone, and whether it came first.
    journal: Option<HashMap<Vec<TermId>, bool>>,
    pub subscribers: Subscribers,
    /// Whether the table is on the list of those to advance.
    pub is_touched: bool,
}

impl Table {
    pub fn new(columns: usize) -> Self {
        let width = row_width(columns);
        Self { width, indexes: vec![Arranged::new((0..width).collect())], ..Self::default() }
    }

    /// A table that takes only the rows which beat the last column of the others with their key.
    pub fn subsumptive(columns: usize, best: Best) -> Self {
        Self { best_per_key: Some(Mutex::new(BestPerKey::new(best, columns))), ..Self::new(columns) }
    }

    /// A table of the same facts, which copies an index only to change it.
    pub fn fork(&self) -> Self {
        Self {
            width: self.width,
            len: self.len,
            gained: self.gained,
            indexes: self.indexes.clone(),
            pooled: Arc::clone(self.pooled.get_or_init(Arc::default)).into(),
            ..Self::default()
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

    #[inline]
    pub fn index(&self, index: usize) -> &dyn Index {
        &*self.indexes[index].rows
    }

    #[inline]
    pub fn contains(&self, row: &[TermId]) -> bool {
        self.index(0).contains(row)
    }

    pub fn all_rows(&self) -> Vec<TermId> {
        let mut cells = Vec::new();
        self.index(0).collect(&[], &mut cells);
        cells
    }

    /// The first index's batch that the last round added.
    #[inline]
    pub fn recent_batch(&self) -> usize {
        self.index(0).batches() - 1
    }

    #[inline]
    pub fn recent_len(&self) -> usize {
        self.index(0).batch_len(self.recent_batch())
    }

    /// Appends the rows that the last round added.
    pub fn append_recent(&self, cells: &mut Vec<TermId>) {
        self.index(0).unpack(self.recent_batch(), 0..self.recent_len(), cells);
    }

    pub fn recent_rows(&self) -> Vec<TermId> {
        let mut cells = Vec::new();
        self.append_recent(&mut cells);
        cells
    }

    /// About how many bytes this many rows take in one index.
    pub fn bytes(&self, rows: usize) -> usize {
        let cells = room_for(self.width).unwrap_or(self.width + 8);
        rows * cells * size_of::<TermId>()
    }

    /// About how many bytes the rows take in all indexes.
    pub fn held_bytes(&self) -> usize {
        self.bytes(self.len * (self.indexes.len() + self.range_indexes.len()))
    }

    pub fn prospect(&self) -> Prospect {
        let pending = self.index(0).pending();
        // Merging two batches takes room for the shorter.
        let bytes = self.bytes(pending.rows * self.indexes.len() + self.len / 4);
        Prospect { bytes, least_new_rows: pending.distinct.saturating_sub(self.len) }
    }

    /// Takes rows for the next round, from any thread.
    pub fn offer(&self, cells: &[TermId], terms: &Terms) {
        if let Some(best) = &self.best_per_key {
            best.lock().unwrap_or_else(PoisonError::into_inner).consider(cells, terms);
        } else if cells.len() > 16 * PARALLEL_ROWS * self.width {
            let width = self.width;
            self.index(0).offer_many(cells.len() / width, &|rows| cells[rows.start * width..rows.end * width].into());
        } else {
            self.index(0).offer(cells);
        }
    }

    /// Takes back the rows that were offered for the next round.
    pub fn take_offered(&mut self) -> Vec<TermId> {
        let mut cells = Vec::new();
        self.change(0, |index| index.take_offered(&mut cells));
        cells
    }

    /// Ends a round, and returns how many of the offered rows are new.
    pub fn advance(&mut self, thresholds: &Thresholds) -> usize {
        if let Some(best) = self.best_per_key() {
            let improved = best.take_improved();
            self.index(0).offer(&improved);
        }
        let novelty = if self.is_subsumptive() { Novelty::AllNew } else { Novelty::Unknown };
        self.change(0, |index| index.advance(novelty, thresholds));
        let batch = self.recent_batch();
        let added = self.index(0).batch_len(batch);
        for index in 1..self.indexes.len() {
            self.copy_batch(batch, index);
            self.change(index, |index| index.advance(Novelty::AllNew, thresholds));
        }
        self.add_recent_to_range_indexes();
        if self.journal.is_some() {
            self.add_to_journal(&self.recent_rows(), true);
        }
        self.len += added;
        self.gained += added;
        added
    }

    /// Ends a round, and returns the offered rows that are new.
    pub fn take_new_rows(&mut self) -> Vec<TermId> {
        self.advance(&Thresholds::TUNED);
        self.recent_rows()
    }

    /// Takes out distinct rows that it has, between rounds.
    pub fn remove(&mut self, cells: &[TermId], terms: &Terms) {
        self.unshare();
        self.remove_from_range_indexes(cells, terms);
        self.add_to_journal(cells, false);
        self.len -= cells.len() / self.width;
        for index in 0..self.indexes.len() {
            let reordered = self.indexes[index].reorder(cells);
            self.change(index, |index| index.remove(&reordered));
        }
        self.find_best_again(cells, terms);
    }

    /// Takes out those of these rows that it has, between rounds.
    pub fn remove_any(&mut self, cells: &[TermId], terms: &Terms) {
        let mut rows: Vec<&[TermId]> = cells.chunks_exact(self.width).filter(|row| self.contains(row)).collect();
        rows.sort_unstable();
        rows.dedup();
        self.remove(&rows.concat(), terms);
    }

    pub fn is_subsumptive(&self) -> bool {
        self.best_per_key.is_some()
    }

    /// The filter of a `keep-min` or `keep-max` table.
    #[inline]
    pub fn best_per_key(&mut self) -> Option<&mut BestPerKey> {
        Some(self.best_per_key.as_mut()?.get_mut().unwrap_or_else(PoisonError::into_inner))
    }

    /// Tells that filter of the best rows that remain for the keys of those that were taken out.
    fn find_best_again(&mut self, removed: &[TermId], terms: &Terms) {
        if !self.is_subsumptive() {
            return;
        }
        let keys: HashSet<&[TermId]> = removed.chunks_exact(self.width).map(|row| &row[..self.width - 1]).collect();
        let mut remaining = Vec::new();
        for key in keys {
            self.index(0).collect(key, &mut remaining);
        }
        if let Some(best) = self.best_per_key() {
            best.forget(removed);
            best.consider(&remaining, terms);
            best.take_improved();
        }
    }

    /// Starts to record the rows that come and go.
    pub fn start_journal(&mut self) {
        self.journal = Some(HashMap::new());
    }

    /// Ends the journal, if one is kept, and returns the rows that are new since it began.
    pub fn take_news(&mut self) -> Option<Vec<TermId>> {
        let news = self.journal.take()?.into_iter().filter(|(row, came)| *came && self.contains(row));
        Some(news.flat_map(|(row, _)| row).collect())
    }

    fn add_to_journal(&mut self, cells: &[TermId], came: bool) {
        let Some(journal) = &mut self.journal else { return };
        for row in cells.chunks_exact(self.width) {
            journal.entry_ref(row).or_insert(came);
        }
    }

    /// Forgets who reads it and what has changed, as the rules are about to be forgotten.
    pub fn detach(&mut self) {
        self.subscribers = Subscribers::default();
        self.journal = None;
    }
}
