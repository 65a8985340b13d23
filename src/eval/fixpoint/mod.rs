//! The semi-naive loop.
//!
//! In a round, each table that was offered rows keeps the new ones, and each rule of the running
//! stage that reads such a table runs on just those. Any other rule gets them in its inbox, for when
//! a question next needs it, so later facts and later questions cost only what they add.

mod blame;
mod dred;
mod improving_cycle;
mod invalidate;
mod up_to_date;

use hashbrown::HashSet;

use self::blame::{Growth, Output};
use self::dred::Revision;
use self::up_to_date::Settled;
use super::fault::Fault;
use super::storage::{PARALLEL_ROWS, Table, Tables};
use crate::compile::{Goals, Head, Literal, PredicateId, Predicates, Program, Stage, TableId, Task};
use crate::diagnostic::{Code, Error};
use crate::eval::exec::runner::{Plans, Rows, Run, Runner};
use crate::eval::tabling::calls::{Calls, REQUESTS, Wave};
use crate::eval::tabling::definitions::Consulted;
use crate::limits::ROUNDS_PER_FACT;
use crate::term::{TermId, Terms};
use crate::watch::TableEntry;

/// An inbox may always hold this many cells. Past that and an eighth of its table, running the rule
/// afresh is cheap enough.
const INBOX_CELLS: usize = 4096;

/// The watch is checked once in this many rounds.
const CHECKED_ROUNDS: usize = 64;

/// The tables that have rows on offer, or rows from the last round.
#[derive(Default)]
pub(crate) struct Touched(Vec<TableId>);

impl Touched {
    fn add(&mut self, id: TableId, tables: &mut Tables) {
        if !std::mem::replace(&mut tables[id].is_touched, true) {
            self.0.push(id);
        }
    }

    /// Offers rows to a table. No cells stand for the one row of no columns.
    pub fn offer(&mut self, id: TableId, cells: &[TermId], tables: &mut Tables, terms: &Terms) {
        tables[id].unshare();
        tables[id].offer(if cells.is_empty() { const { &[TermId(0)] } } else { cells }, terms);
        self.add(id, tables);
    }
}

/// Rows for each of some positions in a rule's body.
#[derive(Default)]
pub(crate) struct Inbox(pub Vec<(usize, Vec<TermId>)>);

impl Inbox {
    pub fn at(&mut self, position: usize) -> &mut Vec<TermId> {
        let slot = self.0.iter().position(|&(other, _)| other == position).unwrap_or_else(|| {
            self.0.push((position, Vec::new()));
            self.0.len() - 1
        });
        &mut self.0[slot].1
    }
}

pub(crate) struct RuleState {
    plans: Plans,
    /// The unseen rows of each atom. `None` means that the rule must run on all rows. After a
    /// revision, it also has the changed rows of complete tables and, past the body, heads to check.
    pub inbox: Option<Inbox>,
    pub has_run: bool,
    pub output: Output,
    is_running: bool,
}

impl RuleState {
    /// Where to put this many more rows of a table, unless running the rule afresh is the cheaper way.
    pub fn room(&mut self, position: usize, rows: usize, table: &Table) -> Option<&mut Vec<TermId>> {
        let most = INBOX_CELLS.max(table.len() * table.width() / 8);
        self.inbox.take_if(|inbox| inbox.at(position).len() + rows * table.width() > most);
        Some(self.inbox.as_mut()?.at(position))
    }
}

/// Why a stage stopped early.
pub(crate) enum Halt {
    Fault(Fault),
    /// This service needs new kinds of read, which changes the schedule.
    Unprepared(usize),
    /// The stage's gambles have used up their turn.
    OutOfTurn,
    /// Rows were taken out, which the rules of earlier stages may have to give again.
    Revised,
    /// Repairing what was derived would cost more than starting afresh.
    Stale,
}

impl From<Fault> for Halt {
    fn from(fault: Fault) -> Self {
        Self::Fault(fault)
    }
}

/// The tables, and how far each rule has got.
#[derive(Default)]
pub(crate) struct Fixpoint {
    pub goals: Goals,
    pub tables: Tables,
    pub touched: Touched,
    pub runner: Runner,
    pub consulted: Consulted,
    pub services: Vec<Calls>,
    /// The predicates whose new facts could make a derived row wrong.
    pub sensitive: HashSet<PredicateId>,
    pub derived_rows: usize,
    /// What the watch counts for the tables, and how many derived rows make a new count due.
    ledger_entry: Option<TableEntry>,
    next_report: usize,
    pub derived_values: usize,
    pub discarded_rules: usize,
    pub growth: Growth,
    /// Whether the runner's allowance has cut a rule short in this run of a stage.
    pub is_cut: bool,
    pub rules: Vec<RuleState>,
    pub revision: Revision,
    pub settled: Settled,
    changed: Vec<TableId>,
    /// The kept tables whose rows go on best first.
    queued: Vec<TableId>,
    cells: Vec<TermId>,
}

impl Fixpoint {
    /// Forgets all that was derived, and keeps the facts.
    pub fn reset(&mut self) {
        let mut facts = std::mem::take(&mut self.tables.facts);
        facts.iter_mut().for_each(|table| (table.readers, table.wary, table.journal) = Default::default());
        let (notes, profiler) = (std::mem::take(&mut self.runner.notes), self.runner.profiler.take());
        let (watch, states) = (self.runner.watch.clone(), self.runner.cache.states.clone());
        *self = Self { derived_rows: self.derived_rows, ..Self::default() };
        watch.note_freed();
        (self.runner.watch, self.runner.cache.states) = (watch, states);
        (self.tables.facts, self.runner.notes, self.runner.profiler) = (facts, notes, profiler);
    }

    /// Makes the tables and the states for whatever the compiler has added.
    pub fn catch_up_with(&mut self, predicates: &Predicates) {
        let Tables { facts, derived } = &mut self.tables;
        let unseen = predicates.ids().skip(facts.len());
        facts.extend(unseen.map(|id| Table::new(predicates[id].key.arity.max(1), None)));
        derived.extend(self.goals.logical.tables[derived.len()..].iter().map(|spec| Table::new(spec.width, spec.best)));
        for (number, rule) in self.goals.logical.rules.iter().enumerate().skip(self.rules.len()) {
            for (position, literal) in rule.body.iter().enumerate() {
                let reader = (Task::Rule(number), position);
                match literal {
                    Literal::Atom(atom) => self.tables[atom.relation].readers.push(reader),
                    Literal::Absent(key) | Literal::Fold { key, .. } => self.tables[key.relation].wary.push(reader),
                    _ => {}
                }
            }
            if let Head::Table(head) = &rule.head {
                self.tables[head.relation].writers.push(number);
            }
            let (plans, output) = (Plans::new(rule), Output::default());
            self.rules.push(RuleState { plans, inbox: None, has_run: false, output, is_running: false });
        }
        for (number, service) in self.goals.procedures.iter().enumerate().skip(self.services.len()) {
            self.tables[service.requests].readers.push((Task::Calls(number), REQUESTS));
            self.services.push(Calls::default());
        }
    }

    /// Runs a stage for at most this many `rounds`, and returns whether it has reached its fixpoint.
    /// If not, the next run goes on from there.
    pub fn run(&mut self, stage: &Stage, rounds: usize, program: &Program, terms: &mut Terms) -> Result<bool, Halt> {
        stage.monotone.iter().for_each(|&rule| self.rules[rule].is_running = true);
        self.growth.start = self.growth.round;
        let result = self.run_rounds(stage, rounds, program, terms).map_err(|halt| match halt {
            Halt::Fault(fault) => self.blame(fault, program, terms).into(),
            other => other,
        });
        stage.monotone.iter().for_each(|&rule| self.rules[rule].is_running = false);
        if matches!(result, Ok(false)) {
            self.deliver_all(terms);
        }
        result
    }

    fn run_rounds(&mut self, stage: &Stage, rounds: usize, program: &Program, terms: &mut Terms) -> Result<bool, Halt> {
        let (mut done, rows_before) = (0, self.derived_rows);
        let is_unhurried = rounds == usize::MAX && self.runner.allowance.is_none();
        self.is_cut = false;
        self.heed_late_rows(stage.monotone.iter().map(|&rule| Task::Rule(rule)), terms)?;
        stage.monotone.iter().try_for_each(|&rule| self.empty_inbox(rule, terms))?;
        loop {
            while self.round(terms)? {
                done += 1;
                self.check_limits(done)?;
                self.look_for_cycles(terms)?;
                self.is_cut |=
                    self.runner.allowance.is_some_and(|allowance| self.derived_rows - rows_before > allowance);
                if done == rounds || self.is_cut {
                    return Ok(false);
                }
                if is_unhurried && self.start_queues() {
                    self.run_queues(terms)?;
                }
            }
            if self.is_cut || !self.run_patient(stage, program, terms)? {
                return Ok(!self.is_cut);
            }
        }
    }

    /// Starts a queue for each kept table that has been improving too often, and returns whether any has one.
    #[inline]
    fn start_queues(&mut self) -> bool {
        let starts = |id: &&TableId| self.tables[**id].leaders().is_some_and(|leaders| leaders.start_queue());
        self.queued.extend(self.changed.iter().filter(starts));
        !self.queued.is_empty()
    }

    /// Runs until the queues are empty. Each key passes through once, so these rounds count towards no limit.
    fn run_queues(&mut self, terms: &mut Terms) -> Result<(), Fault> {
        let mut done = 0;
        while !self.queued.is_empty() {
            self.queued.retain(|&id| self.tables[id].hold_back(terms));
            if self.round(terms)? {
                done = done % CHECKED_ROUNDS + 1;
                self.check_limits(done)?;
            } else {
                self.queued.iter().for_each(|&id| self.touched.add(id, &mut self.tables));
                self.queued.retain(|&id| self.tables[id].release());
            }
        }
        Ok(())
    }

    /// Tells the watch what the tables take, if it counts that.
    pub fn report_bytes(&mut self) {
        let Some(ledger) = self.runner.watch.ledger() else { return };
        let bytes = self.tables.facts.iter().chain(&self.tables.derived).map(Table::held_bytes).sum();
        self.ledger_entry = Some(ledger.enter_tables(bytes));
        // A report visits every table, so the next waits for as many new rows.
        self.next_report = self.derived_rows + self.tables.facts.len() + self.tables.derived.len();
    }

    fn check_limits(&mut self, rounds: usize) -> Result<(), Fault> {
        if self.derived_rows >= self.next_report {
            self.report_bytes();
        }
        let watch = &self.runner.watch;
        if self.runner.kept_rows > watch.limits.derived_facts {
            return Err(Fault::too_many_facts(watch.limits.derived_facts));
        }
        let is_due = rounds % CHECKED_ROUNDS == 1;
        if is_due {
            watch.add_progress(rounds.min(CHECKED_ROUNDS));
            watch.check()?;
        }
        let allowed =
            || watch.limits.rounds + ROUNDS_PER_FACT * self.tables.facts.iter().map(Table::len).sum::<usize>();
        if !is_due || rounds <= watch.limits.rounds || rounds <= allowed() {
            return Ok(());
        }
        let message = format!("a recursion is still growing after the limit of {} rounds", allowed());
        let hint = if self.changed.iter().any(|&id| self.goals.logical.is_selective(id)) {
            "a kept value can improve for ever, as on a cycle of negative cost"
        } else {
            "if the answers are infinite, bound the rule, or ask for a few with `? (n)`; if not, raise --max-rounds"
        };
        Err(Error::new(Code::ENDLESS_RECURSION, message).with_hint(hint).into())
    }

    /// Stores the offered rows while no rule is running, which only fills inboxes and can't fail.
    pub fn deliver_all(&mut self, terms: &mut Terms) {
        while self.round(terms).unwrap_or(false) {}
    }

    /// Ends a round and starts the next. Returns whether any table had new rows.
    pub fn round(&mut self, terms: &mut Terms) -> Result<bool, Fault> {
        self.growth.round += 1;
        let mut changed = std::mem::take(&mut self.changed);
        changed.clear();
        self.touched.0.retain(|&id| {
            let table = &mut self.tables[id];
            let started = self.runner.profiler.is_some().then(|| self.runner.watch.now());
            let added = table.advance();
            if let (Some(profiler), Some(started)) = (&mut self.runner.profiler, started) {
                profiler.table_advanced(id, self.runner.watch.since(started));
            }
            if let TableId::Derived(_) = id {
                self.derived_rows += added;
                self.runner.kept_rows += added;
                self.derived_values += added * table.width();
            }
            changed.extend((added > 0).then_some(id));
            table.is_touched = added > 0;
            added > 0
        });
        for &id in &changed {
            if self.revision.is_on {
                self.note_late_rows(id);
            }
            for reader in 0..self.tables[id].readers.len() {
                match self.tables[id].readers[reader] {
                    (Task::Rule(rule), position) if self.rules[rule].is_running => {
                        self.run_rule(rule, Rows::Recent(position), terms)?
                    }
                    (node, number) => self.deliver(id, node, number),
                }
            }
        }
        self.changed = changed;
        Ok(!self.changed.is_empty())
    }

    fn deliver(&mut self, id: TableId, node: Task, number: usize) {
        let table = &self.tables[id];
        let (batch, rows) = table.recent();
        match node {
            Task::Calls(service) => {
                self.cells.clear();
                table.index(0).unpack(batch, 0..rows, &mut self.cells);
                self.services[service].receive(number, &self.cells, table.width(), self.revision.is_on);
            }
            Task::Rule(rule) => {
                self.settled.stir(rule);
                if let Some(cells) = self.rules[rule].room(number, rows, table) {
                    table.index(0).unpack(batch, 0..rows, cells);
                }
            }
        }
    }

    fn empty_inbox(&mut self, rule: usize, terms: &mut Terms) -> Result<(), Fault> {
        match self.rules[rule].inbox.replace(Inbox::default()) {
            None => self.run_rule(rule, Rows::All, terms),
            Some(Inbox(inbox)) => inbox
                .iter()
                .try_for_each(|(position, cells)| self.run_rule(rule, Rows::Listed(*position, cells), terms)),
        }
    }

    fn run_rule(&mut self, number: usize, rows: Rows<'_>, terms: &mut Terms) -> Result<(), Fault> {
        let (rules, state) = (&self.goals.logical, &mut self.rules[number]);
        state.has_run = true;
        let run = match rows {
            Rows::Listed(position, cells)
                if !matches!(rules.rules[number].body.get(position), Some(Literal::Atom(_))) =>
            {
                let Some(run) = self.revision.rederiving(rules, number, position, cells, &self.tables) else {
                    return Ok(());
                };
                run
            }
            _ => Run { rule: &rules.rules[number], plans: &mut state.plans, rows, sink: None },
        };
        let delta =
            rows.delta().filter(|&position| matches!(rules.rules[number].body.get(position), Some(Literal::Atom(_))));
        let (made, is_cut) = self.runner.run(rules, run, &mut self.tables, terms).inspect_err(|_| {
            let output = &mut self.rules[number].output;
            (output.round, output.delta, self.growth.failed) = (self.growth.round, delta, Some(number));
        })?;
        if is_cut {
            (self.rules[number].inbox, self.is_cut) = (None, true);
        }
        if let (Head::Table(head), 1..) = (&rules.rules[number].head, made) {
            self.touched.add(head.relation, &mut self.tables);
            let output = &mut self.rules[number].output;
            *output = Output { rows: output.rows + made, round: self.growth.round, delta };
            if made >= PARALLEL_ROWS {
                let bytes = self.touched.0.iter().map(|&id| self.tables[id].prospect().0).sum();
                self.runner.watch.check_room(bytes)?;
            }
        }
        Ok(())
    }

    /// Runs the lowest patient node that has work, and returns whether there was one.
    fn run_patient(&mut self, stage: &Stage, program: &Program, terms: &mut Terms) -> Result<bool, Halt> {
        for stratum in &stage.non_monotone {
            self.heed_late_rows(stratum.iter().copied(), terms)?;
            for &node in stratum {
                match node {
                    Task::Rule(rule) if self.rules[rule].inbox.as_ref().is_none_or(|inbox| !inbox.0.is_empty()) => {
                        self.empty_inbox(rule, terms)?;
                    }
                    Task::Calls(service) if !self.services[service].unprepared.is_empty() => {
                        return Err(Halt::Unprepared(service));
                    }
                    Task::Calls(service) if self.services[service].has_ready() => {
                        self.serve(service, program, terms, Calls::run_ready)?
                    }
                    _ => continue,
                }
                return Ok(true);
            }
            for &node in stratum {
                if let Task::Calls(service) = node
                    && self.serve(service, program, terms, Calls::run_stalled)?
                {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    fn serve<T>(
        &mut self,
        number: usize,
        program: &Program,
        terms: &mut Terms,
        work: fn(&mut Calls, &mut Wave<'_>) -> Result<T, Fault>,
    ) -> Result<T, Fault> {
        let Self { goals, tables, touched, runner, services, consulted, .. } = self;
        work(
            &mut services[number],
            &mut Wave { service: &goals.procedures[number], tables, touched, runner, program, consulted, terms },
        )
    }
}
