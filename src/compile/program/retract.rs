//! Taking statements back.

use std::sync::Arc;

use hashbrown::HashSet;

use super::Program;
use super::statements::Footprint;
use crate::compile::ir::Withdrawn;
use crate::compile::rewrite::Timing;
use crate::diagnostic::Result;
use crate::term::{TermId, Terms};

impl Program {
    /// Removes statements. If any of them is entangled with others, those that remain are lowered anew.
    pub fn retract(&mut self, formulas: &HashSet<TermId>, terms: &mut Terms) -> Result<Withdrawn> {
        let mut withdrawn = Withdrawn::default();
        let mut heads = HashSet::new();
        let mut is_entangled = false;
        for &formula in formulas {
            let Some((site, footprint)) = Arc::make_mut(&mut self.statements).remove(formula) else { continue };
            self.conclusions.remove(formula, terms);
            self.thinned_sets.take(formula);
            let rows = match footprint {
                Footprint::Rows => self.lower(formula, &site, Timing::Now, terms)?.facts.into_iter().collect(),
                Footprint::Clauses(own_heads, rows) => {
                    self.waiting.remove(formula);
                    if !own_heads.is_empty() {
                        withdrawn.add_clauses_of(formula, site);
                    }
                    heads.extend(own_heads);
                    rows
                }
                Footprint::Entangled => {
                    is_entangled = true;
                    Vec::new()
                }
            };
            for (predicate, cells) in rows {
                withdrawn.rows.entry(predicate).or_default().extend(cells);
            }
        }
        if is_entangled {
            self.lower_again(terms)?;
            return Ok(Withdrawn::default());
        }
        // An objection may have looked into any of these clauses, or may be needed now that one is gone.
        if !self.predicates.kept.is_empty() || !self.predicates.flaws.merged.is_empty() {
            self.redefine(heads.iter().copied());
        }
        for head in heads {
            self.note_new_clauses(head);
            self.predicates[head].clauses.retain(|clause| !withdrawn.covers(&clause.origin));
            self.closures.withdraw(head, &withdrawn, &mut self.predicates);
            withdrawn.heads.extend([head].into_iter().chain(self.predicates[head].links));
            // They name clauses by number.
            self.inquiries.clear();
        }
        Ok(withdrawn)
    }
}
