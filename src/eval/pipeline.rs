//! Runs a plan, a chunk of rows at a time.
//!
//! Each step fills a small buffer and hands it on when it is full, so memory stays bounded however
//! many rows a join has, and a table's row type is dispatched on once for each chunk.

use hashbrown::HashMap;

use super::fault::Fault;
use super::fold::fold;
use super::invoke;
use super::matching::{Store, matches, value};
use super::storage::{Range, Table, Tables};
use crate::compile::plan::{Action, Invoke, Operand, Plan, Probe, Step};
use crate::diagnostic::{Diagnostic, Error};
use crate::limits::with_stack;
use crate::procedure::{Cache, Outcome, Stop};
use crate::term::{Fold, TermId};

pub(super) const CHUNK_ROWS: usize = 1024;
/// Only a plan with more steps than this could run out of stack.
const SHALLOW_STEPS: usize = 16;
/// A fold over fewer rows than this is done again sooner than it is looked up.
const REMEMBERED_FOLD: usize = 16;

/// Where a plan's rows go.
#[derive(Clone, Copy)]
pub(super) enum Sink<'a> {
    Table(&'a Table),
    Refusal(&'a Error),
}

/// One step's buffers, which are kept from round to round.
#[derive(Default)]
pub(super) struct Buffers {
    output: Vec<TermId>,
    slots: Vec<TermId>,
    keys: Vec<TermId>,
    cells: Vec<TermId>,
    ranges: Vec<Range>,
    inputs: Vec<u32>,
    matches: Vec<u32>,
    counts: Vec<usize>,
    outcome: Outcome,
    folds: Option<HashMap<Vec<TermId>, Option<TermId>>>,
}

pub(super) struct Pipeline<'a> {
    pub plan: &'a Plan,
    pub tables: &'a Tables,
    pub cache: &'a Cache,
    pub sink: Sink<'a>,
    pub store: Store<'a>,
    pub notes: &'a mut Vec<Diagnostic>,
}

/// A chunk of rows, end to end.
#[derive(Clone, Copy)]
struct Chunk<'c> {
    cells: &'c [TermId],
    width: usize,
}

impl<'c> Chunk<'c> {
    fn rows(self) -> std::slice::ChunksExact<'c, TermId> {
        self.cells.chunks_exact(self.width)
    }

    fn project(self, operands: &[Operand], out: &mut Vec<TermId>) {
        let first = out.len();
        out.resize(first + self.rows().len() * operands.len(), TermId::default());
        for (column, &operand) in operands.iter().enumerate() {
            let targets = out[first..].chunks_exact_mut(operands.len());
            targets.zip(self.rows()).for_each(|(target, row)| target[column] = value(operand, row));
        }
    }
}

#[inline]
fn emit(step: &Step, slots: &[TermId], output: &mut Vec<TermId>) {
    output.extend(step.output.iter().map(|&operand| value(operand, slots)));
}

fn merge_neighbours(cells: &mut Vec<TermId>, width: usize) {
    let mut kept = width.min(cells.len());
    for start in (width..cells.len()).step_by(width) {
        if cells[start..start + width] != cells[kept - width..kept] {
            cells.copy_within(start..start + width, kept);
            kept += width;
        }
    }
    cells.truncate(kept);
}

impl Pipeline<'_> {
    /// Sends source rows through the whole plan.
    pub fn run(&mut self, cells: &[TermId], width: usize, buffers: &mut Vec<Buffers>) -> Result<(), Fault> {
        if buffers.len() < self.plan.steps.len() {
            buffers.resize_with(self.plan.steps.len(), Buffers::default);
        }
        self.step(0, Chunk { cells, width }, buffers)
    }

    /// Forgets what only held for one run of one plan.
    pub fn finish(&mut self, buffers: &mut [Buffers]) {
        for own in buffers.iter_mut().take(self.plan.steps.len()) {
            own.folds = None;
            own.outcome.needs.clear();
            self.notes.append(&mut own.outcome.notes);
        }
    }

    /// Hands the output of step `number` to the next one.
    fn flush(&mut self, number: usize, output: &mut Vec<TermId>, later: &mut [Buffers]) -> Result<(), Fault> {
        if output.is_empty() {
            return Ok(());
        }
        let chunk = Chunk { cells: output, width: self.plan.steps[number].output.len() };
        match self.sink {
            _ if number + 1 < self.plan.steps.len().min(SHALLOW_STEPS) => self.step(number + 1, chunk, later)?,
            _ if number + 1 < self.plan.steps.len() => with_stack(|| self.step(number + 1, chunk, later))?,
            Sink::Table(table) => table.offer(output, self.store.terms()),
            Sink::Refusal(error) => return Err(error.clone().into()),
        }
        output.clear();
        Ok(())
    }

    fn step(&mut self, number: usize, input: Chunk<'_>, buffers: &mut [Buffers]) -> Result<(), Fault> {
        let (step, [own, later @ ..]) = (&self.plan.steps[number], buffers) else { return Ok(()) };
        own.output.clear();
        match &step.action {
            Action::Copy => {
                input.project(&step.output, &mut own.output);
                if step.output.len() < input.width {
                    merge_neighbours(&mut own.output, step.output.len());
                }
            }
            Action::Join { .. } => self.join(number, input, own, later)?,
            Action::Exists { probe, wanted } => {
                self.count(probe, input, own);
                let passing = input.rows().zip(&own.counts).filter(|&(_, &count)| (count > 0) == *wanted);
                passing.for_each(|(row, _)| emit(step, row, &mut own.output));
            }
            Action::Tally { probe, at_least, except } => {
                self.count(probe, input, own);
                let index = self.tables[probe.table].index(probe.index);
                for (row, &count) in input.rows().zip(&own.counts) {
                    let is_counted = |except: &Vec<Operand>| {
                        own.keys.clear();
                        own.keys.extend(probe.key.iter().chain(except).map(|&operand| value(operand, row)));
                        index.contains(&own.keys)
                    };
                    if count > *at_least || count == *at_least && !except.as_ref().is_some_and(is_counted) {
                        emit(step, row, &mut own.output);
                    }
                }
            }
            Action::Differ(left, right) => {
                let passing = input.rows().filter(|row| value(*left, row) != value(*right, row));
                passing.for_each(|row| emit(step, row, &mut own.output));
            }
            Action::Match(..) | Action::Build { .. } | Action::Fold { .. } | Action::Call { .. } => {
                own.slots.resize(step.slots, TermId::default());
                for row in input.rows() {
                    own.slots[..row.len()].copy_from_slice(row);
                    self.extend(step, row.len(), own)?;
                    if own.output.len() >= CHUNK_ROWS * step.output.len() {
                        self.flush(number, &mut own.output, later)?;
                    }
                }
            }
        }
        self.flush(number, &mut own.output, later)
    }

    /// Emits the extensions of the row in the first `width` slots.
    #[inline]
    fn extend(&mut self, step: &Step, width: usize, own: &mut Buffers) -> Result<(), Fault> {
        let produced = match &step.action {
            Action::Match(operand, template) => {
                let (term, output) = (value(*operand, &own.slots), &mut own.output);
                matches(template, term, &mut own.slots, self.store.terms(), &mut |slots| emit(step, slots, output));
                None
            }
            Action::Build { template, interned: true } => self.store.build(template, &own.slots)?,
            Action::Build { template, .. } => Store::Shared(self.store.terms()).build(template, &own.slots)?,
            Action::Fold { probe, fold } => self.fold(probe, *fold, own)?,
            Action::Call { call, guards } => {
                let instances = match self.call(call, own) {
                    Err(_) if guards.iter().any(|guard| self.call(guard, own).is_ok_and(|passes| passes == 0)) => 0,
                    result => result?,
                };
                for instance in 0..instances {
                    own.slots[width..].copy_from_slice(&own.cells[instance * call.args.len()..][..call.args.len()]);
                    emit(step, &own.slots, &mut own.output);
                }
                None
            }
            _ => None,
        };
        if let Some(term) = produced {
            own.slots[width] = term;
            emit(step, &own.slots, &mut own.output);
        }
        Ok(())
    }

    /// Leaves the instances that the rule wants in `cells`, and returns their number.
    #[inline]
    fn call(&mut self, call: &Invoke, own: &mut Buffers) -> Result<usize, Fault> {
        let Buffers { keys: arguments, cells, slots, outcome, .. } = own;
        arguments.clear();
        arguments.extend(call.args.iter().map(|&operand| value(operand, slots)));
        cells.clear();
        invoke::mask(&call.attached.signature.modes[call.mode], arguments, cells);
        let terms = self.store.terms();
        let fault = |stop: Stop| Fault::of_call(&call.attached, arguments, stop, terms);
        invoke::call(&call.attached, call.mode, cells, self.cache, terms, outcome).map_err(fault)?;
        cells.clear();
        let (instances, is_false) =
            invoke::instances(&call.attached, call.mode, arguments, outcome, &mut self.store, cells)?;
        if call.denied {
            cells.clone_from(arguments);
            return Ok(usize::from(is_false));
        }
        Ok(instances)
    }

    fn fold(&mut self, probe: &Probe, kind: Fold, own: &mut Buffers) -> Result<Option<TermId>, Fault> {
        own.keys.clear();
        own.keys.extend(probe.key.iter().map(|&operand| value(operand, &own.slots)));
        if let Some(&result) = own.folds.as_ref().and_then(|folds| folds.get(&own.keys)) {
            return Ok(result);
        }
        let table = &self.tables[probe.table];
        own.cells.clear();
        table.index(probe.index).collect(&own.keys, &mut own.cells);
        let values = own.cells.chunks_exact(table.width()).map(|row| row[row.len() - 1]);
        let (rows, result) = (values.len(), fold(kind, values, &mut self.store)?);
        if rows >= REMEMBERED_FOLD {
            own.folds.get_or_insert_default().insert(own.keys.clone(), result);
        }
        Ok(result)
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
    fn count(&self, probe: &Probe, input: Chunk<'_>, own: &mut Buffers) {
        own.keys.clear();
        input.project(&probe.key, &mut own.keys);
        own.counts.clear();
        own.counts.resize(input.rows().len(), 0);
        for batch in 0..self.tables[probe.table].index(probe.index).batches() {
            self.find(probe, batch, input.rows().len(), own);
            own.ranges.iter().for_each(|range| own.counts[range.key as usize] += (range.end - range.start) as usize);
        }
    }

    fn join(&mut self, number: usize, input: Chunk<'_>, own: &mut Buffers, later: &mut [Buffers]) -> Result<(), Fault> {
        let step = &self.plan.steps[number];
        let Action::Join { probe, settled, distinct } = &step.action else { return Ok(()) };
        let index = self.tables[probe.table].index(probe.index);
        own.keys.clear();
        input.project(&probe.key, &mut own.keys);
        for batch in 0..index.batches() - usize::from(*settled) {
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
                if *distinct {
                    merge_neighbours(&mut own.output, stride);
                }
                if own.output.len() >= CHUNK_ROWS / 2 * stride {
                    self.flush(number, &mut own.output, later)?;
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
