//! The order of answers, with `order-by` and `limit`.

use std::cmp::Ordering;

use hashbrown::HashMap;
use rayon::prelude::*;
use smallvec::SmallVec;

use super::instances::{Bindings, Instances, Sides, Truth};
use super::sort_keys::{self, Direction, Keyed};
use crate::diagnostic::Result;
use crate::term::{TermId, Terms};
use crate::tuning::Thresholds;
use crate::watch::{UNCHECKED_STEPS, Watch};

/// A thread takes at least this many rows at a time.
const PIECE_ROWS: usize = 1 << 16;

/// How to order answers and how many to keep.
#[derive(Default)]
pub(crate) struct Ranking {
    pub by: Vec<OrderBy>,
    /// It counts before `most` does.
    pub per_group: Option<PerGroup>,
    pub most: Sides<Option<usize>>,
}

/// One key of `order-by`.
#[derive(Clone, Copy)]
pub(crate) struct OrderBy {
    pub column: usize,
    pub is_descending: bool,
}

/// The most rows to keep of those that agree in these columns.
pub(crate) struct PerGroup {
    pub columns: Vec<usize>,
    pub most: usize,
}

impl PerGroup {
    /// Keeps the first rows of each group, in the order that they have.
    fn thin(&self, side: &mut Bindings, width: usize, watch: &Watch) -> Result<()> {
        let mut counts: HashMap<SmallVec<[TermId; 4]>, usize> = HashMap::new();
        let mut kept = 0;
        for row in 0..side.count {
            if row.is_multiple_of(UNCHECKED_STEPS) {
                watch.check_room(2 * counts.allocation_size())?;
            }
            let start = row * width;
            let group = self.columns.iter().map(|&column| side.cells[start + column]).collect();
            let count = counts.entry(group).or_default();
            if *count < self.most {
                *count += 1;
                side.cells.copy_within(start..start + width, kept * width);
                kept += 1;
            }
        }
        side.count = kept;
        Ok(())
    }
}

impl Ranking {
    /// Whether the order may decide which of this many instances are kept.
    pub fn may_drop(&self, truth: Truth, count: usize) -> bool {
        self.most[truth].into_iter().chain(self.per_group.as_ref().map(|group| group.most)).any(|most| most < count)
    }

    pub fn apply(
        &self,
        instances: &mut Instances,
        terms: &Terms,
        watch: &Watch,
        thresholds: &Thresholds,
    ) -> Result<()> {
        let order = RowOrder { width: instances.variables.len(), by: &self.by, terms, watch };
        for truth in Truth::BOTH {
            let side = &mut instances.sides[truth];
            let most = side.count.min(self.most[truth].unwrap_or(usize::MAX));
            if side.count > 1 && most > 0 && order.width > 0 {
                if self.per_group.is_none() && most <= side.count / thresholds.answers_per_selected {
                    *side = order.select(side, most)?;
                }
                if (thresholds.keyed_answers..=Keyed::MOST_ROWS).contains(&side.count) {
                    order.sort_by_keys(side)?;
                } else {
                    order.sort_by_terms(side)?;
                }
            }
            if let Some(per_group) = &self.per_group {
                per_group.thin(side, order.width, watch)?;
            }
            side.count = side.count.min(most);
            side.cells.truncate(side.count * order.width);
            side.cells.shrink_to_fit();
        }
        Ok(())
    }
}

/// Rows go by the columns of `order-by`, and then by their terms from left to right.
struct RowOrder<'a> {
    width: usize,
    by: &'a [OrderBy],
    terms: &'a Terms,
    watch: &'a Watch,
}

impl RowOrder<'_> {
    fn compare(&self, left: &[TermId], right: &[TermId]) -> Ordering {
        if let Some(&OrderBy { column, is_descending }) = self.by.iter().find(|by| left[by.column] != right[by.column])
        {
            let (left, right) = (self.terms.get(left[column]), self.terms.get(right[column]));
            let order = if is_descending { right.cmp(&left) } else { left.cmp(&right) };
            return sort_keys::comes_last(left).cmp(&sort_keys::comes_last(right)).then(order);
        }
        match left.iter().zip(right).find(|(left, right)| left != right) {
            Some((&left, &right)) => self.terms.get(left).cmp(&self.terms.get(right)),
            None => Ordering::Equal,
        }
    }

    /// The first `most` rows, in any order.
    fn select(&self, side: &Bindings, most: usize) -> Result<Bindings> {
        self.watch.check_room(16 * most * size_of::<&[TermId]>())?;
        let pieces = side.cells.par_chunks(PIECE_ROWS.max(16 * most) * self.width);
        let firsts: Vec<_> =
            pieces.map(|cells| self.first_rows(cells.chunks_exact(self.width), most)).collect::<Result<_>>()?;
        let rows = self.first_rows(firsts.into_iter().flatten(), most)?;
        Ok(Bindings { cells: rows.concat(), count: rows.len() })
    }

    /// As a rule, a row is compared only with the last of the first `most` so far.
    fn first_rows<'r>(&self, rows: impl Iterator<Item = &'r [TermId]>, most: usize) -> Result<Vec<&'r [TermId]>> {
        let cut = |kept: &mut Vec<&'r [TermId]>| {
            kept.select_nth_unstable_by(most - 1, |left, right| self.compare(left, right));
            kept.truncate(most);
        };
        let mut kept = Vec::new();
        let mut last = None;
        for (step, row) in rows.enumerate() {
            if step.is_multiple_of(UNCHECKED_STEPS) {
                self.watch.check()?;
            }
            if last.is_none_or(|last| self.compare(row, last).is_lt()) {
                kept.push(row);
                if kept.len() == 2 * most {
                    cut(&mut kept);
                    last = kept.last().copied();
                }
            }
        }
        if kept.len() > most {
            cut(&mut kept);
        }
        Ok(kept)
    }

    fn sort_by_terms(&self, side: &mut Bindings) -> Result<()> {
        self.watch.check_room(side.count * size_of::<&[TermId]>() + size_of_val(&side.cells[..]))?;
        let mut rows: Vec<_> = side.rows(self.width).collect();
        rows.sort_unstable_by(|left, right| self.compare(left, right));
        side.cells = rows.concat();
        Ok(())
    }

    /// Sorts by one column at a time. A later column counts only among the rows that are still tied.
    fn sort_by_keys(&self, side: &mut Bindings) -> Result<()> {
        self.watch.check_room(2 * side.count * size_of::<Keyed>() + size_of_val(&side.cells[..]))?;
        let mut rows: Vec<Keyed> = (0..side.count).into_par_iter().with_min_len(PIECE_ROWS).map(Keyed::new).collect();
        let mut ties = vec![&mut rows[..]];
        for (column, direction) in self.columns() {
            let cell = |row: usize| side.cells[row * self.width + column];
            sort_keys::assign(&mut ties, cell, direction, self.terms, self.watch)?;
            ties.par_iter_mut().try_for_each(|tied| {
                if tied.len() >= UNCHECKED_STEPS {
                    self.watch.check()?;
                }
                self.watch.sort_by_key(tied, &|&row| row)
            })?;
            let runs = ties.into_iter().flat_map(|tied| tied.chunk_by_mut(|one, next| one.key() == next.key()));
            ties = runs.filter(|run| run.len() > 1).collect();
        }
        if !rows.is_sorted_by_key(|row| row.number()) {
            side.cells = self.gather(&side.cells, &rows);
        }
        Ok(())
    }

    /// The columns in the order in which they count.
    fn columns(&self) -> Vec<(usize, Direction)> {
        let direction = |by: &OrderBy| if by.is_descending { Direction::Descending } else { Direction::Ascending };
        let others = (0..self.width).filter(|&column| self.by.iter().all(|by| by.column != column));
        self.by
            .iter()
            .map(|by| (by.column, direction(by)))
            .chain(others.map(|column| (column, Direction::Plain)))
            .collect()
    }

    fn gather(&self, cells: &[TermId], rows: &[Keyed]) -> Vec<TermId> {
        let mut sorted = vec![TermId::default(); cells.len()];
        let places = sorted.par_chunks_exact_mut(self.width).zip(rows).with_min_len(PIECE_ROWS);
        places.for_each(|(place, row)| {
            for (to, from) in place.iter_mut().zip(&cells[row.number() * self.width..]) {
                *to = *from;
            }
        });
        sorted
    }
}
