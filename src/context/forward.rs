//! Forward inference, for `F!`: what follows with an assertion, and did not without it.

use hashbrown::HashSet;

use super::Context;
use super::environment::Environment;
use super::hypotheses::{SetMembers, Sought};
use crate::compile::{PredicateId, split_atom};
use crate::diagnostic::{Code, Diagnostic, Result, Site};
use crate::term::{TermId, row_width};

impl Context {
    /// Asserts a formula, and returns the beliefs that are new with it. Journals tell what a fact adds; failing those,
    /// a context without it does.
    pub fn assume_and_infer(&mut self, formula: TermId, site: &Site, env: &mut Environment) -> Result<Vec<TermId>> {
        if env.terms.has_sets(formula) {
            self.restate_sets(env)?;
        }
        if self.program.statements.contains(formula)
            || !self.facts_like(&Sought::exactly(formula), SetMembers::Excluded, env)?.is_empty()
        {
            return Ok(Vec::new());
        }
        self.start_journals(formula, site, env)?;
        self.assume(formula, site, &mut env.terms)?;
        self.program.wake(&mut env.terms)?;
        let affected = match self.program.affected(None, &env.terms) {
            Some(affected) => affected,
            None => self.defined_predicates(site, env)?,
        };
        let mut news = Vec::new();
        if self.program.statements.contains(formula) && !env.terms.has_sets(formula) {
            news.push(formula);
        }
        let mut without = None;
        for predicate in affected {
            let key = self.program.predicates[predicate].key;
            let is_listed = self.derive_all(predicate, site, env)?;
            let mut rows = self.evaluator.take_news(predicate, &self.program);
            if is_listed && rows.is_none() {
                rows = self.rows_due_to(formula, predicate, &mut without, site, env)?;
            }
            if let Some(rows) = rows {
                for row in rows.chunks_exact(row_width(key.arity)) {
                    let belief = key.fact(row, &mut env.terms)?;
                    if !self.is_presumed(belief, site, env)? {
                        news.push(belief);
                    }
                }
            } else if let Some(name) = key.describe(&env.terms) {
                let arity = key.arity;
                let message =
                    format!("what follows for {name}/{arity} can't be listed, so it is left out; ask about it instead");
                env.report([Diagnostic::note(Code::LEFT_OUT, message).at(site.clone(), "")]);
            }
        }
        Ok(news)
    }

    /// Keeps what `!` has derived, for the commands that list beliefs.
    pub fn remember_inferred(&mut self, beliefs: &[TermId]) {
        self.inferred.extend(beliefs);
    }

    /// If `formula` is one more fact of a predicate, has all that rests on that record its new rows.
    fn start_journals(&mut self, formula: TermId, site: &Site, env: &mut Environment) -> Result<()> {
        let (key, _) = split_atom(&env.terms, formula);
        let Some(stored) = self.program.predicates.find(key) else { return Ok(()) };
        if self.program.predicates[stored].facts == 0 {
            return Ok(());
        }
        for predicate in self.program.affected(Some(stored), &env.terms).unwrap_or_default() {
            if self.derive_all(predicate, site, env)? {
                self.evaluator.start_journal(predicate, &self.program);
            }
        }
        Ok(())
    }

    /// The rows that a predicate lacks in a copy `without` the hypothesis, which is made when it is first needed.
    fn rows_due_to(
        &mut self,
        hypothesis: TermId,
        predicate: PredicateId,
        without: &mut Option<Self>,
        site: &Site,
        env: &mut Environment,
    ) -> Result<Option<Vec<TermId>>> {
        let after = self.all_rows(predicate, site, env)?.unwrap_or_default();
        let without = match without {
            Some(without) => without,
            None => {
                let mut trial = self.trial(env)?;
                trial.unassume(hypothesis, env)?;
                without.insert(trial)
            }
        };
        let Some(before) = without.all_rows(predicate, site, env)? else { return Ok(None) };
        let width = row_width(self.program.predicates[predicate].key.arity);
        let old: HashSet<&[TermId]> = before.chunks_exact(width).collect();
        Ok(Some(after.chunks_exact(width).filter(|row| !old.contains(row)).flatten().copied().collect()))
    }
}
