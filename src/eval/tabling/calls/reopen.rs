//! Making calls again, after a change to what they read.

use hashbrown::{HashMap, HashSet};

use super::{Calls, Status};
use crate::compile::{TableId, TabledProcedure};
use crate::eval::storage::Tables;
use crate::eval::tabling::read_log::{ReadLog, key_hash};
use crate::term::{TermId, Terms};

/// What a repair needs to know of one procedure's calls.
#[derive(Default)]
pub(crate) struct Record {
    /// Whether a call may have learned from the cache what another one read.
    pub is_untraceable: bool,
    /// Calls that have read a value which has changed since.
    pub suspects: Vec<u32>,
    read_log: ReadLog,
    changed_keys: Vec<u32>,
    /// A bit for each unknown argument of the calls that have answered.
    unknowns: Option<u64>,
    /// Whether two calls may have given the same instance.
    may_overlap: bool,
}

impl Record {
    #[inline]
    pub fn note_reads(&mut self, keys: &mut Vec<u32>, call: u32) {
        self.read_log.add(keys.drain(..).filter(|_| !self.is_untraceable), call);
    }

    #[inline]
    pub fn note_answer(&mut self, arguments: &[TermId], terms: &Terms) {
        let unknowns = arguments.iter().fold(0, |bits: u64, &id| bits.rotate_left(1) ^ u64::from(id == TermId::HOLE));
        self.may_overlap |= *self.unknowns.get_or_insert(unknowns) != unknowns
            || arguments.iter().any(|&id| id != TermId::HOLE && terms.has_holes(id));
    }
}

fn known_positions(arguments: &[TermId], terms: &Terms) -> Vec<usize> {
    (0..arguments.len()).filter(|&position| !terms.has_holes(arguments[position])).collect()
}

fn picked(row: &[TermId], positions: &[usize]) -> Vec<TermId> {
    positions.iter().map(|&position| row[position]).collect()
}

impl Calls {
    pub fn has_read(&self) -> bool {
        !self.read_plans.is_empty()
    }

    /// The calls that any change may have made wrong.
    pub fn untraceable(&self) -> Vec<u32> {
        let calls = (0..).zip(&self.progress).take_while(|_| self.record.is_untraceable);
        calls.filter(|(_, progress)| progress.runs > progress.void_runs).map(|(call, _)| call).collect()
    }

    /// Takes in rows of a read plan's answers that have gone, or that came after they were read in full.
    pub fn note_change(&mut self, number: usize, cells: &[TermId], width: usize) {
        let plan = &self.read_plans[number];
        for key in cells.chunks_exact(width).map(|row| plan.lookup.key_of_row(row)) {
            if plan.kind.complete {
                self.record.changed_keys.push(key_hash(number, key));
            } else {
                self.watchers[number].visit(key, |watcher| {
                    if watcher.run > self.progress[watcher.call as usize].void_runs {
                        self.record.suspects.push(watcher.call);
                    }
                });
            }
        }
    }

    /// The calls that have read what has changed.
    pub fn take_suspects(&mut self) -> Vec<u32> {
        let mut calls = std::mem::take(&mut self.record.suspects);
        self.record.read_log.find(std::mem::take(&mut self.record.changed_keys), &mut calls);
        calls.retain(|&call| self.progress[call as usize].runs > self.progress[call as usize].void_runs);
        calls
    }

    fn make_ready(&mut self, call: u32) {
        if std::mem::replace(&mut self.progress[call as usize].status, Status::Ready) != Status::Ready {
            self.ready.push(call);
        }
    }

    /// Has these calls start over, and returns the rows that they may have given to each table.
    pub fn reopen(
        &mut self,
        calls: &[u32],
        procedure: &TabledProcedure,
        tables: &mut Tables,
        terms: &Terms,
    ) -> [(TableId, Vec<TermId>); 2] {
        let mut affirmed = Vec::new();
        let mut denied = Vec::new();
        let mut found = Vec::new();
        let table = &mut tables[procedure.affirmed];
        for &call in calls {
            self.make_ready(call);
            let progress = &mut self.progress[call as usize];
            progress.void_runs = progress.runs;
            if std::mem::take(&mut progress.answered) == 0 {
                continue;
            }
            let arguments = self.arguments(call, table.width());
            denied.extend(arguments);
            let known = known_positions(arguments, terms);
            let index = table.index_on(&known);
            let order = table.column_order(index);
            found.clear();
            table.index(index).collect(&picked(arguments, &order[..known.len()]), &mut found);
            for row in found.chunks_exact(order.len()) {
                let first = affirmed.len();
                affirmed.extend(row);
                for (&column, &value) in order.iter().zip(row) {
                    affirmed[first + column] = value;
                }
            }
        }
        [(procedure.affirmed, affirmed), (procedure.denied, denied)]
    }

    /// Has any call that may have given one of these withdrawn instances give its answers again.
    pub fn repeat_those_giving(&mut self, cells: &[TermId], width: usize, terms: &Terms) {
        if !self.record.may_overlap {
            return;
        }
        let mut keys: HashMap<Vec<usize>, HashSet<Vec<TermId>>> = HashMap::new();
        for call in 0..self.progress.len() as u32 {
            let arguments = self.arguments(call, width);
            let known = known_positions(arguments, terms);
            let key = picked(arguments, &known);
            let withdrawn = keys
                .entry(known)
                .or_insert_with_key(|known| cells.chunks_exact(width).map(|row| picked(row, known)).collect());
            if self.progress[call as usize].answered != 0 && withdrawn.contains(&key) {
                self.make_ready(call);
            }
        }
    }
}
