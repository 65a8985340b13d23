//! The filter in front of a `keep-min` or `keep-max` table.
//!
//! Rounds pass on every improvement at once, as Bellman and Ford's algorithm does. Where that keeps improving the
//! same keys, rows are held back and go on in a better order: best first or, if the rules improve on what they read,
//! in the order in which the keys lead to each other.

mod leaders;
mod queue;
mod sweep;

use crate::compile::Best;
use crate::term::{TermId, Terms};
use crate::tuning::Thresholds;
use leaders::{Leader, Leaders};
use queue::Queue;
use sweep::Sweep;

/// A cycle is first looked for when this many rows have taken the lead, and this many more for each key.
const FIRST_SUSPICION: usize = 1024;
const SUSPICION_PER_KEY: usize = 4;
/// An order has failed once it has passed on this many rows for each key.
const MOST_ORDERED_PER_KEY: usize = 6;
/// The leaders for this many rows are looked up together, so that their waits for memory overlap.
const LOOKED_UP_ROWS: usize = 256;

/// An order in which rows can go on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum RowOrder {
    BestFirst,
    Topological,
}

/// The rows that are held back.
enum Agenda {
    Queue(Queue),
    Sweep(Box<Sweep>),
}

/// The best last column so far for each value of the others.
pub(crate) struct BestPerKey {
    best: Best,
    width: usize,
    leaders: Leaders,
    /// This round's leading rows, end to end, and the number of the first among all that have taken the lead.
    improved: Vec<TermId>,
    first: u32,
    agenda: Option<Agenda>,
    /// The rows that have left the agenda in this round, and how many have since it began.
    released: Vec<TermId>,
    ordered: usize,
    /// How many rows have been beaten since there last was an agenda.
    beaten: usize,
    next_order: RowOrder,
    /// It doubles whenever neither order has saved work.
    backoff: usize,
    /// The last sweep, for what it has learned of the keys.
    last_sweep: Option<Box<Sweep>>,
    /// The last row that has gone on, and how many had taken the lead when a cycle was last looked for.
    latest: Vec<TermId>,
    suspected: usize,
}

impl BestPerKey {
    pub fn new(best: Best, width: usize) -> Self {
        Self {
            best,
            width,
            leaders: Leaders::default(),
            improved: Vec::new(),
            first: 0,
            agenda: None,
            released: Vec::new(),
            ordered: 0,
            beaten: 0,
            next_order: RowOrder::BestFirst,
            backoff: 1,
            last_sweep: None,
            latest: Vec::new(),
            suspected: 0,
        }
    }

    /// Takes those of these rows that beat the best so far for their keys.
    pub fn consider(&mut self, cells: &[TermId], terms: &Terms) {
        let width = self.width;
        if let Some(Agenda::Sweep(sweep)) = &mut self.agenda {
            sweep.note_offers(cells, &mut self.leaders);
        }
        let mut rivals = [TermId::HOLE; LOOKED_UP_ROWS];
        for chunk in cells.chunks(LOOKED_UP_ROWS * width) {
            self.leaders.look_up(chunk, width, &mut rivals);
            for (row, &rival) in chunk.chunks_exact(width).zip(&rivals) {
                if self.beats(row[width - 1], rival, terms) {
                    self.challenge(row, terms);
                }
            }
        }
    }

    #[inline]
    fn beats(&self, value: TermId, leader: TermId, terms: &Terms) -> bool {
        leader == TermId::HOLE || value != leader && self.best.beats(terms.get(value), terms.get(leader))
    }

    /// Makes a row the leader for its key, unless one since the look-up is as good.
    #[inline]
    fn challenge(&mut self, row: &[TermId], terms: &Terms) {
        let width = self.width;
        let value = row[width - 1];
        let key = self.leaders.key_of(row);
        let old = self.leaders.get(key);
        if !self.beats(value, old.value, terms) || terms.get(value).leading().is_missing() {
            return;
        }
        if let Some(position) = old.position_after(self.first) {
            self.improved[(position + 1) * width - 1] = value;
            self.leaders.set(key, Leader { value, ..old });
            return;
        }
        self.beaten += usize::from(old.value != TermId::HOLE);
        if let Some(Agenda::Queue(queue)) = &mut self.agenda {
            queue.note_beaten(old);
        }
        self.leaders.set(key, Leader { value, number: self.first + (self.improved.len() / width) as u32 });
        self.improved.extend_from_slice(row);
    }

    /// The rows to pass on in this round, end to end. Each beats all that have gone on for its key before.
    pub fn take_improved(&mut self) -> Vec<TermId> {
        let width = self.width;
        self.first += (self.improved.len() / width) as u32;
        self.ordered += self.released.len() / width;
        self.improved.append(&mut self.released);
        if let Some(last) = self.improved.rchunks_exact(width).next() {
            last.clone_into(&mut self.latest);
        }
        std::mem::take(&mut self.improved)
    }

    /// The latest row, if so few keys have been improved so often that it may come from a cycle.
    pub fn suspect(&mut self) -> Option<Vec<TermId>> {
        let leaders = self.first as usize;
        let usual = FIRST_SUSPICION + SUSPICION_PER_KEY * self.leaders.len();
        if leaders <= usual.max(2 * self.suspected) {
            return None;
        }
        self.suspected = leaders;
        Some(self.latest.clone())
    }

    /// Lets any value lead for these rows' keys again.
    pub fn forget(&mut self, cells: &[TermId]) {
        for row in cells.chunks_exact(self.width) {
            let key = self.leaders.key_of(row);
            self.leaders.remove(key);
        }
    }

    /// The order to try, if too many rows have been beaten.
    #[inline]
    pub fn due_order(&self, thresholds: &Thresholds) -> Option<RowOrder> {
        let percent = match self.next_order {
            RowOrder::BestFirst => thresholds.queue_percent,
            RowOrder::Topological => thresholds.sweep_percent,
        };
        let allowed = (percent * self.leaders.len() / 100 + thresholds.queue_rows).saturating_mul(self.backoff);
        (self.beaten > allowed && !self.improved.is_empty()).then_some(self.next_order)
    }

    /// Holds rows back from now on.
    pub fn start(&mut self, order: RowOrder) {
        self.ordered = 0;
        self.agenda = Some(match order {
            RowOrder::BestFirst => Agenda::Queue(Queue::new(self.best, self.width)),
            RowOrder::Topological => {
                let mut sweep = self.last_sweep.take().unwrap_or_else(|| Box::new(Sweep::new(self.width)));
                sweep.start(self.first as usize);
                Agenda::Sweep(sweep)
            }
        });
    }

    /// Holds back this round's rows, but for those whose turn it is. If the order saves no work, it ends and this returns `false`.
    pub fn hold_back(&mut self, terms: &Terms) -> bool {
        let Some(agenda) = &mut self.agenda else { return false };
        self.first += (self.improved.len() / self.width) as u32;
        let mut is_orderly = self.ordered <= MOST_ORDERED_PER_KEY * self.leaders.len();
        match agenda {
            Agenda::Queue(queue) => is_orderly &= queue.hold(&self.improved, &mut self.released, terms),
            Agenda::Sweep(sweep) => sweep.hold(&self.improved, &mut self.released, &mut self.leaders),
        }
        self.improved.clear();
        if !is_orderly {
            self.abandon();
        }
        is_orderly
    }

    /// Passes on the rows whose turn is next. With none left, it ends the order and returns `false`.
    pub fn release(&mut self, terms: &Terms) -> bool {
        let has_more = match &mut self.agenda {
            Some(Agenda::Queue(queue)) => queue.release(&mut self.released, &mut self.leaders, terms),
            Some(Agenda::Sweep(sweep)) => sweep.release(&mut self.released),
            None => false,
        };
        if !has_more {
            self.end();
        }
        has_more
    }

    /// Ends an order that saves no work. The other one is tried next.
    pub fn abandon(&mut self) {
        self.end();
        self.next_order = match self.next_order {
            RowOrder::BestFirst => RowOrder::Topological,
            RowOrder::Topological => {
                self.backoff = self.backoff.saturating_mul(2);
                self.last_sweep = None;
                RowOrder::BestFirst
            }
        };
    }

    /// Passes on all that is still held back.
    fn end(&mut self) {
        self.beaten = 0;
        match self.agenda.take() {
            Some(Agenda::Queue(queue)) => queue.release_all(&mut self.released, &mut self.leaders),
            Some(Agenda::Sweep(mut sweep)) => {
                sweep.release_all(&mut self.released);
                self.last_sweep = Some(sweep);
            }
            None => {}
        }
    }
}
