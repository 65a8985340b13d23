//! The semi-naive fixpoint, which both executors share: which rule runs when, on which rows.
//!
//! In a round, each table that was offered rows keeps the new ones, and each rule of the running
//! stage that reads such a table runs on just those. Any other rule gets them in its inbox, for when
//! a question next needs it, so later facts and later questions cost only what they add.

mod best_first;
mod blame;
mod dred;
mod halt;
mod improving_cycle;
mod invalidate;
mod pace;
mod round;
mod rule_state;
mod stage;
mod tiny_rounds;
mod up_to_date;

use hashbrown::HashSet;

use self::dred::Dred;
pub(crate) use self::halt::Halt;
use self::pace::Meter;
pub(crate) use self::pace::Pace;
use self::rule_state::RuleState;
pub(crate) use self::stage::StageEnd;
pub(crate) use self::up_to_date::Demands;
use self::up_to_date::UpToDate;
use super::exec::Runner;
use super::storage::{Subscriber, Table, Tables};
use super::tabling::{Calls, Consulted, Grounding, REQUESTS};
use crate::compile::{GoalId, Goals, Head, Literal, Predicates, TableId, Task};
use crate::watch::TableEntry;

/// The tables, and how far each rule has got.
#[derive(Default)]
pub(crate) struct Fixpoint {
    pub goals: Goals,
    pub tables: Tables,
    pub runner: Runner,
    pub consulted: Consulted,
    pub groundings: Vec<Grounding>,
    pub calls: Vec<Calls>,
    /// How many rows have ever been derived.
    pub derived_rows: usize,
    pub dred: Dred,
    pub up_to_date: UpToDate,
    rules: Vec<RuleState>,
    meter: Meter,
    /// How many cells the derived tables have now.
    derived_cells: usize,
    /// How many rules are outdated, and never run again.
    dropped_rules: usize,
    /// The number of the last round, and of the one in which the stage began.
    round: usize,
    first_round: usize,
    /// The rule whose run has failed.
    failed_rule: Option<usize>,
    /// Whether the runner's allowance has cut a rule short in this run of a stage.
    is_cut: bool,
    /// The tables that the last round added to.
    changed: Vec<TableId>,
    /// What the watch counts for the tables, and how many derived rows make a new count due.
    ledger_entry: Option<TableEntry>,
    next_report: usize,
}

impl Fixpoint {
    /// Forgets all that was derived, and keeps the facts.
    pub fn reset(&mut self) {
        let mut facts = std::mem::take(&mut self.tables.facts);
        for table in &mut facts {
            table.detach();
        }
        *self = Self { derived_rows: self.derived_rows, runner: self.runner.afresh(), ..Self::default() };
        self.tables.facts = facts;
        self.runner.watch.note_freed();
    }

    /// Makes the tables and the states for whatever the compiler has added.
    pub fn catch_up_with(&mut self, predicates: &Predicates) {
        let Tables { facts, derived, .. } = &mut self.tables;
        for id in predicates.ids().skip(facts.len()) {
            facts.push(Table::new(predicates[id].key.arity));
        }
        for spec in &self.goals.logical.tables[derived.len()..] {
            derived.push(match spec.best {
                Some(best) => Table::subsumptive(spec.width(), best),
                None => Table::new(spec.width()),
            });
        }
        for number in self.rules.len()..self.goals.logical.rules.len() {
            self.subscribe(number);
        }
        for (number, procedure) in self.goals.procedures.iter().enumerate().skip(self.calls.len()) {
            let reader = Subscriber { task: Task::Calls(number), position: REQUESTS };
            self.tables[procedure.requests].subscribers.readers.push(reader);
            self.calls.push(Calls::default());
        }
        self.up_to_date.catch_up_with(&mut self.goals);
    }

    /// Notes that the busy rules of these goals have run to the end.
    pub fn note_run(&mut self, goals: &[GoalId]) {
        self.up_to_date.note_run(goals, |rule| self.rules[rule].has_work() || !self.rules[rule].late.0.is_empty());
    }

    /// Tells the watch what the tables take, if it counts that.
    pub fn report_bytes(&mut self) {
        let Some(ledger) = self.runner.watch.ledger() else { return };
        let bytes = self.tables.facts.iter().chain(&self.tables.derived).map(Table::held_bytes).sum();
        self.ledger_entry = Some(ledger.enter_tables(bytes));
        // A report visits every table, so the next waits for as many new rows.
        self.next_report = self.derived_rows + self.tables.facts.len() + self.tables.derived.len();
    }

    /// Connects a new rule to its tables.
    fn subscribe(&mut self, number: usize) {
        let rule = &self.goals.logical.rules[number];
        for (position, literal) in rule.body.iter().enumerate() {
            let reader = Subscriber { task: Task::Rule(number), position };
            match literal {
                Literal::Atom(atom) => self.tables[atom.relation].subscribers.readers.push(reader),
                Literal::Absent(key) | Literal::Fold { key, .. } | Literal::RangeFold { key, .. } => {
                    self.tables[key.relation].subscribers.complete_readers.push(reader);
                }
                _ => {}
            }
        }
        if let Head::Table(head) = &rule.head {
            self.tables[head.relation].subscribers.writers.push(number);
        }
        self.rules.push(RuleState::new(rule));
    }

    /// Cuts these rules, which are in order, off from their tables, so that they never run again.
    fn unsubscribe(&mut self, numbers: &[usize]) {
        let mut tables = HashSet::new();
        for &number in numbers {
            let rule = &self.goals.logical.rules[number];
            tables.extend(rule.body.iter().filter_map(Literal::atom).map(|atom| atom.relation));
            if let Head::Table(head) = &rule.head {
                tables.insert(head.relation);
            }
            self.rules[number].retire();
        }
        self.dropped_rules += numbers.len();
        let stays = |rule: &usize| numbers.binary_search(rule).is_err();
        let reader_stays = |reader: &Subscriber| match reader.task {
            Task::Rule(rule) => stays(&rule),
            Task::Calls(_) => true,
        };
        for id in tables {
            let subscribers = &mut self.tables[id].subscribers;
            subscribers.readers.retain(reader_stays);
            subscribers.complete_readers.retain(reader_stays);
            subscribers.writers.retain(stays);
            if subscribers.complete_readers.is_empty() {
                self.runner.folds.forget(id);
            }
        }
    }
}
