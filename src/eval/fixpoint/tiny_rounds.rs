//! A long run of tiny rounds, as along a chain or up a counter, with the new rows stored all at once at its end.
//!
//! The rules run on rows that are held aside. A rule whose other tables gained nothing meanwhile has then done all
//! its work. Any other runs again on the stored rows, as in an ordinary round, and so joins them with each other.

use hashbrown::{HashMap, HashSet};

use super::Fixpoint;
use super::rule_state::Output;
use crate::compile::{Head, TableId, Task};
use crate::eval::exec::{Held, HeldRounds, Link, LinkReport, Source};
use crate::eval::fault::Fault;
use crate::eval::storage::Subscriber;
use crate::term::{TermId, Terms};
use crate::tuning::Thresholds;

/// Says when to hold rows aside. Each try that gains little doubles the wait for the next.
pub(super) struct Patience {
    tiny_rounds: usize,
    wait: usize,
}

impl Patience {
    pub fn new(thresholds: &Thresholds) -> Self {
        Self { tiny_rounds: 0, wait: thresholds.tiny_rounds }
    }

    /// Counts an ordinary round, and returns whether it is time.
    #[inline]
    pub fn is_over(&mut self, new_rows: usize, thresholds: &Thresholds) -> bool {
        self.tiny_rounds = if new_rows <= thresholds.tiny_round_rows { self.tiny_rounds + 1 } else { 0 };
        self.tiny_rounds >= self.wait
    }
}

/// A rule, and the position of the atom that a link gives rows for.
type Reader = (usize, usize);

/// What a run on held rows has left.
struct Aftermath {
    rounds: usize,
    held: Vec<Held>,
    /// The readers that have been run on all the held rows that are done.
    linked: HashSet<Reader>,
}

impl Fixpoint {
    /// Goes on from the rows that the last round has offered, for at most this many rounds. Returns their number.
    pub(super) fn run_tiny_rounds(
        &mut self,
        most_rounds: usize,
        patience: &mut Patience,
        terms: &mut Terms,
    ) -> Result<usize, Fault> {
        let mut rounds = 0;
        let mut set_up = 0;
        if let Some(offered) = self.take_offered() {
            let aftermath = self.run_held(offered, most_rounds, terms)?;
            rounds = aftermath.rounds;
            set_up = aftermath.held.len() + aftermath.linked.len();
            self.store_held(aftermath, terms)?;
        }
        patience.tiny_rounds = 0;
        let has_paid = rounds >= set_up.max(self.runner.thresholds.tiny_rounds);
        patience.wait = if has_paid { 1 } else { set_up.max(patience.wait.saturating_mul(2)) };
        Ok(rounds)
    }

    /// Takes back the rows on offer, if they are few. A profile and a kept table must see each round.
    fn take_offered(&mut self) -> Option<Vec<(TableId, Vec<TermId>)>> {
        let touched = self.tables.touched.clone();
        let rows: usize = touched.iter().map(|&id| self.tables[id].index(0).pending().rows).sum();
        let is_kept = touched.iter().any(|&id| self.tables[id].is_subsumptive());
        if !(1..=self.runner.thresholds.held_rows).contains(&rows) || is_kept || self.runner.profiler.is_some() {
            return None;
        }
        let offered = touched.into_iter().map(|id| (id, self.tables[id].take_offered())).collect();
        // No rows are recent now, so no join skips any.
        self.advance_tables();
        Some(offered)
    }

    fn run_held(
        &mut self,
        offered: Vec<(TableId, Vec<TermId>)>,
        most_rounds: usize,
        terms: &mut Terms,
    ) -> Result<Aftermath, Fault> {
        let (mut run, readers) = self.link(offered.iter().map(|&(id, _)| id));
        for (number, (_, cells)) in offered.iter().enumerate() {
            run.hold(number, cells, &self.tables);
        }
        let runtime = self.runner.runtime();
        let result = run.run(most_rounds, &self.tables, terms, &runtime);
        let HeldRounds { rounds, has_overflowed, failed_link, .. } = run;
        let (reports, held) = run.finish(&self.tables, terms, &runtime);

        for (&reader, report) in readers.iter().zip(reports) {
            self.record(reader, report);
        }
        self.round += rounds;
        match (result, failed_link.map(|link| readers[link])) {
            (Err(fault), Some((rule, _))) if fault.is_cut => self.cut_short(rule),
            (Err(fault), failed) => {
                if let Some((rule, position)) = failed {
                    self.note_failure(rule, Some(position));
                }
                for held in &held {
                    self.offer_rows(held.table, held.done(), terms);
                }
                return Err(fault);
            }
            (Ok(()), _) => {}
        }
        let is_whole = !has_overflowed && failed_link.is_none();
        let linked = if is_whole { readers.into_iter().collect() } else { HashSet::new() };
        Ok(Aftermath { rounds, held, linked })
    }

    /// Links these tables to all that their running readers lead to, by the plans that are at hand.
    fn link(&self, first: impl Iterator<Item = TableId>) -> (HeldRounds<'_>, Vec<Reader>) {
        let mut run = HeldRounds::default();
        run.held.extend(first.map(Held::new));
        let mut numbers: HashMap<TableId, usize> = run.held.iter().map(|held| held.table).zip(0..).collect();
        let mut readers = Vec::new();
        let mut next = 0;
        while let Some(&Held { table, .. }) = run.held.get(next) {
            let first_link = readers.len();
            for &Subscriber { task, position } in &self.tables[table].subscribers.readers {
                let Task::Rule(number) = task else { continue };
                let rule = &self.goals.logical.rules[number];
                let state = &self.rules[number];
                let plan = state.plans.at_hand(rule, position, &self.tables, &self.runner.thresholds);
                let Some(plan) = plan.filter(|plan| state.is_running && plan.has_range_indexes(&self.tables)) else {
                    continue;
                };
                let target = match &rule.head {
                    Head::Table(head) if self.tables[head.relation].is_subsumptive() => continue,
                    Head::Table(head) => Some(*numbers.entry(head.relation).or_insert_with(|| {
                        run.held.push(Held::new(head.relation));
                        run.held.len() - 1
                    })),
                    Head::Refusal(_) => None,
                };
                run.links.push(Link::new(rule, plan, target));
                readers.push((number, position));
            }
            run.held[next].links = first_link..readers.len();
            next += 1;
        }
        (run, readers)
    }

    fn record(&mut self, (rule, position): Reader, LinkReport { mut report, last_round }: LinkReport) {
        self.runner.notes.append(&mut report.notes);
        self.rules[rule].effort += report.rows;
        self.meter.effort += report.rows;
        if report.is_cut {
            self.cut_short(rule);
        }
        if report.rows > 0 {
            let output = &mut self.rules[rule].output;
            let round = output.round.max(self.round + last_round);
            *output = Output { rows: output.rows + report.rows, round, delta: Some(position) };
        }
    }

    /// Stores the held rows that are done, runs what has not seen all of them, and offers the rest.
    fn store_held(&mut self, Aftermath { held, linked, .. }: Aftermath, terms: &mut Terms) -> Result<(), Fault> {
        for held in &held {
            self.offer_rows(held.table, held.done(), terms);
        }
        self.advance_tables();
        for id in self.changed.clone() {
            for reader in 0..self.tables[id].subscribers.readers.len() {
                let Subscriber { task, position } = self.tables[id].subscribers.readers[reader];
                let Task::Rule(rule) = task else { continue };
                let is_done = linked.contains(&(rule, position)) && !self.has_other_new_rows(rule, position);
                if self.rules[rule].is_running && !is_done {
                    self.run_rule(rule, Source::Recent(position), None, terms)?;
                }
            }
        }
        for held in &held {
            self.offer_rows(held.table, held.waiting(), terms);
        }
        Ok(())
    }

    fn has_other_new_rows(&self, rule: usize, position: usize) -> bool {
        let body = self.goals.logical.rules[rule].body.iter().enumerate();
        // A count of a connective's members reads a table too.
        let mut reads = body.filter_map(|(other, literal)| literal.atom().filter(|_| other != position));
        reads.any(|atom| self.tables[atom.relation].recent_len() > 0)
    }

    fn offer_rows(&mut self, id: TableId, cells: &[TermId], terms: &Terms) {
        if !cells.is_empty() {
            self.tables.offer(id, cells, terms);
        }
        // A link may have offered it rows too.
        self.tables.touch(id);
    }
}
