//! A copy of an index with one column in the order of its terms, for joins on a comparison.

use std::cmp::Ordering;
use std::ops::Bound;

use super::index::Index;
use crate::diagnostic::Result;
use crate::term::{TermId, Terms};
use crate::watch::Watch;

/// The order of an index's rows by their first `key_width` ids, and then by the term in `column`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct RangeOrder {
    pub index: usize,
    pub key_width: usize,
    pub column: usize,
}

pub(crate) struct RangeIndex {
    order: RangeOrder,
    width: usize,
    cells: Vec<TermId>,
    /// Where each row starts among the cells, in that order.
    starts: Vec<usize>,
}

impl RangeIndex {
    pub(super) fn new(
        source: &dyn Index,
        order: RangeOrder,
        width: usize,
        terms: &Terms,
        watch: &Watch,
    ) -> Result<Self> {
        let mut cells = Vec::new();
        source.collect(&[], &mut cells);
        let mut starts: Vec<usize> = (0..cells.len()).step_by(width).collect();
        let key = |&start: &usize| (&cells[start..start + order.key_width], terms.get(cells[start + order.column]));
        watch.sort_by_key(&mut starts, &key)?;
        Ok(Self { order, width, cells, starts })
    }

    pub(super) fn order(&self) -> RangeOrder {
        self.order
    }

    pub(super) fn len(&self) -> usize {
        self.starts.len()
    }

    /// The rows with this key whose column lies between the bounds.
    pub fn between(
        &self,
        key: &[TermId],
        bounds: [Bound<TermId>; 2],
        terms: &Terms,
    ) -> impl Iterator<Item = &[TermId]> + use<'_> {
        // A row on an excluded bound counts as lying `beyond` it.
        let compare = |start: usize, bound: Bound<TermId>, beyond: Ordering| {
            let against = |bound| terms.get(self.cells[start + self.order.column]).cmp(&terms.get(bound));
            self.cells[start..start + self.order.key_width].cmp(key).then_with(|| match bound {
                Bound::Included(bound) => against(bound),
                Bound::Excluded(bound) => against(bound).then(beyond),
                Bound::Unbounded => Ordering::Equal,
            })
        };
        let rest =
            &self.starts[self.starts.partition_point(|&start| compare(start, bounds[0], Ordering::Less).is_lt())..];
        let matching = &rest[..rest.partition_point(|&start| compare(start, bounds[1], Ordering::Greater).is_le())];
        matching.iter().map(|&start| &self.cells[start..start + self.width])
    }
}
