//! `F!`: what follows with an assertion, and did not without it.

use hashbrown::HashSet;

use super::hypotheses::Sought;
use super::{KnowledgeBase, Outcome};
use crate::compile::{PredicateId, Query, split_atom};
use crate::diagnostic::{Code, Diagnostic, ErrorKind, Result, Site};
use crate::eval::Found;
use crate::term::TermId;

impl KnowledgeBase {
    pub(super) fn assert_and_infer(&mut self, formula: TermId, site: &Site) -> Result<Outcome> {
        let sought = Sought::exactly(formula);
        let is_old = self.program.statements.contains(formula) || !self.facts_like(&sought, false)?.is_empty();
        let mut news = if is_old { Vec::new() } else { self.news_from(formula, site)? };
        if self.policy.is_automatic {
            self.revise(Some(formula), site)?;
            news = self.still_believed(news, site)?;
        } else {
            let (fresh, mut conflicts) =
                (HashSet::<_>::from_iter(news.iter().map(|belief| belief.unnegated())), self.conflicts(site)?);
            conflicts.retain(|conflict| fresh.contains(conflict));
            let warnings = self.describe_conflicts(conflicts, site)?.warnings();
            self.report(warnings);
        }
        self.inferred.extend(&news);
        self.labelled_list(news).map(Outcome::Inferred)
    }

    /// Asserts a new hypothesis. Journals tell what a fact adds; failing those, a context without it does.
    fn news_from(&mut self, formula: TermId, site: &Site) -> Result<Vec<TermId>> {
        let stored = self.program.predicates.find(split_atom(&self.terms, formula).0);
        let stored = stored.filter(|&predicate| self.program.predicates[predicate].facts > 0);
        for predicate in stored.and_then(|_| self.program.affected(stored, &self.terms)).unwrap_or_default() {
            if self.whole(predicate, site, |_| Ok(()))?.is_some() {
                self.evaluator.start_journal(predicate, &self.program);
            }
        }
        self.assume(formula, site)?;
        self.program.wake(&mut self.terms)?;
        let affected = self.program.affected(None, &self.terms).map_or_else(|| self.defined_predicates(site), Ok)?;
        let is_statement = self.program.statements.contains(formula) && !self.terms.has_sets(formula);
        let (mut news, mut without) = (Vec::from_iter(is_statement.then_some(formula)), None);
        for predicate in affected {
            let key = self.program.predicates[predicate].key;
            let is_listed = self.whole(predicate, site, |_| Ok(()))?.is_some();
            let mut rows = self.evaluator.take_news(predicate, &self.program);
            if is_listed && rows.is_none() {
                let after = self.all_rows(predicate, site)?.unwrap_or_default();
                if without.is_none() {
                    let mut trial = self.trial_context()?;
                    self.within(&mut trial, |kb| kb.remove_just(formula))?;
                    without = Some(trial);
                }
                let before = without
                    .as_mut()
                    .map(|trial| self.within(trial, |kb| kb.all_rows(predicate, site)))
                    .transpose()?
                    .flatten();
                rows = before.map(|before| {
                    let old: HashSet<&[TermId]> = before.chunks_exact(key.arity.max(1)).collect();
                    after.chunks_exact(key.arity.max(1)).filter(|row| !old.contains(row)).flatten().copied().collect()
                });
            }
            if let (None, Some(name)) = (&rows, key.describe(&self.terms)) {
                let message = format!(
                    "what follows for {name}/{} can't be listed, so it is left out; ask about it instead",
                    key.arity
                );
                self.report([Diagnostic::note(Code::LEFT_OUT, message).at(site.clone(), "")]);
            }
            for row in rows.unwrap_or_default().chunks_exact(key.arity.max(1)) {
                news.push(key.fact(row, &mut self.terms)?);
            }
        }
        Ok(news)
    }

    /// The user's predicates that have facts or rules, those that a variable stands for included.
    pub(super) fn defined_predicates(&mut self, site: &Site) -> Result<Vec<PredicateId>> {
        self.commit()?;
        for head in self.program.template_heads() {
            self.evaluate(site, |kb| kb.evaluator.instantiate_templates(head, &mut kb.program, &mut kb.terms))?;
        }
        Ok(self.program.predicates.defined().collect())
    }

    /// A predicate's rows, unless they are infinitely many or rest on a call that fails.
    pub(super) fn all_rows(&mut self, predicate: PredicateId, site: &Site) -> Result<Option<Vec<TermId>>> {
        self.whole(predicate, site, |found| found.rows())
    }

    /// The second arguments that a binary predicate has for `first`, if they can be listed.
    pub(super) fn partners(&mut self, predicate: PredicateId, first: TermId, site: &Site) -> Result<Vec<TermId>> {
        let rows = self.listed(predicate, vec![Some(first), None], site, |found| found.rows())?;
        Ok(rows.into_iter().flatten().skip(1).step_by(2).collect())
    }

    fn whole<T: Send>(
        &mut self,
        predicate: PredicateId,
        site: &Site,
        read: fn(&Found<'_>) -> Result<T>,
    ) -> Result<Option<T>> {
        self.listed(predicate, vec![None; self.program.predicates[predicate].key.arity], site, read)
    }

    fn listed<T: Send>(
        &mut self,
        predicate: PredicateId,
        known: Vec<Option<TermId>>,
        site: &Site,
        read: fn(&Found<'_>) -> Result<T>,
    ) -> Result<Option<T>> {
        let query = Query { predicate, known, columns: Vec::new() };
        match self.evaluate(site, |kb| {
            kb.evaluator.solve(&query, None, &mut kb.program, &mut kb.terms).and_then(|found| Ok(read(&found)?))
        }) {
            Err(error) if error.kind() == ErrorKind::Input => Ok(None),
            found => found.map(Some),
        }
    }
}
