//! The memory behind the terms, in layers that forks share.
//!
//! Only the top layer grows. Once a fork shares it, whoever adds a term starts a new one above it.

use std::sync::Arc;

use hashbrown::HashTable;

use super::id::Tag;
use super::long_numbers::LongNumbers;
use super::symbols::{Symbols, TextHasher, list_growth, table_growth, widen};
use super::{Number, TermId};
use crate::diagnostic::Result;

/// A shared top layer of fewer entries than this is copied, and not kept below a new one.
const SMALL_LAYER: usize = 256;
/// A store that has started this many layers merges them.
const MOST_STARTED: usize = 8;

/// Each table holds a hash, and the payload of a term.
#[derive(Clone, Default)]
pub(super) struct Layer {
    /// How many symbols and words lie below.
    pub first_symbol: usize,
    pub first_word: usize,
    pub symbols: Symbols,
    pub numbers: LongNumbers,
    pub words: Vec<TermId>,
    pub compound_table: HashTable<(u32, u32)>,
}

/// Like [`widen`], but neighbouring hashes keep neighbouring buckets.
#[inline]
pub(super) fn in_runs(hash: u32) -> u64 {
    widen(hash) & !u64::from(u32::MAX) | u64::from(hash)
}

/// How many symbols, numbers and words there were at some time.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Mark {
    symbols: usize,
    numbers: usize,
    words: usize,
}

impl Layer {
    #[inline]
    pub fn index_compound(&mut self, hash: u32, id: u32) {
        self.compound_table.insert_unique(in_runs(hash), (hash, id), |&(kept, _)| in_runs(kept));
    }

    #[inline]
    fn find_symbol(&self, text: &str, hash: u32) -> Option<usize> {
        Some(self.first_symbol + self.symbols.find(text, hash)?)
    }

    fn bytes(&self) -> usize {
        let compounds = size_of_val(&self.words[..]) + self.compound_table.allocation_size();
        self.symbols.bytes() + self.numbers.bytes() + compounds
    }

    fn next(&self) -> Self {
        Self {
            first_symbol: self.first_symbol + self.symbols.len(),
            numbers: self.numbers.next(),
            first_word: self.first_word + self.words.len(),
            ..Self::default()
        }
    }

    fn absorb(&mut self, above: &Self, hasher: &TextHasher) {
        for index in 0..above.symbols.len() {
            let text = above.symbols.get(index);
            self.symbols.intern(text, hasher.hash(text));
        }
        self.numbers.absorb(&above.numbers);
        self.words.extend_from_slice(&above.words);
        for &(hash, id) in &above.compound_table {
            self.index_compound(hash, id);
        }
    }
}

/// Adds symbols in bulk. The new ones can't be found by their text until [`Terms::index_symbols`] is called, so the
/// caller must remember them, and give each only once.
///
/// [`Terms::index_symbols`]: super::Terms::index_symbols
pub(super) struct Intake<'t> {
    top: &'t mut Layer,
    below: &'t [Arc<Layer>],
}

impl Intake<'_> {
    /// Brings the places of symbols that are about to be added into the processor's cache.
    pub fn warm(&self, hashes: impl Iterator<Item = u32>) {
        self.top.symbols.warm(hashes);
    }

    /// The symbol with this text, which must not be a printed number.
    #[inline]
    pub fn symbol(&mut self, text: &str, hash: u32) -> Result<TermId> {
        let below = self.below.iter().find_map(|layer| layer.find_symbol(text, hash));
        let payload = below.unwrap_or_else(|| self.top.first_symbol + self.top.symbols.intern_unindexed(text, hash));
        TermId::checked(Tag::Symbol, payload)
    }
}

#[derive(Default)]
pub(super) struct Layers {
    top: Arc<Layer>,
    below: Vec<Arc<Layer>>,
    /// How many of those below were put there since this store was forked, or last merged them.
    started: usize,
    pub hasher: TextHasher,
}

impl Layers {
    pub fn fork(&self) -> Self {
        Self { top: Arc::clone(&self.top), below: self.below.clone(), started: 0, hasher: self.hasher.clone() }
    }

    /// About how many bytes the terms take, those that forks share included.
    pub fn bytes(&self) -> usize {
        self.top.bytes() + self.below.iter().map(|layer| layer.bytes()).sum::<usize>()
    }

    pub fn growth(&self) -> usize {
        let Layer { symbols, numbers, words, compound_table, .. } = &*self.top;
        symbols.growth() + numbers.growth() + list_growth(words) + table_growth(compound_table)
    }

    pub fn intake(&mut self) -> Intake<'_> {
        self.growing();
        Intake { top: Arc::make_mut(&mut self.top), below: &self.below }
    }

    pub fn index_symbols(&mut self) {
        if !self.top.symbols.is_indexed() {
            self.growing().symbols.index();
        }
    }

    pub fn mark(&self) -> Mark {
        let Layer { first_symbol, first_word, symbols, numbers, words, .. } = &*self.top;
        Mark { symbols: first_symbol + symbols.len(), numbers: numbers.end(), words: first_word + words.len() }
    }

    pub fn roll_back(&mut self, mark: Mark) {
        if mark == self.mark() {
            return;
        }
        let Mark { symbols, numbers, words } = mark;
        let top = self.growing();
        top.symbols.truncate(symbols - top.first_symbol);
        top.numbers.truncate(numbers);
        top.words.truncate(words - top.first_word);
        top.words.shrink_to_fit();
        top.compound_table.retain(|&mut (_, id)| TermId(id).payload() < words);
        top.compound_table.shrink_to_fit(|&(kept, _)| in_runs(kept));
    }

    #[inline]
    pub fn find<T>(&self, look: impl Fn(&Layer) -> Option<T>) -> Option<T> {
        look(&self.top).or_else(|| self.below.iter().find_map(|layer| look(layer)))
    }

    /// The layer that has a payload, and its place in there.
    #[inline]
    fn holding(&self, payload: usize, first: impl Fn(&Layer) -> usize) -> (&Layer, usize) {
        let layer = if payload >= first(&self.top) { &self.top } else { self.lower(payload, &first) };
        (layer, payload - first(layer))
    }

    #[cold]
    fn lower(&self, payload: usize, first: &dyn Fn(&Layer) -> usize) -> &Arc<Layer> {
        &self.below[self.below.partition_point(|layer| first(layer) <= payload) - 1]
    }

    /// The top layer, which no other store has from now on.
    #[inline]
    pub fn growing(&mut self) -> &mut Layer {
        if Arc::strong_count(&self.top) > 1 {
            self.start_layer();
        }
        Arc::make_mut(&mut self.top)
    }

    #[cold]
    fn start_layer(&mut self) {
        if self.top.symbols.len() + self.top.numbers.len() + self.top.compound_table.len() < SMALL_LAYER {
            return;
        }
        let next = Arc::new(self.top.next());
        self.below.push(std::mem::replace(&mut self.top, next));
        self.started += 1;
        if self.started == MOST_STARTED {
            // The first of them is as a rule the large one, with the loaded facts.
            let later = self.below.split_off(self.below.len() + 2 - MOST_STARTED);
            if let Some(merged) = self.below.last_mut() {
                for layer in &later {
                    Arc::make_mut(merged).absorb(layer, &self.hasher);
                }
            }
            self.started = 2;
        }
    }

    /// The number of a symbol, which is added if it is new.
    #[inline]
    pub fn intern_symbol(&mut self, text: &str) -> usize {
        let hash = self.hasher.hash(text);
        let is_alone = self.below.is_empty() && Arc::strong_count(&self.top) == 1;
        if !is_alone && let Some(payload) = self.find(|layer| layer.find_symbol(text, hash)) {
            return payload;
        }
        let top = self.growing();
        top.first_symbol + top.symbols.intern(text, hash)
    }

    #[inline]
    pub fn find_symbol(&self, text: &str) -> Option<usize> {
        let hash = self.hasher.hash(text);
        self.find(|layer| layer.find_symbol(text, hash))
    }

    #[inline]
    pub fn symbol(&self, payload: usize) -> &str {
        let (layer, index) = self.holding(payload, |layer| layer.first_symbol);
        layer.symbols.get(index)
    }

    #[inline]
    pub fn number(&self, index: usize) -> &Number {
        let (layer, place) = self.holding(index, |layer| layer.numbers.first);
        layer.numbers.get(place)
    }

    #[inline]
    pub fn top_numbers(&self) -> &LongNumbers {
        &self.top.numbers
    }

    #[inline]
    pub fn find_lower_number(&self, number: &Number, hash: u32) -> Option<TermId> {
        self.below.iter().find_map(|layer| layer.numbers.find(number, hash))
    }

    /// The words from a compound's first on.
    #[inline]
    pub fn words(&self, payload: usize) -> &[TermId] {
        let (layer, index) = self.holding(payload, |layer| layer.first_word);
        &layer.words[index..]
    }
}
