//! What retracted statements take with them.

use std::collections::BTreeMap;

use hashbrown::HashSet;

use super::clause::Origin;
use super::key::PredicateId;
use crate::diagnostic::Site;
use crate::term::TermId;

/// What the evaluator must take out, for statements that are gone.
#[derive(Default)]
pub(crate) struct Withdrawn {
    pub rows: BTreeMap<PredicateId, Vec<TermId>>,
    /// The statements whose clauses are gone.
    statements: HashSet<(TermId, Site)>,
}

impl Withdrawn {
    pub fn add_clauses_of(&mut self, formula: TermId, site: Site) {
        self.statements.insert((formula, site));
    }

    pub fn has_clauses(&self) -> bool {
        !self.statements.is_empty()
    }

    pub fn covers(&self, origin: &Origin) -> bool {
        self.statements.contains(&(origin.formula, origin.site.clone()))
    }
}
