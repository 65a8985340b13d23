//! The rows that rules make during a round.

use std::sync::{Mutex, MutexGuard, PoisonError};

use rayon::prelude::*;

use super::index::PendingCount;
use super::merge::{merge_shortest_first, union};
use super::radix_sort::{CACHED_ROWS, sort_distinct, sorted};
use super::row::Row;
use super::threads::pieces;

/// Rows are sorted whenever this many have gathered, so that repeats can't fill the memory.
const MOST_LOOSE: usize = 1 << 19;
/// While repeats are rare, three times as many as have been sorted may gather, up to this many. That saves merges.
const MOST_UNREPEATED: usize = 1 << 25;

#[derive(Default)]
pub(super) struct Pending<R>(Mutex<Runs<R>>);

#[derive(Default)]
struct Runs<R> {
    loose: Vec<R>,
    sorted: Vec<Vec<R>>,
    /// How many repeats have been dropped.
    repeats: usize,
    /// How many rows may gather, if that is more than usual.
    room: usize,
}

impl<R: Row> Pending<R> {
    fn runs(&self) -> MutexGuard<'_, Runs<R>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Takes the rows that `fill` appends, from any thread.
    #[inline]
    pub fn add(&self, fill: impl FnOnce(&mut Vec<R>)) {
        let mut runs = self.runs();
        fill(&mut runs.loose);
        if runs.loose.len() >= MOST_LOOSE.max(runs.room) {
            let loose = std::mem::take(&mut runs.loose);
            drop(runs);
            self.add_run(loose);
        }
    }

    pub fn count(&self) -> PendingCount {
        let runs = self.runs();
        let lengths = runs.sorted.iter().map(Vec::len);
        PendingCount { rows: runs.loose.len() + lengths.clone().sum::<usize>(), distinct: lengths.max().unwrap_or(0) }
    }

    fn add_run(&self, loose: Vec<R>) {
        let mut rows = loose.len();
        let mut run = sorted(loose);
        run.shrink_to_fit();
        loop {
            let mut runs = self.runs();
            let Some(other) = runs.sorted.pop_if(|last| last.len() <= run.len() + run.len() / 2) else {
                runs.repeats += rows - run.len();
                runs.sorted.push(run);
                let longest = runs.sorted.iter().map(Vec::len).max().unwrap_or(0);
                // Only narrow rows have bits to be split by.
                let is_unrepeated = runs.repeats < longest / 16 && R::NARROW_WIDTH > 0;
                runs.room = if is_unrepeated { MOST_UNREPEATED.min(3 * longest) } else { 0 };
                return;
            };
            drop(runs);
            rows += other.len();
            run = union(&other, &run);
        }
    }

    /// All the rows, sorted and distinct.
    #[inline]
    pub fn take(&mut self) -> Vec<R> {
        let Runs { mut loose, sorted: mut runs, .. } =
            std::mem::take(self.0.get_mut().unwrap_or_else(PoisonError::into_inner));
        match pieces(loose.len()) {
            1 if runs.is_empty() => return sorted(loose),
            1 => runs.push(sorted(loose)),
            _ if loose.len() > CACHED_ROWS => runs.push(sorted(loose)),
            pieces => {
                let length = loose.len().div_ceil(pieces);
                let kept: Vec<usize> = loose.par_chunks_mut(length).map(sort_distinct).collect();
                let parts: Vec<&[R]> = loose.chunks(length).zip(kept).map(|(piece, kept)| &piece[..kept]).collect();
                runs.par_extend(
                    parts.par_chunks(2).map(|pair| union(pair[0], pair.get(1).copied().unwrap_or_default())),
                );
                drop(loose);
            }
        }
        merge_shortest_first(runs, |longer, shorter| union(&longer, &shorter)).unwrap_or_default()
    }
}
