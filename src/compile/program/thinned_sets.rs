//! Large set facts that have lost members.
//!
//! Stating what is left of a set costs as much as the set. So a *thinned* set stays among the statements as it was
//! written, and only its members' rows go. What looks at statements as wholes must have it restated first.

use std::sync::Arc;

use hashbrown::{HashMap, HashSet};

use super::Program;
use crate::compile::ir::{Key, PredicateId, split_atom};
use crate::compile::lower::{Lowered, Row, name_of_set_fact};
use crate::diagnostic::{Result, Site};
use crate::term::{Form, TermId, Terms};

/// Rows for each of some predicates, end to end.
type StoredRows = Vec<(PredicateId, Vec<TermId>)>;

#[derive(Clone)]
struct Thinned {
    key: Key,
    /// How many members it was written with.
    members: usize,
    /// Whether it has sets in several places.
    is_product: bool,
    removed: HashSet<Row>,
}

impl Thinned {
    /// There is none for a set fact whose sets lie inside terms, since what is left of that has them elsewhere.
    fn of(set: TermId, terms: &Terms) -> Option<Self> {
        let (key, arguments) = split_atom(terms, set);
        let mut sizes = Vec::new();
        for argument in arguments.into_iter().filter(|&argument| terms.has_sets(argument)) {
            let (Form::Set, members) = terms.parts(argument)? else { return None };
            if members.iter().any(|&member| terms.has_sets(member)) {
                return None;
            }
            sizes.push(members.len());
        }
        Some(Self { key, members: sizes.iter().product(), is_product: sizes.len() > 1, removed: HashSet::new() })
    }

    fn left(&self) -> usize {
        self.members.saturating_sub(self.removed.len())
    }
}

#[derive(Clone, Default)]
pub(crate) struct ThinnedSets(HashMap<TermId, Thinned>);

impl ThinnedSets {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn all(&self) -> Vec<TermId> {
        self.0.keys().copied().collect()
    }

    /// Those that a set fact of this predicate, with so many members, may be, or may be what is left of.
    pub fn that_may_leave(&self, key: Key, members: usize) -> Vec<TermId> {
        let may_leave = |set: &Thinned| set.key == key && (set.is_product || members >= set.left());
        self.0.iter().filter(|(_, set)| may_leave(set)).map(|(&formula, _)| formula).collect()
    }

    /// Stops keeping track of a set, and returns the rows that it has lost.
    pub fn take(&mut self, set: TermId) -> Vec<Row> {
        self.0.remove(&set).map_or(Vec::new(), |set| set.removed.into_iter().collect())
    }

    /// Leaves the removed members out of what a statement has been lowered to.
    pub(super) fn thin(&self, formula: TermId, lowered: &mut Lowered) {
        let Some(Thinned { key, removed, .. }) = self.0.get(&formula) else { return };
        for cells in lowered.facts.values_mut() {
            let left = cells.chunks_exact(key.arity + 1).filter(|row| !removed.contains(&row[..key.arity]));
            *cells = left.flatten().copied().collect();
        }
    }
}

impl Program {
    /// Takes members out of a set fact and returns their stored rows, unless the set is better restated.
    pub fn thin_set(&mut self, set: TermId, members: &[Row], terms: &mut Terms) -> Result<Option<StoredRows>> {
        let sets = &mut self.thinned_sets.0;
        let is_large = |set: &Thinned| set.left() >= members.len() + self.thresholds.thinned_set_members;
        if !sets.contains_key(&set) {
            let Some(whole) = Thinned::of(set, terms).filter(is_large) else { return Ok(None) };
            sets.insert(set, whole);
        }
        let Some(thinned) = sets.get_mut(&set).filter(|thinned| is_large(thinned)) else { return Ok(None) };
        thinned.removed.extend(members.iter().cloned());
        let stores = [(thinned.key.implied(), set), (thinned.key.of_sets(), name_of_set_fact(set, terms)?)];
        let mut stored = StoredRows::new();
        for (key, last) in stores {
            if let Some(predicate) = key.and_then(|key| self.predicates.find(key)) {
                stored.push((predicate, members.iter().flat_map(|row| row.iter().copied().chain([last])).collect()));
            }
        }
        Ok(Some(stored))
    }

    /// If a formula is a thinned set, lets it be asserted anew, and returns its place and the rows that it had lost.
    /// Its other rows stay.
    pub fn unstate_thinned_set(&mut self, formula: TermId) -> Option<(Site, Vec<Row>)> {
        let thinned = self.thinned_sets.0.remove(&formula)?;
        let (site, _) = Arc::make_mut(&mut self.statements).remove(formula)?;
        Some((site, thinned.removed.into_iter().collect()))
    }
}
