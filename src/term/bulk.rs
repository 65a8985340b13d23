//! Interning many texts at once, on all threads.
//!
//! With many distinct symbols, the cost is in waiting for memory. So a [`TextBatch`] looks texts up a group at
//! a time, one step for the whole group before the next, and the waits overlap. Batches only read, and run
//! side by side. The texts that they don't find are then interned in order, so that ids never depend on the
//! number of threads. The store indexes the new symbols all at once, at the end.

use super::id::TermId;
use super::number::Number;
use super::store::Terms;
use super::symbols::TextHasher;
use super::text_cache::{GROUP, TextCache};
use crate::diagnostic::Result;
use crate::watch::Watch;

/// A text whose term is not known yet.
#[derive(Clone, Copy)]
struct Pending {
    /// Its place among the batch's terms.
    position: usize,
    hash: u32,
    /// Where it lies in [`Queue::text`].
    start: usize,
    end: usize,
}

#[derive(Default)]
struct Queue {
    pending: Vec<Pending>,
    text: String,
}

impl Queue {
    #[inline]
    fn push(&mut self, position: usize, hash: u32, text: &str) {
        let start = self.text.len();
        self.text.push_str(text);
        self.pending.push(Pending { position, hash, start, end: self.text.len() });
    }
}

/// Consecutive texts, being looked up.
pub(crate) struct TextBatch<'a> {
    terms: &'a Terms,
    cache: &'a TextCache,
    hasher: TextHasher,
    waiting: Queue,
    found: FoundTerms,
}

/// A finished [`TextBatch`].
pub(crate) struct FoundTerms {
    /// With a hole for each text that was missed.
    ids: Vec<TermId>,
    missed: Queue,
}

impl From<Vec<TermId>> for FoundTerms {
    fn from(ids: Vec<TermId>) -> Self {
        Self { ids, missed: Queue::default() }
    }
}

impl TextBatch<'_> {
    /// The bytes that it may take for each text, besides the text itself.
    pub const ROOM_PER_TEXT: usize = 2 * (size_of::<Pending>() + size_of::<TermId>());

    #[inline]
    pub fn push_id(&mut self, id: TermId) {
        self.found.ids.push(id);
    }

    /// Adds the term that `text` means between quotes.
    #[inline]
    pub fn push(&mut self, text: &str) {
        if matches!(text.as_bytes(), [b'0'..=b'9' | b'-', ..])
            && let Some(id) =
                Number::from_printed(text).and_then(|number| self.terms.inline_number(number.to_decimal()?))
        {
            return self.push_id(id);
        }
        self.waiting.push(self.found.ids.len(), self.hasher.hash(text), text);
        self.push_id(TermId::HOLE);
        if self.waiting.pending.len() == GROUP {
            self.look_up();
        }
    }

    fn look_up(&mut self) {
        let Queue { pending, text } = &mut self.waiting;
        let cache = self.cache;
        cache.warm_slots(pending.iter().map(|item| item.hash));
        let mut entries = [0; GROUP];
        for (entry, item) in entries.iter_mut().zip(&*pending) {
            *entry = cache.entry_of(cache.probe(item.hash));
        }
        cache.warm_entries(entries.iter().zip(&*pending).map(|(&entry, item)| (entry, item.end - item.start)));
        for (item, entry) in pending.iter().zip(entries) {
            match cache.term(entry, &text.as_bytes()[item.start..item.end]) {
                Some(id) => self.found.ids[item.position] = id,
                None => self.found.missed.push(item.position, item.hash, &text[item.start..item.end]),
            }
        }
        pending.clear();
        text.clear();
    }

    pub fn finish(mut self) -> FoundTerms {
        self.look_up();
        self.found
    }
}

/// Hands out batches, and collects their terms.
pub(crate) struct BulkInterner<'a> {
    /// The symbols that are new can't be found in it by their text while the interner lives.
    pub terms: &'a mut Terms,
    watch: &'a Watch,
    cache: &'a mut TextCache,
    /// The room that the last batch needed, as a guess for the next.
    last_batch: usize,
    /// The terms of the batches so far.
    pub cells: Vec<TermId>,
}

impl<'a> BulkInterner<'a> {
    /// The cache must be new, or have served only this store.
    pub fn new(cache: &'a mut TextCache, terms: &'a mut Terms, watch: &'a Watch) -> Self {
        Self { terms, watch, cache, last_batch: 0, cells: Vec::new() }
    }

    pub fn batch(&self) -> TextBatch<'_> {
        let found = Vec::with_capacity(self.last_batch).into();
        let hasher = self.terms.text_hasher().clone();
        TextBatch { terms: self.terms, cache: self.cache, hasher, waiting: Queue::default(), found }
    }

    /// Appends a batch's terms to the cells.
    pub fn append(&mut self, found: FoundTerms) -> Result<()> {
        self.append_noting(found, |_, _| {})
    }

    /// Like [`Self::append`]. `note` hears at least once of each term that is not an inline number.
    pub fn append_noting(&mut self, found: FoundTerms, mut note: impl FnMut(TermId, &str)) -> Result<()> {
        let FoundTerms { mut ids, missed } = found;
        let growing = size_of_val(&self.cells[..]).max(self.cache.slot_growth());
        // A new text is copied into the cache and into the store, and both double their room.
        let texts = 4 * missed.text.len() + self.cache.entry_growth(missed.text.len());
        self.watch.check_room(growing + texts + 2 * size_of_val(&ids[..]) + self.terms.growth())?;
        for group in missed.pending.chunks(GROUP) {
            self.intern(group, &missed.text, &mut ids, &mut note)?;
        }
        self.last_batch = ids.capacity();
        self.cells.extend_from_slice(&ids);
        Ok(())
    }

    fn intern(
        &mut self,
        group: &[Pending],
        texts: &str,
        ids: &mut [TermId],
        note: &mut impl FnMut(TermId, &str),
    ) -> Result<()> {
        let cache = &mut *self.cache;
        let digits = self.terms.limits.digits;
        let has_room = cache.reserve(group.iter().map(|item| item.end - item.start).sum())?;
        let mut intake = self.terms.intake();
        cache.warm_slots(group.iter().map(|item| item.hash));
        intake.warm(group.iter().map(|item| item.hash));
        for &Pending { position, hash, start, end } in group {
            let text = &texts[start..end];
            let slot = cache.probe(hash);
            let entry = cache.entry_of(slot);
            if let Some(id) = cache.term(entry, text.as_bytes()) {
                ids[position] = id;
                continue;
            }
            // Only a text that the cache remembers can wait to be indexed.
            let is_cached = has_room && entry == 0;
            if is_cached && Number::from_printed_within(text, digits).is_none() {
                ids[position] = intake.symbol(text, hash)?;
            } else {
                ids[position] = self.terms.text(text)?;
                intake = self.terms.intake();
            }
            note(ids[position], text);
            if is_cached {
                cache.insert(slot, hash, text, ids[position]);
            }
        }
        Ok(())
    }
}

impl Drop for BulkInterner<'_> {
    fn drop(&mut self) {
        self.terms.index_symbols();
    }
}
