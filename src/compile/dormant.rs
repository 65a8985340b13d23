//! Ground choices whose members nothing has been said about.
//!
//! A Bayesian network asserts an `andor(1,1)` for each variable, only as data. Nothing follows from
//! one until some member's predicate has a fact or a rule, so its clauses can wait until then.

use std::sync::Arc;

use super::lower::{Lowered, Lowering, may_coincide, split_atom, unproven_part};
use super::predicate::{Key, Name};
use super::program::Program;
use crate::diagnostic::{Result, Site};
use crate::term::{Form, TermId, Terms};

fn unsigned(key: Key) -> Key {
    Key { negated: false, ..key }
}

impl Program {
    /// Lowers only the belief in `formula`, if the rest can wait.
    pub(super) fn lower_dormant(&mut self, formula: TermId, site: &Site, terms: &mut Terms) -> Result<Option<Lowered>> {
        let Some((Form::AndOr { min, .. }, members)) = terms.parts(formula) else { return Ok(None) };
        let mut keys: Vec<Key> = members.iter().map(|&member| unsigned(split_atom(terms, member).0)).collect();
        let is_untouched = |&key: &Key| match key.name {
            Name::User(name) => !self.defines(name, key.arity) && self.predicates.procedure(key).is_none(),
            _ => false,
        };
        let is_simple = |&member: &TermId| {
            terms.is_plain(member) && !terms.has_sets(member) && unproven_part(terms, member).is_none()
        };
        if min as usize == members.len() || !members.iter().all(is_simple) || !keys.iter().all(is_untouched) {
            return Ok(None);
        }
        if !self.passes.contains(crate::Pass::DormantChoices) || may_coincide(terms, formula) {
            return Ok(None);
        }
        keys.dedup();
        keys.into_iter().for_each(|key| self.dormant.entry(key).or_default().push(formula));
        self.dormant_sites.insert(formula, site.clone());
        let mut lowering = Lowering::new(&mut self.predicates, terms, formula, self.unique_bindings);
        lowering.believe(formula, &[])?;
        Ok(Some(lowering.finish(site)))
    }

    /// Lowers the choices that a redefined predicate may now decide.
    pub fn wake(&mut self, terms: &mut Terms) -> Result<()> {
        let mut next = 0;
        while let Some(&id) = self.redefined.get(next).filter(|_| !self.dormant.is_empty()) {
            next += 1;
            if self.predicates[id].is_empty() {
                continue;
            }
            for formula in self.dormant.remove(&unsigned(self.predicates[id].key)).unwrap_or_default() {
                if let Some(site) = self.dormant_sites.remove(&formula) {
                    let lowered = self.lower(formula, &site, terms)?;
                    let footprint = self.footprint(formula, &lowered);
                    Arc::make_mut(&mut self.statements).widen_footprint(formula, footprint, &lowered, &self.predicates);
                    self.install(lowered, &site);
                }
            }
        }
        Ok(())
    }
}
