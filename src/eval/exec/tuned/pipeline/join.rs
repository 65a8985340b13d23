//! The join of a chunk with an index: on equal keys, or on a range of values.

use super::ranges::RangeProbe;
use super::{Buffers, CHUNK_ROWS, Chunk, Pipeline};
use crate::eval::fault::Fault;
use crate::eval::plan::{Operand, Probe, Within};
use crate::term::TermId;

impl Pipeline<'_> {
    pub(super) fn join(
        &mut self,
        number: usize,
        probe: &Probe,
        within: Option<&Within>,
        input: Chunk<'_>,
        own: &mut Buffers,
        later: &mut [Buffers],
    ) -> Result<(), Fault> {
        if let Some(within) = within
            && let Some(runs) = self.tables[probe.table].range_index(&within.order)
        {
            return self.range_join(number, RangeProbe { probe, within, runs }, input, own, later);
        }
        let step = &self.plan.steps[number];
        if step.semijoin_end.is_some() {
            return self.semijoin(number, probe, input, own, later);
        }
        let index = self.tables[probe.table].index(probe.index);
        let stride = step.output.len();
        own.keys.clear();
        input.project(&probe.key, &mut own.keys);
        for batch in 0..self.batches(probe) {
            self.find(probe, batch, input.rows().len(), own);
            let mut next = 0;
            while next < own.ranges.len() {
                let count = pair_up(own, &mut next);
                if count == 0 {
                    continue;
                }
                let first = own.output.len();
                own.output.resize(first + count * stride, TermId::default());
                for (column, &operand) in step.output.iter().enumerate() {
                    let cells = &mut own.output[first + column..];
                    match operand {
                        Operand::Slot(slot, negate) if slot >= input.width => {
                            index.gather(batch, slot - input.width, negate, &own.matches[..count], cells, stride);
                        }
                        _ => input.gather(operand, &own.inputs[..count], cells, stride),
                    }
                }
                if own.output.len() >= CHUNK_ROWS / 2 * stride {
                    self.flush(number, own, later)?;
                }
            }
        }
        Ok(())
    }
}

/// Spells out up to a chunk of the ranges from `next` on, as an input row and a matching row each,
/// and returns how many pairs there are.
fn pair_up(own: &mut Buffers, next: &mut usize) -> usize {
    // Short ranges are the rule. Writing a fixed number of pairs for each spares a mispredicted loop.
    const BURST: usize = 4;
    own.inputs.resize(CHUNK_ROWS + BURST, 0);
    own.matches.resize(CHUNK_ROWS + BURST, 0);
    let mut count = 0;
    while count < CHUNK_ROWS
        && let Some(range) = own.ranges.get_mut(*next)
    {
        own.inputs[count..count + BURST].fill(range.key);
        own.matches[count..count + BURST].copy_from_slice(&[0, 1, 2, 3].map(|offset| range.start + offset));
        let taken = BURST.min((range.end - range.start) as usize);
        range.start += taken as u32;
        count += taken;
        *next += usize::from(range.start == range.end);
    }
    count
}
