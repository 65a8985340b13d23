//! Beliefs that are known, with the ancestry that says whether they may be multiplied.

use std::sync::Arc;

use belfrog::procedure::TermId;
use smallvec::SmallVec;

use super::root_set::Roots;
use crate::plugins::bayes::cpt::Table;
use crate::plugins::bayes::distribution::{Distribution, Shares};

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
    pub roots: Roots,
    /// The length of the longest path from a root.
    pub depth: u32,
}

impl Belief {
    /// A stated belief, which will have this number.
    pub fn root(number: usize, name: TermId, distribution: Distribution) -> Self {
        let roots = Roots::only(number);
        Self { name, distribution, answers: Shares::new(), parents: SmallVec::new(), table: None, roots, depth: 0 }
    }

    pub fn states(&self) -> usize {
        self.distribution.shares.len()
    }
}
