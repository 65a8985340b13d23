//! Listing hypotheses and beliefs, as `F??` and `describe-context` do.

use super::Context;
use super::environment::Environment;
use super::hypotheses::{SetMembers, Sought};
use crate::answers::{Bindings, Instances};
use crate::diagnostic::{Result, Site};
use crate::term::{TermId, Terms};

impl Context {
    /// `F??`: the hypotheses, and the results of `!` that still hold, which match as written.
    pub fn look_up(&mut self, sought: Sought, site: &Site, env: &mut Environment) -> Result<Instances> {
        if env.terms.has_sets(sought.pattern) {
            self.restate_sets(env)?;
        }
        let mut found = self.statements_like(&sought, env)?;
        if !env.terms.has_sets(sought.pattern) {
            found.retain(|&statement| !env.terms.has_sets(statement));
        }
        found.extend(self.facts_like(&sought, SetMembers::Included, env)?.iter().map(|fact| fact.formula));
        let inferred = self.inferred.iter().copied().filter(|&belief| sought.fits(belief, &env.terms)).collect();
        found.extend(self.believed_among(inferred, site, env)?);
        let mut rows: Vec<_> =
            found.into_iter().flat_map(|one| env.terms.matches(sought.pattern, one, &sought.variables)).collect();
        rows.sort_unstable();
        rows.dedup();
        Ok(Instances::all_true(sought.pattern, sought.variables, Bindings { count: rows.len(), cells: rows.concat() }))
    }

    /// Every hypothesis, with each set fact as one.
    pub fn hypotheses(&mut self, env: &mut Environment) -> Result<Vec<TermId>> {
        self.restate_sets(env)?;
        let facts = self.facts_like(&Sought::ANYTHING, SetMembers::Excluded, env)?;
        Ok(facts.iter().map(|fact| fact.formula).chain(self.program.statements.formulas()).collect())
    }

    /// Every fact that was asserted, alone or as a member of a set.
    pub fn asserted_facts(&mut self, env: &mut Environment) -> Result<Vec<TermId>> {
        Ok(self.facts_like(&Sought::ANYTHING, SetMembers::Included, env)?.iter().map(|fact| fact.formula).collect())
    }

    /// The hypotheses, and the results of `!` that still hold, among those that pass `test`.
    pub fn beliefs(
        &mut self,
        site: &Site,
        env: &mut Environment,
        test: impl Fn(TermId, &Terms) -> bool,
    ) -> Result<Vec<TermId>> {
        let inferred = self.inferred.iter().copied().filter(|&belief| test(belief, &env.terms)).collect();
        let mut beliefs = self.hypotheses(env)?;
        beliefs.retain(|&belief| test(belief, &env.terms));
        beliefs.extend(self.believed_among(inferred, site, env)?);
        Ok(beliefs)
    }
}
