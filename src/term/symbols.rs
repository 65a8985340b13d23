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
    hasher: DefaultHashBuilder,
}

/// Widens a kept hash to the 64 bits that the table takes its bucket and its tag from.
pub(super) fn widen(hash: u32) -> u64 {
    u64::from(hash).wrapping_mul(0x9E37_79B9_7F4A_7C15)
}

impl Symbols {
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    #[inline]
    pub fn get(&self, index: usize) -> &str {
        let start = index.checked_sub(1).map_or(0, |previous| self.ends[previous]);
        &self.text[start..self.ends[index]]
    }

    pub fn find(&self, text: &str) -> Option<usize> {
        self.find_hashed(text, self.hasher.hash_one(text) as u32)
    }

    #[inline]
    fn find_hashed(&self, text: &str, hash: u32) -> Option<usize> {
        self.table
            .find(widen(hash), |&(kept, index)| kept == hash && self.get(index as usize) == text)
            .map(|&(_, index)| index as usize)
    }

    #[inline]
    pub fn intern(&mut self, text: &str) -> usize {
        let hash = self.hasher.hash_one(text) as u32;
        self.find_hashed(text, hash).unwrap_or_else(|| {
            let index = self.len();
            self.text.push_str(text);
            self.ends.push(self.text.len());
            self.table.insert_unique(widen(hash), (hash, index as u32), |&(kept, _)| widen(kept));
            index
        })
    }
}
