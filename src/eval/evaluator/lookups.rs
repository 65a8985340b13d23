//! The lookups that have been prepared, by predicate.

use std::sync::Arc;

use hashbrown::HashMap;

use super::Known;
use crate::compile::{AccessHint, PredicateId};
use crate::eval::lookup::Lookup;

#[derive(Default)]
pub(super) struct Lookups(HashMap<PredicateId, HashMap<(Known, AccessHint), Arc<Lookup>>>);

impl Lookups {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn get(&self, predicate: PredicateId, known: &[bool], hint: AccessHint) -> Option<&Arc<Lookup>> {
        self.0.get(&predicate)?.get(&(Known::from_slice(known), hint))
    }

    pub fn insert(&mut self, predicate: PredicateId, known: &[bool], hint: AccessHint, lookup: Arc<Lookup>) {
        self.0.entry(predicate).or_default().insert((Known::from_slice(known), hint), lookup);
    }

    pub fn remove(&mut self, predicate: PredicateId) {
        self.0.remove(&predicate);
    }
}
