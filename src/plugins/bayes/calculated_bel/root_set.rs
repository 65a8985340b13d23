//! The set of a variable's parentless ancestors.
//!
//! Two variables share an ancestor exactly where they share a root. The sets are persistent
//! Patricia tries, so a child shares nearly all of its set with its parents, and each link of a long
//! chain costs a few nodes. Recursion is bounded by the bits of a key.

use std::sync::Arc;

/// A set of numbers that is never empty.
#[derive(Clone)]
pub enum RootSet {
    /// The members from `64 * block` on, a bit each.
    Leaf { block: u32, bits: u64 },
    /// Blocks that agree with `prefix` above the single bit `fork`, split by that bit.
    Branch { prefix: u32, fork: u32, halves: Arc<[RootSet; 2]> },
}

/// How the ranges of two tries lie.
enum Meeting<'r> {
    Leaves(u32, u64, u64),
    Branches(&'r [RootSet; 2], &'r [RootSet; 2]),
    /// The second lies within this half of the first.
    Within(&'r [RootSet; 2], usize),
    Apart,
}

impl RootSet {
    pub fn only(root: usize) -> Self {
        Self::Leaf { block: (root / 64) as u32, bits: 1 << (root % 64) }
    }

    fn range(&self) -> (u32, u32) {
        match *self {
            Self::Leaf { block, .. } => (block, 0),
            Self::Branch { prefix, fork, .. } => (prefix, fork),
        }
    }

    fn is_same(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Branch { halves, .. }, Self::Branch { halves: others, .. }) => Arc::ptr_eq(halves, others),
            (Self::Leaf { block, bits }, Self::Leaf { block: other, bits: others }) => (block, bits) == (other, others),
            _ => false,
        }
    }

    fn wider_first<'r>(&'r self, other: &'r Self) -> (&'r Self, &'r Self) {
        if self.range().1 >= other.range().1 { (self, other) } else { (other, self) }
    }

    fn meet<'r>(&'r self, narrower: &'r Self) -> Meeting<'r> {
        match (self, narrower) {
            (&Self::Leaf { block, bits }, &Self::Leaf { block: other, bits: others }) if block == other => {
                Meeting::Leaves(block, bits, others)
            }
            (Self::Branch { halves, .. }, Self::Branch { halves: others, .. }) if self.range() == narrower.range() => {
                Meeting::Branches(halves, others)
            }
            (Self::Branch { prefix, fork, halves }, _) if prefix ^ narrower.range().0 < 2 * fork => {
                Meeting::Within(halves, usize::from(narrower.range().0 & fork != 0))
            }
            _ => Meeting::Apart,
        }
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        let (wide, narrow) = self.wider_first(other);
        wide.is_same(narrow)
            || match wide.meet(narrow) {
                Meeting::Leaves(_, bits, others) => bits & others != 0,
                Meeting::Branches(halves, others) => {
                    halves.iter().zip(others).any(|(half, other)| half.overlaps(other))
                }
                Meeting::Within(halves, side) => halves[side].overlaps(narrow),
                Meeting::Apart => false,
            }
    }

    pub fn union(&self, other: &Self) -> Self {
        let (wide, narrow) = self.wider_first(other);
        if wide.is_same(narrow) {
            return wide.clone();
        }
        let (mut prefix, mut fork) = wide.range();
        let halves = match wide.meet(narrow) {
            Meeting::Leaves(block, bits, others) => return Self::Leaf { block, bits: bits | others },
            Meeting::Branches(halves, others) => [0, 1].map(|side| halves[side].union(&others[side])),
            Meeting::Within(halves, side) => {
                [0, 1].map(|half| if half == side { halves[half].union(narrow) } else { halves[half].clone() })
            }
            Meeting::Apart => {
                fork = 1 << (prefix ^ narrow.range().0).ilog2();
                let halves = if prefix & fork == 0 { [wide, narrow] } else { [narrow, wide] };
                prefix &= !(2 * fork - 1);
                halves.map(Self::clone)
            }
        };
        // Of two equal tries the same one always wins, so that chains which feed each other come to share theirs.
        let reusable = [wide, narrow].into_iter().filter_map(|old| match old {
            Self::Branch { halves: kept, .. } if kept[0].is_same(&halves[0]) && kept[1].is_same(&halves[1]) => {
                Some(kept)
            }
            _ => None,
        });
        let halves = reusable.min_by_key(|kept| Arc::as_ptr(kept)).cloned().unwrap_or_else(|| Arc::new(halves));
        Self::Branch { prefix, fork, halves }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn overlap_agrees_with_plain_sets() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut sets: Vec<_> =
            (0..300).map(|_| random.usize(..5000)).map(|root| (RootSet::only(root), BTreeSet::from([root]))).collect();
        for _ in 0..3000 {
            let one = &sets[random.usize(..sets.len())];
            let other = &sets[random.usize(..sets.len())];
            assert_eq!(one.0.overlaps(&other.0), !one.1.is_disjoint(&other.1));
            sets.push((one.0.union(&other.0), &one.1 | &other.1));
        }
    }
}
