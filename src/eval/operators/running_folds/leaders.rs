//! The few least or greatest values of a group, so that the next is at hand when the best one goes.

use std::cmp::Ordering;

use crate::eval::operators::fold::can_rank;
use crate::term::{Fold, TermId, Terms};

pub(super) struct Leaders {
    fold: Fold,
    /// The best is last. No value of the group that is not here is better than the first.
    values: Vec<TermId>,
    /// How many it takes from the group. That doubles each time that they run out.
    wanted: usize,
}

impl Leaders {
    pub fn new(fold: Fold) -> Self {
        Self { fold, values: Vec::new(), wanted: 1 }
    }

    /// A better value is the greater.
    fn rank(&self, value: TermId, other: TermId, terms: &Terms) -> Ordering {
        let order = terms.get(value).cmp(&terms.get(other));
        if self.fold == Fold::Min { order.reverse() } else { order }
    }

    /// The leaders among all the values of the group.
    pub fn refilled(self, values: impl Iterator<Item = TermId>, terms: &Terms) -> Self {
        let wanted = self.wanted.saturating_mul(2);
        let mut values: Vec<TermId> = values.filter(|&value| can_rank(terms.get(value))).collect();
        if let Some(spare) = values.len().checked_sub(wanted) {
            values.select_nth_unstable_by(spare, |&value, &other| self.rank(value, other, terms));
            values = values.split_off(spare);
        }
        values.sort_unstable_by(|&value, &other| self.rank(value, other, terms));
        Self { values, wanted, ..self }
    }

    pub fn best(&self) -> Option<TermId> {
        self.values.last().copied()
    }

    /// Returns whether the best is still known.
    pub fn add(&mut self, value: TermId, terms: &Terms) -> bool {
        let position = self.values.partition_point(|&other| self.rank(other, value, terms).is_le());
        if position > 0 && can_rank(terms.get(value)) {
            self.values.insert(position, value);
        }
        if self.values.len() > self.wanted.saturating_mul(2) {
            self.values.drain(..self.wanted);
        }
        !self.values.is_empty()
    }

    /// Likewise.
    pub fn remove(&mut self, value: TermId, terms: &Terms) -> bool {
        if let Ok(position) = self.values.binary_search_by(|&other| self.rank(other, value, terms)) {
            self.values.remove(position);
        }
        !self.values.is_empty()
    }
}
