//! Deriving a predicate's rows where they can be listed, for work that no question spells out.

use super::Context;
use super::environment::Environment;
use crate::compile::{Key, Name, PredicateId, Query};
use crate::diagnostic::{Code, ErrorKind, Result, Site};
use crate::eval::Found;
use crate::term::TermId;

impl Context {
    /// The user's predicates that have facts or rules, those that a variable stands for included.
    pub(super) fn defined_predicates(&mut self, site: &Site, env: &mut Environment) -> Result<Vec<PredicateId>> {
        self.commit(env)?;
        for head in self.program.template_heads() {
            self.evaluate(site, env, |evaluator, program, terms| {
                evaluator.instantiate_templates(head, program, terms)
            })?;
        }
        Ok(self.program.predicates.defined().collect())
    }

    /// A predicate's rows, unless they are infinitely many or rest on a call that fails.
    pub(super) fn all_rows(
        &mut self,
        predicate: PredicateId,
        site: &Site,
        env: &mut Environment,
    ) -> Result<Option<Vec<TermId>>> {
        self.try_listing(&self.open_query(predicate), site, env, |found| found.rows())
    }

    /// Derives all of a predicate's rows, and returns whether they can be listed.
    pub(super) fn derive_all(&mut self, predicate: PredicateId, site: &Site, env: &mut Environment) -> Result<bool> {
        Ok(self.try_listing(&self.open_query(predicate), site, env, |_| Ok(()))?.is_some())
    }

    /// The second arguments that the binary predicate `name` has for `first`, if they can be listed.
    pub fn partners(&mut self, name: &str, first: TermId, site: &Site, env: &mut Environment) -> Result<Vec<TermId>> {
        let predicate = self.program.predicates.id(Key::positive(Name::User(env.terms.text(name)?), 2));
        let query = Query { predicate, known: vec![Some(first), None], columns: Vec::new() };
        let rows = self.try_listing(&query, site, env, |found| found.rows())?.unwrap_or_default();
        Ok(rows.into_iter().skip(1).step_by(2).collect())
    }

    fn open_query(&self, predicate: PredicateId) -> Query {
        Query { predicate, known: vec![None; self.program.predicates[predicate].key.arity], columns: Vec::new() }
    }

    fn try_listing<T: Send>(
        &mut self,
        query: &Query,
        site: &Site,
        env: &mut Environment,
        read: fn(&Found<'_>) -> Result<T>,
    ) -> Result<Option<T>> {
        let listed = self.evaluate(site, env, |evaluator, program, terms| {
            let found = evaluator.solve(query, None, program, terms)?;
            Ok(read(&found)?)
        });
        match listed {
            Err(error) if error.kind() == ErrorKind::Input && error.code() != Code::DECLARED_TYPE => Ok(None),
            listed => listed.map(Some),
        }
    }
}
