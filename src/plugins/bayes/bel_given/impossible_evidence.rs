//! Finding a small part of impossible evidence that is impossible by itself.

use crate::plugins::bayes::inference::{Net, Observation, Threads};
use crate::plugins::interrupt::{Interrupt, Interrupted};

/// How many cells of tables the search for a still smaller conflict may look at.
const EFFORT: usize = 1 << 25;

/// The positions of formulas that conflict, and of which none can be left out. No conflict is
/// smaller, unless there are too many smaller sets to try.
pub fn smallest_conflict(
    net: &Net,
    observed: &[Vec<Observation>],
    interrupt: &Interrupt<'_>,
) -> Result<Vec<usize>, Interrupted> {
    let conflicts = |formulas: &[usize]| {
        // Saying yes is the quickest way out of either search.
        if interrupt.check().is_err() {
            return true;
        }
        let observations: Vec<_> = formulas.iter().flat_map(|&formula| &observed[formula]).copied().collect();
        matches!(net.marginals(&observations, &[], Threads::All, interrupt), Ok(None))
    };
    let found = irreducible(observed.len(), conflicts);
    let tries = EFFORT / net.cells().max(1);
    let smaller = (1..found.len()).flat_map(|size| subsets(observed.len(), size));
    let smallest = smaller.take(tries).find(|subset| conflicts(subset)).unwrap_or(found);
    interrupt.so_far().map(|()| smallest)
}

/// The last formula of the shortest conflicting prefix is needed; the rest is found before it.
fn irreducible(count: usize, conflicts: impl Fn(&[usize]) -> bool) -> Vec<usize> {
    let (mut needed, mut candidates): (Vec<usize>, Vec<usize>) = (Vec::new(), (0..count).collect());
    while !candidates.is_empty() && !conflicts(&needed) {
        let with_prefix = |last: usize| conflicts(&[&needed, &candidates[..=last]].concat());
        // Where most of the evidence is needed, this one look saves a search.
        let end = candidates.len() - 1;
        let last = if end > 0 && with_prefix(end - 1) {
            candidates[..end].partition_point(|&last| !with_prefix(last))
        } else {
            end
        };
        needed.insert(0, last);
        candidates.truncate(last);
    }
    needed
}

/// Every way to choose `size` of `count` positions.
fn subsets(count: usize, size: usize) -> impl Iterator<Item = Vec<usize>> {
    std::iter::successors(Some((0..size).collect()), move |subset: &Vec<usize>| {
        let moved = (0..size).rfind(|&at| subset[at] < count - size + at)?;
        Some(subset[..moved].iter().copied().chain(subset[moved] + 1..).take(size).collect())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_irreducible_conflict_has_only_what_it_needs() {
        assert_eq!(irreducible(100, |set| [0, 41, 99].iter().all(|needed| set.contains(needed))), [0, 41, 99]);
    }

    #[test]
    fn subsets_are_all_listed() {
        assert_eq!(subsets(4, 2).collect::<Vec<_>>(), [[0, 1], [0, 2], [0, 3], [1, 2], [1, 3], [2, 3]]);
    }
}
