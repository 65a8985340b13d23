//! The interner for numbers that are too long for their ids. Several threads can add to it at once.

use std::hint::black_box;
use std::sync::{Mutex, MutexGuard, PoisonError};

use hashbrown::HashTable;

use super::symbols::{table_growth, widen};
use super::{Number, TermId};
use crate::diagnostic::Result;

/// The numbers of one layer, in order of arrival. Reading one by its index takes no lock.
#[derive(Default)]
pub(super) struct LongNumbers {
    /// How many lie in the layers below.
    pub first: usize,
    values: boxcar::Vec<Number>,
    lookup: Mutex<Lookup>,
}

#[derive(Clone, Default)]
struct Lookup {
    /// A hash, and a place among the values.
    table: HashTable<(u32, u32)>,
    /// What the longest numbers take besides.
    digit_bytes: usize,
}

/// The right to search and to add, which one thread has at a time.
pub(super) struct Locked<'n> {
    numbers: &'n LongNumbers,
    lookup: MutexGuard<'n, Lookup>,
}

impl Clone for LongNumbers {
    fn clone(&self) -> Self {
        Self { first: self.first, values: self.values.clone(), lookup: Mutex::new(self.lock().lookup.clone()) }
    }
}

impl LongNumbers {
    /// A value, and the flag that says it has been written.
    const ENTRY_BYTES: usize = size_of::<(Number, bool)>();

    /// An empty list for the layer above.
    pub fn next(&self) -> Self {
        Self { first: self.end(), ..Self::default() }
    }

    pub fn len(&self) -> usize {
        self.values.count()
    }

    /// The index of the next number.
    pub fn end(&self) -> usize {
        self.first + self.len()
    }

    #[inline]
    pub fn get(&self, place: usize) -> &Number {
        &self.values[place]
    }

    #[inline]
    pub fn lock(&self) -> Locked<'_> {
        Locked { numbers: self, lookup: self.lookup.lock().unwrap_or_else(PoisonError::into_inner) }
    }

    #[inline]
    pub fn find(&self, number: &Number, hash: u32) -> Option<TermId> {
        if self.values.is_empty() { None } else { self.lock().find(number, hash) }
    }

    pub fn bytes(&self) -> usize {
        let lookup = self.lock().lookup;
        self.len() * Self::ENTRY_BYTES + lookup.digit_bytes + lookup.table.allocation_size()
    }

    /// The bytes that the table or the list takes at once, if it is about to double.
    pub fn growth(&self) -> usize {
        let len = self.len();
        let list = if len > len.next_power_of_two() / 16 * 15 { len * Self::ENTRY_BYTES } else { 0 };
        list + table_growth(&self.lock().lookup.table)
    }

    pub fn absorb(&mut self, above: &Self) {
        let offset = self.len() as u32;
        for place in 0..above.len() {
            self.values.push(above.get(place).clone());
        }
        let theirs = above.lock().lookup;
        let mut own = self.lock();
        own.lookup.digit_bytes += theirs.digit_bytes;
        for &(hash, place) in &theirs.table {
            own.index(hash, offset + place);
        }
    }

    /// Drops the numbers from this index on.
    pub fn truncate(&mut self, end: usize) {
        if end == self.end() {
            return;
        }
        let len = end - self.first;
        self.values = std::mem::take(&mut self.values).into_iter().take(len).collect();
        let mut lookup = self.lock().lookup;
        lookup.digit_bytes = self.values.iter().map(|(_, number)| number.heap_bytes()).sum();
        lookup.table.retain(|&mut (_, place)| (place as usize) < len);
        lookup.table.shrink_to_fit(|&(kept, _)| widen(kept));
    }
}

impl Locked<'_> {
    /// Brings the buckets of these hashes into the processor's cache. With nothing between the searches, their waits
    /// for memory overlap.
    pub fn warm(&self, hashes: impl Iterator<Item = u32>) {
        let table = &self.lookup.table;
        let likely = hashes.filter_map(|hash| table.find(widen(hash), |&(kept, _)| kept == hash));
        black_box(likely.filter(|&&(_, place)| self.numbers.get(place as usize).is_whole()).count());
    }

    #[inline]
    pub fn find(&self, number: &Number, hash: u32) -> Option<TermId> {
        let is_it = |&(kept, place): &(u32, u32)| kept == hash && self.numbers.get(place as usize) == number;
        let &(_, place) = self.lookup.table.find(widen(hash), is_it)?;
        TermId::interned_number(self.numbers.first + place as usize).ok()
    }

    /// Adds a number that is new.
    #[inline]
    pub fn add(&mut self, number: &Number, hash: u32) -> Result<TermId> {
        let id = TermId::interned_number(self.numbers.end())?;
        let place = self.numbers.values.push(number.clone());
        self.lookup.digit_bytes += number.heap_bytes();
        self.index(hash, place as u32);
        Ok(id)
    }

    #[inline]
    fn index(&mut self, hash: u32, place: u32) {
        self.lookup.table.insert_unique(widen(hash), (hash, place), |&(kept, _)| widen(kept));
    }
}
