//! Turning many cells into terms.
//!
//! With many distinct symbols, the cost is in waiting for memory. So a [`Batch`] looks cells up a group at
//! a time, one step for the whole group before the next, and the waits overlap. Batches only read, and run
//! side by side. The cells that they don't find are then interned in the file's order, so that ids never
//! depend on the number of threads. The store of terms indexes the new symbols all at once, at the end.

use std::hash::BuildHasher;
use std::hint::black_box;

use hashbrown::{DefaultHashBuilder, HashSet};

use super::cell::{has_unit, is_nearly_numeric, is_numeric};
use super::pages::Pages;
use crate::diagnostic::Result;
use crate::term::{Number, TermId, Terms};
use crate::watch::Watch;

/// How many lookups overlap.
const GROUP: usize = 128;

/// The most bytes of text that [`Seen`] copies. Past it, cells go straight to the store of terms.
const MAX_SEEN_BYTES: usize = 1 << 30;

/// The bytes that a [`Batch`] may take for each cell, besides its text.
pub(super) const ROOM_PER_CELL: usize = 2 * (size_of::<Pending>() + size_of::<TermId>());

/// The bytes of an entry before its text.
const HEADER: usize = 8;

/// A text's hash, and the offset of its entry, which is 0 in a free slot.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Slot(u32, u32);

/// The cells of one file so far. Unlike a library's table, it lets a lookup be taken apart into steps.
pub(crate) struct Seen {
    slots: Pages<Slot>,
    /// Each entry is a term's id, the length of its text, and that text, so one fetch tends to bring all three.
    entries: Pages<u8>,
    /// Where the next entry goes.
    end: usize,
    count: usize,
    hasher: DefaultHashBuilder,
}

impl Seen {
    pub fn new() -> Result<Self> {
        let (slots, entries) = (Pages::new(GROUP * 4)?, Pages::new(GROUP * 32)?);
        Ok(Self { slots, entries, end: 1, count: 0, hasher: DefaultHashBuilder::default() })
    }

    /// Slots are in the order of their hashes, so growing is a pass from left to right.
    #[inline]
    fn home(&self, hash: u32) -> usize {
        ((u64::from(hash) * self.slots.len() as u64) >> 32) as usize
    }

    /// The first slot that has this hash or is free. Of two texts with one hash, only the first is kept.
    #[inline]
    fn probe(&self, hash: u32) -> usize {
        let mut at = self.home(hash);
        while self.slots[at].0 != hash && self.slots[at].1 != 0 {
            at = (at + 1) & (self.slots.len() - 1);
        }
        at
    }

    /// Brings these cells' slots into the processor's cache.
    #[inline]
    fn warm(&self, cells: &[Pending]) {
        // A probe may run on into the next cache line.
        let slot = |cell: &Pending, step: usize| self.slots[(self.home(cell.hash) + step) & (self.slots.len() - 1)].0;
        black_box(cells.iter().fold(0, |sum, cell| sum ^ slot(cell, 0) ^ slot(cell, 3)));
    }

    /// The term in the entry at this offset, if it is that of `text`.
    #[inline]
    fn entry(&self, offset: u32, text: &[u8]) -> Option<TermId> {
        let (id, rest) = self.entries[offset as usize..].split_first_chunk().filter(|_| offset != 0)?;
        let (length, rest) = rest.split_first_chunk()?;
        same(&rest[..u32::from_le_bytes(*length) as usize], text).then(|| TermId(u32::from_le_bytes(*id)))
    }

    /// Fills a free slot. There must be room for the entry.
    #[inline]
    fn insert(&mut self, at: usize, hash: u32, text: &str, id: TermId) {
        self.slots[at] = Slot(hash, self.end as u32);
        let (header, rest) = self.entries[self.end..].split_at_mut(HEADER);
        header.copy_from_slice([id.0, text.len() as u32].map(u32::to_le_bytes).as_flattened());
        rest[..text.len()].copy_from_slice(text.as_bytes());
        (self.end, self.count) = (self.end + HEADER + text.len(), self.count + 1);
    }

    /// Makes room for a group of cells with this much text, and returns whether that is allowed.
    fn reserve(&mut self, bytes: usize) -> Result<bool> {
        let end = self.end + GROUP * HEADER + bytes;
        if end >= MAX_SEEN_BYTES {
            return Ok(false);
        }
        if end > self.entries.len() {
            let old = std::mem::replace(&mut self.entries, Pages::new(end.next_power_of_two())?);
            self.entries[..self.end].copy_from_slice(&old[..self.end]);
        }
        if (self.count + GROUP) * 8 > self.slots.len() * 5 {
            let grown = Pages::new(self.slots.len() * 2)?;
            for &slot in std::mem::replace(&mut self.slots, grown).iter() {
                if slot.1 != 0 {
                    let at = self.probe(slot.0);
                    self.slots[at] = slot;
                }
            }
        }
        Ok(true)
    }
}

/// `left == right`. On short texts `memcmp` reads past the end, and waits for a cache line that is not needed.
#[inline]
fn same(left: &[u8], right: &[u8]) -> bool {
    left.len() == right.len()
        && match left.len() {
            ..8 => left.iter().eq(right),
            8..=16 => left.first_chunk::<8>() == right.first_chunk() && left.last_chunk::<8>() == right.last_chunk(),
            _ => left == right,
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
pub(crate) struct Batch<'a> {
    seen: &'a Seen,
    waiting: Queue,
    found: Found,
}

/// A finished [`Batch`].
pub(crate) struct Found {
    ids: Vec<TermId>,
    missed: Queue,
}

impl From<Vec<TermId>> for Found {
    fn from(ids: Vec<TermId>) -> Self {
        Self { ids, missed: Queue::default() }
    }
}

impl Batch<'_> {
    #[inline]
    pub fn push_id(&mut self, id: TermId) {
        self.found.ids.push(id);
    }

    /// Adds the term that `text` means between quotes.
    #[inline]
    pub fn push(&mut self, text: &str) {
        if text.starts_with(|first: char| first.is_ascii_digit())
            && let Some(id) = Number::from_printed(text).and_then(|number| TermId::natural(number.to_i64()? as u64))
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
        let mut offsets = [0; GROUP];
        for (offset, cell) in offsets.iter_mut().zip(&*cells) {
            *offset = self.seen.slots[self.seen.probe(cell.hash)].1;
        }
        let byte = |offset: usize| self.seen.entries.get(offset).copied().unwrap_or(0);
        // An entry may straddle two cache lines, so both of its ends are fetched.
        black_box(offsets.iter().zip(&*cells).fold(0, |sum, (&offset, cell)| {
            sum ^ byte(offset as usize) ^ byte(offset as usize + 7 + cell.end - cell.start)
        }));
        for (cell, offset) in cells.iter().zip(offsets) {
            match self.seen.entry(offset, &text.as_bytes()[cell.start..cell.end]) {
                Some(id) => self.found.ids[cell.position] = id,
                None => self.found.missed.push(cell.position, cell.hash, &text[cell.start..cell.end]),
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
pub(crate) struct Interner<'a> {
    /// The symbols that are new can't be found in it by their text while the interner lives.
    pub terms: &'a mut Terms,
    pub watch: &'a Watch,
    seen: &'a mut Seen,
    /// The room that the last batch needed, as a guess for the next.
    last_batch: usize,
    pub cells: Vec<TermId>,
    numerals: HashSet<TermId>,
}

/// The terms of a file's cells.
pub(crate) struct Interned {
    pub cells: Vec<TermId>,
    /// The symbols among them that spell a number, as `9.50` does, or nearly do, as `$2` and `<0.5` do.
    pub numerals: HashSet<TermId>,
}

impl<'a> Interner<'a> {
    pub fn new(seen: &'a mut Seen, terms: &'a mut Terms, watch: &'a Watch) -> Self {
        Self { terms, watch, seen, last_batch: 0, cells: Vec::new(), numerals: HashSet::new() }
    }

    pub fn batch(&self) -> Batch<'_> {
        let found = Vec::with_capacity(self.last_batch).into();
        Batch { seen: self.seen, waiting: Queue::default(), found }
    }

    /// Appends a batch's cells.
    pub fn append(&mut self, Found { mut ids, missed }: Found) -> Result<()> {
        let growing = size_of_val(&self.cells[..]).max(2 * size_of_val(&self.seen.slots[..]));
        // A new text is copied here and into the store, and both double their room.
        let texts = 4 * missed.text.len()
            + if self.seen.end + missed.text.len() > self.seen.entries.len() { 2 * self.seen.end } else { 0 };
        let growing = growing.max(2 * self.numerals.allocation_size());
        self.watch.check_room(growing + texts + 2 * size_of_val(&ids[..]) + self.terms.growth())?;
        missed.cells.chunks(GROUP).try_for_each(|group| self.intern(group, &missed.text, &mut ids))?;
        self.last_batch = ids.capacity();
        self.cells.extend_from_slice(&ids);
        Ok(())
    }

    fn intern(&mut self, group: &[Pending], texts: &str, ids: &mut [TermId]) -> Result<()> {
        let (seen, digits) = (&mut *self.seen, self.terms.limits.digits);
        let has_room = seen.reserve(group.iter().map(|cell| cell.end - cell.start).sum())?;
        let mut intake = self.terms.intake();
        seen.warm(group);
        intake.warm(group.iter().map(|cell| &texts[cell.start..cell.end]));
        for cell in group {
            let (text, at) = (&texts[cell.start..cell.end], seen.probe(cell.hash));
            if let Some(id) = seen.entry(seen.slots[at].1, text.as_bytes()) {
                ids[cell.position] = id;
                continue;
            }
            let is_kept = has_room && seen.slots[at].1 == 0;
            if is_kept && Number::from_printed_within(text, digits).is_none() {
                ids[cell.position] = intake.symbol(text)?;
            } else {
                ids[cell.position] = self.terms.text(text)?;
                intake = self.terms.intake();
            }
            if !ids[cell.position].is_number() && (is_numeric(text) || has_unit(text) || is_nearly_numeric(text)) {
                self.numerals.insert(ids[cell.position]);
            }
            if is_kept {
                seen.insert(at, cell.hash, text, ids[cell.position]);
            }
        }
        Ok(())
    }

    pub fn finish(mut self) -> Interned {
        Interned { cells: std::mem::take(&mut self.cells), numerals: std::mem::take(&mut self.numerals) }
    }
}

impl Drop for Interner<'_> {
    fn drop(&mut self) {
        self.terms.index_symbols();
    }
}
