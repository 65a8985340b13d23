//! The semi-naive loop.
//!
//! In a round, each table that was offered rows keeps the new ones, and each rule of the running
//! stage that reads such a table runs on just those. Any other rule gets them in its inbox, for when
//! a question next needs it, so later facts and later questions cost only what they add.

use hashbrown::HashSet;

use super::fault::Fault;
use super::runner::{Plans, Rows, Runner};
use super::service::{Calls, REQUESTS, Wave};
use super::storage::{Table, Tables};
use crate::compile::{Component, Goals, Head, Literal, Node, PredicateId, Predicates, Stage, TableId};
use crate::term::{TermId, Terms};

/// An inbox may always hold this many cells. Past that and an eighth of its table, running the rule
/// afresh is cheap enough.
const INBOX_CELLS: usize = 4096;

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
    rules: Vec<RuleState>,
    changed: Vec<TableId>,
    cells: Vec<TermId>,
}

impl Fixpoint {
    /// Forgets all that was derived, and keeps the facts.
    pub fn reset(&mut self) {
        let mut facts = std::mem::take(&mut self.tables.facts);
        facts.iter_mut().for_each(|table| table.readers.clear());
        let notes = std::mem::take(&mut self.runner.notes);
        *self = Self { derived_rows: self.derived_rows, ..Self::default() };
        (self.tables.facts, self.runner.notes) = (facts, notes);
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

    fn run_rounds(&mut self, stage: &Stage, mut rounds: usize, terms: &mut Terms) -> Result<bool, Halt> {
        stage.eager.iter().try_for_each(|&rule| self.empty_inbox(rule, terms))?;
        loop {
            while self.round(terms)? {
                rounds -= 1;
                if rounds == 0 {
                    return Ok(false);
                }
            }
            if !self.run_patient(stage, terms)? {
                return Ok(true);
            }
        }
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
            let added = table.advance();
            self.derived_rows += if matches!(id, TableId::Derived(_)) { added } else { 0 };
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
        let rule = &self.goals.program.rules[number];
        if let Head::Table(head) = &rule.head {
            self.touched.add(head.relation, &mut self.tables);
        }
        self.runner.run(rule, &mut self.rules[number].plans, rows, &mut self.tables, terms)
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
