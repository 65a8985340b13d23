//! Runs one rule on one source of rows: keeps its plan up to date, and has an executor carry that out.

use std::time::Duration;

use super::datafrog::Datafrog;
use super::job::{Executor, Job, Report, Source};
use super::tuned::Tuned;
use crate::compile::{Literal, LogicalProgram, Rule};
use crate::diagnostic::Diagnostic;
use crate::eval::fault::Fault;
use crate::eval::operators::Runtime;
use crate::eval::plan::{Action, Delta, Plan, describe, plan};
use crate::eval::profile::Profiler;
use crate::eval::storage::{Table, Tables};
use crate::procedure::Cache;
use crate::term::Terms;
use crate::tuning::{Engine, Thresholds};
use crate::watch::Watch;

struct Planned {
    plan: Plan,
    /// That of the rule's tables when the plan was made.
    magnitude: u32,
}

/// A rule's plans, by the position of their source atom. The last is for all rows.
pub(crate) struct Plans(Vec<Option<Planned>>);

impl Plans {
    pub fn new(rule: &Rule) -> Self {
        Self((0..=rule.body.len()).map(|_| None).collect())
    }
}

/// One run of a rule.
pub(crate) struct Run<'a> {
    pub rule: &'a Rule,
    pub plans: &'a mut Plans,
    pub source: Source<'a>,
    /// Where its rows go, if not to its head's table.
    pub sink: Option<&'a Table>,
}

/// What a run has made.
#[derive(Default)]
pub(crate) struct Made {
    /// Repeats included.
    pub rows: usize,
    /// Whether the allowance cut it short.
    pub is_cut: bool,
}

/// What all runs share.
#[derive(Default)]
pub(crate) struct Runner {
    pub engine: Engine,
    pub thresholds: Thresholds,
    pub cache: Cache,
    pub notes: Vec<Diagnostic>,
    pub profiler: Option<Profiler>,
    pub watch: Watch,
    /// The most rows that one run may make.
    pub allowance: Option<usize>,
    /// How many rows the derived tables have.
    pub kept_rows: usize,
    tuned: Tuned,
}

impl Runner {
    /// A runner with the same settings, notes and profile, and no trace of what was derived.
    pub fn afresh(&mut self) -> Self {
        let mut cache = Cache::default();
        cache.states = self.cache.states.clone();
        Self {
            engine: self.engine,
            thresholds: self.thresholds,
            cache,
            notes: std::mem::take(&mut self.notes),
            profiler: self.profiler.take(),
            watch: self.watch.clone(),
            ..Self::default()
        }
    }

    /// Runs a rule on the engine's executor.
    pub fn run(
        &mut self,
        rules: &LogicalProgram,
        run: Run<'_>,
        tables: &mut Tables,
        terms: &mut Terms,
    ) -> Result<Made, Fault> {
        self.run_in(None, rules, run, tables, terms)
    }

    /// Likewise, but on `iteration`, if that executor is in the middle of a recursion.
    pub fn run_in(
        &mut self,
        iteration: Option<&mut (dyn Executor + '_)>,
        rules: &LogicalProgram,
        run: Run<'_>,
        tables: &mut Tables,
        terms: &mut Terms,
    ) -> Result<Made, Fault> {
        let Run { rule, plans, source, sink } = run;
        let Some(magnitude) = magnitude(rule, source, tables) else { return Ok(Made::default()) };
        let started = self.profiler.is_some().then(|| self.watch.now());

        let slot = &mut plans.0[source.delta().unwrap_or(rule.body.len())];
        slot.take_if(|planned| magnitude > planned.magnitude + self.thresholds.replan_doublings);
        let is_new = slot.is_none();
        let Planned { plan, .. } = match slot {
            Some(planned) => planned,
            None => slot.insert(Planned { plan: self.plan(rule, source, tables)?, magnitude }),
        };

        let runtime = Runtime {
            cache: &self.cache,
            watch: &self.watch,
            thresholds: &self.thresholds,
            allowance: self.allowance,
            kept_rows: self.kept_rows,
            is_timed: started.is_some(),
        };
        let job = Job { rule, plan, source, sink, tables, terms, runtime };
        let result = match (iteration, self.engine) {
            (Some(iteration), _) => iteration.execute(job),
            (None, Engine::Datafrog) => Datafrog::default().execute(job),
            (None, Engine::Tuned) => self.tuned.execute(job),
        };
        let mut report = result.map_err(|fault| fault.in_rule(rule.site()))?;

        self.notes.append(&mut report.notes);
        if let Some(started) = started {
            let description = is_new.then(|| describe(plan, rule, rules, terms));
            self.add_to_profile(rule, plan, description, &report, self.watch.since(started));
        }
        Ok(Made { rows: report.rows, is_cut: report.is_cut })
    }

    fn plan(&self, rule: &Rule, source: Source<'_>, tables: &mut Tables) -> Result<Plan, Fault> {
        // Planning may sort a table into another order.
        let read = rule.body.iter().filter_map(Literal::atom).map(|atom| &tables[atom.relation]);
        let bytes = read.map(|table| 2 * table.bytes(table.len())).max();
        self.watch.check_room(bytes.unwrap_or(0))?;
        let delta = source.delta().map(|position| Delta { position, rows: atom_rows(rule, position, source, tables) });
        Ok(plan(rule, delta, tables, &self.thresholds))
    }

    fn add_to_profile(
        &mut self,
        rule: &Rule,
        plan: &Plan,
        description: Option<String>,
        report: &Report,
        time: Duration,
    ) {
        let Some(profiler) = &mut self.profiler else { return };
        for made in &report.calls {
            if let Action::Call { call, .. } = &plan.steps[made.step].action {
                profiler.procedure_ran(&call.attached, made.calls, made.time);
            }
        }
        profiler.rule_ran(rule, description, report.rows, time);
    }
}

/// How many rows the atom at `position` ranges over.
#[inline]
fn atom_rows(rule: &Rule, position: usize, source: Source<'_>, tables: &Tables) -> usize {
    match (&rule.body[position], source) {
        (Literal::Atom(atom), Source::Foreign(own, cells)) if own == position => cells.len() / atom.args.len(),
        (Literal::Atom(atom), _) => tables[atom.relation].len(),
        _ => 1,
    }
}

/// How often the tables of a rule's atoms have doubled, all told. There is none if one is empty, and then the rule gives nothing.
#[inline]
fn magnitude(rule: &Rule, source: Source<'_>, tables: &Tables) -> Option<u32> {
    (0..rule.body.len()).map(|position| atom_rows(rule, position, source, tables).checked_ilog2()).sum()
}
