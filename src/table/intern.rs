//! Turning many cells into terms.
//!
//! With many distinct symbols, the cost is in waiting for memory. So a [`Batch`] looks cells up a group at
//! a time, one step for the whole group before the next, and the waits overlap. Batches only read, and run
//! side by side. The cells that they don't find are then interned in the file's order, so that ids never
//! depend on the number of threads.

use std::hash::BuildHasher;
use std::hint::black_box;

use hashbrown::DefaultHashBuilder;

use crate::diagnostic::Result;
use crate::term::{Number, TermId, Terms};

/// How many lookups overlap.
const GROUP: usize = 128;

/// A text's hash, and its symbol. No symbol has the default id, so that marks a free slot.
type Slot = (u32, TermId);

/// The symbols of one file so far. Unlike a library's table, it lets a lookup be taken apart into steps.
struct Seen {
    slots: Vec<Slot>,
    count: usize,
    hasher: DefaultHashBuilder,
}

impl Seen {
    /// Slots are in the order of their hashes, so growing is a pass from left to right.
    #[inline]
    fn home(&self, hash: u32) -> usize {
        ((u64::from(hash) * self.slots.len() as u64) >> 32) as usize
    }

    /// The first slot that has this hash or is free. Of two texts with one hash, only the first is kept.
    #[inline]
    fn probe(&self, hash: u32) -> usize {
        let mut at = self.home(hash);
        while self.slots[at].0 != hash && self.slots[at].1 != TermId::default() {
            at = (at + 1) & (self.slots.len() - 1);
        }
        at
    }

    /// Brings these cells' slots into the processor's cache.
    #[inline]
    fn warm(&self, cells: &[Pending]) {
        black_box(cells.iter().fold(0, |sum, cell| sum ^ self.slots[self.home(cell.hash)].0));
    }

    fn reserve(&mut self, more: usize) {
        if (self.count + more) * 8 > self.slots.len() * 5 {
            let grown = vec![Slot::default(); self.slots.len() * 2];
            for slot in std::mem::replace(&mut self.slots, grown) {
                if slot.1 != TermId::default() {
                    let at = self.probe(slot.0);
                    self.slots[at] = slot;
                }
            }
        }
    }
}

/// A cell whose term is not known yet.
#[derive(Clone, Copy)]
struct Pending {
    position: usize,
    hash: u32,
    /// Where its text lies in [`Queue::text`].
    start: usize,
    end: usize,
}

#[derive(Default)]
struct Queue {
    cells: Vec<Pending>,
    text: String,
}

impl Queue {
    #[inline]
    fn push(&mut self, position: usize, hash: u32, text: &str) {
        let start = self.text.len();
        self.text.push_str(text);
        self.cells.push(Pending { position, hash, start, end: self.text.len() });
    }
}

/// Consecutive cells, being looked up.
pub(super) struct Batch<'a> {
    terms: &'a Terms,
    seen: &'a Seen,
    waiting: Queue,
    found: Found,
}

/// A finished [`Batch`].
#[derive(Default)]
pub(super) struct Found {
    ids: Vec<TermId>,
    missed: Queue,
}

impl Batch<'_> {
    #[inline]
    pub fn push_id(&mut self, id: TermId) {
        self.found.ids.push(id);
    }

    /// Adds the term that `text` means between quotes.
    #[inline]
    pub fn push(&mut self, text: &str) {
        if matches!(text.as_bytes(), [b'-' | b'0'..=b'9', ..])
            && let Some(id) = Number::from_printed(text).and_then(|number| self.terms.find_number(&number))
        {
            return self.push_id(id);
        }
        self.waiting.push(self.found.ids.len(), self.seen.hasher.hash_one(text) as u32, text);
        self.push_id(TermId::HOLE);
        if self.waiting.cells.len() == GROUP {
            self.look_up();
        }
    }

    fn look_up(&mut self) {
        let Queue { cells, text } = &mut self.waiting;
        self.seen.warm(cells);
        let (mut ids, mut texts) = ([TermId::HOLE; GROUP], [None; GROUP]);
        for (id, cell) in ids.iter_mut().zip(&*cells) {
            *id = self.seen.slots[self.seen.probe(cell.hash)].1;
        }
        for (text, &id) in texts.iter_mut().zip(&ids) {
            *text = self.terms.symbol_text(id);
        }
        for ((cell, id), known) in cells.iter().zip(ids).zip(texts) {
            let text = &text[cell.start..cell.end];
            if known == Some(text) {
                self.found.ids[cell.position] = id;
            } else {
                self.found.missed.push(cell.position, cell.hash, text);
            }
        }
        cells.clear();
        text.clear();
    }

    pub fn finish(mut self) -> Found {
        self.look_up();
        self.found
    }
}

/// Collects the terms of one file's cells.
pub(super) struct Interner<'a> {
    terms: &'a mut Terms,
    seen: Seen,
    pub cells: Vec<TermId>,
}

impl<'a> Interner<'a> {
    pub fn new(terms: &'a mut Terms) -> Self {
        let seen = Seen { slots: vec![Slot::default(); GROUP * 4], count: 0, hasher: DefaultHashBuilder::default() };
        Self { terms, seen, cells: Vec::new() }
    }

    pub fn batch(&self) -> Batch<'_> {
        Batch { terms: self.terms, seen: &self.seen, waiting: Queue::default(), found: Found::default() }
    }

    /// Appends a batch's cells.
    pub fn append(&mut self, Found { mut ids, missed }: Found) -> Result<()> {
        for group in missed.cells.chunks(GROUP) {
            self.seen.reserve(GROUP);
            self.seen.warm(group);
            for cell in group {
                let id = self.terms.text(&missed.text[cell.start..cell.end])?;
                ids[cell.position] = id;
                let at = self.seen.probe(cell.hash);
                if self.seen.slots[at].1 == TermId::default() && self.terms.symbol_text(id).is_some() {
                    self.seen.slots[at] = (cell.hash, id);
                    self.seen.count += 1;
                }
            }
        }
        self.cells.extend_from_slice(&ids);
        Ok(())
    }
}
