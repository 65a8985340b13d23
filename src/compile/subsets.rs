//! The subsets of a small set.

use std::collections::BTreeSet;

/// Every subset but the empty one and the whole.
pub(crate) fn proper_subsets<T: Copy + Ord>(set: &BTreeSet<T>) -> Vec<BTreeSet<T>> {
    let chosen_by = |bits: usize| {
        let chosen = set.iter().enumerate().filter(|(position, _)| bits >> position & 1 == 1);
        chosen.map(|(_, &member)| member).collect()
    };
    (1..(1 << set.len()) - 1).map(chosen_by).collect()
}
