//! Recursions through `unproven`, `forall` and folds.
//!
//! The rest of the compiler sees only stratified clauses. Each such literal is made to read a stored *copy* of the
//! rows that it looks at, which the evaluator *settles* from the ground instances of the recursion's `outline`. A
//! change to what a recursion rests on puts the clauses back as they were written, and the next question starts anew.

mod copies;
mod doubts;
mod loosen;
mod outline;
mod unsettled;

use std::sync::Arc;

use hashbrown::{HashMap, HashSet};

pub(crate) use self::copies::Settlement;
use self::doubts::Doubtful;
pub(crate) use self::outline::{Link, Outline, Source};
pub(crate) use self::unsettled::Misses;
use super::Program;
use crate::compile::graph;
use crate::compile::ir::{Clause, Literal, Name, PredicateId, StandsFor};
use crate::compile::lower::Row;
use crate::diagnostic::{Error, Site};
use crate::term::TermId;

/// A fact on a cycle through `unproven`, and a rule of that cycle.
#[derive(Clone)]
pub(crate) struct Cause {
    pub fact: TermId,
    pub site: Site,
}

#[derive(Clone, Default)]
pub(crate) struct Recursions {
    /// Whether any has been met. Until then, nothing here costs anything.
    pub is_active: bool,
    /// What has broken off the settling of one. It is the answer to all that is asked until the next question.
    pub failure: Option<Error>,
    /// Those with keys that may yet be asked for.
    pub incomplete: Vec<Arc<Settlement>>,
    /// For each row of a copy's doubts, the cycle that it rests on.
    pub causes: HashMap<(PredicateId, Row), Cause>,
    /// The predicates whose clauses are ready to be evaluated.
    ready: HashSet<PredicateId>,
    /// Those whose facts some recursion rests on.
    inputs: HashSet<PredicateId>,
    /// Whether a procedure that may read any predicate has been met.
    covers_all: bool,
    /// The clauses as they were written.
    written: HashMap<PredicateId, Vec<Clause>>,
    helpers: Vec<PredicateId>,
    doubtful: HashMap<PredicateId, Doubtful>,
    /// The predicates that have no meaning over undecided facts, each with the doubts that it rests on.
    exacting: HashMap<PredicateId, Vec<PredicateId>>,
}

impl Recursions {
    /// It goes with forgetting what was derived, which rests on them.
    pub fn forget_misses(&self) {
        for misses in self.incomplete.iter().flat_map(|settlement| &settlement.misses) {
            misses.take();
        }
    }
}

impl Program {
    /// The SCCs that `roots` depend on and that are not ready, the lowest last.
    pub fn unready_sccs(&mut self, roots: &[PredicateId]) -> Vec<Vec<PredicateId>> {
        let Self { predicates, recursions, .. } = self;
        let mut pending = roots.to_vec();
        pending.retain(|id| !recursions.ready.contains(id));
        let unready = |id: PredicateId| predicates[id].dependencies().filter(|used| !recursions.ready.contains(used));
        let mut sccs = graph::sccs(pending, unready);
        let reads_any =
            |&id: &PredicateId| predicates[id].attached.as_ref().is_some_and(|own| own.signature.may_read_any());
        if !recursions.covers_all && sccs.iter().flatten().any(reads_any) {
            let users = predicates
                .ids()
                .filter(|id| predicates[*id].key.name != Name::Helper && !recursions.ready.contains(id));
            sccs = graph::sccs(roots.iter().copied().chain(users), unready);
            recursions.covers_all = true;
        }
        sccs.reverse();
        sccs
    }

    /// A predicate's clauses as they were before any recursion was settled.
    pub fn written_clauses(&self, id: PredicateId) -> &[Clause] {
        self.recursions.written.get(&id).unwrap_or(&self.predicates[id].clauses)
    }

    pub fn is_ready(&self, predicate: PredicateId) -> bool {
        self.recursions.ready.contains(&predicate)
    }

    /// Says that a helper has a copy of one of a predicate's clauses, and so is ready if that is.
    pub(super) fn note_copy(&mut self, helper: PredicateId, original: PredicateId) {
        if self.is_ready(original) {
            self.recursions.ready.insert(helper);
        }
    }

    /// Whether an SCC passes through `unproven` or a fold, and through no procedure's read, which nothing could settle.
    pub fn needs_settling(&self, members: &[PredicateId]) -> bool {
        let inside: HashSet<PredicateId> = members.iter().copied().collect();
        let mut literals = members.iter().flat_map(|&id| &self.predicates[id].clauses).flat_map(|clause| &clause.body);
        literals
            .any(|literal| literal.needs_complete() && literal.predicate().is_some_and(|used| inside.contains(&used)))
            && members.iter().all(|&id| self.predicates[id].attached.is_none())
    }

    /// The predicates in the range of the `forall` with these `confirmations` that rest on that `forall`. A proof of it
    /// needs none of their rows, and would go round in a circle with them.
    pub fn circular_range(&self, confirmations: PredicateId) -> Vec<PredicateId> {
        let Self { predicates, recursions, .. } = self;
        let is_its = |&id: &PredicateId| predicates[id].confirmations == Some(confirmations);
        let Some(exceptions) = recursions.ready.iter().copied().find(is_its) else { return Vec::new() };
        let own = |id: PredicateId| match predicates[id].stands_for {
            Some(StandsFor::Rows(own)) => own,
            _ => id,
        };
        let sccs = graph::sccs([exceptions], |id| predicates[id].dependencies().map(own));
        let cycle = sccs.last().map_or(&[][..], Vec::as_slice);
        let literals = predicates[exceptions].clauses.iter().flat_map(|clause| &clause.body);
        let range = literals.filter(|literal| !matches!(literal, Literal::Absent(_))).filter_map(Literal::predicate);
        range.filter(|&id| cycle.contains(&own(id))).collect()
    }

    /// Says that a predicate is about to gain or lose a clause.
    pub(super) fn note_new_clauses(&mut self, id: PredicateId) {
        if self.is_ready(id) || self.recursions.covers_all && self.predicates[id].key.name != Name::Helper {
            self.unsettle();
        }
    }

    /// Says that a predicate is about to gain or lose facts.
    #[inline]
    pub fn note_new_facts(&mut self, id: PredicateId) {
        let Recursions { inputs, covers_all, .. } = &self.recursions;
        if !inputs.is_empty() && (*covers_all || inputs.contains(&id)) {
            self.unsettle();
        }
    }

    /// Puts all clauses back as they were written, and drops what was settled.
    pub fn unsettle(&mut self) {
        if !self.recursions.is_active {
            return;
        }
        let Recursions { written, helpers, .. } =
            std::mem::replace(&mut self.recursions, Recursions { is_active: true, ..Recursions::default() });
        if helpers.is_empty() {
            return;
        }
        for (id, clauses) in written {
            self.predicates[id].clauses = clauses;
        }
        for id in self.forget_instances() {
            self.predicates[id].clauses.clear();
        }
        for &id in &helpers {
            self.new_facts.remove(&id);
            self.predicates.release(id);
        }
        self.emptied.extend(helpers);
    }

    /// Adds rows, which lie end to end, to one of the recursions' own predicates.
    pub fn store_settled(&mut self, id: PredicateId, cells: &[TermId]) {
        if !cells.is_empty() {
            self.store_rows(id, |rows| rows.extend(cells));
        }
    }

    /// A helper that lasts until the recursions are unsettled, and whose clauses need no change.
    fn own_helper(&mut self, arity: usize) -> PredicateId {
        let id = self.predicates.helper(arity);
        self.recursions.helpers.push(id);
        self.recursions.ready.insert(id);
        id
    }

    fn rewrite(&mut self, id: PredicateId, clauses: Vec<Clause>) {
        let old = std::mem::replace(&mut self.predicates[id].clauses, clauses);
        self.recursions.written.entry(id).or_insert(old);
        self.redefine([id]);
        self.forget_instances();
    }
}
