//! Finds the rules that a question must run: those below it that have work, and those that these could give work.

use super::{Standing, UpToDate};
use crate::compile::{GoalId, Goals, Head, Literal, TableId, Task};
use crate::eval::storage::Tables;

/// What to make of a rule that may demand something of a goal that is up to date.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Demands {
    /// The demand is taken to be an old one, unless some rule needs a complete table. A new one leaves the question stale.
    Old,
    /// All that a new demand could reach is run too.
    New,
}

/// The stale goals that a question needs, and their busy rules.
#[derive(Default)]
pub(crate) struct Work {
    pub goals: Vec<GoalId>,
    /// In order.
    pub rules: Vec<usize>,
}

struct Search<'a> {
    up_to_date: &'a mut UpToDate,
    goals: &'a Goals,
    tables: &'a Tables,
    work: Work,
    /// The goals that are to be entered.
    pending: Vec<GoalId>,
}

impl UpToDate {
    /// The work that brings a goal up to date. With a procedure's calls below it, there is no telling.
    pub fn anticipate(&mut self, root: GoalId, demands: Demands, goals: &Goals, tables: &Tables) -> Option<Work> {
        self.visit += 1;
        Search { up_to_date: self, goals, tables, work: Work::default(), pending: vec![root] }.run(demands)
    }
}

impl Search<'_> {
    fn run(mut self, mut demands: Demands) -> Option<Work> {
        let logical = &self.goals.logical;
        let mut passed_over = Vec::new();
        let mut followed = 0;
        loop {
            if let Some(goal) = self.pending.pop() {
                if self.goals.has_calls(goal) {
                    return None;
                }
                self.enter(goal);
            } else if let Some(&number) = self.work.rules.get(followed) {
                followed += 1;
                let rule = &logical.rules[number];
                if rule.body.iter().any(Literal::needs_complete) {
                    demands = Demands::New;
                }
                let Head::Table(head) = &rule.head else { continue };
                let asked = logical.spec(head.relation).filter(|_| logical.is_magic(head.relation));
                if demands == Demands::Old && asked.is_some_and(|spec| self.up_to_date.has(spec.owner)) {
                    passed_over.push(head.relation);
                } else {
                    self.follow(head.relation);
                }
            } else if let Some(table) = passed_over.pop_if(|_| demands == Demands::New) {
                self.follow(table);
            } else {
                self.work.rules.sort_unstable();
                return Some(self.work);
            }
        }
    }

    fn enter(&mut self, goal: GoalId) {
        let UpToDate { goals, visit, .. } = &mut *self.up_to_date;
        let standing = &mut goals[goal.0];
        if std::mem::replace(&mut standing.visit, *visit) == *visit {
            return;
        }
        self.work.goals.push(goal);
        self.work.rules.extend(&standing.busy_rules);
        self.pending.extend(standing.stale_needs.iter().map(|&(needed, _)| needed));
    }

    /// Takes it that a table gets rows, which gives its readers work.
    fn follow(&mut self, table: TableId) {
        let visit = self.up_to_date.visit;
        if let TableId::Derived(number) = table
            && std::mem::replace(&mut self.up_to_date.table_visits[number], visit) == visit
        {
            return;
        }
        let subscribers = &self.tables[table].subscribers;
        for reader in subscribers.readers.iter().chain(&subscribers.complete_readers) {
            match reader.task {
                Task::Rule(rule) if !self.up_to_date.rules[rule].is_busy => {
                    if self.up_to_date.goals[self.up_to_date.rules[rule].owner.0].visit == visit {
                        self.work.rules.push(rule);
                    }
                    self.up_to_date.make_busy(rule, |watcher: &Standing, needed| {
                        if watcher.visit == visit {
                            self.pending.push(needed);
                        }
                    });
                }
                Task::Rule(_) | Task::Calls(_) => {}
            }
        }
    }
}
