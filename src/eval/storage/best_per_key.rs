//! The filter in front of a `keep-min` or `keep-max` table.
//!
//! Rounds pass on every improvement at once, as Bellman and Ford's algorithm does. Where that keeps
//! improving the same keys, rows are held in a queue and go on best first, as in Dijkstra's.

use std::collections::BTreeMap;

use hashbrown::HashMap;

use crate::compile::Best;
use crate::term::{Number, TermId, Terms};
use crate::tuning::Thresholds;

/// A cycle is first looked for when this many rows have taken the lead, and this many more for each key.
const FIRST_SUSPICION: usize = 1024;
const SUSPICION_PER_KEY: usize = 4;

/// A value, in the order of terms.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Priority {
    Number(Number),
    Symbol(String),
}

#[derive(Default)]
struct Queue {
    /// The rows with each value, end to end.
    rows: BTreeMap<Priority, Vec<TermId>>,
    /// The value whose rows went on last.
    current: Option<TermId>,
}

/// The best last column so far for each value of the others.
pub(crate) struct BestPerKey {
    best: Best,
    width: usize,
    /// Each best value, and the number of its row among all that have taken the lead.
    values: HashMap<[u32; 2], (TermId, u32)>,
    /// A number for each key of more than two columns.
    long_keys: HashMap<Vec<TermId>, u32>,
    /// This round's leading rows, end to end, and the number of the first.
    improved: Vec<TermId>,
    first: u32,
    queue: Option<Queue>,
    /// The rows that have left the queue in this round.
    released: Vec<TermId>,
    /// The number of the first row since there last was a queue.
    unqueued: u32,
    /// It doubles whenever a queue has saved no work.
    backoff: usize,
    /// The last row that has gone on, and how many had taken the lead when a cycle was last looked for.
    latest: Vec<TermId>,
    suspected: usize,
}

impl BestPerKey {
    pub fn new(best: Best, width: usize) -> Self {
        Self {
            best,
            width,
            values: HashMap::new(),
            long_keys: HashMap::new(),
            improved: Vec::new(),
            first: 0,
            queue: None,
            released: Vec::new(),
            unqueued: 0,
            backoff: 1,
            latest: Vec::new(),
            suspected: 0,
        }
    }

    #[inline]
    fn packed(&mut self, key: &[TermId]) -> [u32; 2] {
        match *key {
            [] => [0, 0],
            [only] => [only.0, 0],
            [first, second] => [first.0, second.0],
            _ => {
                let next = self.long_keys.len() as u32;
                [*self.long_keys.entry_ref(key).or_insert(next), 0]
            }
        }
    }

    /// Takes those of these rows that beat the best so far for their keys.
    pub fn consider(&mut self, cells: &[TermId], terms: &Terms) {
        let width = self.width;
        for row in cells.chunks_exact(width).filter(|row| !terms.get(row[width - 1]).leading().is_missing()) {
            let key = self.packed(&row[..width - 1]);
            let value = row[width - 1];
            let next = self.first + (self.improved.len() / width) as u32;
            let (leader, number) = self.values.entry(key).or_insert((value, next));
            if *number != next && !self.best.beats(terms.get(value), terms.get(*leader)) {
                continue;
            }
            *leader = value;
            match number.checked_sub(self.first).filter(|_| *number != next) {
                Some(position) => self.improved[(position as usize + 1) * width - 1] = value,
                None => {
                    *number = next;
                    self.improved.extend_from_slice(row);
                }
            }
        }
    }

    /// The rows to pass on in this round, end to end.
    pub fn take_improved(&mut self) -> Vec<TermId> {
        let width = self.width;
        self.first += (self.improved.len() / width) as u32;
        self.improved.append(&mut self.released);
        if let Some(last) = self.improved.rchunks_exact(width).next() {
            last.clone_into(&mut self.latest);
        }
        std::mem::take(&mut self.improved)
    }

    /// The latest row, if so few keys have been improved so often that it may come from a cycle.
    pub fn suspect(&mut self) -> Option<Vec<TermId>> {
        let leaders = self.first as usize;
        let usual = FIRST_SUSPICION + SUSPICION_PER_KEY * self.values.len();
        if leaders <= usual.max(2 * self.suspected) {
            return None;
        }
        self.suspected = leaders;
        Some(self.latest.clone())
    }

    /// Lets any value lead for these rows' keys again.
    pub fn forget(&mut self, cells: &[TermId]) {
        let width = self.width;
        for row in cells.chunks_exact(width) {
            let key = self.packed(&row[..width - 1]);
            self.values.remove(&key);
        }
    }

    /// Starts a queue if too many rows have been beaten, and returns whether it did.
    pub fn start_queue(&mut self, thresholds: &Thresholds) -> bool {
        let per_key = self.backoff.saturating_mul(thresholds.queue_rows_per_key);
        let allowed = per_key.saturating_mul(self.values.len()).saturating_add(thresholds.queue_rows);
        let starts = self.queue.is_none() && (self.first - self.unqueued) as usize > allowed;
        if starts {
            self.queue = Some(Queue::default());
        }
        starts
    }

    /// Queues this round's rows, but for those whose turn it is. A value that beats the current one
    /// shows that the rules can improve on what they read, and then no order saves work: that ends the queue.
    pub fn hold_back(&mut self, terms: &Terms) -> bool {
        let width = self.width;
        let Some(queue) = &mut self.queue else { return false };
        self.first += (self.improved.len() / width) as u32;
        let mut is_orderly = true;
        for row in self.improved.chunks_exact(width) {
            let value = row[width - 1];
            let term = terms.get(row[width - 1]);
            if queue.current == Some(value) {
                self.released.extend(row);
                continue;
            }
            let rank =
                term.as_number().map(Priority::Number).or_else(|| Some(Priority::Symbol(term.as_symbol()?.to_owned())));
            match rank.filter(|_| queue.current.is_none_or(|current| self.best.beats(terms.get(current), term))) {
                Some(rank) => queue.rows.entry(rank).or_default().extend(row),
                None => {
                    is_orderly = false;
                    self.released.extend(row);
                }
            }
        }
        self.improved.clear();
        if !is_orderly {
            self.backoff = self.backoff.saturating_mul(2);
            while self.release() {}
        }
        is_orderly
    }

    /// Passes on the best queued rows that still lead. With none left, it ends the queue and returns `false`.
    pub fn release(&mut self) -> bool {
        let width = self.width;
        let before = self.released.len();
        while let Some(queue) = self.queue.as_mut().filter(|_| self.released.len() == before) {
            let best = if self.best == Best::Least { queue.rows.pop_first() } else { queue.rows.pop_last() };
            let Some((_, cells)) = best else {
                self.queue = None;
                self.unqueued = self.first;
                break;
            };
            queue.current = cells.last().copied();
            for row in cells.chunks_exact(width) {
                let key = self.packed(&row[..width - 1]);
                if self.values.get(&key).is_some_and(|&(leader, _)| leader == row[width - 1]) {
                    self.released.extend(row);
                }
            }
        }
        self.queue.is_some()
    }
}
