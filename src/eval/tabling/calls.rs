//! Procedures whose calls go through a table, a wave at a time.
//!
//! A wave runs only when all below it is quiet. A call whose read has no answer yet leaves a demand
//! and runs again: in the next wave for a complete read, or when its values have arrived.

mod reopen;

use std::hash::BuildHasher;

use hashbrown::DefaultHashBuilder;
use smallvec::SmallVec;

use self::reopen::Record;
use super::definitions::{Consulted, Consulting};
use super::read_plan::{Channel, Code, ReadKind, Reads};
use super::watchers::{Watcher, Watchers};
use crate::compile::{Adornment, Program, TableId, TabledProcedure};
use crate::diagnostic::{self, Error};
use crate::eval::exec::runner::Runner;
use crate::eval::fault::Fault;
use crate::eval::fixpoint::Touched;
use crate::eval::operators::call;
use crate::eval::operators::matching::Store;
use crate::eval::storage::Tables;
use crate::procedure::{Argument, Call, Need, Outcome, Registry, Stop, Subject};
use crate::term::{TermId, Terms};

/// The most calls in one batch. What they write is still in the cache when it is recorded.
const BATCH: usize = 1 << 11;
/// The reader's number for the table of requests. Channels have the others.
pub(crate) const REQUESTS: usize = usize::MAX;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Status {
    Ready,
    /// For this many values.
    Waiting(u32),
    Done,
}

struct Progress {
    status: Status,
    runs: u32,
    /// How many of its runs came before a revision made it start over.
    void_runs: u32,
    /// A fingerprint of its answers, or 0 if it has given none.
    answered: u64,
}

/// The state of one procedure's calls.
#[derive(Default)]
pub(crate) struct Calls {
    /// Each call's arguments, end to end.
    arguments: Vec<TermId>,
    progress: Vec<Progress>,
    ready: Vec<u32>,
    spare: Vec<u32>,
    /// Calls that have waited for a value, the latest last. Some may be done since.
    waited: Vec<u32>,
    channels: Vec<Channel>,
    /// For each channel.
    watchers: Vec<Watchers>,
    codes: Vec<Option<Code>>,
    /// Kinds of read that need a channel before the next wave.
    pub unprepared: Vec<ReadKind>,
    outcomes: Vec<Outcome>,
    masked: Vec<TermId>,
    modes: Vec<usize>,
    cells: Vec<TermId>,
    hasher: DefaultHashBuilder,
    record: Record,
}

/// What a wave works on.
pub(crate) struct Wave<'a> {
    pub service: &'a TabledProcedure,
    pub tables: &'a mut Tables,
    pub touched: &'a mut Touched,
    pub runner: &'a mut Runner,
    pub program: &'a Program,
    pub consulted: &'a Consulted,
    pub terms: &'a mut Terms,
}

impl Calls {
    pub fn has_ready(&self) -> bool {
        !self.ready.is_empty()
    }

    /// Takes in new rows of the requests, or of a channel's answers.
    pub fn receive(&mut self, reader: usize, cells: &[TermId], width: usize, is_revising: bool) {
        if reader == REQUESTS {
            self.arguments.extend(cells);
            for _ in 0..cells.len() / width {
                self.ready.push(self.progress.len() as u32);
                self.progress.push(Progress { status: Status::Ready, runs: 0, void_runs: 0, answered: 0 });
            }
            return;
        }
        for row in cells.chunks_exact(width) {
            self.watchers[reader].visit(self.channels[reader].lookup.key_of_row(row), |watcher| {
                let progress = &mut self.progress[watcher.call as usize];
                let was_awaiting = std::mem::take(&mut watcher.awaiting);
                progress.status = match progress.status {
                    Status::Done if is_revising && watcher.run > progress.void_runs => {
                        return self.record.suspects.push(watcher.call);
                    }
                    _ if watcher.run != progress.runs => return,
                    Status::Waiting(missing @ 2..) if was_awaiting => Status::Waiting(missing - 1),
                    Status::Waiting(_) | Status::Done => Status::Ready,
                    Status::Ready => return,
                };
                self.ready.extend((progress.status == Status::Ready).then_some(watcher.call));
            });
        }
    }

    /// Adds a channel, and returns its number.
    pub fn add_channel(&mut self, channel: Channel) -> usize {
        self.codes.push(channel.kind.code());
        self.channels.push(channel);
        self.watchers.push(Watchers::default());
        self.channels.len() - 1
    }

    /// Runs the calls that are ready.
    pub fn run_ready(&mut self, wave: &mut Wave<'_>) -> Result<(), Fault> {
        let mut ready = std::mem::replace(&mut self.ready, std::mem::take(&mut self.spare));
        ready.sort_unstable();
        for (number, batch) in ready.chunks(BATCH).enumerate() {
            if !self.unprepared.is_empty() {
                // The later calls would only find out the same.
                self.ready.extend(&ready[number * BATCH..]);
                break;
            }
            self.run(batch, false, wave)?;
        }
        ready.clear();
        self.spare = ready;
        Ok(())
    }

    /// Tells the latest call that still waits that its value will not come. Returns whether there was one.
    pub fn run_stalled(&mut self, wave: &mut Wave<'_>) -> Result<bool, Fault> {
        while let Some(call) = self.waited.pop() {
            if matches!(self.progress[call as usize].status, Status::Waiting(_)) {
                return self.run(&[call], true, wave).map(|()| true);
            }
        }
        Ok(false)
    }

    fn arguments(&self, call: u32, arity: usize) -> &[TermId] {
        &self.arguments[call as usize * arity.max(1)..][..arity]
    }

    fn run(&mut self, batch: &[u32], stalled: bool, wave: &mut Wave<'_>) -> Result<(), Fault> {
        let (attached, terms) = (&*wave.service.attached, &*wave.terms);
        let (signature, arity) = (&attached.signature, attached.signature.arity());
        let (mut masked, mut modes, mut outcomes) =
            (std::mem::take(&mut self.masked), std::mem::take(&mut self.modes), std::mem::take(&mut self.outcomes));
        masked.clear();
        modes.clear();
        for &call in batch {
            let arguments = self.arguments(call, arity);
            let Some(mode) = signature.mode_for(|position| !terms.has_holes(arguments[position])) else {
                let stop = Stop::coded(
                    diagnostic::Code::UNBOUND_ARGUMENT,
                    format!("its modes are {}", signature.describe_modes()),
                );
                return Err(Fault::of_call(attached, arguments, stop, terms));
            };
            call::mask(&signature.modes[mode], arguments, &mut masked);
            modes.push(mode);
        }
        outcomes.resize_with(outcomes.len().max(batch.len()), Outcome::default);
        let consulting = Consulting { program: wave.program, tables: wave.tables, terms, consulted: wave.consulted };
        let definitions = signature.checks_definitions.then_some(consulting);
        let (reads, cache) = (
            Reads { channels: &self.channels, codes: &self.codes, tables: wave.tables, terms, stalled, definitions },
            &wave.runner.cache,
        );
        let service = if let TableId::Derived(requests) = wave.service.requests { requests as u64 } else { 0 };
        let prepared = outcomes.iter_mut().zip(&modes).enumerate().map(|(number, (outcome, &mode))| {
            outcome.clear();
            outcome.ticket = service << 32 | u64::from(batch[number]);
            let (arguments, watch) = (&masked[number * arity..][..arity], &wave.runner.watch);
            Call { terms, arguments, mode, reader: Some(&reads), cache, watch, outcome }
        });
        let mut calls: SmallVec<[Call<'_>; 4]> = prepared.collect();
        let started = wave.runner.profiler.is_some().then(|| wave.runner.watch.now());
        let results = match Registry::guard(|| attached.procedure.call_batch(&mut calls)) {
            Ok(results) if results.len() == calls.len() => results,
            Ok(_) => {
                vec![Err(Stop::coded(
                    diagnostic::Code::PROCEDURE_CONTRACT,
                    "`call_batch` must give one result for each call",
                ))]
            }
            // Running the calls singly finds the one to blame.
            Err(panic) => {
                let panics = |call: &mut Call<'_>| {
                    Registry::guard(|| attached.procedure.call_batch(std::slice::from_mut(call))).is_err()
                };
                let culprit = batch[calls.iter_mut().position(panics).unwrap_or(0)];
                return Err(Fault::of_call(
                    attached,
                    self.arguments(culprit, arity),
                    Stop::coded(diagnostic::Code::PLUGIN_PANIC, panic),
                    terms,
                ));
            }
        };
        drop(calls);
        wave.runner.watch.check_room(wave.terms.growth())?;
        self.record.is_untraceable |= wave.runner.cache.take_use() && !signature.reads_for_itself;
        if let (Some(profiler), Some(started)) = (&mut wave.runner.profiler, started) {
            profiler.procedure_ran(attached, batch.len(), wave.runner.watch.since(started));
        }
        for (((&call, result), outcome), &mode) in batch.iter().zip(results).zip(&mut outcomes).zip(&modes) {
            // Whatever a call makes of a read that had to wait, it has not seen all that it asked for.
            let result = if outcome.has_waited(stalled) {
                if result.is_ok() {
                    wave.runner.cache.clear();
                }
                Err(Stop::Waiting)
            } else {
                result
            };
            self.record(call, mode, result, outcome, wave)?;
        }
        (self.masked, self.modes, self.outcomes) = (masked, modes, outcomes);
        Ok(())
    }

    fn record(
        &mut self,
        call: u32,
        mode: usize,
        result: Result<(), Stop>,
        outcome: &mut Outcome,
        wave: &mut Wave<'_>,
    ) -> Result<(), Fault> {
        let attached = &*wave.service.attached;
        let arguments = SmallVec::<[TermId; 8]>::from_slice(self.arguments(call, attached.signature.arity()));
        let fault = |stop, terms: &Terms| Fault::of_call(attached, &arguments, stop, terms);
        let finished = match result {
            _ if outcome.is_cut => return Err(Error::cancelled().into()),
            Ok(()) => true,
            Err(Stop::Waiting) => false,
            Err(stop) => return Err(fault(stop, wave.terms)),
        };
        self.progress[call as usize].runs += 1;
        self.record.is_untraceable |= std::mem::take(&mut outcome.relies_on_cache);
        self.record.note_reads(&mut outcome.keys_read, call);
        let (mut repeats, mut missing) = (false, 0);
        for need in outcome.needs.drain(..) {
            repeats |= matches!(need, Need::Prepare { .. } | Need::Ask { .. } | Need::Intern(_));
            missing += u32::from(matches!(need, Need::Watch { found: 0, .. }));
            self.meet(need, &outcome.patterns, call, wave).map_err(|stop| fault(stop, wave.terms))?;
        }
        let progress = &mut self.progress[call as usize];
        if finished {
            wave.runner.notes.append(&mut outcome.notes);
            self.cells.clear();
            let (instances, is_false) = call::instances(
                attached,
                mode,
                &arguments,
                outcome,
                &mut Store::Exclusive(wave.terms),
                &wave.runner.watch,
                &mut self.cells,
            )?;
            let rows = self.cells.chunks(arguments.len().max(1)).map(|row| self.hasher.hash_one(row));
            let fingerprint = rows.fold(instances as u64 * 2 + u64::from(is_false), u64::wrapping_add);
            if ![0, fingerprint].contains(&progress.answered) {
                return Err(fault(
                    Stop::coded(
                        diagnostic::Code::PROCEDURE_CONTRACT,
                        "a value that it read has changed since it answered",
                    ),
                    wave.terms,
                ));
            }
            (progress.status, progress.answered) = (Status::Done, fingerprint);
            if instances > 0 {
                self.record.note_answer(&arguments, wave.terms);
                wave.touched.offer(wave.service.affirmed, &self.cells, wave.tables, wave.terms);
            } else if is_false && !arguments.iter().any(|&argument| wave.terms.has_holes(argument)) {
                wave.touched.offer(wave.service.denied, &arguments, wave.tables, wave.terms);
            }
        } else if repeats {
            progress.status = Status::Ready;
            self.ready.push(call);
        } else if missing > 0 {
            progress.status = Status::Waiting(missing);
            self.waited.push(call);
        } else {
            return Err(fault(Stop::Waiting, wave.terms));
        }
        outcome.notes.clear();
        Ok(())
    }

    fn meet(&mut self, need: Need, patterns: &[TermId], call: u32, wave: &mut Wave<'_>) -> Result<(), Stop> {
        let signature = &wave.service.attached.signature;
        let mut intern = |arguments: &[Argument]| {
            arguments.iter().map(|argument| argument.intern(wave.terms)).collect::<Result<Vec<_>, _>>()
        };
        let (number, pattern, found) = match need {
            Need::Refine(arguments) if arguments.len() != signature.arity() => {
                return Err(Stop::coded(
                    diagnostic::Code::PROCEDURE_CONTRACT,
                    "a refined call must have every argument",
                ));
            }
            Need::Refine(arguments) => {
                let request = intern(&arguments)?;
                wave.touched.offer(wave.service.requests, &request, wave.tables, wave.terms);
                return Ok(());
            }
            Need::Intern(argument) => return Ok(argument.intern(wave.terms).map(drop)?),
            Need::Prepare { subject, complete, arguments } => {
                let subject = *subject;
                if !signature.declares(subject.as_ref().map(String::as_str), arguments.len()) {
                    return Err(Stop::coded(
                        diagnostic::Code::PROCEDURE_CONTRACT,
                        match subject {
                            Subject::Predicate(name) | Subject::Negation(name) => {
                                format!("it reads {name}/{}, but its signature does not say so", arguments.len())
                            }
                            Subject::Alternatives => {
                                "it reads alternatives, but its signature does not say so".to_owned()
                            }
                        },
                    ));
                }
                let shapes =
                    intern(&arguments)?.into_iter().map(|term| Adornment::of_term(term, wave.terms, &mut Vec::new()));
                let kind = ReadKind { subject, complete, shapes: shapes.collect() };
                if !self
                    .channels
                    .iter()
                    .map(|channel| &channel.kind)
                    .chain(&self.unprepared)
                    .any(|known| *known == kind)
                {
                    self.unprepared.push(kind);
                }
                return Ok(());
            }
            Need::Ask { channel, pattern } => (channel, pattern, None),
            Need::Watch { channel, pattern, found } => (channel, pattern, Some(found)),
        };
        let channel = &self.channels[number];
        let arguments = channel.arguments(&patterns[pattern], wave.terms);
        if let Some(found) = found {
            let watcher = Watcher { call, run: self.progress[call as usize].runs, awaiting: found == 0 };
            self.watchers[number].add(channel.lookup.key(&arguments), watcher);
        }
        if let (None | Some(0), Some((table, row))) = (found, channel.lookup.demand(&arguments)) {
            wave.touched.offer(table, &row, wave.tables, wave.terms);
        }
        Ok(())
    }
}
