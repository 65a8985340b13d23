//! Answers queries, and decides when what was derived before can be kept.

use std::sync::Arc;

use hashbrown::HashMap;
use smallvec::SmallVec;

use super::channel::{Channel, ReadKind};
use super::fault::Fault;
use super::fixpoint::{Fixpoint, Halt};
use super::lookup::Lookup;
use super::profile::Profiler;
use super::storage::Table;
use crate::compile::{
    Component, Context, GoalId, Goals, Key, Name, Need, Node, PredicateId, Program, Query, Schedule, Shape, Strategy,
    TableId, Withdrawn,
};
use crate::diagnostic::{Diagnostic, Error, ErrorKind};
use crate::procedure::{States, Subject};
use crate::term::{TermId, Terms};
use crate::watch::Watch;

/// The rounds that a gamble gets at first. They double each time that it is reversed.
const FIRST_ROUNDS: usize = 1024;

/// Where some rows are enough, a stage may make this many before the answers are counted. That doubles each time.
const FIRST_ALLOWANCE: usize = 1 << 16;

/// The first slice of rounds for a proof's requests, in which most recursions that do end will.
const PATIENT_SLICE: usize = 64;

/// The longest slice of rounds, and the most rows in one, for a listing that may be endless.
const SURVEY_ROUNDS: usize = 1 << 13;
const SURVEY_ROWS: usize = 1 << 20;

/// About how many stages the schedules that are kept for later questions may have in all.
const MOST_KEPT_STAGES: usize = 1 << 17;

/// For each argument, whether it has a value.
type Known = SmallVec<[bool; 8]>;

#[derive(Default)]
pub(crate) struct Engine {
    fixpoint: Fixpoint,
    strategy: Strategy,
    lookups: HashMap<(PredicateId, Known, bool), Arc<Lookup>>,
    schedules: HashMap<GoalId, Arc<Schedule>>,
    /// For each higher-order template, how many values it has been given.
    domains: HashMap<PredicateId, usize>,
}

/// A query's rows.
pub(crate) struct Found<'a> {
    engine: &'a Engine,
    lookup: Arc<Lookup>,
    arguments: Vec<TermId>,
    /// Whether the work stopped short of the fixpoint.
    pub is_partial: bool,
}

impl Found<'_> {
    pub fn count(&self) -> usize {
        self.lookup.count(&self.arguments, &self.engine.fixpoint.tables)
    }

    /// The rows end to end. A predicate with no arguments has one zero for a row.
    pub fn rows(&self) -> Result<Vec<TermId>, Error> {
        let table = &self.engine.fixpoint.tables[self.lookup.answers];
        if self.arguments.iter().all(|&argument| argument == TermId::HOLE) {
            // The caller makes a copy too.
            self.engine.watch().check_room(3 * table.bytes(table.len()))?;
        }
        Ok(self.rows_for(&self.arguments))
    }

    /// The rows for one of several requests.
    pub fn rows_for(&self, request: &[TermId]) -> Vec<TermId> {
        let mut cells = Vec::new();
        self.lookup.rows(request, &self.engine.fixpoint.tables, &mut cells);
        cells
    }
}

/// Lookups in one predicate that all know the same arguments.
pub(crate) struct Requests<'r> {
    pub predicate: PredicateId,
    pub known: &'r [bool],
    /// Each one's arguments, end to end.
    pub arguments: Vec<TermId>,
}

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
    /// The gamble of the stage that is running.
    running: Option<Component>,
    rounds: HashMap<Component, usize>,
    /// Those that have met this limit in one direction, and now run to the end in the other.
    decided: HashMap<Component, Fault>,
}

impl Engine {
    /// How many rows rules have derived so far, demands included.
    pub fn derived_rows(&self) -> usize {
        self.fixpoint.derived_rows
    }

    pub fn profiler(&mut self) -> &mut Option<Profiler> {
        &mut self.fixpoint.runner.profiler
    }

    pub fn watch(&self) -> &Watch {
        &self.fixpoint.runner.watch
    }

    /// Gives the evaluator what its knowledge base has for procedures and for stopping.
    pub fn equip(&mut self, watch: &Watch, states: &States) {
        (self.fixpoint.runner.watch, self.fixpoint.runner.cache.states) = (watch.clone(), states.clone());
    }

    pub fn take_notes(&mut self) -> Vec<Diagnostic> {
        std::mem::take(&mut self.fixpoint.runner.notes)
    }

    /// Forgets all that was derived.
    pub fn reset(&mut self) {
        self.fixpoint.reset();
        self.lookups.clear();
        self.schedules.clear();
        self.domains.clear();
    }

    /// Whether nothing is left of earlier queries.
    pub fn is_fresh(&self) -> bool {
        self.lookups.is_empty()
    }

    /// Derives a query's rows, or at least `enough` of them. After a fault, all that was derived is forgotten.
    pub fn solve(
        &mut self,
        query: &Query,
        enough: Option<usize>,
        program: &mut Program,
        terms: &mut Terms,
    ) -> Result<Found<'_>, Fault> {
        self.instantiate_templates(query.predicate, program, terms)?;
        self.solve_first_order(query.predicate, &query.known, enough, program, terms)
    }

    pub fn instantiate_templates(
        &mut self,
        goal: PredicateId,
        program: &mut Program,
        terms: &mut Terms,
    ) -> Result<(), Fault> {
        loop {
            let mut is_complete = true;
            program.wake(terms)?;
            for template in program.templates_for(goal) {
                let mut values = None;
                // A domain that can't be listed falls back on every predicate, which is only slower.
                let domain = program.domain(template);
                self.take_changes(program, terms)?;
                if let Some(domain) = domain
                    && self.can_list(domain, program, terms)
                    && let Ok(found) = self.solve_first_order(domain, &[None], None, program, terms)
                {
                    let (count, seen) = (found.count(), found.engine.domains.get(&domain).copied());
                    values = Some(if seen == Some(count) { Vec::new() } else { found.rows()? });
                    self.domains.insert(domain, count);
                }
                is_complete &= !program.instantiate(template, values.as_deref(), terms)?;
            }
            if is_complete {
                return Ok(());
            }
        }
    }

    /// Whether all of a predicate's rows can be listed without an error or an endless search.
    pub fn can_list(&mut self, predicate: PredicateId, program: &Program, terms: &Terms) -> bool {
        self.judge(predicate, program, terms, Goals::can_list)
    }

    /// Whether all of a predicate can be derived, at a cost that the facts bound.
    pub fn is_benign(&mut self, predicate: PredicateId, program: &Program, terms: &Terms) -> bool {
        self.judge(predicate, program, terms, Goals::is_benign)
    }

    /// Whether listing all of a predicate's rows may never end.
    pub fn may_be_endless(&mut self, predicate: PredicateId, program: &Program, terms: &Terms) -> bool {
        self.judge(predicate, program, terms, |goals, predicate, context| {
            Ok(!goals.is_benign(predicate, context)? && goals.may_be_endless(predicate))
        })
    }

    fn judge(
        &mut self,
        predicate: PredicateId,
        program: &Program,
        terms: &Terms,
        test: fn(&mut Goals, PredicateId, Context<'_>) -> Result<bool, Error>,
    ) -> bool {
        let context = Context {
            predicates: &program.predicates,
            terms,
            strategy: &self.strategy,
            statistics: &self.fixpoint.tables,
        };
        test(&mut self.fixpoint.goals, predicate, context).inspect_err(|_| self.reset()).unwrap_or(false)
    }

    fn solve_first_order(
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
        if self.is_benign(requests.predicate, program, terms) {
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
        let Requests { predicate, known, arguments } = requests;
        loop {
            effort.running = None;
            let lookup = self.lookup(predicate, known, effort.is_question, program, terms);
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
            let reversed = match (attempt, effort.running) {
                (Ok((lookup, is_partial)), _) => return Ok(Found { engine: self, lookup, arguments, is_partial }),
                (Err(Halt::Unprepared(service)), _) => {
                    self.prepare_reads(service, program, terms).inspect_err(|_| self.reset())?;
                    continue;
                }
                (Err(Halt::Revised), _) => continue,
                (Err(Halt::Stale), _) => {
                    self.reset();
                    continue;
                }
                (Err(Halt::OutOfRounds(gamble)), _) => gamble,
                (Err(Halt::Fault(fault)), Some(gamble))
                    if fault.error.kind() == ErrorKind::Limit && !effort.decided.contains_key(&gamble) =>
                {
                    effort.decided.insert(gamble, fault);
                    gamble
                }
                (Err(Halt::Fault(fault)), gamble) => {
                    self.reset();
                    self.strategy.clear();
                    // The first limit is the one that stopped the likelier direction.
                    let first = gamble.and_then(|gamble| effort.decided.remove(&gamble));
                    return Err(first.filter(|_| fault.error.kind() == ErrorKind::Limit).unwrap_or(fault));
                }
            };
            *effort.rounds.entry(reversed).or_insert(FIRST_ROUNDS) *= 2;
            if !self.strategy.remove(&reversed) {
                self.strategy.insert(reversed);
            }
            self.reset();
        }
    }

    /// Runs the stages, and returns whether to their end. If some rows are enough, they take turns in growing slices of rounds.
    fn attempt(
        &mut self,
        lookup: &Lookup,
        arguments: &[TermId],
        arity: usize,
        effort: &mut Effort,
        program: &Program,
        terms: &mut Terms,
    ) -> Result<bool, Halt> {
        let schedule = self.schedule(lookup.goal, program, terms)?;
        let requests = arguments.chunks(arity.max(1)).chain((arity == 0).then_some(arguments));
        for (table, row) in requests.clone().filter_map(|request| lookup.demand(request)) {
            if !self.fixpoint.tables[table].index(0).contains(&row) {
                self.fixpoint.touched.offer(table, &row, &mut self.fixpoint.tables, terms);
            }
        }
        self.fixpoint.deliver_all(terms);
        let (mut slice, mut allowance) =
            (effort.enough.map_or(usize::MAX, |_| effort.patience.map_or(1, |_| PATIENT_SLICE)), FIRST_ALLOWANCE);
        loop {
            let (mut is_complete, mut is_cut) = (true, false);
            for stage in &schedule.stages {
                effort.running = stage.gamble;
                let gamble = stage.gamble.filter(|gamble| !effort.decided.contains_key(gamble));
                let allowed = gamble.map_or(usize::MAX, |gamble| *effort.rounds.get(&gamble).unwrap_or(&FIRST_ROUNDS));
                let rounds = if stage.must_finish { allowed } else { allowed.min(slice) };
                self.fixpoint.runner.allowance = (effort.enough.is_some() && !stage.must_finish).then_some(allowance);
                let finished = self.fixpoint.run(stage, rounds, terms)?;
                is_cut |= self.fixpoint.is_cut;
                match (finished, gamble) {
                    (false, Some(gamble)) if rounds == allowed && !self.fixpoint.is_cut => {
                        return Err(Halt::OutOfRounds(gamble));
                    }
                    (finished, _) => is_complete &= finished,
                }
            }
            let has = |enough| requests.clone().all(|request| lookup.count(request, &self.fixpoint.tables) >= enough);
            if is_complete
                || effort.enough.is_some_and(has)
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

    /// Stores the new facts. It starts afresh if there are new rules, which the compiled ones don't know of.
    pub fn take_changes(&mut self, program: &mut Program, terms: &mut Terms) -> Result<(), Error> {
        program.wake(terms)?;
        let is_redefined = program.redefined.drain(..).any(|predicate| self.fixpoint.goals.rest_on(predicate));
        if is_redefined || !program.emptied.is_empty() || self.fixpoint.is_worn() {
            self.reset();
        }
        self.fixpoint.catch_up_with(&program.predicates);
        for predicate in program.emptied.drain(..) {
            let table = &mut self.fixpoint.tables[TableId::Facts(predicate)];
            *table = Table::new(table.width(), None);
        }
        self.fixpoint.revision.spent = 0;
        if program.new_facts.keys().any(|predicate| self.fixpoint.sensitive.contains(predicate))
            && self.fixpoint.begin_revision(terms).is_err()
        {
            self.reset();
        }
        for (predicate, cells) in program.new_facts.drain().filter(|(_, cells)| !cells.is_empty()) {
            self.fixpoint.touched.offer(TableId::Facts(predicate), &cells, &mut self.fixpoint.tables, terms);
        }
        self.fixpoint.deliver_all(terms);
        Ok(())
    }

    /// Takes out facts and rules, and all that rested only on them.
    pub fn withdraw(&mut self, withdrawn: &Withdrawn, terms: &mut Terms) {
        let sensitive = &self.fixpoint.sensitive;
        let is_sensitive = withdrawn.rows.keys().any(|predicate| sensitive.contains(predicate))
            || withdrawn.has_clauses() && !sensitive.is_empty();
        let begun = if is_sensitive { self.fixpoint.begin_revision(terms) } else { Ok(()) };
        if begun.and_then(|()| self.fixpoint.withdraw(withdrawn, terms)).is_err() {
            self.reset();
            for (&predicate, cells) in &withdrawn.rows {
                self.fixpoint.tables[TableId::Facts(predicate)].remove_any(cells);
            }
        }
    }

    fn whole(&self, predicate: PredicateId, program: &Program) -> Option<Arc<Lookup>> {
        self.lookups.get(&(predicate, Known::from_elem(false, program.predicates[predicate].key.arity), true)).cloned()
    }

    /// Starts to record the changes to a predicate that has just been asked for in full.
    pub fn start_journal(&mut self, predicate: PredicateId, program: &Program) {
        if let Some(lookup) = self.whole(predicate, program) {
            self.fixpoint.tables[lookup.answers].journal = Some(HashMap::new());
        }
    }

    /// The rows that it has gained since, unless there was a fresh start.
    pub fn take_news(&mut self, predicate: PredicateId, program: &Program) -> Option<Vec<TermId>> {
        let lookup = self.whole(predicate, program)?;
        let table = &mut self.fixpoint.tables[lookup.answers];
        let mut cells = table.take_news()?;
        lookup.rearrange(&mut cells, table.width());
        Some(cells)
    }

    /// The stored facts of a predicate that start with `prefix`, end to end.
    pub fn facts(&self, predicate: PredicateId, prefix: &[TermId]) -> Vec<TermId> {
        let mut cells = Vec::new();
        self.fixpoint
            .tables
            .facts
            .get(predicate.0)
            .into_iter()
            .for_each(|table| table.index(0).collect(prefix, &mut cells));
        cells
    }

    /// An engine that shares the stored facts, and has derived nothing.
    pub fn fork(&self) -> Self {
        let mut fork = Self::default();
        fork.fixpoint.tables.facts = self.fixpoint.tables.facts.iter().map(Table::fork).collect();
        fork
    }

    fn lookup(
        &mut self,
        predicate: PredicateId,
        known: &[bool],
        rare: bool,
        program: &Program,
        terms: &Terms,
    ) -> Result<Arc<Lookup>, Fault> {
        let key = (predicate, SmallVec::from_slice(known), rare);
        if let Some(lookup) = self.lookups.get(&key) {
            return Ok(Arc::clone(lookup));
        }
        self.fixpoint.catch_up_with(&program.predicates);
        let context = Context {
            predicates: &program.predicates,
            terms,
            strategy: &self.strategy,
            statistics: &self.fixpoint.tables,
        };
        let access = self.fixpoint.goals.access(predicate, known, rare, context)?;
        self.fixpoint.catch_up_with(&program.predicates);
        let lookup = Arc::new(Lookup::new(access, known, &mut self.fixpoint.tables));
        self.lookups.insert(key, Arc::clone(&lookup));
        Ok(lookup)
    }

    fn schedule(&mut self, goal: GoalId, program: &Program, terms: &Terms) -> Result<Arc<Schedule>, Fault> {
        if let Some(schedule) = self.schedules.get(&goal) {
            return Ok(Arc::clone(schedule));
        }
        let context = Context {
            predicates: &program.predicates,
            terms,
            strategy: &self.strategy,
            statistics: &self.fixpoint.tables,
        };
        let schedule = Arc::new(self.fixpoint.goals.schedule(goal, context)?);
        self.fixpoint.sensitive.extend(&schedule.sensitive);
        if self.schedules.len() * schedule.stages.len() > MOST_KEPT_STAGES {
            self.schedules.clear();
        }
        self.schedules.insert(goal, Arc::clone(&schedule));
        Ok(schedule)
    }

    /// Gives a service a channel for each kind of read that its calls have tried.
    fn prepare_reads(&mut self, service: usize, program: &mut Program, terms: &mut Terms) -> Result<(), Fault> {
        self.schedules.clear();
        for kind in std::mem::take(&mut self.fixpoint.services[service].unprepared) {
            let ReadKind { subject, complete, shapes } = &kind;
            let name = match subject {
                Subject::Predicate(name) => Name::User(terms.text(name)?),
                Subject::Alternatives => Name::Alternatives,
            };
            let predicate =
                program.reader(Key::positive(name, shapes.len()), shapes, &self.fixpoint.goals.services[service].site);
            let key = program.predicates[predicate].key;
            let extra = (key.name == Name::Helper).then_some(key.arity - shapes.len());
            let known: Vec<bool> = match extra {
                Some(extra) => (0..key.arity).map(|position| position < extra).collect(),
                None => shapes.iter().map(|shape| *shape == Shape::Bound).collect(),
            };
            let lookup = self.lookup(predicate, &known, false, program, terms)?;
            let Fixpoint { goals, tables, services, .. } = &mut self.fixpoint;
            goals.add_read(service, lookup.goal, if *complete { Need::Complete } else { Need::Value });
            let (answers, is_complete) = (lookup.answers, *complete);
            let channel = services[service].add_channel(Channel { kind, lookup, extra: extra.unwrap_or(0) });
            let Table { readers, wary, .. } = &mut tables[answers];
            if is_complete { wary } else { readers }.push((Node::Service(service), channel));
        }
        Ok(())
    }
}
