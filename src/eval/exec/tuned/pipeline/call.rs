//! The steps that compute: a chunk of calls at once where there is a shortcut, and else a row at a time.

use super::{Buffers, Chunk, Pipeline, emit};
use crate::eval::fault::Fault;
use crate::eval::operators::{Shortcut, extend};
use crate::eval::plan::{Action, Operand};
use crate::procedure::Results;
use crate::term::TermId;

/// A call counts as this many rows, since one on long numbers is slow.
const CALL_ROWS: usize = 16;

impl Pipeline<'_> {
    pub(super) fn compute(
        &mut self,
        number: usize,
        input: Chunk<'_>,
        own: &mut Buffers,
        later: &mut [Buffers],
    ) -> Result<(), Fault> {
        let shortcut = match &self.plan.steps[number].action {
            Action::Call { call, .. } => Shortcut::of(call),
            _ => None,
        };
        let Some(shortcut) = shortcut else {
            return input.rows().try_for_each(|row| self.extend_row(number, row, own, later));
        };
        if self.take_shortcut(number, shortcut, input, own) > 0 {
            for (position, row) in input.rows().enumerate() {
                if own.results.ids[position] == Results::UNDONE {
                    self.extend_row(number, row, own, later)?;
                }
            }
        }
        Ok(())
    }

    /// Makes the output of the rows that the shortcut can do, and returns how many it can't.
    fn take_shortcut(&mut self, number: usize, shortcut: Shortcut<'_>, input: Chunk<'_>, own: &mut Buffers) -> usize {
        let runtime = self.worker.runtime;
        let started = runtime.is_timed.then(|| runtime.watch.now());
        let rows = input.rows().len();
        let stride = shortcut.inputs().len();
        own.keys.resize(rows * stride, TermId::default());
        for (column, operand) in shortcut.inputs().iter().enumerate() {
            for (inputs, row) in own.keys.chunks_exact_mut(stride).zip(input.rows()) {
                inputs[column] = operand.value(row);
            }
        }
        shortcut.run(&own.keys, &mut self.worker.store, &mut own.results);

        // Rows are picked without a branch, since a test's results follow no pattern.
        let results = &own.results.ids;
        let rejected = shortcut.rejected();
        own.inputs.resize(rows, 0);
        let mut kept = 0;
        let mut undone = 0;
        for (row, &result) in results.iter().enumerate() {
            own.inputs[kept] = row as u32;
            kept += usize::from(result != rejected && result != Results::UNDONE);
            undone += usize::from(result == Results::UNDONE);
        }
        if let Some(started) = started {
            own.caller.log.calls += rows - undone;
            own.caller.log.time += runtime.watch.since(started);
        }

        let output = &self.plan.steps[number].output;
        let kept = &own.inputs[..kept];
        own.output.resize(kept.len() * output.len(), TermId::default());
        for (column, &operand) in output.iter().enumerate() {
            let cells = own.output.get_mut(column..).unwrap_or_default();
            match operand {
                // Of the instance's arguments, only the one that is computed is passed on.
                Operand::Slot(slot, negate) if slot >= input.width => {
                    Chunk { cells: results, width: 1 }.gather(Operand::Slot(0, negate), kept, cells, output.len());
                }
                _ => input.gather(operand, kept, cells, output.len()),
            }
        }
        undone
    }

    #[inline]
    fn extend_row(
        &mut self,
        number: usize,
        row: &[TermId],
        own: &mut Buffers,
        later: &mut [Buffers],
    ) -> Result<(), Fault> {
        let step = &self.plan.steps[number];
        own.slots.resize(step.slots, TermId::default());
        own.slots[..row.len()].copy_from_slice(row);
        let found = |slots: &[TermId]| emit(step, slots, &mut own.output);
        extend(step, &mut own.slots, &mut own.caller, &mut self.worker, found)?;
        if matches!(step.action, Action::Call { .. }) {
            self.count_work(CALL_ROWS)?;
        }
        if own.is_full(step) {
            self.flush(number, own, later)?;
        }
        Ok(())
    }
}
