//! Reading typed columns a wave of runs at a time, each column's from several places at once.

use std::sync::Arc;

use rayon::prelude::*;

use super::run::Run;
use super::series::{Batches, Chunk, Series};
use super::{Outline, TypedRows};
use crate::diagnostic::Result;

const SOURCES_PER_THREAD: usize = 2;

/// A run, and where it belongs.
pub(in crate::data) struct Piece {
    /// A position among the columns that are being read.
    pub column: usize,
    pub first_row: usize,
    pub run: Arc<Run>,
    pub has_times: bool,
}

enum Cells<'a> {
    Ready(Option<&'a Arc<Run>>),
    Unopened(&'a Chunk),
    Open(Batches),
}

/// Consecutive cells of one column.
struct Source<'a> {
    column: usize,
    /// The column's position in the file.
    stored_at: usize,
    next_row: usize,
    has_times: bool,
    cells: Cells<'a>,
}

impl Source<'_> {
    /// Its next runs, or none at its end.
    fn advance(&mut self, outline: &Outline) -> Result<Vec<Piece>> {
        let runs = match &mut self.cells {
            Cells::Ready(run) => Vec::from_iter(run.take().cloned()),
            Cells::Unopened(chunk) => {
                self.cells = Cells::Open((chunk.open)()?);
                return self.advance(outline);
            }
            Cells::Open(batches) => {
                let batch = batches.next().transpose()?.unwrap_or_default();
                outline.check_fit(&batch, self.stored_at, self.next_row)?;
                batch.runs
            }
        };
        let mut pieces = Vec::new();
        for run in runs {
            let first_row = self.next_row;
            self.next_row += run.rows();
            pieces.push(Piece { column: self.column, first_row, run, has_times: self.has_times });
        }
        Ok(pieces)
    }
}

pub(in crate::data) struct Waves<'a> {
    outline: &'a Outline,
    waiting: std::vec::IntoIter<Source<'a>>,
    active: Vec<Source<'a>>,
    width: usize,
}

impl<'a> Waves<'a> {
    /// The runs of these columns, in no order. It is an error if one has a value that no cell can hold.
    pub fn of(read: &'a TypedRows, columns: impl IntoIterator<Item = usize>) -> Result<Self> {
        let mut sources = Vec::new();
        for (column, stored_at) in columns.into_iter().enumerate() {
            let series @ &Series { has_times, .. } = &read.columns[stored_at];
            read.outline.check_fit(series, stored_at, 0)?;
            let ready = series.runs.iter().map(|run| (run.rows(), Cells::Ready(Some(run))));
            let mut next_row = 0;
            for (rows, cells) in ready.chain(series.chunks.iter().map(|chunk| (chunk.rows, Cells::Unopened(chunk)))) {
                sources.push(Source { column, stored_at, next_row, has_times, cells });
                next_row += rows;
            }
        }
        let width = SOURCES_PER_THREAD * rayon::current_num_threads();
        Ok(Self { outline: &read.outline, waiting: sources.into_iter(), active: Vec::new(), width })
    }

    /// The runs of one column, in the order of its rows.
    pub fn in_order(read: &'a TypedRows, column: usize) -> Result<Self> {
        Ok(Self { width: 1, ..Self::of(read, [column])? })
    }

    /// The next wave, which is empty only at the end.
    pub fn next_wave(&mut self) -> Result<Vec<Piece>> {
        let mut wave = Vec::new();
        while wave.is_empty() {
            self.active.extend(self.waiting.by_ref().take(self.width - self.active.len()));
            if self.active.is_empty() {
                break;
            }
            let read: Vec<_> = self.active.par_iter_mut().map(|source| source.advance(self.outline)).collect();
            for (source, pieces) in std::mem::take(&mut self.active).into_iter().zip(read) {
                let pieces = pieces?;
                if !pieces.is_empty() && matches!(source.cells, Cells::Open(_)) {
                    self.active.push(source);
                }
                wave.extend(pieces);
            }
        }
        Ok(wave)
    }
}
