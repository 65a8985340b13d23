//! Copies the rules whose predicate is a variable, once for each value that the variable can take.

use super::Evaluator;
use crate::compile::{PredicateId, Program};
use crate::eval::fault::Fault;
use crate::term::{TermId, Terms};

impl Evaluator {
    /// Copies the templates that `goal` may need, until the copies call for no more.
    pub fn instantiate_templates(
        &mut self,
        goal: PredicateId,
        program: &mut Program,
        terms: &mut Terms,
    ) -> Result<(), Fault> {
        loop {
            let mut is_complete = true;
            program.wake(terms)?;
            for template in program.templates_for(goal) {
                let domain = program.domain(template);
                self.take_changes(program, terms)?;
                // A domain that can't be listed falls back on every predicate, which is only slower.
                let values = match domain {
                    Some(domain) => self.values_to_copy_for(domain, program, terms)?,
                    None => None,
                };
                is_complete &= !program.instantiate(template, values.as_deref(), terms)?;
            }
            if is_complete {
                return Ok(());
            }
        }
    }

    /// The values of a domain, if it can be listed. There are none if it has gained none since the last time.
    fn values_to_copy_for(
        &mut self,
        domain: PredicateId,
        program: &mut Program,
        terms: &mut Terms,
    ) -> Result<Option<Vec<TermId>>, Fault> {
        if !self.can_list(domain, program, terms) {
            return Ok(None);
        }
        let Ok(found) = self.solve_first_order(domain, &[None], None, program, terms) else { return Ok(None) };
        let gained = found.table().gained();
        let is_copied = found.evaluator.domains.get(&domain) == Some(&gained);
        let values = if is_copied { Vec::new() } else { found.rows()? };
        self.domains.insert(domain, gained);
        Ok(Some(values))
    }
}
