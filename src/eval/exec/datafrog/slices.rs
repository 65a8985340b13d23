//! Sends rows through a plan a slice at a time. datafrog holds all that a join makes, so this bounds the memory.

use datafrog::Relation;

use super::joins::Joins;
use super::leapers::Brake;
use super::row::Row;
use crate::eval::exec::job::Report;
use crate::eval::fault::Fault;
use crate::eval::plan::Plan;
use crate::limits::with_stack;
use crate::watch::Watch;

/// A step is first given as many rows as fill a slice if each has this many matches.
const USUAL_FAN_OUT: usize = 2;

/// A step hands its rows on when its distinct ones fill this many slices. Until then, no later step pays for a repeat.
const GATHERED_SLICES: usize = 2;

/// Distinct rows, in batches of falling size.
#[derive(Default)]
struct Gathered(Vec<Relation<Row>>);

impl Gathered {
    fn add(&mut self, mut batch: Relation<Row>, watch: &Watch) -> Result<(), Fault> {
        while let Some(last) = self.0.pop_if(|last| last.len() <= 2 * batch.len()) {
            watch.check_room((last.len() + batch.len()) * size_of::<Row>())?;
            batch = last.merge(batch);
        }
        self.0.push(batch);
        Ok(())
    }

    fn least_len(&self) -> usize {
        self.0.first().map_or(0, |batch| batch.len())
    }

    fn take(&mut self) -> Relation<Row> {
        self.0.drain(..).rev().reduce(Relation::merge).unwrap_or_else(|| Vec::new().into())
    }
}

/// One run of a plan.
pub(super) struct Slices<'a> {
    plan: &'a Plan,
    joins: Joins<'a>,
    /// The run ends once it has made more rows than this.
    allowance: usize,
    heads: Gathered,
    report: Report,
}

impl<'a> Slices<'a> {
    pub fn new(plan: &'a Plan, joins: Joins<'a>, allowance: usize) -> Self {
        Self { plan, joins, allowance, heads: Gathered::default(), report: Report::default() }
    }

    /// The head's rows for those of the source.
    pub fn run(mut self, source: &[Row]) -> Result<(Relation<Row>, Report), Fault> {
        self.run_from(0, source)?;
        self.report.is_cut |= self.is_spent();
        Ok((self.heads.take(), self.report))
    }

    fn is_spent(&self) -> bool {
        self.report.rows > self.allowance || self.report.effort > self.joins.runtime().most_effort
    }

    fn run_from(&mut self, number: usize, mut rows: &[Row]) -> Result<(), Fault> {
        let runtime = self.joins.runtime();
        let longest = runtime.thresholds.slice_rows / USUAL_FAN_OUT;
        let mut length = longest;
        let mut gathered = Gathered::default();
        while !rows.is_empty() && !self.is_spent() {
            let slice = Relation { elements: rows[..length.min(rows.len())].to_vec() };
            let brake = Brake::new(runtime);
            let output = self.joins.apply(&self.plan.steps[number], &slice, &brake)?;
            self.report.add_calls(number, self.joins.take_call_log());
            let braked = brake.release()?;
            let taken = braked.stopped_at.unwrap_or(slice.len());
            rows = &rows[taken..];
            self.report.effort += braked.made + if number == 0 { taken } else { 0 };
            length = longest.min(2 * taken);

            if number + 1 == self.plan.steps.len() {
                self.report.rows += braked.made;
                self.heads.add(output, runtime.watch)?;
                runtime.check_derived_facts(self.heads.least_len().saturating_sub(runtime.kept_rows))?;
                continue;
            }
            gathered.add(output, runtime.watch)?;
            if rows.is_empty() || gathered.least_len() >= GATHERED_SLICES * runtime.thresholds.slice_rows {
                with_stack(|| self.run_from(number + 1, &gathered.take()))?;
            }
        }
        Ok(())
    }
}
