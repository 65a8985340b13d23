//! The interner for the text of symbols.

use std::hash::BuildHasher;

use hashbrown::{DefaultHashBuilder, HashTable};

/// Every distinct text, end to end in one string, numbered in order of arrival.
#[derive(Clone, Default)]
pub(super) struct Symbols {
    text: String,
    ends: Vec<usize>,
    /// Each entry keeps 32 bits of its hash, so that growing never reads the text again.
    table: HashTable<(u32, u32)>,
    /// The entries that wait for [`Self::index`].
    unindexed: Vec<(u32, u32)>,
}

/// Hashes the text of symbols. A store has one for all of its layers and caches, so that a text is hashed once.
#[derive(Clone, Default)]
pub(super) struct TextHasher(DefaultHashBuilder);

impl TextHasher {
    #[inline]
    pub fn hash(&self, text: &str) -> u32 {
        self.0.hash_one(text) as u32
    }
}

/// Many entries go into the table one part of it after another, each of which fits the processor's cache.
const PART_BUCKETS: usize = 1 << 15;

/// Widens a kept hash to the 64 bits that the table takes its bucket and its tag from.
pub(super) fn widen(hash: u32) -> u64 {
    u64::from(hash).wrapping_mul(0x9E37_79B9_7F4A_7C15)
}

/// The bytes that a list takes when it doubles, if it is nearly full.
pub(super) fn list_growth<T>(list: &Vec<T>) -> usize {
    if list.len() > list.capacity() / 16 * 15 { size_of_val(&list[..]) } else { 0 }
}

/// Likewise for a table, which is not grown in place.
pub(super) fn table_growth<T>(table: &HashTable<T>) -> usize {
    if table.len() > table.capacity() / 16 * 15 { 2 * table.allocation_size() } else { 0 }
}

impl Symbols {
    pub fn bytes(&self) -> usize {
        self.text.len() + size_of_val(&self.ends[..]) + self.table.allocation_size() + size_of_val(&self.unindexed[..])
    }

    pub fn growth(&self) -> usize {
        let text = if self.text.len() > self.text.capacity() / 16 * 15 { self.text.len() } else { 0 };
        // Indexing copies the entries, and their table may be twice as large as they are.
        text + list_growth(&self.ends) + table_growth(&self.table) + 3 * size_of_val(&self.unindexed[..])
    }

    pub fn truncate(&mut self, len: usize) {
        self.ends.truncate(len);
        // With no room to spare, all later work would ask for enough to double these.
        self.ends.shrink_to(len + len / 8 + 16);
        self.text.truncate(self.ends.last().copied().unwrap_or(0));
        self.text.shrink_to(self.text.len() + self.text.len() / 8 + 16);
        self.table.retain(|&mut (_, index)| (index as usize) < len);
        self.table.shrink_to_fit(|&(kept, _)| widen(kept));
    }

    pub fn len(&self) -> usize {
        self.ends.len()
    }

    #[inline]
    pub fn get(&self, index: usize) -> &str {
        let start = index.checked_sub(1).map_or(0, |previous| self.ends[previous]);
        &self.text[start..self.ends[index]]
    }

    /// Brings the buckets of these hashes into the processor's cache.
    pub fn warm(&self, hashes: impl Iterator<Item = u32>) {
        if self.table.len() >= PART_BUCKETS {
            // With nothing between the searches, their waits for memory overlap.
            std::hint::black_box(hashes.filter(|&hash| self.table.find(widen(hash), |_| true).is_some()).count());
        }
    }

    #[inline]
    pub fn find(&self, text: &str, hash: u32) -> Option<usize> {
        self.table
            .find(widen(hash), |&(kept, index)| kept == hash && self.get(index as usize) == text)
            .map(|&(_, index)| index as usize)
    }

    #[inline]
    pub fn intern(&mut self, text: &str, hash: u32) -> usize {
        self.intern_with(text, hash, Self::insert)
    }

    /// Like [`Self::intern`], but a new symbol can't be found until [`Self::index`] is called.
    #[inline]
    pub fn intern_unindexed(&mut self, text: &str, hash: u32) -> usize {
        self.intern_with(text, hash, |this, entry| this.unindexed.push(entry))
    }

    #[inline]
    fn intern_with(&mut self, text: &str, hash: u32, keep: impl FnOnce(&mut Self, (u32, u32))) -> usize {
        if let Some(index) = self.find(text, hash) {
            return index;
        }
        let index = self.len();
        self.text.push_str(text);
        self.ends.push(self.text.len());
        keep(self, (hash, index as u32));
        index
    }

    #[inline]
    fn insert(&mut self, entry: (u32, u32)) {
        self.table.insert_unique(widen(entry.0), entry, |&(kept, _)| widen(kept));
    }

    pub fn is_indexed(&self) -> bool {
        self.unindexed.is_empty()
    }

    pub fn index(&mut self) {
        let entries = std::mem::take(&mut self.unindexed);
        self.table.reserve(entries.len(), |&(kept, _)| widen(kept));
        if entries.len() < PART_BUCKETS {
            for entry in entries {
                self.insert(entry);
            }
            return;
        }
        let count = self.table.num_buckets() / PART_BUCKETS;
        let room = entries.len() / count;
        let mut parts: Vec<_> = (0..count).map(|_| Vec::with_capacity(room + room / 16)).collect();
        for entry in entries {
            parts[widen(entry.0) as usize / PART_BUCKETS % count].push(entry);
        }
        for part in parts {
            for entry in part {
                self.insert(entry);
            }
        }
    }
}
