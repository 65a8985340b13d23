//! The errors that questions would meet, found without asking any.

use hashbrown::HashSet;

use super::analysis::Analysis;
use super::modes;
use super::program::Program;
use super::query::Query;
use crate::diagnostic::{Error, Result};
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

    /// Refuses a question that leaves a procedure short of arguments.
    pub fn check_query(&self, query: &Query, terms: &Terms) -> Result<()> {
        let predicate = &self.predicates[query.predicate];
        predicate.clauses.iter().filter(|_| predicate.is_question).try_for_each(|clause| {
            // Only the question's constants are given to its clause, and they come first.
            let mut clause = clause.clone();
            clause.head.args.truncate(query.known.iter().flatten().count());
            modes::check(&clause, terms)
        })
    }
}
