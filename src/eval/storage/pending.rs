//! The rows that rules make during a round.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use rayon::prelude::*;

use super::index::PendingCount;
use super::loose_rows::LooseRows;
use super::merge::{merge_shortest_first, union};
use super::radix_sort::{CACHED_ROWS, sort_distinct, sorted};
use super::row::Row;
use super::threads::pieces;

/// A thread sorts its rows whenever this many have gathered, so that repeats can't fill the memory.
const MOST_LOOSE: usize = 1 << 18;
/// While repeats are rare, this many times the longest run may gather in all. That saves merges.
const UNREPEATED_GROWTH: usize = 8;
/// But no more than this many.
const MOST_UNREPEATED: usize = 1 << 25;

#[derive(Default)]
pub(super) struct Pending<R> {
    /// The rows of the pool's first thread, and of any thread outside it.
    first: Share<R>,
    /// Those of its other threads, once one has made some.
    others: OnceLock<Box<[Share<R>]>>,
    runs: Mutex<Runs<R>>,
}

/// One thread's rows. It has a cache line of its own.
#[derive(Default)]
#[repr(align(64))]
struct Share<R> {
    loose: Mutex<LooseRows<R>>,
    /// How many they are, and how many are sorted. Other threads read these without waiting for a sort.
    rows: AtomicUsize,
    sorted: AtomicUsize,
    /// How many rows may gather, if that is more than usual.
    room: AtomicUsize,
}

#[derive(Default)]
struct Runs<R> {
    sorted: Vec<Vec<R>>,
    /// How many repeats have been dropped.
    repeats: usize,
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn emptied<T: Default>(mutex: &mut Mutex<T>) -> T {
    std::mem::take(mutex.get_mut().unwrap_or_else(PoisonError::into_inner))
}

impl<R: Row> Pending<R> {
    #[inline]
    fn own_share(&self) -> &Share<R> {
        let Some(thread @ 1..) = rayon::current_thread_index() else { return &self.first };
        let others = self.others.get_or_init(|| (1..rayon::current_num_threads()).map(|_| Share::default()).collect());
        others.get(thread - 1).unwrap_or(&self.first)
    }

    /// Takes the rows that `fill` appends, from any thread.
    #[inline]
    pub fn add(&self, fill: impl FnOnce(&mut Vec<R>)) {
        let share = self.own_share();
        let mut loose = locked(&share.loose);
        fill(&mut loose.rows);
        let mut run = None;
        if loose.sorted_len() == 0 && loose.unsorted_len() >= MOST_LOOSE.max(share.room.load(Relaxed)) {
            run = Some(std::mem::take(&mut *loose).rows);
        } else if loose.has_block() {
            run = loose.sort_block();
        }
        share.rows.store(loose.rows.len(), Relaxed);
        share.sorted.store(loose.sorted_len(), Relaxed);
        // Sorting and merging may run other jobs on this thread, and those may add rows.
        drop(loose);
        if let Some(run) = run {
            share.room.store(self.add_run(run), Relaxed);
        }
    }

    pub fn count(&self) -> PendingCount {
        let mut count = PendingCount { rows: 0, distinct: 0 };
        for run in &locked(&self.runs).sorted {
            count.rows += run.len();
            count.distinct = count.distinct.max(run.len());
        }
        for share in std::iter::once(&self.first).chain(self.others.get().into_iter().flatten()) {
            count.rows += share.rows.load(Relaxed);
            count.distinct = count.distinct.max(share.sorted.load(Relaxed));
        }
        count
    }

    /// Takes many rows at once. Returns how many a thread may gather next, if that is more than usual.
    pub fn add_run(&self, loose: Vec<R>) -> usize {
        let mut rows = loose.len();
        let mut run = sorted(loose);
        run.shrink_to_fit();
        loop {
            let mut runs = locked(&self.runs);
            let Some(other) = runs.sorted.pop_if(|last| last.len() <= run.len() + run.len() / 2) else {
                runs.repeats += rows - run.len();
                runs.sorted.push(run);
                let longest = runs.sorted.iter().map(Vec::len).max().unwrap_or(0);
                // Only rows of a fixed size have bits to be split by.
                let is_unrepeated = runs.repeats < longest / 16 && R::ROOM > 0;
                let room = MOST_UNREPEATED.min(UNREPEATED_GROWTH * longest) / rayon::current_num_threads();
                return if is_unrepeated { room } else { 0 };
            };
            drop(runs);
            rows += other.len();
            run = union(&other, &run);
        }
    }

    /// All the rows, sorted and distinct.
    #[inline]
    pub fn take(&mut self) -> Vec<R> {
        let first = emptied(&mut std::mem::take(&mut self.first).loose);
        let runs = emptied(&mut self.runs).sorted;
        let others = self.others.take();
        if others.is_none() && runs.is_empty() && first.sorted_len() == 0 && pieces(first.rows.len()) == 1 {
            return sorted(first.rows);
        }
        let others = others.into_iter().flatten().map(|mut share| emptied(&mut share.loose));
        sort_and_merge(std::iter::once(first).chain(others).collect(), runs)
    }
}

fn sort_and_merge<R: Row>(shares: Vec<LooseRows<R>>, mut runs: Vec<Vec<R>>) -> Vec<R> {
    let mut unsorted = Vec::new();
    for mut share in shares {
        runs.extend(share.split_off_run());
        if share.sorted_len() > 0 {
            share.sort_rest();
            runs.push(share.rows);
        } else if share.rows.len() > CACHED_ROWS {
            runs.push(sorted(share.rows));
        } else if !share.rows.is_empty() {
            unsorted.push(share.rows);
        }
    }
    let rows: usize = unsorted.iter().map(Vec::len).sum();
    match pieces(rows) {
        1 => runs.push(sorted(unsorted.concat())),
        pieces => runs.append(&mut sort_in_pieces(unsorted, rows.div_ceil(pieces))),
    }
    runs.retain(|run| !run.is_empty());
    merge_shortest_first(runs, |longer, shorter| union(&longer, &shorter)).unwrap_or_default()
}

/// Sorts pieces of about this length on all threads, and merges them in pairs.
fn sort_in_pieces<R: Row>(mut shares: Vec<Vec<R>>, length: usize) -> Vec<Vec<R>> {
    let mut pieces = Vec::new();
    for share in &mut shares {
        let count = ((share.len() + length / 2) / length).max(1);
        let length = share.len().div_ceil(count);
        pieces.extend(share.chunks_mut(length));
    }
    let parts: Vec<&[R]> = pieces.into_par_iter().map(sorted_front).collect();
    parts.par_chunks(2).map(|pair| union(pair[0], pair.get(1).copied().unwrap_or_default())).collect()
}

fn sorted_front<R: Row>(rows: &mut [R]) -> &[R] {
    let kept = sort_distinct(rows);
    &rows[..kept]
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Rows that rise with this much noise, and start again from 0 this often.
    fn check(count: u64, noise: u64, period: u64) {
        let mut random = fastrand::Rng::with_seed(count + noise);
        let mut rows: Vec<u64> = (0..count).map(|at| at % period / 2 + random.u64(..=noise)).collect();
        let mut pending = Pending::<u64>::default();
        let add = |chunk: &[u64]| pending.add(|loose| loose.extend(chunk));
        let (alone, shared) = rows.split_at(rows.len() / 2);
        alone.chunks(1000).for_each(add);
        shared.par_chunks(1000).for_each(add);
        let counted = pending.count();
        rows.sort_unstable();
        rows.dedup();
        assert!((counted.distinct..=counted.rows).contains(&rows.len()));
        assert!(pending.take() == rows, "{count} rows, noise {noise}, period {period}");
        assert!(pending.take().is_empty());
    }

    #[test]
    fn rows_come_back_sorted_and_distinct_however_nearly_they_were_in_order() {
        for count in [0, 5, 40_000, 600_000] {
            for (noise, period) in [(0, u64::MAX), (300, u64::MAX), (20_000, u64::MAX), (9, 70_000), (1 << 40, 1)] {
                check(count, noise, period);
            }
        }
    }
}
