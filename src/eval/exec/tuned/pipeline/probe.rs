//! Searching an index for the keys of a whole chunk.

use super::{Buffers, Chunk, Pipeline};
use crate::eval::plan::Probe;
use crate::eval::storage::Range;

impl Pipeline<'_> {
    /// How many of its index's batches a probe searches.
    pub(super) fn batches(&self, probe: &Probe) -> usize {
        self.tables[probe.table].index(probe.index).batches() - usize::from(probe.skips_recent)
    }

    /// Leaves the matches in one batch for each of this many rows in `ranges`. The keys must be in `keys`.
    #[inline]
    pub(super) fn find(&self, probe: &Probe, batch: usize, rows: usize, own: &mut Buffers) {
        let index = self.tables[probe.table].index(probe.index);
        own.ranges.clear();
        if probe.key.is_empty() {
            let end = index.batch_len(batch) as u32;
            own.ranges.extend((0..rows as u32).map(|key| Range { key, start: 0, end }));
        } else {
            index.find(batch, &own.keys, probe.key.len(), &mut own.ranges);
        }
    }

    /// Leaves the number of matches for each input row in `counts`.
    pub(super) fn count_matches(&self, probe: &Probe, input: Chunk<'_>, own: &mut Buffers) {
        own.keys.clear();
        input.project(&probe.key, &mut own.keys);
        own.counts.clear();
        let table = &self.tables[probe.table];
        if probe.needs_no_search(self.tables) {
            // This sees the last round's rows too, which at worst derives a row twice.
            let rows = own.keys.chunks_exact(table.width());
            own.counts.extend(rows.map(|row| usize::from(table.contains(row))));
            return;
        }
        own.counts.resize(input.rows().len(), 0);
        for batch in 0..self.batches(probe) {
            self.find(probe, batch, input.rows().len(), own);
            for range in &own.ranges {
                own.counts[range.key as usize] += (range.end - range.start) as usize;
            }
        }
    }
}
