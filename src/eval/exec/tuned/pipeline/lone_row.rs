//! Takes a lone row through a plan without the set-up of chunks, for as long as it stays one row.

use super::{Buffers, Chunk, Pipeline};
use crate::eval::fault::Fault;
use crate::eval::operators::{Shortcut, extend};
use crate::eval::plan::{Action, Invoke, Operand, PlanStep};
use crate::eval::storage::Matches;
use crate::term::TermId;

/// A step with more slots than this takes chunks only.
const MOST_SLOTS: usize = 32;

type Slots = [TermId; MOST_SLOTS];

#[inline]
fn project(operands: &[Operand], slots: &[TermId], out: &mut [TermId]) {
    for (cell, operand) in out.iter_mut().zip(operands) {
        *cell = operand.value(slots);
    }
}

impl Pipeline<'_> {
    #[inline]
    pub(super) fn run_lone_row(&mut self, source: Chunk<'_>, buffers: &mut [Buffers]) -> Result<(), Fault> {
        if source.width > MOST_SLOTS {
            return self.step(0, source, buffers);
        }
        let mut slots: &mut Slots = &mut Default::default();
        let mut output: &mut Slots = &mut Default::default();
        let mut width = source.width;
        for (slot, &cell) in slots.iter_mut().zip(source.cells) {
            *slot = cell;
        }
        for (number, step) in self.plan.steps.iter().enumerate() {
            match self.step_lone_row(step, slots, output, &mut buffers[number])? {
                Matches::None => return Ok(()),
                Matches::One => std::mem::swap(&mut slots, &mut output),
                Matches::Unknown => {
                    return self.step(number, Chunk { cells: &slots[..width], width }, &mut buffers[number..]);
                }
            }
            width = step.output.len();
        }
        self.send_to_sink(Chunk { cells: &slots[..width], width })
    }

    /// Writes the step's output, if that is just one row.
    #[inline]
    fn step_lone_row(
        &mut self,
        step: &PlanStep,
        slots: &mut Slots,
        output: &mut Slots,
        own: &mut Buffers,
    ) -> Result<Matches, Fault> {
        if step.slots.max(step.output.len()) > MOST_SLOTS {
            return Ok(Matches::Unknown);
        }
        let matches = match &step.action {
            Action::Copy => Matches::One,
            Action::Join { probe, within: None } => {
                let (row, found) = slots[..step.slots].split_at_mut(step.inputs);
                let key = values_of(&probe.key, row, own);
                self.tables[probe.table].index(probe.index).only_match(key, found)
            }
            Action::Exists { probe, wanted } => {
                let has_key = self.tables[probe.table].index(probe.index).has_key(values_of(&probe.key, slots, own));
                if has_key == *wanted { Matches::One } else { Matches::None }
            }
            Action::Call { call, .. } => self.call_for_lone_row(call, step, slots, own),
            Action::Differ(..) | Action::Match(..) | Action::Build { .. } => {
                let mut matches = Matches::None;
                extend(step, &mut slots[..step.slots], &mut own.caller, &mut self.worker, |found| {
                    project(&step.output, found, output);
                    matches = if matches == Matches::None { Matches::One } else { Matches::Unknown };
                })?;
                return Ok(matches);
            }
            _ => Matches::Unknown,
        };
        if matches == Matches::One {
            project(&step.output, slots, output);
        }
        Ok(matches)
    }

    #[inline]
    fn call_for_lone_row(&mut self, call: &Invoke, step: &PlanStep, slots: &mut Slots, own: &mut Buffers) -> Matches {
        let Some(shortcut) = Shortcut::of(call).filter(|_| !self.worker.runtime.is_timed) else {
            return Matches::Unknown;
        };
        match shortcut.run_one(values_of(shortcut.inputs(), slots, own), self.worker.store.terms()) {
            None => Matches::Unknown,
            Some(result) if result == shortcut.rejected() => Matches::None,
            Some(result) => {
                // Of the instance's arguments, only the one that is computed is passed on.
                slots[step.inputs..step.slots].fill(result);
                Matches::One
            }
        }
    }
}

#[inline]
fn values_of<'b>(operands: &[Operand], row: &[TermId], own: &'b mut Buffers) -> &'b [TermId] {
    own.keys.clear();
    for operand in operands {
        own.keys.push(operand.value(row));
    }
    &own.keys
}
