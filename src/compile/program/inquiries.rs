//! The helpers that proofs have asked for, each written once.

use super::Program;
use crate::compile::ir::{Clause, PredicateId};

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Inquiry {
    /// A predicate, one of its clauses, and some of that clause's literals.
    Instances(PredicateId, usize, Vec<usize>),
    /// A transitive predicate, for its rule with a link as the first leg.
    Step(PredicateId),
    Account(PredicateId, bool),
    Conflict(PredicateId),
}

impl Program {
    /// Has the helpers that copy clauses written anew, and returns the old ones.
    pub(super) fn forget_instances(&mut self) -> Vec<PredicateId> {
        let copies =
            self.inquiries.extract_if(|inquiry, _| matches!(inquiry, Inquiry::Instances(..) | Inquiry::Step(_)));
        copies.map(|(_, helper)| helper).collect()
    }

    /// The helper for an inquiry. The first time, it becomes the head of the clause that `write` gives.
    pub(super) fn inquire(&mut self, inquiry: Inquiry, write: impl FnOnce(&mut Self) -> Clause) -> PredicateId {
        if let Some(&helper) = self.inquiries.get(&inquiry) {
            return helper;
        }
        let mut clause = write(self);
        let helper = self.predicates.helper(clause.head.args.len());
        clause.head.relation = helper;
        self.predicates[helper].clauses.push(clause);
        self.inquiries.insert(inquiry, helper);
        helper
    }
}
