//! A copy of an index that is searched by the values of some columns, for joins and folds under comparisons.
//!
//! It is a few runs of falling size, so that new rows cost no more than their share of a merge.

mod boxes;
mod run;
mod scale;
mod sorted;
mod totals;

use hashbrown::HashSet;

pub(crate) use self::run::Run;
pub(crate) use self::totals::Total;
use super::index::Index;
use crate::diagnostic::Result;
use crate::term::{Fold, TermId, Terms};
use crate::watch::Watch;

/// What a range index is searched by.
#[derive(Clone, PartialEq, Eq)]
pub(crate) struct RangeOrder {
    /// The index whose rows it has, and how many of its first columns are given.
    pub index: usize,
    pub key_width: usize,
    /// The columns that have limits.
    pub columns: Vec<usize>,
    /// Whether the rows of a key are sorted by the first of those. If not, they lie as in a k-d tree.
    pub is_sorted: bool,
    /// The columns in which one value is left out.
    pub excepted: Vec<usize>,
    /// The fold that is taken of the last column. The rows that it would pass over are left out.
    pub fold: Option<Fold>,
}

pub(crate) struct RangeIndex {
    order: RangeOrder,
    width: usize,
    /// There are none until it is built.
    runs: Option<Vec<Run>>,
    /// The rows that have come since the last run was made.
    waiting: Vec<TermId>,
    /// How many of the table's rows it has seen, the waiting ones included.
    len: usize,
    /// About how many rows have been tried for want of it.
    tried: usize,
}

impl RangeIndex {
    pub(super) fn new(order: RangeOrder, width: usize) -> Self {
        Self { order, width, runs: None, waiting: Vec::new(), len: 0, tried: 0 }
    }

    pub(super) fn order(&self) -> &RangeOrder {
        &self.order
    }

    /// The runs, if they have just the rows of a table of this length.
    pub(super) fn runs(&self, len: usize) -> Option<&[Run]> {
        self.runs.as_deref().filter(|_| self.waiting.is_empty() && self.len == len)
    }

    /// Catches up with its `source`, which has `len` rows. It is first built when it would have spared as many `tries`.
    pub(super) fn prepare(
        &mut self,
        source: &dyn Index,
        len: usize,
        tries: usize,
        terms: &Terms,
        watch: &Watch,
    ) -> Result<()> {
        if self.runs(len).is_some() {
            return Ok(());
        }
        let mut cells = std::mem::take(&mut self.waiting);
        let mut runs = match self.runs.take().filter(|_| self.len == len) {
            Some(runs) => runs,
            None => {
                self.tried = self.tried.saturating_add(tries);
                if self.tried < len {
                    return Ok(());
                }
                watch.check_room(Run::bytes(&self.order, self.width, len))?;
                cells.clear();
                source.collect(&[], &mut cells);
                Vec::new()
            }
        };
        while let Some(run) = runs.pop_if(|run| run.len() <= 2 * cells.len() / self.width) {
            run.append_rows(&mut cells);
        }
        runs.push(Run::new(cells, self.width, &self.order, terms, watch)?);
        self.runs = Some(runs);
        self.len = len;
        self.tried = 0;
        Ok(())
    }

    /// Notes the rows that the last round has added to its `source`.
    pub(super) fn add_recent(&mut self, source: &dyn Index) {
        if self.runs.is_none() {
            return;
        }
        let batch = source.batches() - 1;
        let rows = source.batch_len(batch);
        self.len += rows;
        if self.waiting.len() / self.width + rows > self.len / 2 + 1 {
            self.discard();
        } else {
            source.unpack(batch, 0..rows, &mut self.waiting);
        }
    }

    /// Takes out distinct rows that its source has.
    pub(super) fn remove(&mut self, cells: &[TermId], terms: &Terms) {
        let rows = cells.len() / self.width;
        let Some(runs) = self.runs.as_mut().filter(|_| rows <= self.len.isqrt()) else { return self.discard() };
        self.len -= rows;
        let waiting = std::mem::take(&mut self.waiting);
        let mut unfound: HashSet<&[TermId]> = cells.chunks_exact(self.width).collect();
        self.waiting.extend(waiting.chunks_exact(self.width).filter(|row| !unfound.remove(row)).flatten());
        for row in unfound {
            runs.iter_mut().any(|run| run.remove(row, &self.order, terms));
        }
        for run in runs.extract_if(.., |run| run.is_worn()) {
            run.append_rows(&mut self.waiting);
        }
    }

    fn discard(&mut self) {
        self.runs = None;
        self.waiting = Vec::new();
    }
}
