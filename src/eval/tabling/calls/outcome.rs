//! Acts on what a call has left: its answers, or what it needs before it can give them.

use std::hash::BuildHasher;

use smallvec::SmallVec;

use super::{CallBatch, Calls, Status};
use crate::compile::Adornment;
use crate::diagnostic::{Code, Error};
use crate::eval::fault::Fault;
use crate::eval::operators::{Store, Verdict, append_instances};
use crate::eval::tabling::read_plan::ReadKind;
use crate::eval::tabling::watchers::Watcher;
use crate::procedure::{Argument, Need, Outcome, Stop, Subject};
use crate::term::{TermId, Terms, row_width};

impl Calls {
    #[inline]
    pub(super) fn take_outcome(
        &mut self,
        call: u32,
        mode: usize,
        result: Result<(), Stop>,
        outcome: &mut Outcome,
        batch: &mut CallBatch<'_>,
    ) -> Result<(), Fault> {
        let attached = &*batch.procedure.attached;
        let arguments = SmallVec::<[TermId; 8]>::from_slice(self.arguments(call, attached.signature.arity()));
        let fault = |stop, terms: &Terms| Fault::of_call(attached, &arguments, stop, terms);
        let has_answered = match result {
            _ if outcome.is_cut => return Err(Error::cancelled().into()),
            Ok(()) => true,
            Err(Stop::Waiting) => false,
            Err(stop) => return Err(fault(stop, batch.terms)),
        };
        self.progress[call as usize].runs += 1;
        self.record.is_untraceable |= std::mem::take(&mut outcome.relies_on_cache);
        self.record.note_reads(&mut outcome.keys_read, call);

        let mut runs_in_next_batch = false;
        let mut missing_values = 0;
        for need in outcome.needs.drain(..) {
            runs_in_next_batch |=
                matches!(need, Need::Prepare { .. } | Need::Ask { .. } | Need::Intern(_) | Need::Ground(..));
            missing_values += u32::from(matches!(need, Need::Watch { found: 0, .. }));
            self.meet(need, &outcome.patterns, call, batch).map_err(|stop| fault(stop, batch.terms))?;
        }

        self.progress[call as usize].status = if has_answered {
            batch.runner.notes.append(&mut outcome.notes);
            self.store_answers(call, mode, &arguments, outcome, batch)?;
            Status::Done
        } else if runs_in_next_batch {
            self.ready.push(call);
            Status::Ready
        } else if missing_values > 0 {
            self.waited.push(call);
            Status::Waiting(missing_values)
        } else {
            return Err(fault(Stop::Waiting, batch.terms));
        };
        outcome.notes.clear();
        Ok(())
    }

    #[inline]
    fn store_answers(
        &mut self,
        call: u32,
        mode: usize,
        arguments: &[TermId],
        outcome: &Outcome,
        batch: &mut CallBatch<'_>,
    ) -> Result<(), Fault> {
        let attached = &*batch.procedure.attached;
        self.cells.clear();
        let store = &mut Store::Exclusive(batch.terms);
        let Verdict { instances, is_false } =
            append_instances(attached, mode, arguments, outcome, store, &batch.runner.watch, &mut self.cells)?;

        let hashes = self.cells.chunks(row_width(arguments.len())).map(|row| self.hasher.hash_one(row));
        let fingerprint = hashes.fold(instances as u64 * 2 + u64::from(is_false), u64::wrapping_add);
        let earlier = std::mem::replace(&mut self.progress[call as usize].answered, fingerprint);
        if earlier != 0 && earlier != fingerprint {
            let stop = Stop::coded(Code::PROCEDURE_CONTRACT, "a value that it read has changed since it answered");
            return Err(Fault::of_call(attached, arguments, stop, batch.terms));
        }

        if instances > 0 {
            self.record.note_answer(arguments, batch.terms);
            batch.tables.offer(batch.procedure.affirmed, &self.cells, batch.terms);
        } else if is_false && !arguments.iter().any(|&argument| batch.terms.has_holes(argument)) {
            batch.tables.offer(batch.procedure.denied, arguments, batch.terms);
        }
        Ok(())
    }

    fn meet(&mut self, need: Need, patterns: &[TermId], call: u32, batch: &mut CallBatch<'_>) -> Result<(), Stop> {
        match need {
            Need::Refine(arguments) => {
                if arguments.len() != batch.procedure.attached.signature.arity() {
                    return Err(Stop::coded(Code::PROCEDURE_CONTRACT, "a refined call must have every argument"));
                }
                let request = intern(&arguments, batch.terms)?;
                batch.tables.offer(batch.procedure.requests, &request, batch.terms);
            }
            Need::Intern(argument) => {
                argument.intern(batch.terms)?;
            }
            Need::Ground(atom, kind) => self.ungrounded.push((kind, atom)),
            Need::Prepare { subject, complete, arguments } => {
                check_declared(&subject, arguments.len(), batch)?;
                let pattern = intern(&arguments, batch.terms)?;
                let adornments = pattern.into_iter().map(|term| Adornment::of_term(term, batch.terms, &mut Vec::new()));
                self.ask_for_plan(ReadKind { subject: *subject, complete, adornments: adornments.collect() });
            }
            Need::Ask { channel, pattern } => {
                let arguments = self.read_plans[channel].arguments(&patterns[pattern], batch.terms);
                self.demand(channel, &arguments, batch);
            }
            Need::Watch { channel, pattern, found } => {
                let plan = &self.read_plans[channel];
                let arguments = plan.arguments(&patterns[pattern], batch.terms);
                let watcher = Watcher { call, run: self.progress[call as usize].runs, awaiting: found == 0 };
                self.watchers[channel].add(plan.lookup.key(&arguments), watcher);
                if found == 0 {
                    self.demand(channel, &arguments, batch);
                }
            }
        }
        Ok(())
    }

    /// Has the rules derive what a read wants.
    #[inline]
    fn demand(&self, plan: usize, arguments: &[TermId], batch: &mut CallBatch<'_>) {
        if let Some((table, row)) = self.read_plans[plan].lookup.demand(arguments) {
            batch.tables.offer(table, &row, batch.terms);
        }
    }

    fn ask_for_plan(&mut self, kind: ReadKind) {
        let has_plan = self.read_plans.iter().any(|plan| plan.kind == kind);
        if !has_plan && !self.unprepared.contains(&kind) {
            self.unprepared.push(kind);
        }
    }
}

fn intern(arguments: &[Argument], terms: &mut Terms) -> Result<Vec<TermId>, Error> {
    arguments.iter().map(|argument| argument.intern(terms)).collect()
}

fn check_declared(subject: &Subject<String>, arity: usize, batch: &CallBatch<'_>) -> Result<(), Stop> {
    if batch.procedure.attached.signature.declares(subject.as_ref().map(String::as_str), arity) {
        return Ok(());
    }
    let read = match subject {
        Subject::Predicate(name) | Subject::Negation(name) => format!("{name}/{arity}"),
        Subject::Alternatives => "alternatives".to_owned(),
    };
    Err(Stop::coded(Code::PROCEDURE_CONTRACT, format!("it reads {read}, but its signature does not say so")))
}
