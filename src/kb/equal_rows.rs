//! Finding the rows of data files that become one fact, so that no fold silently counts them once.

use std::hash::BuildHasher;
use std::path::Path;

use hashbrown::DefaultHashBuilder;
use rayon::prelude::*;

use super::KnowledgeBase;
use crate::compile::{Key, Merger};
use crate::diagnostic::{Result, Site};
use crate::term::TermId;
use crate::watch::Watch;

/// A sieve has a word for this many rows, each of which sets three of its bits.
const ROWS_PER_WORD: usize = 4;
const BATCH_ROWS: usize = 1024;
/// Fewer rows than this are not worth another thread.
const PARALLEL_ROWS: usize = 1 << 14;

impl KnowledgeBase {
    /// The ways in which a file's rows, which are about to be stored, merge: with each other, and with another file's.
    /// The statement `numbered` would load them with their numbers.
    pub(super) fn mergers(
        &mut self,
        key: Key,
        cells: &[TermId],
        path: &Path,
        numbered: &str,
        site: Option<&Site>,
    ) -> Result<[Merger; 2]> {
        let within = self.on_pool(|kb| repeated(cells, key.arity, &kb.watch))?;
        let files = self.program.predicates.flaws.files.entry(key).or_default();
        let is_another = files.insert(path.canonicalize().unwrap_or_else(|_| path.to_owned())) && files.len() > 1;
        let mut across = Vec::new();
        if let Some(id) = self.program.predicates.find(key).filter(|_| is_another) {
            self.commit()?;
            across = self.on_pool(|kb| {
                let stored = kb.engine.stored(id);
                let mut known: Vec<_> = rows(cells, key.arity).filter(|row| stored(row)).collect();
                known.par_sort_unstable();
                known.dedup();
                known.concat()
            });
        }
        let (path, site) = (path.display(), site.cloned());
        let distinct = "for the distinct rows alone, do that too, and derive a predicate that lacks the numbers";
        let cure = format!("keep the rows apart by their numbers, with\n  {numbered}\n{distinct}");
        let apart =
            "load each file under a name of its own, with `#row`, and derive one predicate that tells them apart";
        Ok([
            Merger { facts: within, files: path.to_string(), site: site.clone(), cure },
            Merger { facts: across, files: format!("{path} and an earlier file"), site, cure: apart.to_owned() },
        ])
    }
}

fn rows(cells: &[TermId], width: usize) -> impl IndexedParallelIterator<Item = &[TermId]> {
    cells.par_chunks_exact(width).with_min_len(PARALLEL_ROWS)
}

/// The rows that occur more than once, in order and end to end.
fn repeated(cells: &[TermId], width: usize, watch: &Watch) -> Result<Vec<TermId>> {
    let rises = |column: usize| cells[column..].iter().step_by(width).is_sorted_by(|before, after| before < after);
    if (0..width).any(rises) {
        return Ok(Vec::new());
    }
    // Sorting every row would cost as much as storing them, so a sieve first sets most of the single ones aside.
    let words = (cells.len() / width).div_ceil(ROWS_PER_WORD);
    watch.check_room(2 * words * size_of::<u64>())?;
    let (mut seen, mut seen_again) = (Sieve::new(words), Sieve::new(words.div_ceil(8)));
    let hasher = DefaultHashBuilder::default();
    let hash = |row: &[TermId]| hasher.hash_one(row);
    let (mut hashes, mut again) = (Vec::with_capacity(BATCH_ROWS), 0);
    for batch in cells.chunks(BATCH_ROWS * width) {
        // With the hashes at hand, the processor overlaps the sieve's cache misses.
        hashes.clear();
        hashes.extend(batch.chunks_exact(width).map(hash));
        hashes.retain(|&hash| seen.insert(hash));
        hashes.iter().for_each(|&hash| _ = seen_again.insert(hash));
        again += hashes.len();
    }
    watch.check_room(4 * again * size_of::<&[TermId]>())?;
    let mut suspects: Vec<_> = rows(cells, width).filter(|row| seen_again.contains(hash(row))).collect();
    suspects.par_sort_unstable();
    Ok(suspects.chunk_by(PartialEq::eq).filter(|equal| equal.len() > 1).flat_map(|equal| equal[0]).copied().collect())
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
