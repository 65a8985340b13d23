//! The range that a rule's comparisons allow for a column, so that a join need not try every row.

use std::ops::Bound;

use super::Planner;
use crate::compile::{Atom, Literal, Pattern, TableId};
use crate::eval::plan::physical::Within;

impl Planner<'_> {
    /// What the remaining comparisons put below and above `pattern`, among the patterns that pass `test`.
    pub(super) fn bounds(&self, pattern: &Pattern, test: impl Fn(&Pattern) -> bool) -> [Bound<&Pattern>; 2] {
        let mut bounds = [Bound::Unbounded; 2];
        for literal in self.literals() {
            let Literal::Call { attached, args, denied: false, .. } = literal else { continue };
            for &(pair, is_strict) in &attached.signature.ascending {
                for (side, bound) in bounds.iter_mut().enumerate() {
                    let other = &args[pair[side]];
                    if *bound == Bound::Unbounded && args[pair[1 - side]] == *pattern && test(other) {
                        *bound = if is_strict { Bound::Excluded(other) } else { Bound::Included(other) };
                    }
                }
            }
        }
        bounds
    }

    /// The best bounded column of an atom that has many rows for its key, if it depends on the rows so far.
    pub(super) fn within(&self, atom: &Atom<TableId>, order: &[usize], key_width: usize) -> Option<Within> {
        let bounds = |column: usize| self.bounds(&atom.args[order[column]], |bound| bound.is_known(&self.bound));
        let ends = |column: usize| bounds(column).into_iter().filter_map(end);
        let column = (key_width..order.len()).max_by_key(|&column| ends(column).count())?;
        let is_worthwhile = ends(column).any(|end| !end.is_ground())
            && self.catalog.fan_out(atom.relation, &order[..key_width]) >= self.thresholds.many_matches;
        is_worthwhile.then(|| Within { column, bounds: bounds(column).map(|bound| bound.map(|end| self.operand(end))) })
    }
}

fn end(bound: Bound<&Pattern>) -> Option<&Pattern> {
    match bound {
        Bound::Included(pattern) | Bound::Excluded(pattern) => Some(pattern),
        Bound::Unbounded => None,
    }
}
