//! Runs tiny rounds on rows that are held outside the tables, since storing a row costs far more than joining it.

use std::ops::Range;

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;

use super::pipeline::{Buffers, Chunk, Pipeline};
use crate::compile::{Rule, TableId};
use crate::eval::exec::job::{Report, Sink};
use crate::eval::fault::Fault;
use crate::eval::operators::{Runtime, Store, Worker};
use crate::eval::plan::Plan;
use crate::eval::storage::{Table, Tables};
use crate::term::{TermId, Terms};

/// The limits are checked once in this many rounds.
const CHECKED_ROUNDS: usize = 64;

/// The new rows of one table.
pub(crate) struct Held {
    pub table: TableId,
    /// The links that read them.
    pub links: Range<usize>,
    cells: Vec<TermId>,
    /// How many of the cells the links have been run on, and how many they will have been after this round.
    done: usize,
    due: usize,
    /// Where each row starts.
    starts: HashTable<usize>,
}

impl Held {
    pub fn new(table: TableId) -> Self {
        Self { table, links: 0..0, cells: Vec::new(), done: 0, due: 0, starts: HashTable::new() }
    }

    /// The rows that the links have been run on.
    pub fn done(&self) -> &[TermId] {
        &self.cells[..self.done]
    }

    pub fn waiting(&self) -> &[TermId] {
        &self.cells[self.done..]
    }

    /// Takes those of the rows that are new, and returns how many they are.
    #[inline]
    fn admit(&mut self, cells: &[TermId], table: &Table) -> usize {
        let width = table.width();
        if self.starts.len() == self.starts.capacity() {
            // Growing costs more than all the searches, so it is done seldom.
            self.starts.reserve(15 * self.starts.len(), |&start| hash(&self.cells[start..start + width]));
        }
        let mut added = 0;
        for row in cells.chunks_exact(width) {
            let row_at = |&start: &usize| &self.cells[start..start + width];
            let is_same = |start: &usize| row_at(start).iter().eq(row);
            if let Entry::Vacant(entry) = self.starts.entry(hash(row), is_same, |start| hash(row_at(start)))
                && !table.contains(row)
            {
                entry.insert(self.cells.len());
                self.cells.extend(row.iter().copied());
                added += 1;
            }
        }
        added
    }
}

#[inline]
fn hash(row: &[TermId]) -> u64 {
    let mixed = row.iter().fold(0, |hash: u64, id| (hash ^ u64::from(id.0)).wrapping_mul(0x9E37_79B9_7F4A_7C15));
    mixed ^ mixed >> 32
}

/// A rule's plan for the new rows of one table.
pub(crate) struct Link<'a> {
    rule: &'a Rule,
    plan: &'a Plan,
    /// The held rows that its head adds to. A rule that only raises an error has none.
    target: Option<usize>,
    buffers: Vec<Buffers>,
    rows: usize,
    last_round: usize,
}

impl<'a> Link<'a> {
    pub fn new(rule: &'a Rule, plan: &'a Plan, target: Option<usize>) -> Self {
        Self { rule, plan, target, buffers: Vec::new(), rows: 0, last_round: 0 }
    }
}

/// What a link has made, and the last round in which it made any.
pub(crate) struct LinkReport {
    pub report: Report,
    pub last_round: usize,
}

/// Joins see only the stored rows, so the caller must still join the held ones with each other.
#[derive(Default)]
pub(crate) struct HeldRounds<'a> {
    pub held: Vec<Held>,
    pub links: Vec<Link<'a>>,
    pub rounds: usize,
    /// Whether a link has made too many rows to hold, and has offered some to its table.
    pub has_overflowed: bool,
    pub failed_link: Option<usize>,
    /// The held rows that the next round starts from, and how many rows those are.
    next: Vec<usize>,
    next_rows: usize,
    source: Vec<TermId>,
    made: Vec<TermId>,
}

impl HeldRounds<'_> {
    /// Holds the new ones among some rows, for the next round.
    #[inline]
    pub fn hold(&mut self, number: usize, cells: &[TermId], tables: &Tables) {
        let held = &mut self.held[number];
        let was_waiting = held.cells.len() > held.due;
        let added = held.admit(cells, &tables[held.table]);
        if added > 0 && !was_waiting {
            self.next.push(number);
        }
        self.next_rows += added;
    }

    /// Runs rounds for as long as they stay tiny.
    pub fn run(
        &mut self,
        most_rounds: usize,
        tables: &Tables,
        terms: &mut Terms,
        runtime: &Runtime<'_>,
    ) -> Result<(), Fault> {
        let thresholds = runtime.thresholds;
        let mut current = Vec::new();
        let mut rows = 0;
        while (1..=thresholds.tiny_round_rows).contains(&self.next_rows)
            && rows < thresholds.held_rows
            && self.rounds < most_rounds
            && !self.has_overflowed
        {
            self.rounds += 1;
            rows += std::mem::take(&mut self.next_rows);
            current.clear();
            std::mem::swap(&mut current, &mut self.next);
            for &number in &current {
                let held = &mut self.held[number];
                held.due = held.cells.len();
            }
            for &number in &current {
                self.run_links(number, tables, terms, runtime)?;
            }
            if self.rounds.is_multiple_of(CHECKED_ROUNDS) {
                terms.report_bytes();
                runtime.watch.check_room(terms.growth())?;
            }
        }
        Ok(())
    }

    #[inline]
    fn run_links(
        &mut self,
        number: usize,
        tables: &Tables,
        terms: &mut Terms,
        runtime: &Runtime<'_>,
    ) -> Result<(), Fault> {
        let held = &mut self.held[number];
        let width = tables[held.table].width();
        self.source.clear();
        self.source.extend(held.cells[held.done..held.due].iter().copied());
        held.done = held.due;
        for position in held.links.clone() {
            let link = &mut self.links[position];
            let mut pipeline = link.pipeline(tables, terms, runtime);
            self.made.clear();
            pipeline.catch_rows_in(&mut self.made);
            let result = pipeline.run(Chunk { cells: &self.source, width }, &mut link.buffers);
            let rows = pipeline.rows();
            if rows > 0 {
                link.rows += rows;
                link.last_round = self.rounds;
            }
            self.has_overflowed |= rows * link.rule.head.args().len() > self.made.len();
            if let Err(fault) = result {
                self.failed_link = Some(position);
                return Err(fault.in_rule(link.rule.site()));
            }
            if let Some(target) = link.target {
                let made = std::mem::take(&mut self.made);
                self.hold(target, &made, tables);
                self.made = made;
            }
        }
        Ok(())
    }

    /// The report of each link, and the rows.
    pub fn finish(self, tables: &Tables, terms: &mut Terms, runtime: &Runtime<'_>) -> (Vec<LinkReport>, Vec<Held>) {
        let mut reports = Vec::new();
        for mut link in self.links {
            let report = link.pipeline(tables, terms, runtime).finish(&mut link.buffers);
            reports.push(LinkReport { report: Report { rows: link.rows, ..report }, last_round: link.last_round });
        }
        (reports, self.held)
    }
}

impl<'a> Link<'a> {
    #[inline]
    fn pipeline<'p>(&self, tables: &'p Tables, terms: &'p mut Terms, runtime: &Runtime<'p>) -> Pipeline<'p>
    where
        'a: 'p,
    {
        let worker = Worker::new(Store::Exclusive(terms), *runtime);
        Pipeline::new(self.plan, tables, Sink::new(self.rule, None, tables), worker)
    }
}
