//! Runs a plan, a chunk of rows at a time.
//!
//! Each step fills a small buffer and hands it on when it is full, so memory stays bounded however
//! many rows a join has, and a table's row type is dispatched on once for each chunk.

mod join;

use std::sync::Arc;
use std::time::Duration;

use hashbrown::HashMap;

use super::repeats::Repeats;
use crate::compile::Refusal;
use crate::diagnostic::Diagnostic;
use crate::eval::fault::Fault;
use crate::eval::operators::call;
use crate::eval::operators::fold::fold;
use crate::eval::operators::matching::{Store, matches, value};
use crate::eval::plan::{Action, Invoke, Operand, Plan, Probe, Step};
use crate::eval::storage::{Range, Table, Tables};
use crate::limits::with_stack;
use crate::procedure::{Cache, Outcome, Stop};
use crate::term::{Fold, TermId};
use crate::watch::Watch;

pub(crate) const CHUNK_ROWS: usize = 1024;
/// The watch is checked after this many rows have passed through steps.
const CHECKED_ROWS: usize = 8 * CHUNK_ROWS;
/// A call counts as this many rows, since one on long numbers is slow.
const CALL_ROWS: usize = 16;
/// Only a plan with more steps than this could run out of stack.
const SHALLOW_STEPS: usize = 16;
/// A fold over fewer rows than this is done again sooner than it is looked up.
const REMEMBERED_FOLD: usize = 16;

/// Where a plan's rows go.
#[derive(Clone, Copy)]
pub(crate) enum Sink<'a> {
    Table(&'a Table),
    Refusal(&'a Refusal),
}

/// One step's buffers, which are kept from round to round.
#[derive(Default)]
pub(crate) struct Buffers {
    pub output: Vec<TermId>,
    pub slots: Vec<TermId>,
    pub keys: Vec<TermId>,
    pub cells: Vec<TermId>,
    pub ranges: Vec<Range>,
    pub inputs: Vec<u32>,
    pub matches: Vec<u32>,
    pub counts: Vec<usize>,
    /// How many times the step has had rows to hand on.
    pub passed: usize,
    repeats: Repeats,
    outcome: Outcome,
    calls: usize,
    call_time: Duration,
    folds: Option<HashMap<Vec<TermId>, Option<TermId>>>,
}

/// What a run leaves besides its rows.
#[derive(Default)]
pub(crate) struct Report {
    pub notes: Vec<Diagnostic>,
    pub rows: usize,
    /// Whether the run used up its allowance, so that some rows may be missing.
    pub is_cut: bool,
    /// For each step that calls a procedure: its number, its calls and their time.
    pub calls: Vec<(usize, usize, Duration)>,
}

pub(crate) struct Pipeline<'a> {
    pub plan: &'a Plan,
    pub tables: &'a Tables,
    pub cache: &'a Cache,
    pub sink: Sink<'a>,
    pub store: Store<'a>,
    pub watch: &'a Watch,
    /// The most rows to make, where the question may not need them all.
    pub allowance: Option<usize>,
    /// How many rows the derived tables have.
    pub kept_rows: usize,
    pub is_timed: bool,
    pub unchecked_rows: usize,
    pub report: Report,
}

/// A chunk of rows, end to end.
#[derive(Clone, Copy)]
pub(crate) struct Chunk<'c> {
    pub cells: &'c [TermId],
    pub width: usize,
}

impl<'c> Chunk<'c> {
    pub fn rows(self) -> std::slice::ChunksExact<'c, TermId> {
        self.cells.chunks_exact(self.width)
    }

    pub fn project(self, operands: &[Operand], out: &mut Vec<TermId>) {
        let first = out.len();
        out.resize(first + self.rows().len() * operands.len(), TermId::default());
        for (column, &operand) in operands.iter().enumerate() {
            let targets = out[first..].chunks_exact_mut(operands.len());
            targets.zip(self.rows()).for_each(|(target, row)| target[column] = value(operand, row));
        }
    }
}

#[inline]
pub(crate) fn emit(step: &Step, slots: &[TermId], output: &mut Vec<TermId>) {
    for &operand in &step.output {
        output.push(value(operand, slots));
    }
}

impl Pipeline<'_> {
    /// Sends source rows through the whole plan.
    pub fn run(&mut self, cells: &[TermId], width: usize, buffers: &mut Vec<Buffers>) -> Result<(), Fault> {
        if buffers.len() < self.plan.steps.len() {
            buffers.resize_with(self.plan.steps.len(), Buffers::default);
        }
        self.count_work(cells.len() / width)?;
        self.step(0, Chunk { cells, width }, buffers)
    }

    /// Counts the work of one step, and now and then checks that it may go on.
    #[inline]
    fn count_work(&mut self, rows: usize) -> Result<(), Fault> {
        self.unchecked_rows += rows;
        if self.unchecked_rows >= CHECKED_ROWS { self.check() } else { Ok(()) }
    }

    fn check(&mut self) -> Result<(), Fault> {
        self.unchecked_rows = 0;
        let (bytes, rows) = if let Sink::Table(table) = self.sink { table.prospect() } else { (0, 0) };
        if self.kept_rows + rows > self.watch.limits.derived_facts {
            return Err(Fault::too_many_facts(self.watch.limits.derived_facts));
        }
        Ok(self.watch.check_room(bytes + self.store.terms().growth())?)
    }

    /// Forgets what only held for one run of one plan.
    pub fn finish(mut self, buffers: &mut [Buffers]) -> Report {
        for (number, (step, own)) in self.plan.steps.iter().zip(buffers).enumerate() {
            if step.repeats {
                own.repeats = Repeats::default();
            }
            if matches!(step.action, Action::Call { .. } | Action::Fold { .. }) {
                own.folds = None;
                own.outcome.needs.clear();
                self.report.notes.append(&mut own.outcome.notes);
                let (calls, time) = (std::mem::take(&mut own.calls), std::mem::take(&mut own.call_time));
                self.report.calls.extend((calls > 0).then_some((number, calls, time)));
            }
        }
        self.report
    }

    /// Hands the output of step `number` to the next one.
    pub fn flush(&mut self, number: usize, own: &mut Buffers, later: &mut [Buffers]) -> Result<(), Fault> {
        let (step, output) = (&self.plan.steps[number], &mut own.output);
        if output.len() > CHECKED_ROWS * step.output.len() {
            // One call, or one intersection, has given many chunks.
            return std::mem::take(output).chunks(CHUNK_ROWS * step.output.len()).try_for_each(|chunk| {
                own.output.extend_from_slice(chunk);
                self.flush(number, own, later)
            });
        }
        self.count_work(output.len() / step.output.len())?;
        if step.repeats {
            own.repeats.drop_from(output, step.output.len());
        }
        if output.is_empty() {
            return Ok(());
        }
        own.passed += 1;
        let chunk = Chunk { cells: output, width: step.output.len() };
        match self.sink {
            _ if number + 1 < self.plan.steps.len().min(SHALLOW_STEPS) => self.step(number + 1, chunk, later)?,
            _ if number + 1 < self.plan.steps.len() => with_stack(|| self.step(number + 1, chunk, later))?,
            Sink::Table(table) => {
                self.report.rows += chunk.rows().len();
                table.offer(output, self.store.terms());
                if chunk.rows().len() >= CHUNK_ROWS / 2 {
                    self.watch.add_progress(chunk.rows().len());
                }
                if self.allowance.is_some_and(|allowance| self.report.rows > allowance) {
                    self.report.is_cut = true;
                    return Err(Fault::cut());
                }
            }
            Sink::Refusal(refusal) => {
                let witness: Vec<_> =
                    output[..step.output.len()].iter().map(|&id| self.store.terms().get(id)).collect();
                return Err(refusal.error(&witness).into());
            }
        }
        output.clear();
        Ok(())
    }

    fn step(&mut self, number: usize, input: Chunk<'_>, buffers: &mut [Buffers]) -> Result<(), Fault> {
        let (step, [own, later @ ..]) = (&self.plan.steps[number], buffers) else { return Ok(()) };
        own.output.clear();
        match &step.action {
            Action::Copy => input.project(&step.output, &mut own.output),
            Action::Join { .. } => self.join(number, input, own, later)?,
            Action::Intersect(_) => self.intersect(number, input, own, later)?,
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
                        self.flush(number, own, later)?;
                    }
                }
            }
        }
        self.flush(number, own, later)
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
                let instances = if call.is_last_resort() { self.confirm(call, own)? } else { instances };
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
        let Buffers { keys: arguments, cells, slots, outcome, calls, call_time, .. } = own;
        arguments.clear();
        arguments.extend(call.args.iter().map(|&operand| value(operand, slots)));
        cells.clear();
        call::mask(&call.attached.signature.modes[call.mode], arguments, cells);
        let terms = self.store.terms();
        let fault = |stop: Stop| Fault::of_call(&call.attached, arguments, stop, terms);
        let started = self.is_timed.then(|| self.watch.now());
        outcome.enough = self.allowance;
        call::call(&call.attached, call.mode, cells, self.cache, self.watch, terms, outcome).map_err(fault)?;
        // A call of the user's may take any time, so each one counts for much.
        if outcome.is_cut || !call.attached.signature.never_fails {
            self.watch.check_signals()?;
            self.report.is_cut |= outcome.is_cut;
        }
        if let Some(started) = started {
            (*calls, *call_time) = (*calls + 1, *call_time + self.watch.since(started));
        }
        cells.clear();
        let (instances, is_false) =
            call::instances(&call.attached, call.mode, arguments, outcome, &mut self.store, self.watch, cells)?;
        self.count_work(CALL_ROWS)?;
        if call.denied {
            cells.clone_from(arguments);
            return Ok(usize::from(is_false));
        }
        Ok(instances)
    }

    /// Keeps those of the instances in `cells` that hold when they are asked, and returns their number.
    /// An inverse that rounds gives some that don't.
    fn confirm(&mut self, call: &Invoke, own: &mut Buffers) -> Result<usize, Fault> {
        let (signature, candidates) = (&call.attached.signature, own.cells.clone());
        let (mode, mut confirmed) = (signature.mode_for(|_| true).unwrap_or(call.mode), Vec::new());
        for instance in candidates.chunks_exact(call.args.len()) {
            let args = instance.iter().copied().map(Operand::Const).collect();
            let test = Invoke { attached: Arc::clone(&call.attached), mode, args, denied: false };
            if self.call(&test, own)? > 0 {
                confirmed.extend(instance);
            }
        }
        own.cells = confirmed;
        Ok(own.cells.len() / call.args.len())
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
        self.count_work(rows)?;
        if rows >= REMEMBERED_FOLD {
            own.folds.get_or_insert_default().insert(own.keys.clone(), result);
        }
        Ok(result)
    }
}
