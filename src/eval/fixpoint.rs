//! The semi-naive loop.
//!
//! In a round, each table that was offered rows keeps the new ones, and each rule of the running
//! stage that reads such a table runs on just those. Any other rule gets them in its inbox, for when
//! a question next needs it, so later facts and later questions cost only what they add.

use std::time::Instant;

use hashbrown::HashSet;

use super::fault::Fault;
use super::runner::{Plans, Rows, Runner};
use super::service::{Calls, REQUESTS, Wave};
use super::storage::{Table, Tables};
use crate::compile::{Component, Goals, Head, Literal, Node, PredicateId, Predicates, Stage, TableId};
use crate::diagnostic::Error;
use crate::limits::{MAX_DERIVED_VALUES, MAX_ROUNDS, ROUNDS_PER_FACT};
use crate::term::{TermId, Terms};

/// An inbox may always hold this many cells. Past that and an eighth of its table, running the rule
/// afresh is cheap enough.
const INBOX_CELLS: usize = 4096;

/// The watch is checked once in this many rounds.
const CHECKED_ROUNDS: usize = 64;

/// The tables that have rows on offer, or rows from the last round.
#[derive(Default)]
pub(super) struct Touched(Vec<TableId>);

impl Touched {
    fn add(&mut self, id: TableId, tables: &mut Tables) {
        if !std::mem::replace(&mut tables[id].is_touched, true) {
            self.0.push(id);
        }
    }

    /// Offers rows to a table. No cells stand for the one row of no columns.
    pub fn offer(&mut self, id: TableId, cells: &[TermId], tables: &mut Tables, terms: &Terms) {
        tables[id].offer(if cells.is_empty() { const { &[TermId(0)] } } else { cells }, terms);
        self.add(id, tables);
    }
}

struct RuleState {
    plans: Plans,
    /// The unseen rows of each atom, by position. `None` means that the rule must run on all rows.
    inbox: Option<Vec<(usize, Vec<TermId>)>>,
    is_running: bool,
}

/// Why a stage stopped early.
pub(super) enum Halt {
    Fault(Fault),
    /// This service needs new kinds of read, which changes the schedule.
    Unprepared(usize),
    /// This gamble has used up its rounds.
    OutOfRounds(Component),
}

impl From<Fault> for Halt {
    fn from(fault: Fault) -> Self {
        Self::Fault(fault)
    }
}

/// The tables, and how far each rule has got.
#[derive(Default)]
pub(super) struct Fixpoint {
    pub goals: Goals,
    pub tables: Tables,
    pub touched: Touched,
    pub runner: Runner,
    pub services: Vec<Calls>,
    /// The predicates whose new facts could make a derived row wrong.
    pub sensitive: HashSet<PredicateId>,
    pub derived_rows: usize,
    derived_values: usize,
    /// The rule that last made rows, which a limit is blamed on.
    growing: Option<usize>,
    /// Whether the runner's allowance has cut a rule short in this run of a stage.
    pub is_cut: bool,
    rules: Vec<RuleState>,
    changed: Vec<TableId>,
    cells: Vec<TermId>,
}

impl Fixpoint {
    /// Forgets all that was derived, and keeps the facts.
    pub fn reset(&mut self) {
        let mut facts = std::mem::take(&mut self.tables.facts);
        facts.iter_mut().for_each(|table| table.readers.clear());
        let (notes, profiler) = (std::mem::take(&mut self.runner.notes), self.runner.profiler.take());
        let watch = self.runner.watch.clone();
        *self = Self { derived_rows: self.derived_rows, ..Self::default() };
        self.runner.watch = watch;
        (self.tables.facts, self.runner.notes, self.runner.profiler) = (facts, notes, profiler);
    }

    /// Makes the tables and the states for whatever the compiler has added.
    pub fn catch_up_with(&mut self, predicates: &Predicates) {
        let Tables { facts, derived } = &mut self.tables;
        let unseen = predicates.ids().skip(facts.len());
        facts.extend(unseen.map(|id| Table::new(predicates[id].key.arity.max(1), None)));
        derived.extend(self.goals.program.tables[derived.len()..].iter().map(|spec| Table::new(spec.width, spec.best)));
        for (number, rule) in self.goals.program.rules.iter().enumerate().skip(self.rules.len()) {
            for (position, literal) in rule.body.iter().enumerate() {
                if let Literal::Atom(atom) = literal {
                    self.tables[atom.relation].readers.push((Node::Rule(number), position));
                }
            }
            self.rules.push(RuleState { plans: Plans::new(rule), inbox: None, is_running: false });
        }
        for (number, service) in self.goals.services.iter().enumerate().skip(self.services.len()) {
            self.tables[service.requests].readers.push((Node::Service(number), REQUESTS));
            self.services.push(Calls::default());
        }
    }

    /// Runs a stage for at most this many `rounds`, and returns whether it has reached its fixpoint.
    /// If not, the next run goes on from there.
    pub fn run(&mut self, stage: &Stage, rounds: usize, terms: &mut Terms) -> Result<bool, Halt> {
        stage.eager.iter().for_each(|&rule| self.rules[rule].is_running = true);
        let result = self.run_rounds(stage, rounds, terms);
        stage.eager.iter().for_each(|&rule| self.rules[rule].is_running = false);
        if matches!(result, Ok(false)) {
            self.deliver_all(terms);
        }
        result
    }

    fn run_rounds(&mut self, stage: &Stage, rounds: usize, terms: &mut Terms) -> Result<bool, Halt> {
        let (mut done, rows_before) = (0, self.derived_rows);
        self.is_cut = false;
        stage.eager.iter().try_for_each(|&rule| self.empty_inbox(rule, terms))?;
        loop {
            while self.round(terms)? {
                done += 1;
                self.check_limits(done)?;
                self.is_cut |=
                    self.runner.allowance.is_some_and(|allowance| self.derived_rows - rows_before > allowance);
                if done == rounds || self.is_cut {
                    return Ok(false);
                }
            }
            if self.is_cut || !self.run_patient(stage, terms)? {
                return Ok(!self.is_cut);
            }
        }
    }

    fn check_limits(&self, rounds: usize) -> Result<(), Fault> {
        let allowed = || MAX_ROUNDS + ROUNDS_PER_FACT * self.tables.facts.iter().map(Table::len).sum::<usize>();
        let site = || self.growing.and_then(|rule| self.goals.program.rules[rule].site());
        if rounds % CHECKED_ROUNDS == 1 {
            self.runner.watch.add_progress(rounds.min(CHECKED_ROUNDS));
            self.runner.watch.check().map_err(|error| Fault::from(error).or_at(site()))?;
        }
        let message = if self.derived_values > MAX_DERIVED_VALUES {
            format!("the derived facts hold more values than the limit of {MAX_DERIVED_VALUES}")
        } else if rounds.is_multiple_of(MAX_ROUNDS / 10) && rounds >= allowed() {
            format!("a recursion is still growing after the limit of {} rounds", allowed())
        } else {
            return Ok(());
        };
        let is_improving =
            |id: &TableId| matches!(id, TableId::Derived(table) if self.goals.program.tables[*table].best.is_some());
        let hint = if self.changed.iter().any(is_improving) {
            "a kept value can improve for ever, as on a cycle of negative cost"
        } else {
            "if the answers are infinite, bound the rule, or ask for a few with `? (n)`"
        };
        Err(Fault::from(Error::limit(message).with_hint(hint)).or_at(site()))
    }

    /// Stores the offered rows while no rule is running, which only fills inboxes and can't fail.
    pub fn deliver_all(&mut self, terms: &mut Terms) {
        while self.round(terms).unwrap_or(false) {}
    }

    /// Ends a round and starts the next. Returns whether any table had new rows.
    fn round(&mut self, terms: &mut Terms) -> Result<bool, Fault> {
        let mut changed = std::mem::take(&mut self.changed);
        changed.clear();
        self.touched.0.retain(|&id| {
            let table = &mut self.tables[id];
            let started = self.runner.profiler.is_some().then(Instant::now);
            let added = table.advance();
            if let (Some(profiler), Some(started)) = (&mut self.runner.profiler, started) {
                profiler.table_advanced(id, started.elapsed());
            }
            if let TableId::Derived(_) = id {
                self.derived_rows += added;
                self.derived_values += added * table.width();
            }
            changed.extend((added > 0).then_some(id));
            table.is_touched = added > 0;
            added > 0
        });
        for &id in &changed {
            for reader in 0..self.tables[id].readers.len() {
                match self.tables[id].readers[reader] {
                    (Node::Rule(rule), position) if self.rules[rule].is_running => {
                        self.run_rule(rule, Rows::Recent(position), terms)?
                    }
                    (node, number) => self.deliver(id, node, number),
                }
            }
        }
        self.changed = changed;
        Ok(!self.changed.is_empty())
    }

    fn deliver(&mut self, id: TableId, node: Node, number: usize) {
        let table = &self.tables[id];
        let (batch, rows) = table.recent();
        match node {
            Node::Service(service) => {
                self.cells.clear();
                table.index(0).unpack(batch, 0..rows, &mut self.cells);
                self.services[service].receive(number, &self.cells, table.width());
            }
            Node::Rule(rule) => {
                let Some(inbox) = &mut self.rules[rule].inbox else { return };
                let slot = inbox.iter().position(|&(position, _)| position == number).unwrap_or_else(|| {
                    inbox.push((number, Vec::new()));
                    inbox.len() - 1
                });
                let cells = &mut inbox[slot].1;
                if cells.len() + rows * table.width() > INBOX_CELLS.max(table.len() * table.width() / 8) {
                    self.rules[rule].inbox = None;
                } else {
                    table.index(0).unpack(batch, 0..rows, cells);
                }
            }
        }
    }

    fn empty_inbox(&mut self, rule: usize, terms: &mut Terms) -> Result<(), Fault> {
        match self.rules[rule].inbox.replace(Vec::new()) {
            None => self.run_rule(rule, Rows::All, terms),
            Some(inbox) => inbox
                .iter()
                .try_for_each(|(position, cells)| self.run_rule(rule, Rows::Listed(*position, cells), terms)),
        }
    }

    fn run_rule(&mut self, number: usize, rows: Rows<'_>, terms: &mut Terms) -> Result<(), Fault> {
        let (rules, plans) = (&self.goals.program, &mut self.rules[number].plans);
        let (made, is_cut) = self.runner.run(rules, number, plans, rows, &mut self.tables, terms)?;
        if is_cut {
            (self.rules[number].inbox, self.is_cut) = (None, true);
        }
        if let (Head::Table(head), 1..) = (&rules.rules[number].head, made) {
            self.touched.add(head.relation, &mut self.tables);
            self.growing = rules.rules[number].site().map(|_| number).or(self.growing);
        }
        Ok(())
    }

    /// Runs the lowest patient node that has work, and returns whether there was one.
    fn run_patient(&mut self, stage: &Stage, terms: &mut Terms) -> Result<bool, Halt> {
        for stratum in &stage.patient {
            for &node in stratum {
                match node {
                    Node::Rule(rule) if self.rules[rule].inbox.as_ref().is_none_or(|inbox| !inbox.is_empty()) => {
                        self.empty_inbox(rule, terms)?;
                    }
                    Node::Service(service) if !self.services[service].unprepared.is_empty() => {
                        return Err(Halt::Unprepared(service));
                    }
                    Node::Service(service) if self.services[service].has_ready() => {
                        self.serve(service, terms, Calls::run_ready)?
                    }
                    _ => continue,
                }
                return Ok(true);
            }
            for &node in stratum {
                if let Node::Service(service) = node
                    && self.serve(service, terms, Calls::run_stalled)?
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
        terms: &mut Terms,
        work: fn(&mut Calls, &mut Wave<'_>) -> Result<T, Fault>,
    ) -> Result<T, Fault> {
        let Self { goals, tables, touched, runner, services, .. } = self;
        work(&mut services[number], &mut Wave { service: &goals.services[number], tables, touched, runner, terms })
    }
}
