//! Statements that a pass has put off until one of some predicates is defined.

use std::sync::Arc;

use hashbrown::HashMap;

use super::Program;
use super::statements::Footprint;
use crate::compile::ir::{Key, PredicateId};
use crate::compile::rewrite::Timing;
use crate::diagnostic::{Result, Site};
use crate::term::{TermId, Terms};

#[derive(Clone, Default)]
pub(super) struct Waiting {
    /// By unnegated predicate, the statements that have waited for it.
    statements: HashMap<Key, Vec<TermId>>,
    /// The place of each that still waits.
    sites: HashMap<TermId, Site>,
}

impl Waiting {
    pub fn add(&mut self, formula: TermId, site: &Site, keys: &[Key]) {
        for &key in keys {
            self.statements.entry(key).or_default().push(formula);
        }
        if !keys.is_empty() {
            self.sites.insert(formula, site.clone());
        }
    }

    pub fn remove(&mut self, formula: TermId) -> Option<Site> {
        self.sites.remove(&formula)
    }
}

impl Program {
    /// Lowers the rest of each statement that waits for a redefined predicate.
    pub fn wake(&mut self, terms: &mut Terms) -> Result<()> {
        let mut next = 0;
        while !self.waiting.statements.is_empty()
            && let Some(&(id, _)) = self.redefined.get(next)
        {
            next += 1;
            if self.predicates[id].is_empty() {
                continue;
            }
            self.wake_for(id, terms)?;
        }
        Ok(())
    }

    /// Lowers the rest of each statement that waits for this predicate.
    pub(super) fn wake_for(&mut self, id: PredicateId, terms: &mut Terms) -> Result<()> {
        for formula in self.waiting.statements.remove(&self.predicates[id].key.unnegated()).unwrap_or_default() {
            let Some(site) = self.waiting.remove(formula) else { continue };
            let lowered = self.lower(formula, &site, Timing::Now, terms)?;
            let footprint = Footprint::of(formula, &lowered, &self.predicates);
            Arc::make_mut(&mut self.statements).widen_footprint(formula, footprint, &lowered, &self.predicates);
            self.install(lowered, &site);
        }
        Ok(())
    }
}
