//! Runs a query's stages for as long as its answers need, and reverses the gambles that go badly.

use std::sync::Arc;

use super::speculation::{Budget, Turns};
use super::{Evaluator, Found, Known, Requests};
use crate::compile::{AccessHint, GoalId, PredicateId, Program, Reversals, Schedule};
use crate::diagnostic::ErrorKind;
use crate::eval::fault::Fault;
use crate::eval::fixpoint::{Fixpoint, Halt};
use crate::eval::lookup::Lookup;
use crate::eval::storage::Tables;
use crate::term::{TermId, Terms};

/// Where some rows are enough, a stage may make this many before the answers are counted. That doubles each time.
const FIRST_ALLOWANCE: usize = 1 << 16;

/// The first slice of rounds for a proof's requests, in which most recursions that do end will.
const PATIENT_SLICE: usize = 64;

/// The longest slice of rounds, and the most rows in one, for a listing that may be endless.
const SURVEY_ROUNDS: usize = 1 << 13;
const SURVEY_ROWS: usize = 1 << 20;

/// About how many stages the schedules that are kept for later questions may have in all.
const MOST_KEPT_STAGES: usize = 1 << 17;

/// How far one query must go, and how each gamble has gone in it.
#[derive(Default)]
struct Effort {
    /// With this many rows found, the rest are not wanted.
    enough: Option<usize>,
    /// Whether the requests are the user's own questions, which are few beside a rule's.
    is_question: bool,
    /// The longest slice of rounds to try on a recursion that may be endless.
    patience: Option<usize>,
    /// Whether every row is wanted, for as long as the patience lasts.
    wants_all: bool,
    turns: Vec<Turns>,
    /// Which of those the running stage has.
    running: Option<usize>,
}

impl Effort {
    /// Starts on a stage with these gambles, and returns how far it may go.
    fn begin(&mut self, gambles: &Reversals, strategy: &Reversals) -> Budget {
        self.running = None;
        if gambles.is_empty() {
            return Budget::UNLIMITED;
        }
        let known = self.turns.iter().position(|turns| !turns.statements.is_disjoint(gambles));
        let number = *self.running.insert(known.unwrap_or(self.turns.len()));
        self.turns.extend(known.is_none().then(Turns::new));
        self.turns[number].statements.extend(gambles);
        self.turns[number].budget(strategy)
    }
}

impl Evaluator {
    pub(super) fn solve_first_order(
        &mut self,
        predicate: PredicateId,
        known: &[Option<TermId>],
        enough: Option<usize>,
        program: &mut Program,
        terms: &mut Terms,
    ) -> Result<Found<'_>, Fault> {
        let arguments = known.iter().map(|value| value.unwrap_or(TermId::HOLE)).collect();
        let known: Known = known.iter().map(Option::is_some).collect();
        let effort = Effort { enough, is_question: true, ..Effort::default() };
        self.work(Requests { predicate, known: &known, arguments }, effort, program, terms)
    }

    /// Derives the rows for many requests at once, in a predicate that a question has already needed
    /// the rules for. A recursion that may be endless is left when each request has a row, or after about `patience` rounds.
    pub fn solve_all(
        &mut self,
        requests: Requests<'_>,
        patience: usize,
        program: &mut Program,
        terms: &mut Terms,
    ) -> Result<Found<'_>, Fault> {
        self.work(requests, Effort { patience: Some(patience), ..Effort::default() }, program, terms)
    }

    /// Derives those rows of a predicate that bounded work finds.
    pub fn survey(
        &mut self,
        predicate: PredicateId,
        program: &mut Program,
        terms: &mut Terms,
    ) -> Result<Found<'_>, Fault> {
        self.instantiate_templates(predicate, program, terms)?;
        let arity = program.predicates[predicate].key.arity;
        let requests = Requests { predicate, known: &vec![false; arity], arguments: vec![TermId::HOLE; arity] };
        let effort = Effort { patience: Some(SURVEY_ROUNDS), wants_all: true, is_question: true, ..Effort::default() };
        self.work(requests, effort, program, terms)
    }

    /// Derives the rows for questions that are about to be asked, if that is harmless.
    pub fn prefetch(&mut self, requests: Requests<'_>, program: &mut Program, terms: &mut Terms) -> Result<(), Fault> {
        self.instantiate_templates(requests.predicate, program, terms)?;
        self.take_changes(program, terms)?;
        if self.is_materializable(requests.predicate, program, terms) {
            self.work(requests, Effort { is_question: true, ..Effort::default() }, program, terms)?;
        }
        Ok(())
    }

    fn work(
        &mut self,
        requests: Requests<'_>,
        mut effort: Effort,
        program: &mut Program,
        terms: &mut Terms,
    ) -> Result<Found<'_>, Fault> {
        self.take_changes(program, terms)?;
        let traffic = if effort.is_question { self.traffic(&requests, program) } else { AccessHint::default() };
        let Requests { predicate, known, arguments } = requests;
        loop {
            effort.running = None;
            let lookup = self.lookup(predicate, known, traffic, program, terms);
            let mark = terms.mark();
            let attempt = lookup.map_err(Halt::from).and_then(|lookup| {
                if (effort.patience.is_some() || !known.contains(&false))
                    && self.fixpoint.goals.may_be_endless(predicate)
                {
                    effort.enough = Some(if effort.wants_all { usize::MAX } else { 1 });
                }
                // Until a revision has run its course, some of the rows may be wrong.
                if effort.enough.is_some() && self.fixpoint.revision.is_on {
                    return Err(Halt::Stale);
                }
                let is_complete = self.attempt(&lookup, &arguments, known.len(), &mut effort, program, terms)?;
                Ok((lookup, !is_complete))
            });
            // Only the tables, which are about to be forgotten, hold the terms that a runaway has built.
            if matches!(&attempt, Err(Halt::Fault(fault)) if fault.error.kind() != ErrorKind::Input && fault.cited.is_empty())
            {
                terms.roll_back(mark);
            }
            let limit = match attempt {
                Ok((lookup, is_partial)) => return Ok(Found { evaluator: self, lookup, arguments, is_partial }),
                Err(Halt::Unprepared(service)) => {
                    self.prepare_reads(service, program, terms).inspect_err(|_| self.reset())?;
                    continue;
                }
                Err(Halt::Revised) => continue,
                Err(Halt::Stale) => {
                    self.reset();
                    continue;
                }
                Err(Halt::OutOfTurn) => None,
                Err(Halt::Fault(fault)) if fault.error.kind() == ErrorKind::Limit && effort.running.is_some() => {
                    Some(fault)
                }
                Err(Halt::Fault(fault)) => return Err(self.give_up(fault)),
            };
            self.reset();
            if let Some(turns) = effort.running.map(|running| &mut effort.turns[running])
                && (!turns.pass(&mut self.strategy, limit) || self.watch().check_signals().is_err())
                && let Some(fault) = turns.first_limit.take()
            {
                return Err(self.give_up(fault));
            }
        }
    }

    fn give_up(&mut self, fault: Fault) -> Fault {
        self.reset();
        self.strategy.clear();
        fault
    }

    /// Makes the requests and works on them, and returns whether to the end.
    fn attempt(
        &mut self,
        lookup: &Lookup,
        arguments: &[TermId],
        arity: usize,
        effort: &mut Effort,
        program: &Program,
        terms: &mut Terms,
    ) -> Result<bool, Halt> {
        let requests = arguments.chunks(arity.max(1)).chain((arity == 0).then_some(arguments));
        for (table, row) in requests.clone().filter_map(|request| lookup.demand(request)) {
            if !self.fixpoint.tables[table].index(0).contains(&row) {
                self.fixpoint.touched.offer(table, &row, &mut self.fixpoint.tables, terms);
            }
        }
        self.fixpoint.deliver_all(terms);
        while !self.fixpoint.settled.has(lookup.goal) {
            let schedule = self.schedule(lookup.goal, program, terms)?;
            let has = |enough, tables: &Tables| requests.clone().all(|request| lookup.count(request, tables) >= enough);
            let is_complete = self.run_stages(&schedule, has, effort, program, terms);
            let Fixpoint { settled, goals, revision, .. } = &mut self.fixpoint;
            if !matches!(is_complete, Ok(true)) {
                settled.clear();
                return is_complete;
            }
            if schedule.assumed.iter().all(|&goal| settled.has(goal)) {
                // Late rows give work that nobody is told of.
                schedule.settles.iter().filter(|_| !revision.is_on).for_each(|&goal| settled.add(goal, goals));
                break;
            }
        }
        Ok(true)
    }

    /// Returns whether the stages ran to their end. If some rows are enough, they take turns in growing slices of rounds.
    fn run_stages(
        &mut self,
        schedule: &Schedule,
        has: impl Fn(usize, &Tables) -> bool,
        effort: &mut Effort,
        program: &Program,
        terms: &mut Terms,
    ) -> Result<bool, Halt> {
        let (mut slice, mut allowance) =
            (effort.enough.map_or(usize::MAX, |_| effort.patience.map_or(1, |_| PATIENT_SLICE)), FIRST_ALLOWANCE);
        loop {
            let (mut is_complete, mut is_cut) = (true, false);
            for stage in &schedule.stages {
                let budget = effort.begin(&stage.speculative, &self.strategy);
                let rounds = if stage.must_finish { budget.rounds } else { budget.rounds.min(slice) };
                let wanted = (effort.enough.is_some() && !stage.must_finish).then_some(allowance);
                let rows = wanted.into_iter().chain(budget.rows).min();
                self.fixpoint.runner.allowance = rows;
                let finished = self.fixpoint.run(stage, rounds, program, terms)?;
                let is_spent = if self.fixpoint.is_cut { rows == budget.rows } else { rounds == budget.rounds };
                if !finished && is_spent && effort.running.is_some() {
                    return Err(Halt::OutOfTurn);
                }
                is_cut |= self.fixpoint.is_cut;
                is_complete &= finished;
            }
            if is_complete
                || effort.enough.is_some_and(|enough| has(enough, &self.fixpoint.tables))
                || effort.patience.is_some_and(|patience| slice >= patience)
                || effort.wants_all && is_cut && allowance >= SURVEY_ROWS
            {
                return Ok(is_complete);
            }
            if is_cut {
                allowance = allowance.saturating_mul(2);
            } else {
                slice = slice.saturating_add(slice.div_ceil(4));
            }
        }
    }

    /// Once a goal's schedule has assumed too much, it gets the whole one.
    pub(super) fn schedule(&mut self, goal: GoalId, program: &Program, terms: &Terms) -> Result<Arc<Schedule>, Fault> {
        let (settled, mut may_assume) = (&self.fixpoint.settled, true);
        if let Some(schedule) = self.schedules.get(&goal) {
            may_assume = schedule.assumed.iter().all(|&assumed| settled.has(assumed));
            if may_assume {
                return Ok(Arc::clone(schedule));
            }
        }
        let context = program.environment(terms, &self.strategy, &self.fixpoint.tables);
        let schedule =
            Arc::new(self.fixpoint.goals.schedule(goal, |other| may_assume && settled.has(other), context)?);
        self.fixpoint.sensitive.extend(&schedule.sensitive);
        if self.schedules.len() * schedule.stages.len() > MOST_KEPT_STAGES {
            self.schedules.clear();
        }
        self.schedules.insert(goal, Arc::clone(&schedule));
        Ok(schedule)
    }
}
