//! Finding a small part of impossible evidence that is impossible by itself.

use belfrog::{Call, Diagnostic, Term};

use crate::plugins::bayes::codes;
use crate::plugins::interrupt::{Interrupt, Interrupted};

/// How many cells of tables the search for a still smaller conflict may look at.
const EFFORT: usize = 1 << 25;

/// Warns of impossible evidence. `is_impossible` tells whether the formulas at some positions are, at about this `cost`.
pub fn report(
    call: &mut Call<'_>,
    evidence: &[Term<'_>],
    cost: usize,
    is_impossible: impl Fn(&[usize], &Interrupt<'_>) -> bool,
) -> Result<(), Interrupted> {
    let conflict = smallest_conflict(evidence.len(), cost, is_impossible, &Interrupt::of(call))?;
    let formulas: Vec<_> = conflict.into_iter().map(|at| evidence[at].to_string()).collect();
    let message = format!("the evidence is impossible: {{{}}} has probability 0", formulas.join(","));
    call.report(Diagnostic::warning(codes::IMPOSSIBLE_EVIDENCE, message));
    Ok(())
}

/// The positions of formulas that conflict, and of which none can be left out. No conflict is
/// smaller, unless there are too many smaller sets to try.
fn smallest_conflict(
    count: usize,
    cost: usize,
    is_impossible: impl Fn(&[usize], &Interrupt<'_>) -> bool,
    interrupt: &Interrupt<'_>,
) -> Result<Vec<usize>, Interrupted> {
    // Saying yes is the quickest way out of either search.
    let conflicts = |formulas: &[usize]| interrupt.check().is_err() || is_impossible(formulas, interrupt);
    let found = irreducible(count, conflicts);
    let tries = EFFORT / cost.max(1);
    let smaller = (1..found.len()).flat_map(|size| subsets(count, size));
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
