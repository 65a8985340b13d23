//! Holding the facts that came before a `declare` to its types.

use super::Context;
use super::environment::Environment;
use crate::compile::{Declaration, Key, Name};
use crate::diagnostic::Result;
use crate::term::TermId;

impl Context {
    /// Fails if a fact about `name`, of either sign, breaks one of the declaration's types.
    pub(super) fn check_facts(&mut self, name: TermId, declaration: &Declaration, env: &mut Environment) -> Result<()> {
        let own =
            [false, true].map(|negated| Key { name: Name::User(name), arity: declaration.columns.len(), negated });
        for key in own.into_iter().flat_map(|key| [Some(key), key.implied()]).flatten() {
            let Some(predicate) = self.program.predicates.find(key) else { continue };
            self.commit(env)?;
            let cells = self.fact_cells(predicate);
            if let Some((number, error)) = declaration.first_breach(&cells, key.arity, &env.terms) {
                let fact = key.fact(&cells[number * key.arity..][..key.arity], &mut env.terms)?;
                let sites = self.source_map.sites_of_hypotheses(&[fact], &self.program, &self.evaluator, &env.terms);
                return Err(declaration.placed(error, sites.get(&fact)));
            }
        }
        Ok(())
    }
}
