//! The errors that questions would meet, found without asking any.

use hashbrown::HashSet;

use super::analysis::Analysis;
use super::modes;
use super::program::Program;
use crate::diagnostic::Error;
use crate::term::Terms;

impl Program {
    /// An error for each statement that leaves a procedure short of arguments, or recurses through `unproven` or a fold.
    pub fn faults(&self, terms: &Terms) -> Vec<Error> {
        let clauses = self.predicates.ids().flat_map(|id| &self.predicates[id].clauses);
        let mut faults: Vec<Error> = clauses.filter_map(|clause| modes::check(clause, terms).err()).collect();
        let mut analysis = Analysis::default();
        faults.extend(self.predicates.ids().filter_map(|id| analysis.extend(id, &self.predicates, terms).err()));
        let mut seen = HashSet::new();
        faults.retain(|fault| seen.insert(fault.diagnostic().sites.clone()));
        faults
    }
}
