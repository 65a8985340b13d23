//! Cuts the source of a run into morsels: the pieces that threads take, one at a time.

use std::ops::Range;

use super::pipeline::Chunk;
use crate::compile::TableId;
use crate::eval::exec::job::Source;
use crate::eval::plan::Plan;
use crate::eval::storage::Tables;
use crate::term::TermId;
use crate::tuning::Thresholds;

/// Some rows of one batch, or of a list.
#[derive(Clone)]
pub(super) struct Morsel {
    batch: usize,
    rows: Range<usize>,
}

enum Origin<'a> {
    /// Every batch of a table.
    Table(TableId),
    /// Some rows of the batch that the last round added.
    Recent(TableId, Range<usize>),
    /// Rows that lie end to end.
    List(&'a [TermId]),
}

pub(super) struct Morsels<'a> {
    origin: Origin<'a>,
    width: usize,
    rows: usize,
    morsel_rows: usize,
}

impl<'a> Morsels<'a> {
    #[inline]
    pub fn new(plan: &Plan, source: Source<'a>, tables: &Tables, thresholds: &Thresholds) -> Self {
        let morsel_rows = thresholds.morsel_rows;
        let Some(id) = plan.source else {
            return Self { origin: Origin::List(const { &[TermId(0)] }), width: 1, rows: 1, morsel_rows };
        };
        let table = &tables[id];
        let (origin, rows) = match source {
            Source::All => (Origin::Table(id), table.len()),
            Source::Listed(_, cells) | Source::Foreign(_, cells) => (Origin::List(cells), cells.len() / table.width()),
            Source::Recent(_) => {
                let mut rows = 0..table.recent_len();
                // Thousands of rules that each want one row of a round must not all scan it.
                if !plan.prefix.is_empty() && rows.len() >= thresholds.prefix_search_rows {
                    let mut found = Vec::new();
                    table.index(0).find(table.recent_batch(), &plan.prefix, plan.prefix.len(), &mut found);
                    rows = found.first().map_or(0..0, |range| range.rows());
                }
                let count = rows.len();
                (Origin::Recent(id, rows), count)
            }
        };
        Self { origin, width: table.width(), rows, morsel_rows }
    }

    /// How many rows there are in all.
    pub fn rows(&self) -> usize {
        self.rows
    }

    #[inline]
    pub fn iter(&self, tables: &Tables) -> impl Iterator<Item = Morsel> {
        let batches = match self.origin {
            Origin::Table(id) => tables[id].index(0).batches(),
            Origin::Recent(..) | Origin::List(_) => 1,
        };
        (0..batches).flat_map(move |number| {
            let Morsel { batch, rows } = match &self.origin {
                Origin::Table(id) => Morsel { batch: number, rows: 0..tables[*id].index(0).batch_len(number) },
                Origin::Recent(id, rows) => Morsel { batch: tables[*id].recent_batch(), rows: rows.clone() },
                Origin::List(_) => Morsel { batch: 0, rows: 0..self.rows },
            };
            let end = rows.end;
            rows.step_by(self.morsel_rows)
                .map(move |start| Morsel { batch, rows: start..end.min(start + self.morsel_rows) })
        })
    }

    /// The rows of a morsel. Those of a table are unpacked into `buffer`.
    #[inline]
    pub fn read<'c>(&'c self, morsel: Morsel, tables: &Tables, buffer: &'c mut Vec<TermId>) -> Chunk<'c> {
        let cells = match self.origin {
            Origin::List(cells) => &cells[morsel.rows.start * self.width..morsel.rows.end * self.width],
            Origin::Table(id) | Origin::Recent(id, _) => {
                buffer.clear();
                tables[id].index(0).unpack(morsel.batch, morsel.rows, buffer);
                buffer
            }
        };
        Chunk { cells, width: self.width }
    }
}
