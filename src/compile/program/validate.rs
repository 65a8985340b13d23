//! The errors that questions would meet, found without asking any.

use hashbrown::HashSet;

use super::Program;
use super::query::Query;
use crate::compile::analysis::{Analysis, check_modes};
use crate::diagnostic::{Error, Result};
use crate::term::Terms;

impl Program {
    /// An error for each statement that leaves a procedure short of arguments, or has a recursion that has no meaning.
    pub fn faults(&self, terms: &Terms) -> Vec<Error> {
        let mut faults: Vec<Error> =
            self.predicates.clauses().filter_map(|clause| check_modes(clause, terms).err()).collect();
        let mut analysis = Analysis::before_settling();
        faults.extend(self.predicates.ids().filter_map(|id| analysis.extend(id, &self.predicates, terms).err()));
        let mut seen = HashSet::new();
        faults.retain(|fault| seen.insert(fault.diagnostic().sites.clone()));
        faults
    }

    /// Refuses the first rule that can never give a procedure enough of its arguments.
    pub fn check_modes(&self, terms: &Terms) -> Result<()> {
        self.predicates.clauses().try_for_each(|clause| check_modes(clause, terms))
    }

    /// Refuses a question that leaves a procedure short of arguments.
    pub fn check_query(&self, query: &Query, terms: &Terms) -> Result<()> {
        let predicate = &self.predicates[query.predicate];
        if !predicate.is_question {
            return Ok(());
        }
        for clause in &predicate.clauses {
            // Only the question's constants are given to its clause, and they come first.
            let mut clause = clause.clone();
            clause.head.args.truncate(query.known.iter().flatten().count());
            check_modes(&clause, terms)?;
        }
        Ok(())
    }
}
