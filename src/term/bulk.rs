//! Interning many texts at once, on all threads.
//!
//! With many distinct symbols, the cost is in waiting for memory. So a [`TextBatch`] looks texts up a group at
//! a time, one step for the whole group before the next, and the waits overlap. Batches only read, and run
//! side by side. The texts that they don't find are then interned in order, so that ids never depend on the
//! number of threads. The store indexes the new symbols all at once, at the end.

use super::id::TermId;
use super::number::{Number, printed_in};
use super::short_texts::ShortText;
use super::store::Terms;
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

/// A short text whose term is not known yet.
struct PendingShort {
    position: usize,
    text: ShortText,
    home: usize,
}

/// Consecutive texts, being looked up.
pub(crate) struct TextBatch<'a> {
    terms: &'a Terms,
    cache: &'a TextCache,
    waiting: Queue,
    waiting_short: Vec<PendingShort>,
    found: FoundTerms,
}

/// A finished [`TextBatch`].
pub(crate) struct FoundTerms {
    /// With a hole for each text that was missed.
    ids: Vec<TermId>,
    missed: Queue,
    /// The numbers that are not inline, each with its place among the ids.
    long_numbers: Vec<(usize, Number)>,
}

impl From<Vec<TermId>> for FoundTerms {
    fn from(ids: Vec<TermId>) -> Self {
        Self { ids, missed: Queue::default(), long_numbers: Vec::new() }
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
        let position = self.found.ids.len();
        let short = ShortText::of(text);
        if matches!(text.as_bytes(), [b'0'..=b'9' | b'-', ..]) {
            if let Some(short) = short.filter(|_| text.len() <= size_of::<u64>())
                && let Some(id) = printed_in(short.head, text.len()).and_then(|number| self.terms.inline_number(number))
            {
                return self.push_id(id);
            }
            if let Some(number) = Number::from_printed_within(text, self.terms.limits.digits) {
                return self.push_number(number);
            }
        }
        self.push_id(TermId::HOLE);
        if let Some(text) = short {
            self.waiting_short.push(PendingShort { position, text, home: self.cache.short.home(text) });
            if self.waiting_short.len() == GROUP {
                self.look_up_short();
            }
        } else {
            self.waiting.push(position, self.terms.text_hasher().hash(text), text);
            if self.waiting.pending.len() == GROUP {
                self.look_up();
            }
        }
    }

    fn push_number(&mut self, number: Number) {
        let inline = number.to_decimal().and_then(|decimal| self.terms.inline_number(decimal));
        if inline.is_none() {
            self.found.long_numbers.push((self.found.ids.len(), number));
        }
        self.push_id(inline.unwrap_or(TermId::HOLE));
    }

    fn look_up_short(&mut self) {
        let cache = &self.cache.short;
        cache.warm(self.waiting_short.iter().map(|item| item.home));
        for &PendingShort { position, text, home } in &self.waiting_short {
            match cache.find(text, home) {
                Ok(id) => self.found.ids[position] = id,
                Err(_) => {
                    text.with_text(|text| self.found.missed.push(position, self.terms.text_hasher().hash(text), text))
                }
            }
        }
        self.waiting_short.clear();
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
        self.look_up_short();
        // Short and long texts were missed a group at a time, and must be interned in their own order.
        self.found.missed.pending.sort_by_key(|item| item.position);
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
        TextBatch { terms: self.terms, cache: self.cache, waiting: Queue::default(), waiting_short: Vec::new(), found }
    }

    /// Appends a batch's terms to the cells.
    pub fn append(&mut self, found: FoundTerms) -> Result<()> {
        self.append_noting(found, |_, _| {})
    }

    /// Like [`Self::append`]. `note` hears at least once of each symbol.
    pub fn append_noting(&mut self, found: FoundTerms, mut note: impl FnMut(TermId, &str)) -> Result<()> {
        let FoundTerms { mut ids, missed, long_numbers } = found;
        let growing = size_of_val(&self.cells[..]).max(self.cache.slot_growth());
        // A new text is copied into the cache and into the store, and both double their room.
        let texts = 4 * missed.text.len() + self.cache.entry_growth(missed.text.len());
        let texts = texts + self.cache.short.growth(missed.pending.len());
        self.watch.check_room(growing + texts + 2 * size_of_val(&ids[..]) + self.terms.growth())?;
        for group in missed.pending.chunks(GROUP) {
            self.intern(group, &missed.text, &mut ids, &mut note)?;
        }
        if !long_numbers.is_empty() {
            let intake = self.terms.number_intake();
            intake.place_all(&long_numbers, &mut ids);
            // Those that are left have passed a limit, which this reports.
            for (position, number) in &long_numbers {
                if ids[*position] == TermId::HOLE {
                    ids[*position] = intake.number(number)?;
                }
            }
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
        let has_room = cache.reserve(group.iter().map(|item| item.end - item.start).sum())?;
        cache.short.reserve(group.len())?;
        let mut shorts = [None; GROUP];
        for (short, item) in shorts.iter_mut().zip(group) {
            *short = ShortText::of(&texts[item.start..item.end]).map(|text| (text, cache.short.home(text)));
        }
        let mut intake = self.terms.intake();
        cache.short.warm(shorts[..group.len()].iter().flatten().map(|&(_, home)| home));
        cache.warm_slots(group.iter().zip(&shorts).filter(|(_, short)| short.is_none()).map(|(item, _)| item.hash));
        intake.warm(group.iter().map(|item| item.hash));
        for (&Pending { position, hash, start, end }, &short) in group.iter().zip(&shorts) {
            let text = &texts[start..end];
            if let Some((short, home)) = short {
                ids[position] = match cache.short.find(short, home) {
                    Ok(id) => id,
                    Err(slot) => {
                        let id = intake.symbol(text, hash)?;
                        note(id, text);
                        cache.short.insert(slot, short, id);
                        id
                    }
                };
                continue;
            }
            let slot = cache.probe(hash);
            let entry = cache.entry_of(slot);
            if let Some(id) = cache.term(entry, text.as_bytes()) {
                ids[position] = id;
                continue;
            }
            // Only a text that the cache remembers can wait to be indexed.
            if has_room && entry == 0 {
                ids[position] = intake.symbol(text, hash)?;
                cache.insert(slot, hash, text, ids[position]);
            } else {
                ids[position] = self.terms.text(text)?;
                intake = self.terms.intake();
            }
            note(ids[position], text);
        }
        Ok(())
    }
}

impl Drop for BulkInterner<'_> {
    fn drop(&mut self) {
        self.terms.index_symbols();
    }
}
