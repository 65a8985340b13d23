//! Interning many texts at once, on all threads.
//!
//! Each thread fills a [`TextBatch`]. The texts that the batches don't find are then interned in order, so that ids
//! never depend on the number of threads. The store indexes the new symbols all at once, at the end.

use super::id::TermId;
use super::short_texts::ShortText;
use super::store::Terms;
use super::text_batch::{BatchSource, FoundTerms, Pending, TextBatch};
use super::text_cache::{GROUP, TextCache};
use crate::diagnostic::Result;
use crate::watch::Watch;

/// While so many of the cells are new texts, looking them up beforehand saves less than working side by side does.
const NEW_PERCENT: usize = 40;

/// Hands out batches, and collects their terms.
pub(crate) struct BulkInterner<'a> {
    /// The symbols that are new can't be found in it by their text while the interner lives.
    pub terms: &'a mut Terms,
    watch: &'a Watch,
    cache: &'a mut TextCache,
    /// The room that the last batch needed, as a guess for the next.
    last_batch: usize,
    /// Whether many of the last cells have been new texts.
    is_learning: bool,
    /// The terms of the batches so far.
    pub cells: Vec<TermId>,
}

impl<'a> BulkInterner<'a> {
    /// The cache must be new, or have served only this store.
    pub fn new(cache: &'a mut TextCache, terms: &'a mut Terms, watch: &'a Watch) -> Self {
        Self { terms, watch, cache, last_batch: 0, is_learning: true, cells: Vec::new() }
    }

    pub fn batch(&self) -> TextBatch<'_> {
        self.source(Some(self.cache)).batch()
    }

    fn source<'c>(&self, cache: Option<&'c TextCache>) -> BatchSource<'c> {
        let hasher = self.terms.text_hasher().clone();
        BatchSource { cache, hasher, digits: self.terms.limits.digits, room: self.last_batch }
    }

    /// Appends a batch's terms to the cells.
    pub fn append(&mut self, found: FoundTerms) -> Result<()> {
        let ids = self.complete(found, &mut |_, _| {})?;
        self.cells.extend_from_slice(&ids);
        Ok(())
    }

    /// Appends the terms of the `earlier` batches, and has `scan` fill the next ones, side by side where it can.
    /// `note` hears at least once of each symbol.
    pub fn append_and_scan<T: Send>(
        &mut self,
        earlier: Vec<FoundTerms>,
        mut note: impl FnMut(TermId, &str) + Send,
        scan: impl FnOnce(&BatchSource<'_>) -> T + Send,
    ) -> Result<T> {
        if earlier.is_empty() {
            return Ok(scan(&self.source(None)));
        }
        if self.is_learning {
            let source = self.source(None);
            let (appended, scanned) = rayon::join(|| self.append_all(earlier, &mut note), || scan(&source));
            return appended.map(|()| scanned);
        }
        let completed = self.complete_all(earlier, &mut note)?;
        let source = self.source(Some(self.cache));
        let cells = &mut self.cells;
        let append = || completed.iter().for_each(|ids| cells.extend_from_slice(ids));
        Ok(rayon::join(append, || scan(&source)).1)
    }

    pub fn append_all(&mut self, batches: Vec<FoundTerms>, note: &mut impl FnMut(TermId, &str)) -> Result<()> {
        for ids in self.complete_all(batches, note)? {
            self.cells.extend_from_slice(&ids);
        }
        Ok(())
    }

    fn complete_all(
        &mut self,
        batches: Vec<FoundTerms>,
        note: &mut impl FnMut(TermId, &str),
    ) -> Result<Vec<Vec<TermId>>> {
        let known = self.cache.len();
        let completed: Vec<_> = batches.into_iter().map(|found| self.complete(found, note)).collect::<Result<_>>()?;
        let cells: usize = completed.iter().map(Vec::len).sum();
        self.is_learning = 100 * (self.cache.len() - known) > NEW_PERCENT * cells;
        Ok(completed)
    }

    /// Interns what a batch has missed, and gives all its terms.
    fn complete(&mut self, found: FoundTerms, note: &mut impl FnMut(TermId, &str)) -> Result<Vec<TermId>> {
        let FoundTerms { mut ids, missed, long_numbers } = found;
        let growing = size_of_val(&self.cells[..]).max(self.cache.slot_growth());
        // A new text is copied into the cache and into the store, and both double their room.
        let texts = 4 * missed.text.len() + self.cache.entry_growth(missed.text.len());
        let texts = texts + self.cache.short.growth(missed.pending.len());
        self.watch.check_room(growing + texts + 2 * size_of_val(&ids[..]) + self.terms.growth())?;
        for group in missed.pending.chunks(GROUP) {
            self.intern(group, &missed.text, &mut ids, note)?;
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
        Ok(ids)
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
        let is_cached = |short: Option<_>| short.is_some_and(|(text, home)| cache.short.find(text, home).is_ok());
        let mut hashes = [0; GROUP];
        let mut count = 0;
        for (item, &short) in group.iter().zip(&shorts) {
            hashes[count] = item.hash;
            count += usize::from(!is_cached(short));
        }
        intake.warm(hashes[..count].iter().copied());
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
