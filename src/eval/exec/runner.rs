//! Runs one rule on one source of rows: has an executor carry out its plan, and records the work.

use std::time::Duration;

use super::datafrog::Datafrog;
use super::job::{Executor, Job, Report, Source};
use super::replanning::{Current, Plans};
use super::tuned::Tuned;
use crate::compile::{LogicalProgram, Rule};
use crate::diagnostic::Diagnostic;
use crate::eval::fault::Fault;
use crate::eval::operators::{RunningFolds, Runtime};
use crate::eval::plan::{Action, Plan, describe};
use crate::eval::profile::Profiler;
use crate::eval::storage::{Table, Tables};
use crate::procedure::Cache;
use crate::term::Terms;
use crate::tuning::{Engine, Thresholds};
use crate::watch::Watch;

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
    pub effort: usize,
    /// Whether the allowance cut it short.
    pub is_cut: bool,
}

/// What all runs share.
#[derive(Default)]
pub(crate) struct Runner {
    pub engine: Engine,
    pub thresholds: Thresholds,
    pub cache: Cache,
    pub folds: RunningFolds,
    pub notes: Vec<Diagnostic>,
    pub profiler: Option<Profiler>,
    pub watch: Watch,
    /// The most rows that one run may make.
    pub allowance: Option<usize>,
    /// The most rows that one run may send through its steps.
    pub most_effort: Option<usize>,
    /// How many rows the derived tables have.
    pub kept_rows: usize,
    tuned: Tuned,
}

impl Runner {
    /// A runner with the same settings, notes and profile, and no trace of what was derived.
    pub fn afresh(&mut self) -> Self {
        Self { notes: std::mem::take(&mut self.notes), profiler: self.profiler.take(), ..self.twin() }
    }

    /// A runner with the same settings.
    pub fn twin(&self) -> Self {
        let mut cache = Cache::default();
        cache.states = self.cache.states.clone();
        Self { engine: self.engine, thresholds: self.thresholds, cache, watch: self.watch.clone(), ..Self::default() }
    }

    #[inline]
    pub fn runtime(&self) -> Runtime<'_> {
        Runtime {
            cache: &self.cache,
            folds: &self.folds,
            watch: &self.watch,
            thresholds: &self.thresholds,
            allowance: self.allowance.or(self.most_effort),
            most_effort: self.most_effort.unwrap_or(usize::MAX),
            kept_rows: self.kept_rows,
            is_timed: self.profiler.is_some(),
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
        let started = self.profiler.is_some().then(|| self.watch.now());
        let Some(Current { plan, is_new }) = plans.current(rule, source, tables, &self.thresholds, &self.watch)? else {
            return Ok(Made::default());
        };

        let mut tuned = std::mem::take(&mut self.tuned);
        let runtime = self.runtime();
        let job = Job { rule, plan, source, sink, tables, terms, runtime };
        let result = match (iteration, self.engine) {
            (Some(iteration), _) => iteration.execute(job),
            (None, Engine::Datafrog) => Datafrog::default().execute(job),
            (None, Engine::Tuned) => tuned.execute(job),
        };
        self.tuned = tuned;
        let mut report = result.map_err(|fault| fault.in_rule(rule.site()))?;

        self.notes.append(&mut report.notes);
        if let Some(started) = started {
            let description = is_new.then(|| describe(plan, rule, rules, terms));
            self.add_to_profile(rule, plan, description, &report, self.watch.since(started));
        }
        Ok(Made { rows: report.rows, effort: report.effort, is_cut: report.is_cut })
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
