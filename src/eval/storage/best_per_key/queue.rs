//! Rows that go on best first, as in Dijkstra's algorithm.
//!
//! A round for each value would cost more than its few rows do. So the best rows go on in batches, which grow for as
//! long as few of their rows are beaten afterwards.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use hashbrown::HashMap;
use hashbrown::hash_map::Entry;
use smallvec::SmallVec;

use super::leaders::{Leader, Leaders};
use crate::compile::Best;
use crate::term::{Term, TermId, Terms};

/// A larger batch saves no more time on rounds.
const MOST_BATCH_ROWS: usize = 1024;
/// A batch may grow while no more than one in this many rows goes on in vain.
const ROWS_PER_WASTED: usize = 8;

/// How soon a value's turn comes, the greatest first. Numbers are rounded, which can only cost some work.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Priority {
    LeastSymbol(Reverse<Box<str>>),
    Number(i64),
    GreatestSymbol(Box<str>),
}

impl Priority {
    fn of(value: Term<'_>, best: Best) -> Option<Self> {
        let value = value.leading();
        if let Some(number) = value.as_number() {
            let number = number.to_f64();
            // The bits of a float that is not negative are in its order.
            let size = number.abs().to_bits() as i64;
            return Some(Self::Number(if (number < 0.0) == (best == Best::Least) { size } else { -size }));
        }
        let text = value.as_symbol()?.into();
        Some(if best == Best::Least { Self::LeastSymbol(Reverse(text)) } else { Self::GreatestSymbol(text) })
    }
}

pub(super) struct Queue {
    best: Best,
    width: usize,
    values: BinaryHeap<(Priority, TermId)>,
    /// The rows with each value, end to end. Some have been beaten since.
    rows: HashMap<TermId, SmallVec<[TermId; 4]>>,
    /// The best value of the last batch.
    current: Option<TermId>,
    /// How many rows the last batch was to have, and how many it had.
    wanted: usize,
    last: usize,
    /// How many rows have been beaten since then that had gone on.
    wasted: usize,
}

impl Queue {
    pub fn new(best: Best, width: usize) -> Self {
        Self {
            best,
            width,
            values: BinaryHeap::new(),
            rows: HashMap::new(),
            current: None,
            wanted: 1,
            last: 0,
            wasted: 0,
        }
    }

    #[inline]
    pub fn note_beaten(&mut self, leader: Leader) {
        self.wasted += usize::from(leader.number == Leader::DEQUEUED);
    }

    /// Queues rows, but for those whose turn it is. A value that beats the current one shows that
    /// the rules can improve on what they read, and then this returns `false`.
    pub fn hold(&mut self, cells: &[TermId], released: &mut Vec<TermId>, terms: &Terms) -> bool {
        let mut is_orderly = true;
        for row in cells.chunks_exact(self.width) {
            let value = row[self.width - 1];
            if self.current == Some(value) {
                released.extend_from_slice(row);
            } else if self.beats_current(value, terms) || !self.push(row, terms) {
                is_orderly = false;
                released.extend_from_slice(row);
            }
        }
        is_orderly
    }

    fn beats_current(&self, value: TermId, terms: &Terms) -> bool {
        self.current.is_some_and(|current| self.best.beats(terms.get(value), terms.get(current)))
    }

    /// Returns whether the row's value has a priority.
    fn push(&mut self, row: &[TermId], terms: &Terms) -> bool {
        let value = row[self.width - 1];
        match self.rows.entry(value) {
            Entry::Occupied(rows) => rows.into_mut().extend_from_slice(row),
            Entry::Vacant(place) => {
                let Some(priority) = Priority::of(terms.get(value), self.best) else { return false };
                self.values.push((priority, value));
                place.insert(SmallVec::from_slice(row));
            }
        }
        true
    }

    /// Passes on a batch of the best rows that still lead, and returns whether there were any.
    pub fn release(&mut self, released: &mut Vec<TermId>, leaders: &mut Leaders, terms: &Terms) -> bool {
        if std::mem::take(&mut self.wasted) * ROWS_PER_WASTED > self.last {
            self.wanted = self.wanted.div_ceil(2);
        } else if self.last >= self.wanted {
            self.wanted = MOST_BATCH_ROWS.min(2 * self.wanted);
        }
        self.last = 0;
        self.current = None;
        let mut last_priority = None;
        while let Some((priority, _)) = self.values.peek()
            && (self.last < self.wanted || last_priority.as_ref() == Some(priority))
            && let Some((priority, value)) = self.values.pop()
        {
            let rows = self.rows.remove(&value).unwrap_or_default();
            let count = release_leading(&rows, self.width, released, leaders);
            if count > 0 && (self.current.is_none() || self.beats_current(value, terms)) {
                self.current = Some(value);
            }
            self.last += count;
            last_priority = Some(priority);
        }
        self.last > 0
    }

    pub fn release_all(self, released: &mut Vec<TermId>, leaders: &mut Leaders) {
        for (_, value) in &self.values {
            release_leading(&self.rows[value], self.width, released, leaders);
        }
    }
}

/// Passes on those of these rows that have not been beaten, and returns their number.
fn release_leading(cells: &[TermId], width: usize, released: &mut Vec<TermId>, leaders: &mut Leaders) -> usize {
    let mut count = 0;
    for row in cells.chunks_exact(width) {
        let key = leaders.key_of(row);
        let value = row[width - 1];
        if leaders.get(key).value == value {
            leaders.set(key, Leader { value, number: Leader::DEQUEUED });
            released.extend_from_slice(row);
            count += 1;
        }
    }
    count
}
