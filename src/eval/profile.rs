//! Where the time goes.

use std::cmp::Reverse;
use std::time::Duration;

use hashbrown::HashMap;

use crate::compile::{Head, Rule, TableId};
use crate::diagnostic::Site;
use crate::procedure::Attached;

/// The work done since profiling began, the slowest first.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Profile {
    /// Each rule, question and file of facts that did any work.
    pub statements: Vec<StatementProfile>,
    /// Each procedure that was called.
    pub procedures: Vec<ProcedureProfile>,
}

/// The work of one statement.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct StatementProfile {
    /// Where it stands.
    pub site: Site,
    /// Its joins, the calls made from them, and its share of sorting and merging the rows.
    pub time: Duration,
    /// How many times one of its plans ran.
    pub rounds: usize,
    /// How many rows it made, repeats included.
    pub rows: usize,
    /// The plans chosen for it.
    pub plans: Vec<String>,
}

/// The work of one procedure.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ProcedureProfile {
    /// Its name and arity, as in `Sum/3`.
    pub name: String,
    /// How many times it ran. A call that waits for a read runs again.
    pub calls: usize,
    /// The time inside it.
    pub time: Duration,
}

#[derive(Default)]
pub(crate) struct Profiler {
    profile: Profile,
    positions: HashMap<Site, usize>,
    /// For each table, the statements that have offered it rows in this round, and how many.
    offers: HashMap<TableId, Vec<(usize, usize)>>,
}

impl Profiler {
    pub fn finish(self) -> Profile {
        let mut profile = self.profile;
        profile.statements.sort_by_key(|statement| Reverse(statement.time));
        profile.procedures.sort_by_key(|procedure| Reverse(procedure.time));
        profile
    }

    /// Counts one run, and returns the statement's position.
    pub fn statement_ran(&mut self, site: &Site, rows: usize, time: Duration) -> usize {
        let statements = &mut self.profile.statements;
        let position = *self.positions.entry(site.clone()).or_insert_with(|| {
            statements.push(StatementProfile {
                site: site.clone(),
                time: Duration::ZERO,
                rounds: 0,
                rows: 0,
                plans: Vec::new(),
            });
            statements.len() - 1
        });
        let statement = &mut statements[position];
        statement.time += time;
        statement.rounds += 1;
        statement.rows += rows;
        position
    }

    pub fn rule_ran(&mut self, rule: &Rule, new_plan: Option<String>, rows: usize, time: Duration) {
        let Some(site) = rule.site() else { return };
        let position = self.statement_ran(site, rows, time);
        let plans = &mut self.profile.statements[position].plans;
        if let Some(plan) = new_plan.filter(|plan| !plans.contains(plan)) {
            plans.push(plan);
        }
        if let (Head::Table(head), 1..) = (&rule.head, rows) {
            self.offers.entry(head.relation).or_default().push((position, rows));
        }
    }

    /// Shares the time for storing a round's rows among the statements that made them.
    pub fn table_advanced(&mut self, table: TableId, time: Duration) {
        let Some(offers) = self.offers.get_mut(&table) else { return };
        let total: usize = offers.iter().map(|&(_, rows)| rows).sum();
        for (position, rows) in offers.drain(..) {
            self.profile.statements[position].time += time.mul_f64(rows as f64 / total as f64);
        }
    }

    pub fn procedure_ran(&mut self, attached: &Attached, calls: usize, time: Duration) {
        let name = format!("{}/{}", attached.signature.name, attached.signature.arity());
        match self.profile.procedures.iter_mut().find(|procedure| procedure.name == name) {
            Some(procedure) => {
                procedure.calls += calls;
                procedure.time += time;
            }
            None => self.profile.procedures.push(ProcedureProfile { name, calls, time }),
        }
    }
}
