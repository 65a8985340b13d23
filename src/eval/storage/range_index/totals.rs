//! What is kept of a run's values so that a span of them is folded at once: prefix sums, or a tree of the best.

use std::ops::Range;

use super::scale::Scale;
use crate::diagnostic::Result;
use crate::term::{Fold, Number, TermId, Terms};
use crate::watch::Watch;

/// The limits are checked after this many prefix sums.
const CHECKED_SUMS: usize = 1 << 12;

/// The fold of the spans so far.
pub(crate) struct Total {
    pub count: usize,
    pub sum: Number,
    /// A value that could not be added.
    pub stray: Option<TermId>,
    pub best: Option<TermId>,
}

impl Total {
    pub const EMPTY: Self = Self { count: 0, sum: Number::ZERO, stray: None, best: None };
}

pub(super) enum Totals {
    Count,
    Sums {
        /// The sum of the values before each position.
        before: Vec<Number>,
        /// The values that are no numbers, by position.
        strays: Vec<(usize, TermId)>,
    },
    /// A segment tree, whose second half has each value after its rank. The best has the lowest.
    Best {
        tree: Vec<(u32, TermId)>,
        is_max: bool,
    },
}

impl Totals {
    pub fn new(
        fold: Option<Fold>,
        values: impl ExactSizeIterator<Item = TermId> + Clone,
        terms: &Terms,
        watch: &Watch,
    ) -> Result<Self> {
        let len = values.len();
        match fold {
            Some(Fold::Sum | Fold::Mean) => {
                let mut before = Vec::with_capacity(len + 1);
                let mut strays = Vec::new();
                let mut sum = Number::ZERO;
                for (position, id) in values.enumerate() {
                    if position % CHECKED_SUMS == 0 {
                        watch.check_room(CHECKED_SUMS * sum.heap_bytes())?;
                    }
                    before.push(sum.clone());
                    match terms.get(id).as_number() {
                        Some(number) => sum = &sum + &number,
                        None => strays.push((position, id)),
                    }
                }
                before.push(sum);
                Ok(Self::Sums { before, strays })
            }
            Some(Fold::Min | Fold::Max) => {
                let is_max = fold == Some(Fold::Max);
                let (_, places) = Scale::new(values.clone(), terms, watch)?;
                let mut tree = vec![(0, TermId::default()); len];
                tree.extend(places.into_iter().map(|place| if is_max { !place } else { place }).zip(values));
                for node in (1..len).rev() {
                    tree[node] = tree[2 * node].min(tree[2 * node + 1]);
                }
                Ok(Self::Best { tree, is_max })
            }
            _ => Ok(Self::Count),
        }
    }

    /// Adds a span, which must not be empty.
    #[inline]
    pub fn add(&self, span: Range<usize>, total: &mut Total, terms: &Terms) {
        total.count += span.len();
        match self {
            Self::Count => {}
            Self::Sums { before, strays } => {
                total.sum = &total.sum + &(&before[span.end] - &before[span.start]);
                let next = strays.get(strays.partition_point(|&(position, _)| position < span.start));
                total.stray = total.stray.or(next.filter(|(position, _)| span.contains(position)).map(|&(_, id)| id));
            }
            Self::Best { tree, is_max } => {
                let found = terms.get(best_in(tree, span));
                let other = total.best.map_or(found, |best| terms.get(best));
                total.best = Some(if *is_max { found.max(other) } else { found.min(other) }.id());
            }
        }
    }
}

fn best_in(tree: &[(u32, TermId)], span: Range<usize>) -> TermId {
    let mut start = span.start + tree.len() / 2;
    let mut end = span.end + tree.len() / 2;
    let mut best = tree[start];
    while start < end {
        best = best.min(tree[start]).min(tree[end - 1]);
        start = start.div_ceil(2);
        end /= 2;
    }
    best.1
}
