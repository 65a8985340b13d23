//! `F!`: what follows with an assertion, and did not without it.

use std::collections::BTreeMap;

use hashbrown::HashSet;

use super::{KnowledgeBase, Outcome};
use crate::compile::{Key, PredicateId, Query};
use crate::diagnostic::{Diagnostic, ErrorKind, Result, Severity, Site};
use crate::term::TermId;

impl KnowledgeBase {
    pub(super) fn assert_and_infer(&mut self, formula: TermId, site: &Site) -> Result<Outcome> {
        let mut trial = self.trial_context()?;
        let affected = self.within(&mut trial, |kb| {
            kb.assume(formula, site)?;
            kb.program.wake(&mut kb.terms)?;
            Result::<_>::Ok(kb.program.affected())
        })?;
        drop(trial);
        let before = self.listing(affected.as_deref(), site)?;
        let was_stated = self.terms.has_sets(formula) || self.program.statements.contains(formula);
        self.assume(formula, site)?;
        let is_new_statement = !was_stated && self.program.statements.contains(formula);
        self.revise(Some(formula), site)?;
        let mut news = Vec::from_iter(is_new_statement.then_some(formula));
        for (predicate, after) in self.listing(affected.as_deref(), site)? {
            let key = self.program.predicates[predicate].key;
            let (Some(after), Some(before)) = (after, before.get(&predicate).map_or(Some(&[][..]), Option::as_deref))
            else {
                let name = key.describe(&self.terms).unwrap_or_default();
                let message = format!(
                    "what follows for {name}/{} can't be listed, so it is left out; ask about it instead",
                    key.arity
                );
                self.report([Diagnostic::new(Severity::Note, message).at(site.clone(), "")]);
                continue;
            };
            self.watch.check_room(before.len() / key.arity.max(1) * 3 * size_of::<&[TermId]>())?;
            let old: HashSet<&[TermId]> = before.chunks_exact(key.arity.max(1)).collect();
            for row in after.chunks_exact(key.arity.max(1)).filter(|row| !old.contains(row)) {
                self.watch.check_room(self.terms.growth())?;
                news.push(key.fact(row, &mut self.terms)?);
            }
        }
        self.inferred.extend(&news);
        self.labelled_list(news).map(Outcome::Inferred)
    }

    /// All rows of these predicates, or of every one. One that can't be listed has none to give.
    fn listing(&mut self, keys: Option<&[Key]>, site: &Site) -> Result<BTreeMap<PredicateId, Option<Vec<TermId>>>> {
        let predicates: Vec<PredicateId> = match keys {
            Some(keys) => keys.iter().filter_map(|&key| self.program.predicates.find(key)).collect(),
            None => self.defined_predicates(site)?,
        };
        predicates.into_iter().map(|predicate| Ok((predicate, self.all_rows(predicate, site)?))).collect()
    }

    /// The user's predicates that have facts or rules, those that a variable stands for included.
    pub(super) fn defined_predicates(&mut self, site: &Site) -> Result<Vec<PredicateId>> {
        self.commit()?;
        for head in self.program.template_heads() {
            self.evaluate(site, |kb| kb.engine.instantiate_templates(head, &mut kb.program, &mut kb.terms))?;
        }
        Ok(self.program.predicates.defined().collect())
    }

    /// A predicate's rows, unless they are infinitely many or rest on a call that fails.
    pub(super) fn all_rows(&mut self, predicate: PredicateId, site: &Site) -> Result<Option<Vec<TermId>>> {
        let query =
            Query { predicate, known: vec![None; self.program.predicates[predicate].key.arity], columns: Vec::new() };
        match self.evaluate(site, |kb| Ok(kb.engine.solve(&query, None, &mut kb.program, &mut kb.terms)?.rows()?)) {
            Err(error) if error.kind() == ErrorKind::Input => Ok(None),
            rows => rows.map(Some),
        }
    }
}
