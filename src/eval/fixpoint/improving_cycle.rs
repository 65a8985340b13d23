//! Finding a cycle that improves a kept value for ever, by walking back from a row to those that gave it.

use hashbrown::{HashMap, HashSet};

use super::Fixpoint;
use crate::compile::{Backtrace, TableId};
use crate::diagnostic::{Code, Error, Site};
use crate::eval::exec::{Plans, Run, Source};
use crate::eval::fault::Fault;
use crate::eval::storage::Table;
use crate::term::{TermId, Terms};

/// A walk visits this many rows for each round so far, which is enough to go all the way back.
const VISITS_PER_ROUND: usize = 4;
/// A longer cycle is shown by its two ends.
const MOST_SHOWN: usize = 12;

/// The value in one column of a row.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Place {
    table: TableId,
    column: usize,
    row: Vec<TermId>,
}

/// One link back from the row that the walk began at.
struct Link {
    cell: Place,
    /// The rule that takes its value on to the link before.
    site: Option<Site>,
    /// For a kept row, the link before that has its key, and how often in a row that key has got better.
    earlier: Option<usize>,
    gains: usize,
}

#[derive(Default)]
struct Walk {
    path: Vec<Link>,
    /// The last link that has each key.
    keys: HashMap<(TableId, Vec<TermId>), usize>,
    sources: HashMap<(TableId, usize), Vec<(Backtrace, Plans)>>,
}

impl Place {
    fn key(&self) -> (TableId, Vec<TermId>) {
        (self.table, self.row[..self.column].to_vec())
    }
}

impl Walk {
    fn back_up_to(&mut self, depth: usize) {
        for link in self.path.drain(depth..).rev() {
            match link.earlier {
                Some(earlier) => _ = self.keys.insert(link.cell.key(), earlier),
                None => _ = self.keys.remove(&link.cell.key()),
            }
        }
    }
}

impl Fixpoint {
    /// Fails if a kept table has been improved far more often than it has keys, and a cycle is the cause.
    #[inline]
    pub(super) fn look_for_cycles(&mut self, terms: &mut Terms) -> Result<(), Fault> {
        for number in 0..self.goals.logical.may_cycle.len() {
            let table = self.goals.logical.may_cycle[number];
            if let Some(row) = self.tables[table].best_per_key().and_then(|best| best.suspect()) {
                self.walk_back(Place { table, column: row.len() - 1, row }, terms)?;
            }
        }
        Ok(())
    }

    #[cold]
    fn walk_back(&mut self, start: Place, terms: &mut Terms) -> Result<(), Fault> {
        let kept = start.table;
        let mut walk = Walk::default();
        let mut seen = HashSet::new();
        let mut pending = vec![(0, start, None)];
        let mut cycle = None;
        while let Some((depth, cell, site)) = pending.pop() {
            // Once there is a cycle, the walk goes on to its first turn, which has the plainest values.
            if seen.len() >= VISITS_PER_ROUND * self.round || cycle.is_some() && depth < walk.path.len() {
                break;
            }
            if !seen.insert(cell.clone()) {
                continue;
            }
            walk.back_up_to(depth);
            let mut link = Link { cell: cell.clone(), site, earlier: None, gains: 0 };
            if let Some(best) = self.goals.logical.best(cell.table) {
                link.earlier = walk.keys.insert(cell.key(), depth);
                let value = |cell: &Place| terms.get(cell.row[cell.column]);
                let later = link.earlier.map(|earlier| &walk.path[earlier]);
                let better = later.filter(|later| best.beats(value(&later.cell), value(&cell)));
                link.gains = better.map_or(0, |later| later.gains + 1);
            }
            // A factor of 0 improves a value just once.
            cycle = link.earlier.filter(|_| link.gains > 1).map(|start| start..=depth).or(cycle);
            walk.path.push(link);
            let mut causes = self.causes(&cell, kept, &mut walk, terms)?;
            causes.sort_by_cached_key(|(cause, _)| walk.keys.contains_key(&cause.key()));
            pending.extend(causes.into_iter().map(|(cause, site)| (depth + 1, cause, site)));
        }
        match cycle {
            Some(links) => Err(self.endless(&walk.path[links], terms)?.into()),
            None => Ok(()),
        }
    }

    /// The cells that a cell's value can be computed from, each with the rule that does so.
    fn causes(
        &mut self,
        cell: &Place,
        kept: TableId,
        walk: &mut Walk,
        terms: &mut Terms,
    ) -> Result<Vec<(Place, Option<Site>)>, Fault> {
        let rules = &self.goals.logical;
        let mut causes = Vec::new();
        let sources = walk.sources.entry((cell.table, cell.column)).or_insert_with(|| {
            let writers = self.tables[cell.table].subscribers.writers.iter().map(|&writer| &rules.rules[writer]);
            let sources = writers.flat_map(|writer| rules.sources(writer, cell.column, kept));
            let with_plans = |source: Backtrace| {
                let plans = Plans::new(&source.rule);
                (source, plans)
            };
            sources.map(with_plans).collect()
        });
        for (Backtrace { rule, table, column }, plans) in sources {
            let mut found = Table::new(self.tables[*table].width());
            let run = Run { rule, plans, source: Source::Foreign(rule.body.len() - 1, &cell.row), sink: Some(&found) };
            self.runner.run(rules, run, &mut self.tables, terms)?;
            let cause =
                |row: &[TermId]| (Place { table: *table, column: *column, row: row.to_vec() }, rule.site().cloned());
            causes.extend(found.take_new_rows().chunks_exact(found.width()).map(cause));
        }
        Ok(causes)
    }

    /// The error for a path that leads back from a row to a worse one with the same key.
    fn endless(&self, path: &[Link], terms: &mut Terms) -> Result<Error, Error> {
        let kept: Vec<&Place> =
            path.iter().rev().map(|link| &link.cell).filter(|cell| self.tables[cell.table].is_subsumptive()).collect();
        let mut facts = Vec::new();
        let ends = MOST_SHOWN / 2;
        for (number, cell) in kept.iter().enumerate() {
            if number < ends || number + ends >= kept.len() {
                let Some(layout) = self.goals.layout(cell.table) else { continue };
                let fact = layout.fact(&cell.row, terms)?;
                facts.push(terms.get(fact).to_string());
            } else if number == ends {
                facts.push(format!("({} more)", kept.len() - MOST_SHOWN));
            }
        }
        let error = Error::new(
            Code::ENDLESS_RECURSION,
            format!("a cycle improves a kept value for ever: {}", facts.join(" gives ")),
        )
        .with_hint(
            "there is no best value, since each turn gives a better one; correct the numbers on the cycle, or break it",
        );
        Ok(path[1..].iter().filter_map(|link| link.site.as_ref()).fold(error, Error::or_at))
    }
}
