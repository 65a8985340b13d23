//! Calling a procedure from a join, and turning its outputs into instances of its predicate.

use std::sync::Arc;
use std::time::Duration;

use super::store::Store;
use super::worker::Worker;
use crate::diagnostic::{Code, Diagnostic};
use crate::eval::fault::Fault;
use crate::eval::plan::{Invoke, Operand};
use crate::procedure::{Attached, Binding, Call, Mode, Outcome, Registry, Stop};
use crate::term::TermId;
use crate::watch::Watch;

/// The limits are checked after this many answers of one call.
const CHECKED_ANSWERS: usize = 4096;

/// What a step's calls have left besides their answers.
#[derive(Default)]
pub(crate) struct CallLog {
    pub calls: usize,
    pub time: Duration,
    pub notes: Vec<Diagnostic>,
    /// Whether a procedure stopped short, since it had given enough answers for now.
    pub is_cut: bool,
}

/// Makes the calls of one step. Its buffers serve from call to call.
#[derive(Default)]
pub(crate) struct Caller {
    arguments: Vec<TermId>,
    masked: Vec<TermId>,
    /// Those of the last call, end to end.
    instances: Vec<TermId>,
    outcome: Outcome,
    pub log: CallLog,
}

impl Caller {
    /// Makes a call for one row, and returns how many instances the rule gets. A failure counts only if
    /// none of the `guards` rejects the row.
    #[inline]
    pub fn answer(
        &mut self,
        call: &Invoke,
        guards: &[Invoke],
        slots: &[TermId],
        worker: &mut Worker<'_>,
    ) -> Result<usize, Fault> {
        match self.invoke(call, slots, worker) {
            Ok(_) if call.is_last_resort() => self.confirm(call, worker),
            Err(_) if guards.iter().any(|guard| matches!(self.invoke(guard, slots, worker), Ok(0))) => Ok(0),
            result => result,
        }
    }

    /// The arguments of one of the last call's instances.
    #[inline]
    pub fn instance(&self, number: usize, call: &Invoke) -> &[TermId] {
        &self.instances[number * call.args.len()..][..call.args.len()]
    }

    pub fn take_log(&mut self) -> CallLog {
        self.outcome.needs.clear();
        self.log.notes.append(&mut self.outcome.notes);
        std::mem::take(&mut self.log)
    }

    #[inline]
    fn invoke(&mut self, call: &Invoke, slots: &[TermId], worker: &mut Worker<'_>) -> Result<usize, Fault> {
        let attached = &*call.attached;
        let watch = worker.runtime.watch;
        self.arguments.clear();
        self.arguments.extend(call.args.iter().map(|operand| operand.value(slots)));
        self.masked.clear();
        append_masked(&attached.signature.modes[call.mode], &self.arguments, &mut self.masked);

        let started = worker.runtime.is_timed.then(|| watch.now());
        if let Err(stop) = self.run_procedure(call, worker) {
            return Err(Fault::of_call(attached, &self.arguments, stop, worker.store.terms()));
        }
        // A procedure of the user's may take any time.
        if self.outcome.is_cut || !attached.signature.never_fails {
            watch.check_signals()?;
            self.log.is_cut |= self.outcome.is_cut;
        }
        if let Some(started) = started {
            self.log.calls += 1;
            self.log.time += watch.since(started);
        }

        self.instances.clear();
        let store = &mut worker.store;
        let verdict =
            append_instances(attached, call.mode, &self.arguments, &self.outcome, store, watch, &mut self.instances)?;
        if call.denied {
            self.instances.clone_from(&self.arguments);
            return Ok(usize::from(verdict.is_false));
        }
        Ok(verdict.instances)
    }

    #[inline]
    fn run_procedure(&mut self, invoke: &Invoke, worker: &Worker<'_>) -> Result<(), Stop> {
        self.outcome.clear();
        self.outcome.enough = worker.runtime.allowance;
        let mut call = Call {
            terms: worker.store.terms(),
            arguments: &self.masked,
            mode: invoke.mode,
            reader: None,
            cache: worker.runtime.cache,
            watch: worker.runtime.watch,
            outcome: &mut self.outcome,
        };
        match Registry::guard(|| invoke.attached.procedure.call(&mut call)) {
            Ok(result) => result?,
            Err(panic) => return Err(Stop::coded(Code::PLUGIN_PANIC, panic)),
        }
        if !self.outcome.needs.is_empty() {
            return Err(Stop::coded(Code::PROCEDURE_CONTRACT, "it refines a call, but has no mode with a `?`"));
        }
        Ok(())
    }

    /// Keeps those of the instances that hold when they are asked, and returns their number.
    /// An inverse that rounds gives some that don't.
    fn confirm(&mut self, call: &Invoke, worker: &mut Worker<'_>) -> Result<usize, Fault> {
        let mode = call.attached.signature.mode_for(|_| true).unwrap_or(call.mode);
        let candidates = self.instances.clone();
        let mut confirmed = Vec::new();
        for instance in candidates.chunks_exact(call.args.len()) {
            let args = instance.iter().copied().map(Operand::Const).collect();
            let test = Invoke::new(Arc::clone(&call.attached), mode, args, false);
            if self.invoke(&test, &[], worker)? > 0 {
                confirmed.extend(instance);
            }
        }
        self.instances = confirmed;
        Ok(self.instances.len() / call.args.len())
    }
}

/// Appends the arguments as `mode` sees them: with a hole for each that it computes.
#[inline]
pub(crate) fn append_masked(mode: &Mode, arguments: &[TermId], masked: &mut Vec<TermId>) {
    let seen = |(binding, &argument)| if binding == Binding::Computed { TermId::HOLE } else { argument };
    masked.extend(mode.bindings().zip(arguments).map(seen));
}

/// What a call has said of its arguments.
pub(crate) struct Verdict {
    /// How many true instances agree with the known arguments.
    pub instances: usize,
    /// Whether the arguments, if they are all known, are a false instance.
    pub is_false: bool,
}

/// Appends the true instances that agree with the known `arguments`.
#[inline]
pub(crate) fn append_instances(
    attached: &Attached,
    mode: usize,
    arguments: &[TermId],
    outcome: &Outcome,
    store: &mut Store<'_>,
    watch: &Watch,
    cells: &mut Vec<TermId>,
) -> Result<Verdict, Fault> {
    let mode = &attached.signature.modes[mode];
    let fault = |stop, store: &Store<'_>| Fault::of_call(attached, arguments, stop, store.terms());
    let width = mode.bindings().filter(|&binding| binding != Binding::Known).count();
    if outcome.outputs.len() != outcome.answers * width {
        let message = format!("in the mode \"{}\", each answer must give {width} values", mode.spelling);
        return Err(fault(Stop::coded(Code::PROCEDURE_CONTRACT, message), store));
    }
    let mut instances = 0;
    'answers: for answer in 0..outcome.answers {
        if answer % CHECKED_ANSWERS == CHECKED_ANSWERS - 1 {
            watch.check_room(store.terms().growth() + size_of_val(&cells[..]))?;
        }
        let start = cells.len();
        let mut outputs = outcome.outputs[answer * width..].iter();
        for (binding, &argument) in mode.bindings().zip(arguments) {
            let output = if binding == Binding::Known { None } else { outputs.next() };
            let value = match output {
                None => Some(argument),
                Some(output) if store.terms().has_holes(argument) => {
                    Some(store.id_of(output).map_err(|error| fault(error.into(), store))?)
                }
                Some(output) => output.find(store.terms()).filter(|&value| value == argument),
            };
            match value {
                Some(value) if store.terms().has_holes(value) => {
                    return Err(fault(Stop::coded(Code::PROCEDURE_CONTRACT, "an answer has a hole in it"), store));
                }
                Some(value) => cells.push(value),
                None => {
                    cells.truncate(start);
                    continue 'answers;
                }
            }
        }
        instances += 1;
    }
    let is_false = instances == 0 && !outcome.is_cut && (outcome.denied || outcome.answers > 0);
    Ok(Verdict { instances, is_false })
}
