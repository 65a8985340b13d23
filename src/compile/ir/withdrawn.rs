//! What retracted statements take with them.

use std::collections::BTreeMap;

use super::clause::Origin;
use super::key::PredicateId;
use crate::diagnostic::Site;
use crate::term::TermId;

/// What the evaluator must take out, for statements that are gone.
#[derive(Default)]
pub(crate) struct Withdrawn {
    pub rows: BTreeMap<PredicateId, Vec<TermId>>,
    /// The statements whose clauses are gone.
    statements: BTreeMap<TermId, Site>,
    /// The predicates that had those clauses.
    pub heads: Vec<PredicateId>,
}

impl Withdrawn {
    pub fn add_clauses_of(&mut self, formula: TermId, site: Site) {
        self.statements.insert(formula, site);
    }

    pub fn has_clauses(&self) -> bool {
        !self.statements.is_empty()
    }

    /// The statements whose clauses are gone.
    pub fn formulas(&self) -> impl Iterator<Item = TermId> {
        self.statements.keys().copied()
    }

    pub fn covers(&self, origin: &Origin) -> bool {
        self.statements.get(&origin.formula) == Some(&origin.site)
    }
}
