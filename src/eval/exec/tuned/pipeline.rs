//! Runs a plan, a chunk of rows at a time.
//!
//! Each step fills a small buffer and hands it on when it is full, so memory stays bounded however
//! many rows a join has, and a table's row type is dispatched on once for each chunk.

mod call;
mod fold;
mod intersect;
mod join;
mod lone_row;
mod probe;
mod ranges;
mod semijoin;

use self::fold::Remembered;
use super::repeats::Repeats;
use crate::eval::exec::job::{Report, Sink};
use crate::eval::fault::Fault;
use crate::eval::operators::{Caller, Worker};
use crate::eval::plan::{Action, Operand, Plan, PlanStep, Template};
use crate::eval::storage::{Range, Tables};
use crate::limits::with_stack;
use crate::procedure::Results;
use crate::term::TermId;

const CHUNK_ROWS: usize = 1024;
/// The limits are checked after this many rows have passed through steps.
const CHECKED_ROWS: usize = 8 * CHUNK_ROWS;
/// Only a plan with more steps than this could run out of stack.
const SHALLOW_STEPS: usize = 16;

/// One step's buffers, which are kept from round to round.
#[derive(Default)]
pub(super) struct Buffers {
    output: Vec<TermId>,
    slots: Vec<TermId>,
    keys: Vec<TermId>,
    cells: Vec<TermId>,
    ranges: Vec<Range>,
    /// The input row and the matching row of each of a join's pairs.
    inputs: Vec<u32>,
    matches: Vec<u32>,
    counts: Vec<usize>,
    /// How many times the step has had rows to hand on.
    passed: usize,
    repeats: Repeats,
    caller: Caller,
    results: Results,
    folds: Option<Remembered>,
}

impl Buffers {
    #[inline]
    fn is_full(&self, step: &PlanStep) -> bool {
        self.output.len() >= CHUNK_ROWS * step.output.len()
    }
}

/// A chunk of rows, end to end.
#[derive(Clone, Copy)]
pub(super) struct Chunk<'c> {
    pub cells: &'c [TermId],
    pub width: usize,
}

impl<'c> Chunk<'c> {
    fn rows(self) -> std::slice::ChunksExact<'c, TermId> {
        self.cells.chunks_exact(self.width)
    }

    /// Appends the operands' values for each row, a column at a time.
    fn project(self, operands: &[Operand], out: &mut Vec<TermId>) {
        let first = out.len();
        out.resize(first + self.rows().len() * operands.len(), TermId::default());
        for (column, operand) in operands.iter().enumerate() {
            for (target, row) in out[first..].chunks_exact_mut(operands.len()).zip(self.rows()) {
                target[column] = operand.value(row);
            }
        }
    }

    /// Appends a step's output for the rows that pass a test, with no branch to mispredict for each.
    #[inline]
    fn select(
        self,
        step: &PlanStep,
        mut test: impl FnMut(&[TermId]) -> bool,
        passed: &mut Vec<u32>,
        out: &mut Vec<TermId>,
    ) {
        let rows = self.rows();
        if passed.len() < rows.len() {
            passed.resize(rows.len(), 0);
        }
        let mut count = 0;
        for (number, row) in rows.enumerate() {
            passed[count] = number as u32;
            count += usize::from(test(row));
        }
        let first = out.len();
        out.resize(first + count * step.output.len(), TermId::default());
        for (column, &operand) in step.output.iter().enumerate() {
            self.gather(
                operand,
                &passed[..count],
                out.get_mut(first + column..).unwrap_or_default(),
                step.output.len(),
            );
        }
    }

    /// Writes an operand's value for each of the chosen rows to every `stride`th cell.
    #[inline]
    fn gather(self, operand: Operand, rows: &[u32], cells: &mut [TermId], stride: usize) {
        for (cell, &row) in cells.iter_mut().step_by(stride).zip(rows) {
            *cell = operand.value(&self.cells[row as usize * self.width..]);
        }
    }
}

#[inline]
fn emit(step: &PlanStep, slots: &[TermId], output: &mut Vec<TermId>) {
    for operand in &step.output {
        output.push(operand.value(slots));
    }
}

/// One thread's run of a plan. In its methods, `own` has the buffers of step `number`, and `later` those after it.
pub(super) struct Pipeline<'a> {
    plan: &'a Plan,
    pub tables: &'a Tables,
    sink: Sink<'a>,
    /// Takes the first morsel's worth of rows in the sink's place.
    caught: Option<&'a mut Vec<TermId>>,
    worker: Worker<'a>,
    unchecked_rows: usize,
    report: Report,
}

impl<'a> Pipeline<'a> {
    pub fn new(plan: &'a Plan, tables: &'a Tables, sink: Sink<'a>, worker: Worker<'a>) -> Self {
        Self { plan, tables, sink, caught: None, worker, unchecked_rows: 0, report: Report::default() }
    }

    pub fn catch_rows_in(&mut self, cells: &'a mut Vec<TermId>) {
        self.caught = Some(cells);
    }

    /// How many rows it has made.
    pub fn rows(&self) -> usize {
        self.report.rows
    }

    /// Sends source rows through the whole plan.
    #[inline]
    pub fn run(&mut self, source: Chunk<'_>, buffers: &mut Vec<Buffers>) -> Result<(), Fault> {
        if buffers.len() < self.plan.steps.len() {
            buffers.resize_with(self.plan.steps.len(), Buffers::default);
        }
        if source.cells.len() == source.width {
            return self.run_lone_row(source, buffers);
        }
        self.count_rows(source.rows().len())?;
        self.step(0, source, buffers)
    }

    /// Forgets what only held for one run of one plan.
    pub fn finish(mut self, buffers: &mut [Buffers]) -> Report {
        for (number, (step, own)) in self.plan.steps.iter().zip(buffers).enumerate() {
            if step.repeats {
                own.repeats = Repeats::default();
            }
            match step.action {
                Action::Call { .. } => self.report.add_calls(number, own.caller.take_log()),
                Action::Fold { .. } => own.folds = None,
                _ => {}
            }
        }
        self.report
    }

    /// Counts rows that pass between steps, and cuts the run short when they are too many.
    #[inline]
    fn count_rows(&mut self, rows: usize) -> Result<(), Fault> {
        self.report.effort += rows;
        if self.report.effort > self.worker.runtime.most_effort {
            self.report.is_cut = true;
            return Err(Fault::cut());
        }
        self.count_work(rows)
    }

    /// Counts the work of one step, and now and then checks that it may go on.
    #[inline]
    fn count_work(&mut self, rows: usize) -> Result<(), Fault> {
        self.unchecked_rows += rows;
        if self.unchecked_rows >= CHECKED_ROWS { self.check_limits() } else { Ok(()) }
    }

    fn check_limits(&mut self) -> Result<(), Fault> {
        self.unchecked_rows = 0;
        let runtime = self.worker.runtime;
        let mut bytes = self.worker.store.terms().growth();
        if let Sink::Table(table) = self.sink {
            let prospect = table.prospect();
            runtime.check_derived_facts(prospect.least_new_rows)?;
            bytes += prospect.bytes;
        }
        Ok(runtime.watch.check_room(bytes)?)
    }

    fn step(&mut self, number: usize, input: Chunk<'_>, buffers: &mut [Buffers]) -> Result<(), Fault> {
        let step = &self.plan.steps[number];
        let [own, later @ ..] = buffers else { return Ok(()) };
        own.output.clear();
        match &step.action {
            Action::Copy => input.project(&step.output, &mut own.output),
            Action::Join { probe, within } => self.join(number, probe, within.as_ref(), input, own, later)?,
            Action::Intersect(probes) => self.intersect(number, probes, input, own, later)?,
            Action::Exists { probe, wanted } => {
                self.count_matches(probe, input, own);
                let mut counts = own.counts.iter();
                let is_wanted = |_: &[TermId]| counts.next().is_some_and(|&count| (count > 0) == *wanted);
                input.select(step, is_wanted, &mut own.inputs, &mut own.output);
            }
            Action::Tally { probe, at_least, except } => {
                self.count_matches(probe, input, own);
                let index = self.tables[probe.table].index(probe.index);
                for (row, &count) in input.rows().zip(&own.counts) {
                    let is_counted = |except: &Vec<Operand>| {
                        own.keys.clear();
                        own.keys.extend(probe.key.iter().chain(except).map(|operand| operand.value(row)));
                        index.contains(&own.keys)
                    };
                    if count > *at_least || count == *at_least && !except.as_ref().is_some_and(is_counted) {
                        emit(step, row, &mut own.output);
                    }
                }
            }
            Action::Differ(left, right) => {
                input.select(step, |row| left.value(row) != right.value(row), &mut own.inputs, &mut own.output);
            }
            Action::Match(left, Template::Known(right)) => {
                input.select(step, |row| left.value(row) == right.value(row), &mut own.inputs, &mut own.output);
            }
            Action::Fold { probe, fold } => self.fold(step, probe, *fold, input, own)?,
            Action::RangeFold { probe, within, is_partial } => {
                self.range_fold(step, probe, within, *is_partial, input, own)?;
            }
            Action::Match(..) | Action::Build { .. } | Action::Call { .. } => {
                self.compute(number, input, own, later)?
            }
        }
        self.flush(number, own, later)
    }

    /// Hands the output of step `number` to the next one, or to the sink.
    fn flush(&mut self, number: usize, own: &mut Buffers, later: &mut [Buffers]) -> Result<(), Fault> {
        let step = &self.plan.steps[number];
        let width = step.output.len();
        if own.output.len() > CHECKED_ROWS * width {
            // One call, or one intersection, has given many chunks.
            for chunk in std::mem::take(&mut own.output).chunks(CHUNK_ROWS * width) {
                own.output.extend_from_slice(chunk);
                self.flush(number, own, later)?;
            }
            return Ok(());
        }
        self.count_rows(own.output.len() / width)?;
        if step.repeats {
            own.repeats.drop_from(&mut own.output, width, self.worker.runtime.thresholds);
        }
        if own.output.is_empty() {
            return Ok(());
        }
        own.passed += 1;
        let chunk = Chunk { cells: &own.output, width };
        let next = number + 1;
        if next == self.plan.steps.len() {
            self.send_to_sink(chunk)?;
        } else if next < SHALLOW_STEPS {
            self.step(next, chunk, later)?;
        } else {
            with_stack(|| self.step(next, chunk, later))?;
        }
        own.output.clear();
        Ok(())
    }

    #[inline]
    fn send_to_sink(&mut self, chunk: Chunk<'_>) -> Result<(), Fault> {
        let terms = self.worker.store.terms();
        let table = match self.sink {
            Sink::Table(table) => table,
            Sink::Refusal(refusal) => return Err(Fault::of_refusal(refusal, &chunk.cells[..chunk.width], terms)),
        };
        let runtime = &self.worker.runtime;
        let rows = chunk.rows().len();
        self.report.rows += rows;
        match &mut self.caught {
            Some(caught) if self.report.rows <= runtime.thresholds.morsel_rows => {
                caught.extend(chunk.cells.iter().copied())
            }
            _ => table.offer(chunk.cells, terms),
        }
        if rows >= CHUNK_ROWS / 2 {
            runtime.watch.add_progress(rows);
        }
        if runtime.allowance.is_some_and(|allowance| self.report.rows > allowance) {
            self.report.is_cut = true;
            return Err(Fault::cut());
        }
        Ok(())
    }
}
