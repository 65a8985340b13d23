//! Finding the rows of data files that become one fact, so that no fold silently counts them once.

use std::hash::BuildHasher;

use hashbrown::DefaultHashBuilder;
use rayon::prelude::*;

use crate::term::TermId;

/// A sieve has a word for this many rows, each of which sets three of its bits.
const ROWS_PER_WORD: usize = 4;
const BATCH_ROWS: usize = 1024;
/// Fewer rows than this are not worth another thread.
const PARALLEL_ROWS: usize = 1 << 14;

/// The distinct rows that are `stored` already, in order and end to end.
pub(super) fn known(cells: &[TermId], width: usize, stored: impl Fn(&[TermId]) -> bool + Sync) -> Vec<TermId> {
    let mut known: Vec<_> = rows(cells, width).filter(|row| stored(row)).collect();
    known.par_sort_unstable();
    known.dedup();
    known.concat()
}

fn rows(cells: &[TermId], width: usize) -> impl IndexedParallelIterator<Item = &[TermId]> {
    cells.par_chunks_exact(width).with_min_len(PARALLEL_ROWS)
}

/// The rows that occur more than once, in order and end to end.
pub(super) fn repeated(cells: &[TermId], width: usize) -> Vec<TermId> {
    // Sorting every row would cost as much as storing them, so a sieve first sets most of the single ones aside.
    let words = (cells.len() / width).div_ceil(ROWS_PER_WORD);
    let mut seen = Sieve::new(words);
    let mut seen_again = Sieve::new(words.div_ceil(8));
    let hasher = DefaultHashBuilder::default();
    let hash = |row: &[TermId]| hasher.hash_one(row);
    let mut hashes = Vec::with_capacity(BATCH_ROWS);
    for batch in cells.chunks(BATCH_ROWS * width) {
        // With the hashes at hand, the processor overlaps the sieve's cache misses.
        hashes.clear();
        hashes.extend(batch.chunks_exact(width).map(hash));
        hashes.retain(|&hash| seen.insert(hash));
        for &hash in &hashes {
            seen_again.insert(hash);
        }
    }
    let mut suspects: Vec<_> = rows(cells, width).filter(|row| seen_again.contains(hash(row))).collect();
    suspects.par_sort_unstable();
    suspects.chunk_by(PartialEq::eq).filter(|equal| equal.len() > 1).flat_map(|equal| equal[0]).copied().collect()
}

/// A Bloom filter with all of a hash's bits in one word.
struct Sieve(Vec<u64>);

impl Sieve {
    fn new(words: usize) -> Self {
        Self(vec![0; words])
    }

    #[inline]
    fn place(&self, hash: u64) -> (usize, u64) {
        let word = (u128::from(hash) * self.0.len() as u128) >> u64::BITS;
        (word as usize, 1 << (hash & 63) | 1 << (hash >> 6 & 63) | 1 << (hash >> 12 & 63))
    }

    /// Returns whether the hash may have been there already.
    #[inline]
    fn insert(&mut self, hash: u64) -> bool {
        let (word, bits) = self.place(hash);
        let before = self.0[word];
        self.0[word] |= bits;
        before & bits == bits
    }

    #[inline]
    fn contains(&self, hash: u64) -> bool {
        let (word, bits) = self.place(hash);
        self.0[word] & bits == bits
    }
}
