//! Beliefs that are known, with the ancestry that says whether they may be multiplied.

use std::sync::Arc;

use belfrog::Number;
use belfrog::procedure::TermId;
use smallvec::SmallVec;

use super::root_set::RootSet;
use crate::plugins::bayes::cpt::Table;
use crate::plugins::bayes::distribution::{Distribution, Shares, total};
use crate::plugins::bayes::rounding::{BELIEF_PLACES, for_answer};

/// What is believed about one variable.
pub struct Belief {
    pub name: TermId,
    /// With more digits than an answer has.
    pub distribution: Distribution,
    /// The answer for each state. A root has none, since its beliefs are stated.
    pub answers: Shares,
    /// The beliefs in the parents, by number.
    pub parents: SmallVec<[usize; 2]>,
    pub table: Option<Arc<Table>>,
    pub roots: RootSet,
    /// The length of the longest path from a root.
    pub depth: u32,
}

impl Belief {
    /// A stated belief, which will have this number.
    pub fn root(number: usize, name: TermId, distribution: Distribution) -> Self {
        let roots = RootSet::only(number);
        Self { name, distribution, answers: Shares::new(), parents: SmallVec::new(), table: None, roots, depth: 0 }
    }

    pub fn states(&self) -> usize {
        self.distribution.shares.len()
    }
}

/// The beliefs to give for each state. The rules will derive 1 minus each, so a belief close to 1
/// is 1 minus its rounded opposite, and the two states of a pair sum to exactly 1.
pub fn answers(shares: &[Number], has_rows: impl Fn(usize) -> bool) -> Shares {
    let round = |share: &Number| for_answer(share, BELIEF_PLACES);
    let belief = |state: usize| {
        if shares[state] > Number::scaled(999, -3) {
            &Number::ONE - &round(&total(shares[..state].iter().chain(&shares[state + 1..])))
        } else {
            round(&shares[state])
        }
    };
    let [first, second] = shares else { return (0..shares.len()).map(belief).collect() };
    // The state with rows is rounded, or the smaller one if both have them. The other is what that leaves.
    let lead = usize::from(!has_rows(0) || has_rows(1) && second < first);
    let given = belief(lead);
    let other = &Number::ONE - &given;
    Shares::from(if lead == 0 { [given, other] } else { [other, given] })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pair(first: &str, has_rows: impl Fn(usize) -> bool) -> Vec<String> {
        let first = Number::parse(first).unwrap().unwrap();
        let second = &Number::ONE - &first;
        answers(&[first, second], has_rows).iter().map(Number::to_string).collect()
    }

    #[test]
    fn a_pair_sums_to_one_and_keeps_its_small_side() {
        assert_eq!(pair("0.98936170212765957", |_| true), ["0.9893617021277", "0.0106382978723"]);
        assert_eq!(pair("0.98936170212765957", |state| state == 0), ["0.989361702128", "0.010638297872"]);
        assert_eq!(pair("0.99999999999999999999", |state| state == 0)[1], "0.00000000000000000001");
        assert_eq!(pair("1e-1001", |state| state == 0), ["0", "1"]);
    }
}
