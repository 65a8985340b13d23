//! Runs one rule on one source of rows, on all threads if the rows are many.

use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

use crate::compile::{Head, Literal, LogicalProgram, Rule};
use crate::diagnostic::Diagnostic;
use crate::eval::exec::tuned::pipeline::{Buffers, CHUNK_ROWS, Pipeline, Report, Sink};
use crate::eval::fault::Fault;
use crate::eval::operators::matching::Store;
use crate::eval::plan::{Action, Plan, plan};
use crate::eval::profile::Profiler;
use crate::eval::storage::{Table, Tables};
use crate::procedure::Cache;
use crate::term::{TermId, Terms};
use crate::watch::Watch;

/// A plan is made again when its tables have doubled this often, all told, since it was made.
const REPLAN_DOUBLINGS: u32 = 6;

/// Sorting a table by its terms pays from this many source rows on.
const RANGED_SEARCHES: usize = 32;

/// The rows that a run starts from.
#[derive(Clone, Copy)]
pub(crate) enum Rows<'a> {
    All,
    /// The last round's rows of the atom at this position.
    Recent(usize),
    /// These rows of the atom at this position.
    Listed(usize, &'a [TermId]),
    /// Likewise, but its table need not have them.
    Foreign(usize, &'a [TermId]),
}

impl Rows<'_> {
    /// The position of the atom that they are for.
    pub fn delta(self) -> Option<usize> {
        match self {
            Self::All => None,
            Self::Recent(position) | Self::Listed(position, _) | Self::Foreign(position, _) => Some(position),
        }
    }
}

/// A rule's plans, by the position of their source atom. The last is for all rows.
pub(crate) struct Plans(Vec<Option<(Plan, u32)>>);

impl Plans {
    pub fn new(rule: &Rule) -> Self {
        Self((0..=rule.body.len()).map(|_| None).collect())
    }
}

/// One run of a rule.
pub(crate) struct Run<'a> {
    pub rule: &'a Rule,
    pub plans: &'a mut Plans,
    pub rows: Rows<'a>,
    /// Where its rows go, if not to its head's table.
    pub sink: Option<&'a Table>,
}

/// What all runs share.
#[derive(Default)]
pub(crate) struct Runner {
    pub cache: Cache,
    pub notes: Vec<Diagnostic>,
    pub profiler: Option<Profiler>,
    pub watch: Watch,
    /// The most rows that one run may make.
    pub allowance: Option<usize>,
    /// How many rows the derived tables have.
    pub kept_rows: usize,
    buffers: Vec<Buffers>,
    cells: Vec<TermId>,
}

/// Some rows of one batch, or of a list.
type Morsel = (usize, std::ops::Range<usize>);

impl Runner {
    /// Returns how many rows the rule made, repeats included, and whether its allowance cut it short.
    pub fn run(
        &mut self,
        rules: &LogicalProgram,
        run: Run<'_>,
        tables: &mut Tables,
        terms: &mut Terms,
    ) -> Result<(usize, bool), Fault> {
        let Run { rule, plans, rows, sink } = run;
        let delta = rows.delta();
        let (mut magnitude, mut sources) = (0, 1);
        for (position, literal) in rule.body.iter().enumerate() {
            let Literal::Atom(atom) = literal else { continue };
            let len = match rows {
                Rows::Foreign(_, cells) if delta == Some(position) => cells.len() / atom.args.len(),
                _ => tables[atom.relation].len(),
            };
            let Some(doublings) = len.checked_ilog2() else { return Ok((0, false)) };
            magnitude += doublings;
            sources = if delta == Some(position) { len } else { sources };
        }
        let rows = if let Rows::Foreign(position, cells) = rows { Rows::Listed(position, cells) } else { rows };
        let started = self.profiler.is_some().then(|| self.watch.now());
        let slot = &mut plans.0[delta.unwrap_or(rule.body.len())];
        slot.take_if(|(_, planned_at)| magnitude > *planned_at + REPLAN_DOUBLINGS);
        let is_new = slot.is_none();
        if is_new {
            // Planning may sort a table into another order.
            let sizes = rule.body.iter().filter_map(Literal::atom).map(|atom| &tables[atom.relation]);
            let bytes = sizes.map(|table| 2 * table.bytes(table.len())).max().unwrap_or(0);
            self.watch.check_room(bytes)?;
        }
        let (plan, _) = slot.get_or_insert_with(|| (plan(rule, delta, sources, tables), magnitude));
        let mut report =
            self.run_plan(rule, plan, rows, sink, tables, terms).map_err(|fault| fault.in_rule(rule.site()))?;
        self.notes.append(&mut report.notes);
        if let (Some(profiler), Some(started)) = (&mut self.profiler, started) {
            let description = is_new.then(|| rules.describe(rule, plan, delta.is_some(), terms));
            profiler.rule_ran(rule, plan, description, &report, self.watch.since(started));
        }
        Ok((report.rows, report.is_cut))
    }

    fn run_plan(
        &mut self,
        rule: &Rule,
        plan: &Plan,
        rows: Rows<'_>,
        sink: Option<&Table>,
        tables: &mut Tables,
        terms: &mut Terms,
    ) -> Result<Report, Fault> {
        let width = plan.source.map_or(1, |source| tables[source].width());
        // Thousands of rules that each want one row of a round must not all scan it.
        let mut recent = plan.source.map_or(0..0, |source| 0..tables[source].recent().1);
        if let (Some(source), Rows::Recent(_), 1.., RANGED_SEARCHES..) =
            (plan.source, rows, plan.prefix.len(), recent.len())
        {
            let mut found = Vec::new();
            tables[source].index(0).find(tables[source].recent().0, &plan.prefix, plan.prefix.len(), &mut found);
            recent = found.first().map_or(0..0, |range| range.rows());
        }
        let count = match (plan.source, rows) {
            (None, _) => 1,
            (Some(source), Rows::All) => tables[source].len(),
            (Some(_), Rows::Recent(_)) => recent.len(),
            (Some(_), Rows::Listed(_, cells) | Rows::Foreign(_, cells)) => cells.len() / width,
        };
        if count >= RANGED_SEARCHES || matches!(rows, Rows::All) {
            for step in &plan.steps {
                if let Action::Join { probe, within: Some(within) } = &step.action {
                    tables[probe.table].order(probe.index, probe.key.len(), within.column, terms, &self.watch)?;
                }
            }
        }
        if count >= CHUNK_ROWS {
            for step in &plan.steps {
                step.action.probes().iter().for_each(|probe| tables[probe.table].prepare_for(probe.index, count));
            }
        }
        let (tables, cache) = (&*tables, &self.cache);
        let sink = match &rule.head {
            Head::Table(head) => Sink::Table(sink.unwrap_or(&tables[head.relation])),
            Head::Refusal(refusal) => Sink::Refusal(refusal),
        };
        let source = plan.source.map(|source| tables[source].index(0));
        let batches = match (source, rows) {
            (Some(index), Rows::All) => 0..index.batches(),
            (Some(index), Rows::Recent(_)) => index.batches() - 1..index.batches(),
            _ => 0..1,
        };
        let mut morsels = batches.flat_map(|batch| {
            let (first, end) = match (source, rows) {
                (Some(index), Rows::All) => (0, index.batch_len(batch)),
                (Some(_), Rows::Recent(_)) => (recent.start, recent.end),
                _ => (0, count),
            };
            (first..end).step_by(CHUNK_ROWS).map(move |start| (batch, start..end.min(start + CHUNK_ROWS)))
        });
        let run = |pipeline: &mut Pipeline<'_>,
                   (batch, range): Morsel,
                   cells: &mut Vec<TermId>,
                   buffers: &mut Vec<Buffers>| {
            cells.clear();
            match (source, rows) {
                (None, _) => cells.push(TermId::default()),
                (_, Rows::Listed(_, all)) => cells.extend(&all[range.start * width..range.end * width]),
                (Some(index), _) => index.unpack(batch, range, cells),
            }
            pipeline.run(cells, width, buffers)
        };
        let (is_timed, watch, allowance) = (self.profiler.is_some(), &self.watch, self.allowance);
        let kept_rows = self.kept_rows;
        let pipeline = |store| Pipeline {
            plan,
            tables,
            cache,
            sink,
            store,
            watch,
            allowance,
            kept_rows,
            is_timed,
            unchecked_rows: 0,
            report: Report::default(),
        };
        if plan.interns || count < 4 * CHUNK_ROWS || rayon::current_num_threads() == 1 {
            let mut pipeline = pipeline(Store::Exclusive(terms));
            let result = morsels.try_for_each(|morsel| run(&mut pipeline, morsel, &mut self.cells, &mut self.buffers));
            let report = pipeline.finish(&mut self.buffers);
            return result.or_else(|fault| if fault.is_cut { Ok(()) } else { Err(fault) }).map(|()| report);
        }
        let (morsels, next, terms) = (morsels.collect::<Vec<_>>(), AtomicUsize::new(0), &*terms);
        let work = |_| {
            let (mut pipeline, mut cells, mut buffers) = (pipeline(Store::Shared(terms)), Vec::new(), Vec::new());
            loop {
                let number = next.fetch_add(1, Ordering::Relaxed);
                let Some(morsel) = morsels.get(number) else { return (usize::MAX, Ok(pipeline.finish(&mut buffers))) };
                if let Err(fault) = run(&mut pipeline, morsel.clone(), &mut cells, &mut buffers) {
                    next.store(morsels.len(), Ordering::Relaxed);
                    return (number, if fault.is_cut { Ok(pipeline.finish(&mut buffers)) } else { Err(fault) });
                }
            }
        };
        let mut results: Vec<_> = (0..rayon::current_num_threads()).into_par_iter().map(work).collect();
        // The first morsel's fault is the one that a single thread would have met.
        results.sort_by_key(|&(number, _)| number);
        results.into_iter().try_fold(Report::default(), |mut all, (_, report)| {
            let Report { notes, rows, is_cut, calls } = report?;
            all.notes.extend(notes);
            all.calls.extend(calls);
            Ok(Report { rows: all.rows + rows, is_cut: all.is_cut || is_cut, ..all })
        })
    }
}
