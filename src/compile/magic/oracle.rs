//! What is assumed of other goals' safety while one goal's clauses are put in order.

use hashbrown::{HashMap, HashSet};

use crate::compile::analysis::{Analysis, Scene};
use crate::compile::env::CompileEnv;
use crate::compile::ir::{AdornedPredicate, PredicateId, Safety, Sips};
use crate::compile::logical::Ways;

/// What is known of one goal.
#[derive(Default)]
pub(super) struct Verdict {
    pub safety: Safety,
    pub sips: Vec<Sips>,
    /// The goals whose orders rest on this one's safety.
    pub dependents: Vec<AdornedPredicate>,
}

/// Answers questions about other goals, and notes what it took on trust.
pub(super) struct Oracle<'a> {
    pub env: CompileEnv<'a>,
    pub analysis: &'a Analysis,
    pub ways: &'a Ways,
    pub verdicts: &'a HashMap<AdornedPredicate, Verdict>,
    pub trusted: HashSet<AdornedPredicate>,
    /// Each predicate whose clauses have gone into an order, and the predicate that the order is for.
    pub unfolded: Vec<(PredicateId, PredicateId)>,
}

impl<'a> Oracle<'a> {
    pub fn scene(&self) -> Scene<'a> {
        Scene { predicates: self.env.predicates, analysis: self.analysis, terms: self.env.terms }
    }

    /// A goal that is unsafe stays so, and so needs no trust.
    pub fn is_safe(&mut self, key: &AdornedPredicate) -> bool {
        self.verdicts.get(key).is_none_or(|verdict| verdict.safety == Safety::Complete)
            && self.safety(key) == Safety::Complete
    }

    pub fn safety(&mut self, key: &AdornedPredicate) -> Safety {
        if !self.trusted.contains(key) {
            self.trusted.insert(key.clone());
        }
        self.verdicts.get(key).map_or(Safety::Complete, |verdict| verdict.safety)
    }

    /// Whether all of a predicate can be derived, at a cost that the facts bound.
    pub fn is_materializable(&mut self, predicate: PredicateId) -> bool {
        self.analysis.of(predicate).is_bounded_and_total() && self.is_finite(predicate)
    }

    /// Whether all of a predicate can be derived, though perhaps at a great cost.
    pub fn is_finite(&mut self, predicate: PredicateId) -> bool {
        self.analysis.of(predicate).is_finite_and_total()
            && self.is_safe(&AdornedPredicate::open(predicate, self.env.predicates))
    }
}
