//! Joins that go a row at a time, since one match that passes the tests after them may be enough.

use super::{Buffers, Chunk, Pipeline, emit};
use crate::eval::fault::Fault;
use crate::eval::plan::Probe;

impl Pipeline<'_> {
    /// Joins each input row only until one of its matches has passed the tests that follow.
    pub(super) fn semijoin(
        &mut self,
        number: usize,
        probe: &Probe,
        input: Chunk<'_>,
        own: &mut Buffers,
        later: &mut [Buffers],
    ) -> Result<(), Fault> {
        let step = &self.plan.steps[number];
        let index = self.tables[probe.table].index(probe.index);
        for row in input.rows() {
            own.keys.clear();
            own.keys.extend(probe.key.iter().map(|operand| operand.value(row)));
            let mut tried = 0;
            'batches: for batch in 0..self.batches(probe) {
                self.find(probe, batch, 1, own);
                for found in own.ranges.first().map_or(0..0, |range| range.rows()) {
                    own.slots.clear();
                    own.slots.extend(row);
                    index.unpack(batch, found..found + 1, &mut own.slots);
                    emit(step, &own.slots, &mut own.output);
                    tried += 1;
                    if self.has_enough(number, tried, own, later)? {
                        break 'batches;
                    }
                }
            }
            self.end_search(number, own, later)?;
        }
        Ok(())
    }

    /// Hands on a join's rows when it is time, and returns whether it is a semijoin of which a row has passed all
    /// the tests. A semijoin hands them on after ever more tries.
    #[inline]
    pub(super) fn has_enough(
        &mut self,
        number: usize,
        tried: usize,
        own: &mut Buffers,
        later: &mut [Buffers],
    ) -> Result<bool, Fault> {
        let step = &self.plan.steps[number];
        let is_due = step.semijoin_end.is_some() && tried > 1 && tried.is_power_of_two();
        if !is_due && !own.is_full(step) {
            return Ok(false);
        }
        let passed = |later: &[Buffers]| step.semijoin_end.map(|last| later[last - number - 1].passed);
        let before = passed(later);
        self.flush(number, own, later)?;
        Ok(passed(later) != before)
    }

    /// Keeps one input row's last tries from counting as a match for the next row.
    #[inline]
    pub(super) fn end_search(&mut self, number: usize, own: &mut Buffers, later: &mut [Buffers]) -> Result<(), Fault> {
        if self.plan.steps[number].semijoin_end.is_some() { self.flush(number, own, later) } else { Ok(()) }
    }
}
