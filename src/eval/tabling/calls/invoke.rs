//! Hands a batch of calls to the procedure.

use smallvec::SmallVec;

use super::{CallBatch, Calls, Occasion};
use crate::compile::TableId;
use crate::diagnostic::Code;
use crate::eval::fault::Fault;
use crate::eval::operators::append_masked;
use crate::eval::tabling::definitions::Consulting;
use crate::eval::tabling::read_plan::Reads;
use crate::procedure::{Call, Outcome, Registry, Stop};
use crate::term::TermId;

/// Buffers that serve from batch to batch.
#[derive(Default)]
pub(super) struct Scratch {
    /// Each call's arguments as its mode sees them, end to end.
    masked: Vec<TermId>,
    modes: Vec<usize>,
    outcomes: Vec<Outcome>,
}

impl Calls {
    pub(super) fn run(&mut self, calls: &[u32], occasion: Occasion, batch: &mut CallBatch<'_>) -> Result<(), Fault> {
        let attached = &*batch.procedure.attached;
        let mut scratch = std::mem::take(&mut self.scratch);
        self.choose_modes(calls, &mut scratch, batch)?;

        let started = batch.runner.profiler.is_some().then(|| batch.runner.watch.now());
        let results = self.invoke(calls, occasion, &mut scratch, batch)?;
        batch.runner.watch.check_room(batch.terms.growth())?;
        self.record.is_untraceable |= batch.runner.cache.take_use() && !attached.signature.reads_for_itself;
        if let (Some(profiler), Some(started)) = (&mut batch.runner.profiler, started) {
            profiler.procedure_ran(attached, calls.len(), batch.runner.watch.since(started));
        }

        for (number, mut result) in results.into_iter().enumerate() {
            let outcome = &mut scratch.outcomes[number];
            // Whatever a call makes of a read that had to wait, it has not seen all that it asked for.
            if outcome.has_waited(occasion == Occasion::Stalled) {
                if result.is_ok() {
                    batch.runner.cache.clear();
                }
                result = Err(Stop::Waiting);
            }
            self.take_outcome(calls[number], scratch.modes[number], result, outcome, batch)?;
        }
        self.scratch = scratch;
        Ok(())
    }

    fn choose_modes(&self, calls: &[u32], scratch: &mut Scratch, batch: &CallBatch<'_>) -> Result<(), Fault> {
        let attached = &*batch.procedure.attached;
        let signature = &attached.signature;
        scratch.masked.clear();
        scratch.modes.clear();
        for &call in calls {
            let arguments = self.arguments(call, signature.arity());
            let Some(mode) = signature.mode_for(|position| !batch.terms.has_holes(arguments[position])) else {
                let stop = Stop::coded(Code::UNBOUND_ARGUMENT, format!("its modes are {}", signature.describe_modes()));
                return Err(Fault::of_call(attached, arguments, stop, batch.terms));
            };
            append_masked(&signature.modes[mode], arguments, &mut scratch.masked);
            scratch.modes.push(mode);
        }
        Ok(())
    }

    /// Returns each call's result, and leaves what it wrote among the outcomes.
    fn invoke(
        &self,
        numbers: &[u32],
        occasion: Occasion,
        Scratch { masked, modes, outcomes }: &mut Scratch,
        batch: &CallBatch<'_>,
    ) -> Result<Vec<Result<(), Stop>>, Fault> {
        let attached = &*batch.procedure.attached;
        let arity = attached.signature.arity();
        let terms = &*batch.terms;
        let consulting = Consulting { program: batch.program, tables: batch.tables, terms, consulted: batch.consulted };
        let reads = Reads {
            read_plans: &self.read_plans,
            codes: &self.codes,
            tables: batch.tables,
            terms,
            stalled: occasion == Occasion::Stalled,
            definitions: attached.signature.checks_definitions.then_some(consulting),
            groundings: attached.signature.grounding_detail().map(|detail| (batch.groundings, detail)),
        };
        let requests = if let TableId::Derived(number) = batch.procedure.requests { number as u64 } else { 0 };

        outcomes.resize_with(outcomes.len().max(numbers.len()), Outcome::default);
        let mut calls = SmallVec::<[Call<'_>; 4]>::with_capacity(numbers.len());
        for (position, (outcome, &number)) in outcomes.iter_mut().zip(numbers).enumerate() {
            outcome.clear();
            outcome.ticket = requests << 32 | u64::from(number);
            calls.push(Call {
                terms,
                arguments: &masked[position * arity..][..arity],
                mode: modes[position],
                reader: Some(&reads),
                cache: &batch.runner.cache,
                watch: &batch.runner.watch,
                outcome,
            });
        }

        let call_batch = |calls: &mut [Call<'_>]| Registry::guard(|| attached.procedure.call_batch(calls));
        match call_batch(&mut calls) {
            Ok(results) if results.len() == calls.len() => Ok(results),
            Ok(_) => {
                Ok(vec![Err(Stop::coded(Code::PROCEDURE_CONTRACT, "`call_batch` must give one result for each call"))])
            }
            // Running the calls singly finds the one to blame.
            Err(panic) => {
                let culprit = calls.chunks_mut(1).position(|call| call_batch(call).is_err()).unwrap_or(0);
                let arguments = self.arguments(numbers[culprit], arity);
                Err(Fault::of_call(attached, arguments, Stop::coded(Code::PLUGIN_PANIC, panic), terms))
            }
        }
    }
}
