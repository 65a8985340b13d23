//! A copy of an index with one column in the order of its terms, for joins on a comparison.

use std::cmp::Ordering;
use std::ops::Bound;

use super::index::Index;
use crate::diagnostic::Result;
use crate::term::{TermId, Terms};
use crate::watch::Watch;

/// Rows in order of their first `key_width` ids, and then of the term in `column`.
pub(crate) struct Ordered {
    pub(super) index: usize,
    pub(super) key_width: usize,
    pub(super) column: usize,
    width: usize,
    cells: Vec<TermId>,
    starts: Vec<usize>,
}

impl Ordered {
    pub(super) fn new(
        source: &dyn Index,
        index: usize,
        key_width: usize,
        column: usize,
        width: usize,
        terms: &Terms,
        watch: &Watch,
    ) -> Result<Self> {
        let mut cells = Vec::new();
        source.collect(&[], &mut cells);
        let mut starts: Vec<usize> = (0..cells.len()).step_by(width).collect();
        watch
            .sort_by_key(&mut starts, &|&start| (&cells[start..start + key_width], terms.get(cells[start + column])))?;
        Ok(Self { index, key_width, column, width, cells, starts })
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
            let against = |bound| terms.get(self.cells[start + self.column]).cmp(&terms.get(bound));
            self.cells[start..start + self.key_width].cmp(key).then_with(|| match bound {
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
