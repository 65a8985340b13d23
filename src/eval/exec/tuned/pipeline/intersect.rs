//! The worst-case optimal step: the values that several probes all have in their last column.

use super::{Buffers, Chunk, Pipeline, emit};
use crate::eval::fault::Fault;
use crate::eval::plan::Probe;
use crate::eval::storage::{Index, Range};
use crate::term::TermId;

/// One probe's matches for a chunk.
struct Matches<'t> {
    index: &'t dyn Index,
    column: usize,
    /// Each batch that has any, with a range for each input row.
    batches: Vec<(usize, Vec<Range>)>,
}

impl Matches<'_> {
    #[inline]
    fn of(&self, row: usize) -> impl Iterator<Item = (usize, Range)> {
        self.batches.iter().map(move |(batch, ranges)| (*batch, ranges[row]))
    }

    #[inline]
    fn count(&self, row: usize) -> usize {
        self.of(row).map(|(_, range)| range.rows().len()).sum()
    }
}

impl<'a> Pipeline<'a> {
    /// For each input row, takes the values of the probe with the fewest matches, and keeps those that the others have.
    pub(super) fn intersect(
        &mut self,
        number: usize,
        probes: &[Probe],
        input: Chunk<'_>,
        own: &mut Buffers,
        later: &mut [Buffers],
    ) -> Result<(), Fault> {
        let step = &self.plan.steps[number];
        let all: Vec<Matches<'_>> = probes.iter().map(|probe| self.matches(probe, input, own)).collect();
        own.slots.resize(step.slots, TermId::default());
        for (row, cells) in input.rows().enumerate() {
            let counts = all.iter().enumerate().map(|(probe, matches)| (matches.count(row), probe));
            let Some((1.., fewest)) = counts.min() else { continue };
            let values = &mut own.keys;
            values.clear();
            for (batch, range) in all[fewest].of(row) {
                all[fewest].index.column(batch, range, all[fewest].column, values);
            }
            for (_, matches) in all.iter().enumerate().filter(|&(probe, _)| probe != fewest) {
                let common = &mut own.cells;
                common.clear();
                for (batch, range) in matches.of(row) {
                    matches.index.intersect(batch, range, matches.column, values, common);
                }
                std::mem::swap(values, common);
            }
            for &found in &own.keys {
                own.slots[..cells.len()].copy_from_slice(cells);
                own.slots[cells.len()] = found;
                emit(step, &own.slots, &mut own.output);
            }
            if own.is_full(step) {
                self.flush(number, own, later)?;
            }
        }
        Ok(())
    }

    fn matches(&self, probe: &Probe, input: Chunk<'_>, own: &mut Buffers) -> Matches<'a> {
        let rows = input.rows().len();
        own.keys.clear();
        input.project(&probe.key, &mut own.keys);
        let mut batches = Vec::new();
        for batch in 0..self.batches(probe) {
            self.find(probe, batch, rows, own);
            if !own.ranges.is_empty() {
                let mut ranges = vec![Range::default(); rows];
                for &range in &own.ranges {
                    ranges[range.key as usize] = range;
                }
                batches.push((batch, ranges));
            }
        }
        Matches { index: self.tables[probe.table].index(probe.index), column: probe.key.len(), batches }
    }
}
