//! The steps of a pipeline that search tables.

use crate::eval::exec::tuned::pipeline::{Buffers, CHUNK_ROWS, Chunk, Pipeline, emit};
use crate::eval::fault::Fault;
use crate::eval::operators::matching::value;
use crate::eval::plan::{Action, Operand, Probe};
use crate::eval::storage::{Ordered, Range};
use crate::term::TermId;

impl Pipeline<'_> {
    fn batches(&self, probe: &Probe) -> usize {
        self.tables[probe.table].index(probe.index).batches() - usize::from(probe.settled)
    }

    /// For each input row, takes the values of the probe with the fewest matches, and keeps those that the others have.
    pub fn intersect(
        &mut self,
        number: usize,
        input: Chunk<'_>,
        own: &mut Buffers,
        later: &mut [Buffers],
    ) -> Result<(), Fault> {
        let (step, tables, rows) = (&self.plan.steps[number], self.tables, input.rows().len());
        // A layer is one batch of one probe, with a range for each input row.
        let (mut layers, mut searched) = (Vec::new(), Vec::new());
        for probe in step.action.probes() {
            own.keys.clear();
            input.project(&probe.key, &mut own.keys);
            let first = layers.len();
            for batch in 0..self.batches(probe) {
                self.find(probe, batch, rows, own);
                if !own.ranges.is_empty() {
                    let mut ranges = vec![Range::default(); rows];
                    own.ranges.iter().for_each(|&range| ranges[range.key as usize] = range);
                    layers.push((batch, ranges));
                }
            }
            searched.push((tables[probe.table].index(probe.index), probe.key.len(), first..layers.len()));
        }
        own.slots.resize(step.slots, TermId::default());
        for (row, cells) in input.rows().enumerate() {
            let matches =
                |probe: usize| layers[searched[probe].2.clone()].iter().map(|(batch, ranges)| (*batch, ranges[row]));
            let sizes =
                (0..searched.len()).map(|probe| (matches(probe).map(|(_, range)| range.rows().len()).sum(), probe));
            let Some((1usize.., fewest)) = sizes.min() else { continue };
            let (values, common) = (&mut own.keys, &mut own.cells);
            values.clear();
            matches(fewest)
                .for_each(|(batch, range)| searched[fewest].0.column(batch, range, searched[fewest].1, values));
            for (probe, (index, column, _)) in searched.iter().enumerate().filter(|&(probe, _)| probe != fewest) {
                common.clear();
                matches(probe).for_each(|(batch, range)| index.intersect(batch, range, *column, values, common));
                std::mem::swap(values, common);
            }
            for &found in &own.keys {
                own.slots[..cells.len()].copy_from_slice(cells);
                own.slots[cells.len()] = found;
                emit(step, &own.slots, &mut own.output);
            }
            if own.output.len() >= CHUNK_ROWS * step.output.len() {
                self.flush(number, own, later)?;
            }
        }
        Ok(())
    }

    /// Leaves the matches in one batch for each input row in `ranges`. The keys must be in `keys`.
    #[inline]
    fn find(&self, probe: &Probe, batch: usize, rows: usize, own: &mut Buffers) {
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
    pub fn count(&self, probe: &Probe, input: Chunk<'_>, own: &mut Buffers) {
        own.keys.clear();
        input.project(&probe.key, &mut own.keys);
        own.counts.clear();
        let table = &self.tables[probe.table];
        if probe.key.len() == table.width() && probe.index == 0 && table.index(0).has_bitmap() {
            // This sees the last round's rows too, which at worst derives a row twice.
            return own
                .counts
                .extend(own.keys.chunks_exact(table.width()).map(|row| usize::from(table.index(0).contains(row))));
        }
        own.counts.resize(input.rows().len(), 0);
        for batch in 0..self.batches(probe) {
            self.find(probe, batch, input.rows().len(), own);
            own.ranges.iter().for_each(|range| own.counts[range.key as usize] += (range.end - range.start) as usize);
        }
    }

    fn join_within(
        &mut self,
        number: usize,
        ordered: &Ordered,
        bounds: [std::ops::Bound<Operand>; 2],
        input: Chunk<'_>,
        own: &mut Buffers,
        later: &mut [Buffers],
    ) -> Result<(), Fault> {
        let step = &self.plan.steps[number];
        own.slots.resize(step.slots, TermId::default());
        for row in input.rows() {
            own.keys.clear();
            own.keys
                .extend(step.action.probes().iter().flat_map(|probe| &probe.key).map(|&operand| value(operand, row)));
            own.slots[..row.len()].copy_from_slice(row);
            let mut tried = 0;
            for found in
                ordered.between(&own.keys, bounds.map(|bound| bound.map(|bound| value(bound, row))), self.store.terms())
            {
                own.slots[row.len()..].copy_from_slice(found);
                emit(step, &own.slots, &mut own.output);
                tried += 1;
                if self.is_witnessed(number, tried, own, later)? {
                    break;
                }
            }
            self.end_search(number, own, later)?;
        }
        Ok(())
    }

    /// Hands on a join's rows when it is time, and returns whether one has passed all its tests. A
    /// search for a witness does so after ever more tries.
    #[inline]
    fn is_witnessed(
        &mut self,
        number: usize,
        tried: usize,
        own: &mut Buffers,
        later: &mut [Buffers],
    ) -> Result<bool, Fault> {
        let step = &self.plan.steps[number];
        if own.output.len() < CHUNK_ROWS * step.output.len()
            && !(step.witness.is_some() && tried > 1 && tried.is_power_of_two())
        {
            return Ok(false);
        }
        let passed = |later: &[Buffers]| step.witness.map(|last| later[last - number - 1].passed);
        let before = passed(later);
        self.flush(number, own, later)?;
        Ok(passed(later) != before)
    }

    /// Keeps one input row's last tries from counting as the next row's witness.
    #[inline]
    fn end_search(&mut self, number: usize, own: &mut Buffers, later: &mut [Buffers]) -> Result<(), Fault> {
        if self.plan.steps[number].witness.is_some() { self.flush(number, own, later) } else { Ok(()) }
    }

    /// Joins each input row only until one of its matches has passed the tests that follow.
    fn join_for_witness(
        &mut self,
        number: usize,
        probe: &Probe,
        input: Chunk<'_>,
        own: &mut Buffers,
        later: &mut [Buffers],
    ) -> Result<(), Fault> {
        let (step, index) = (&self.plan.steps[number], self.tables[probe.table].index(probe.index));
        for row in input.rows() {
            own.keys.clear();
            own.keys.extend(probe.key.iter().map(|&operand| value(operand, row)));
            let mut tried = 0;
            'batches: for batch in 0..self.batches(probe) {
                self.find(probe, batch, 1, own);
                for found in own.ranges.first().map_or(0..0, |range| range.rows()) {
                    own.slots.clear();
                    own.slots.extend(row);
                    index.unpack(batch, found..found + 1, &mut own.slots);
                    emit(step, &own.slots, &mut own.output);
                    tried += 1;
                    if self.is_witnessed(number, tried, own, later)? {
                        break 'batches;
                    }
                }
            }
            self.end_search(number, own, later)?;
        }
        Ok(())
    }

    pub fn join(
        &mut self,
        number: usize,
        input: Chunk<'_>,
        own: &mut Buffers,
        later: &mut [Buffers],
    ) -> Result<(), Fault> {
        let step = &self.plan.steps[number];
        let Action::Join { probe, within } = &step.action else { return Ok(()) };
        if let Some(within) = within
            && let Some(ordered) = self.tables[probe.table].ordered(probe.index, probe.key.len(), within.column)
        {
            return self.join_within(number, ordered, within.bounds, input, own, later);
        }
        if step.witness.is_some() {
            return self.join_for_witness(number, probe, input, own, later);
        }
        let index = self.tables[probe.table].index(probe.index);
        own.keys.clear();
        input.project(&probe.key, &mut own.keys);
        for batch in 0..self.batches(probe) {
            self.find(probe, batch, input.rows().len(), own);
            let mut next = 0;
            while next < own.ranges.len() {
                let count = pair_up(own, &mut next);
                let (first, stride) = (own.output.len(), step.output.len());
                own.output.resize(first + count * stride, TermId::default());
                for (column, &operand) in step.output.iter().enumerate().filter(|_| count > 0) {
                    let cells = &mut own.output[first + column..];
                    match operand {
                        Operand::Slot(slot, negate) if slot >= input.width => {
                            index.gather(batch, slot - input.width, negate, &own.matches[..count], cells, stride);
                        }
                        _ => cells.iter_mut().step_by(stride).zip(&own.inputs).for_each(|(cell, &row)| {
                            *cell = value(operand, &input.cells[row as usize * input.width..]);
                        }),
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
