//! Looking up consecutive texts on one thread, which only reads.
//!
//! With many distinct symbols, the cost is in waiting for memory. So texts are looked up a group at a time, one step
//! for the whole group before the next, and the waits overlap.

use super::id::TermId;
use super::number::{Number, printed_in};
use super::short_texts::ShortText;
use super::symbols::TextHasher;
use super::text_cache::{GROUP, TextCache};

/// A text whose term is not known yet.
#[derive(Clone, Copy)]
pub(super) struct Pending {
    /// Its place among the batch's terms.
    pub position: usize,
    pub hash: u32,
    /// Where it lies in [`Queue::text`].
    pub start: usize,
    pub end: usize,
}

#[derive(Default)]
pub(super) struct Queue {
    pub pending: Vec<Pending>,
    pub text: String,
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

/// What batches need of the store.
#[derive(Clone)]
pub(crate) struct BatchSource<'a> {
    /// There is none while another thread adds to it. Every text is then missed.
    pub(super) cache: Option<&'a TextCache>,
    pub(super) hasher: TextHasher,
    /// The limit on the digits of a number.
    pub(super) digits: usize,
    /// A guess at the cells of a batch.
    pub(super) room: usize,
}

impl<'a> BatchSource<'a> {
    /// Whether the limit on digits is so high that no number whose id spells it out need be checked.
    #[inline]
    pub fn takes_all_inline_numbers(&self) -> bool {
        self.digits >= TermId::INLINE_DIGITS
    }

    /// A batch for one thread to fill with consecutive cells.
    pub fn batch(&self) -> TextBatch<'a> {
        let found = Vec::with_capacity(self.room).into();
        TextBatch { source: self.clone(), waiting: Queue::default(), waiting_short: Vec::new(), found }
    }
}

/// Consecutive texts, being looked up.
pub(crate) struct TextBatch<'a> {
    source: BatchSource<'a>,
    waiting: Queue,
    waiting_short: Vec<PendingShort>,
    found: FoundTerms,
}

/// A finished [`TextBatch`].
pub(crate) struct FoundTerms {
    /// With a hole for each text that was missed.
    pub(super) ids: Vec<TermId>,
    pub(super) missed: Queue,
    /// The numbers that are not inline, each with its place among the ids.
    pub(super) long_numbers: Vec<(usize, Number)>,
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
                && let Some(id) = printed_in(short.head, text.len())
                    .and_then(|number| TermId::inline_within(number, self.source.digits))
            {
                return self.push_id(id);
            }
            if let Some(number) = Number::from_printed_within(text, self.source.digits) {
                return self.push_number(number);
            }
        }
        self.push_id(TermId::HOLE);
        let Some(cache) = self.source.cache else {
            return self.found.missed.push(position, self.source.hasher.hash(text), text);
        };
        if let Some(text) = short {
            self.waiting_short.push(PendingShort { position, text, home: cache.short.home(text) });
            if self.waiting_short.len() == GROUP {
                self.look_up_short(cache);
            }
        } else {
            self.waiting.push(position, self.source.hasher.hash(text), text);
            if self.waiting.pending.len() == GROUP {
                self.look_up(cache);
            }
        }
    }

    pub fn push_number(&mut self, number: Number) {
        let inline = number.to_decimal().and_then(|decimal| TermId::inline_within(decimal, self.source.digits));
        if inline.is_none() {
            self.found.long_numbers.push((self.found.ids.len(), number));
        }
        self.push_id(inline.unwrap_or(TermId::HOLE));
    }

    fn look_up_short(&mut self, cache: &TextCache) {
        let cache = &cache.short;
        cache.warm(self.waiting_short.iter().map(|item| item.home));
        for &PendingShort { position, text, home } in &self.waiting_short {
            match cache.find(text, home) {
                Ok(id) => self.found.ids[position] = id,
                Err(_) => text.with_text(|text| self.found.missed.push(position, self.source.hasher.hash(text), text)),
            }
        }
        self.waiting_short.clear();
    }

    fn look_up(&mut self, cache: &TextCache) {
        let Queue { pending, text } = &mut self.waiting;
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
        let Some(cache) = self.source.cache else { return self.found };
        self.look_up(cache);
        self.look_up_short(cache);
        // Short and long texts were missed a group at a time, and must be interned in their own order.
        self.found.missed.pending.sort_by_key(|item| item.position);
        self.found
    }
}
