//! The plain executor, on datafrog. It is the reference for the tuned one, and runs on one thread.
//!
//! The tables hold what was known before a recursion began. What the recursion derives lies in datafrog's
//! `Variable`s until [`Datafrog::iterate`] ends, since a `Variable` can't cross threads and a table must.

mod joins;
mod leapers;
mod row;
mod slices;
mod variables;

use datafrog::Relation;

use self::joins::Joins;
use self::row::Row;
use self::slices::Slices;
pub(crate) use self::variables::Derived;
use self::variables::Variables;
use super::job::{Executor, Job, Report, Sink, Source};
use crate::compile::{Head, TableId};
use crate::eval::fault::Fault;
use crate::eval::operators::{Store, Worker};
use crate::eval::storage::Tables;

/// How far an iteration may go before the fixpoint must have a look.
#[derive(Clone, Copy)]
pub(crate) struct Leeway {
    pub rounds: usize,
    pub rows: usize,
    /// How many times its stored size a table may grow to. Past that, the plans are out of date.
    pub growth: usize,
}

#[derive(Default)]
pub(crate) struct Datafrog {
    variables: Variables,
    is_iterating: bool,
    /// Whether a rule was cut short, or has given rows to a table that has no variable.
    must_pause: bool,
}

impl Datafrog {
    /// Runs rounds from the `changed` tables on, until the fixpoint or the end of the leeway, and returns their number.
    /// `run_rules` must run, on the executor that it is given, each rule that reads one of the tables.
    pub fn iterate(
        &mut self,
        changed: &[TableId],
        leeway: Leeway,
        mut run_rules: impl FnMut(&[TableId], &mut Self) -> Result<(), Fault>,
    ) -> Result<usize, Fault> {
        self.is_iterating = true;
        run_rules(changed, self)?;
        let mut rounds = 1;
        while self.variables.changed() && rounds < leeway.rounds && self.may_go_on(leeway) {
            run_rules(&self.variables.changed_tables(), self)?;
            rounds += 1;
        }
        Ok(rounds)
    }

    fn may_go_on(&self, leeway: Leeway) -> bool {
        let is_within = self.variables.len() <= leeway.rows && !self.variables.have_grown(leeway.growth);
        is_within && !self.must_pause && !self.variables.are_mostly_idle()
    }

    /// About how many more bytes the end of a round may take, as batches are merged.
    pub fn bytes(&self) -> usize {
        self.variables.len() * size_of::<Row>()
    }

    /// The rows that the iteration has derived, for the tables to take.
    pub fn into_derived(self) -> impl Iterator<Item = Derived> {
        self.variables.into_derived()
    }

    /// Whether an iteration keeps the new rows of this table itself. The first rows of a table let
    /// more rules run, and those of a kept predicate must beat the best so far, so both go to the table.
    fn has_variable_for(&self, table: TableId, tables: &Tables) -> bool {
        self.is_iterating && tables[table].len() > 0 && !tables[table].is_subsumptive()
    }

    /// Sends the source's rows through each step of the plan, and returns the head's.
    fn join(&mut self, job: &mut Job<'_>) -> Result<(Relation<Row>, Report), Fault> {
        let variable = job.plan.source.and_then(|table| self.variables.with_recent_rows(table));
        job.prepare_range_indexes(usize::MAX)?;
        let joins = Joins::new(job.tables, &mut self.variables, Worker::new(Store::Exclusive(job.terms), job.runtime));
        let allowance = match job.rule.head {
            Head::Table(_) => job.runtime.allowance.unwrap_or(usize::MAX),
            // One row is enough for an error.
            Head::Refusal(_) => 0,
        };
        let slices = Slices::new(job.plan, joins, allowance);
        match variable {
            Some(variable) => slices.run(&variable.recent.borrow()),
            None => slices.run(&stored_source(job.plan.source, job.source, job.tables)),
        }
    }
}

impl Executor for Datafrog {
    fn execute(&mut self, mut job: Job<'_>) -> Result<Report, Fault> {
        let (rows, report) = self.join(&mut job)?;
        self.must_pause |= report.is_cut;
        let Some(first) = rows.first() else { return Ok(report) };
        match (&job.rule.head, Sink::new(job.rule, job.sink, job.tables)) {
            (Head::Table(head), Sink::Table(table)) if self.has_variable_for(head.relation, job.tables) => {
                self.variables.insert(head.relation, table, rows);
            }
            (_, Sink::Table(table)) => {
                table.offer(&row::unpack(&rows, table.width()), job.terms);
                self.must_pause = true;
            }
            (head, Sink::Refusal(refusal)) => {
                return Err(Fault::of_refusal(refusal, &first.columns()[..head.args().len()], job.terms));
            }
        }
        Ok(report)
    }
}

/// The rows that a plan starts from, where they are not a variable's.
fn stored_source(table: Option<TableId>, source: Source<'_>, tables: &Tables) -> Relation<Row> {
    let Some(table) = table.map(|table| &tables[table]) else { return Relation::from_iter([Row::new([])]) };
    match source {
        Source::All => row::pack(&table.all_rows(), table.width()),
        Source::Recent(_) => row::pack(&table.recent_rows(), table.width()),
        Source::Listed(_, cells) | Source::Foreign(_, cells) => row::pack(cells, table.width()),
    }
}
