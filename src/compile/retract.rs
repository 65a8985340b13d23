//! Taking statements back.

use std::collections::BTreeMap;
use std::sync::Arc;

use hashbrown::HashSet;

use super::clause::{Clause, Origin};
use super::higher_order::Template;
use super::lower::Lowered;
use super::predicate::{Name, PredicateId};
use super::program::Program;
use super::statements::Footprint;
use crate::diagnostic::{Result, Site};
use crate::term::{TermId, Terms};

/// What the evaluator must take out, for statements that are gone.
#[derive(Default)]
pub(crate) struct Withdrawn {
    pub rows: BTreeMap<PredicateId, Vec<TermId>>,
    /// The statements whose clauses are gone.
    statements: HashSet<(TermId, Site)>,
}

impl Withdrawn {
    pub fn has_clauses(&self) -> bool {
        !self.statements.is_empty()
    }

    pub(super) fn covers(&self, origin: &Origin) -> bool {
        self.statements.contains(&(origin.formula, origin.site.clone()))
    }
}

impl Program {
    pub(super) fn footprint(&self, formula: TermId, lowered: &Lowered) -> Footprint {
        let name = |id: PredicateId| self.predicates[id].key.name;
        let is_set = lowered.clauses.is_empty()
            && lowered.facts.keys().all(|&id| matches!(name(id), Name::Implied(_) | Name::Sets(_)));
        // A family's clauses serve all of its members, whichever of them they came with.
        if is_set || lowered.facts.keys().any(|&id| name(id) == Name::Helper) {
            return Footprint::Rows;
        }
        let bears_its_name = |(&id, rows): (&PredicateId, &Vec<TermId>)| {
            rows.chunks_exact(self.predicates[id].key.arity).all(|row| row.last() == Some(&formula))
        };
        let is_template = |clause: &Clause| Template::of(clause, &self.predicates).is_some();
        if !lowered.facts.iter().all(bears_its_name) || lowered.clauses.iter().any(is_template) {
            return Footprint::Entangled;
        }
        let heads: HashSet<PredicateId> = lowered.clauses.iter().map(|clause| clause.head.relation).collect();
        Footprint::Clauses(heads.into_iter().collect(), lowered.facts.clone().into_iter().collect())
    }

    /// Removes statements. If any of them is entangled with others, those that remain are lowered anew.
    pub fn retract(&mut self, formulas: &HashSet<TermId>, terms: &mut Terms) -> Result<Withdrawn> {
        let (mut withdrawn, mut heads, mut is_entangled) = (Withdrawn::default(), HashSet::new(), false);
        for &formula in formulas {
            let Some((site, footprint)) = Arc::make_mut(&mut self.statements).remove(formula) else { continue };
            self.conclusions.remove(formula, terms);
            let rows = match footprint {
                Footprint::Rows => self.lower(formula, &site, terms)?.facts.into_iter().collect(),
                Footprint::Clauses(own_heads, rows) => {
                    self.dormant_sites.remove(&formula);
                    withdrawn.statements.extend((!own_heads.is_empty()).then_some((formula, site)));
                    heads.extend(own_heads);
                    rows
                }
                Footprint::Entangled => {
                    is_entangled = true;
                    Vec::new()
                }
            };
            rows.into_iter().for_each(|(predicate, cells)| withdrawn.rows.entry(predicate).or_default().extend(cells));
        }
        if is_entangled {
            return self.lower_again(terms).map(|()| Withdrawn::default());
        }
        // An objection may have looked into any of these clauses, or may be needed now that one is gone.
        if !self.predicates.kept.is_empty() || !self.predicates.flaws.merged.is_empty() {
            self.redefined.extend(&heads);
        }
        for head in heads {
            self.predicates[head].clauses.retain(|clause| !withdrawn.covers(&clause.origin));
            self.predicates.unlink(head, &withdrawn);
            // They name clauses by number.
            self.helpers.inquiries.clear();
        }
        Ok(withdrawn)
    }
}
