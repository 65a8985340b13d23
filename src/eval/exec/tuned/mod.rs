//! The tuned executor, which is the default: chunked joins over the tables' own batches, on all threads.

mod held_rows;
mod morsels;
mod pipeline;
mod repeats;

use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

pub(crate) use self::held_rows::{Held, HeldRounds, Link, LinkReport};
use self::morsels::{Morsel, Morsels};
use self::pipeline::{Buffers, Pipeline};
use super::job::{Executor, Job, Report, Sink};
use crate::eval::fault::Fault;
use crate::eval::operators::{Store, Worker};
use crate::term::TermId;

/// One thread's buffers. Those of the calling thread are kept from round to round.
#[derive(Default)]
pub(super) struct Tuned {
    source: Vec<TermId>,
    steps: Vec<Buffers>,
}

impl Executor for Tuned {
    fn execute(&mut self, mut job: Job<'_>) -> Result<Report, Fault> {
        let morsels = Morsels::new(job.plan, job.source, job.tables, job.runtime.thresholds);
        prepare_tables(&mut job, morsels.rows())?;
        let Job { rule, plan, sink, tables, terms, runtime, .. } = job;
        let tables = &*tables;
        let sink = Sink::new(rule, sink, tables);
        let pipeline = |store| Pipeline::new(plan, tables, sink, Worker::new(store, runtime));

        let is_small = morsels.rows() < runtime.thresholds.parallel_join_rows;
        if plan.interns || is_small || rayon::current_num_threads() == 1 {
            return self.run(pipeline(Store::Exclusive(terms)), &morsels, morsels.iter(tables));
        }

        let terms = terms.number_intake();
        let all: Vec<Morsel> = morsels.iter(tables).collect();
        let next = AtomicUsize::new(0);
        let work = |_| {
            let mut last = 0;
            let taken = std::iter::from_fn(|| {
                last = next.fetch_add(1, Ordering::Relaxed);
                all.get(last).cloned()
            });
            let result = Self::default().run(pipeline(Store::Shared(terms)), &morsels, taken);
            // A thread that stops early stops the others too.
            next.store(all.len(), Ordering::Relaxed);
            (last, result)
        };
        let mut results: Vec<_> = (0..rayon::current_num_threads()).into_par_iter().map(work).collect();
        // The first morsel's fault is the one that a single thread would have met.
        results.sort_by_key(|&(last, _)| last);
        let mut report = Report::default();
        for (_, result) in results {
            report.absorb(result?);
        }
        Ok(report)
    }
}

impl Tuned {
    /// Sends morsels through the pipeline until none is left, or until its allowance is used up.
    #[inline]
    fn run(
        &mut self,
        mut pipeline: Pipeline<'_>,
        morsels: &Morsels<'_>,
        mut taken: impl Iterator<Item = Morsel>,
    ) -> Result<Report, Fault> {
        let result = taken.try_for_each(|morsel| {
            let chunk = morsels.read(morsel, pipeline.tables, &mut self.source);
            pipeline.run(chunk, &mut self.steps)
        });
        let report = pipeline.finish(&mut self.steps);
        match result {
            Err(fault) if !fault.is_cut => Err(fault),
            _ => Ok(report),
        }
    }
}

/// Sorts and merges the tables that a plan searches, where this many source rows pay for that.
#[inline]
fn prepare_tables(job: &mut Job<'_>, rows: usize) -> Result<(), Fault> {
    let thresholds = job.runtime.thresholds;
    job.prepare_range_indexes(rows)?;
    if rows >= thresholds.morsel_rows {
        for probe in job.plan.steps.iter().flat_map(|step| step.action.probes()) {
            if !probe.needs_no_search(job.tables) {
                job.tables[probe.table].prepare_for(probe.index, rows);
            }
        }
    }
    Ok(())
}
