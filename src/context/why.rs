//! Asking for proofs, and finding the minimal sets of hypotheses that beliefs rest on.

use hashbrown::HashMap;

use super::Context;
use super::environment::Environment;
use super::suppose::GroundRule;
use crate::answers::Hypothesis;
use crate::diagnostic::{ErrorKind, Result, Site};
use crate::explain::{Explainer, Proof, ProofDraft, Support};
use crate::limits::MAX_PROOF_SEARCH;
use crate::term::{TermId, Terms};

/// A support of more hypotheses than this is given as its proof has it, since each costs a trial to leave out.
const MOST_TRIALS: usize = 200;

impl Context {
    /// A shortest proof of each of these formulas, which must be believed.
    pub fn why(&mut self, formulas: &[TermId], site: &Site, env: &mut Environment) -> Result<Proof> {
        let draft = self.prove(formulas, MAX_PROOF_SEARCH, site, env)?;
        self.finish(draft, &env.terms)
    }

    /// Where each rule that could give an unknown formula fails.
    pub fn why_not(&mut self, formula: TermId, site: &Site, env: &mut Environment) -> Result<Proof> {
        self.restate_sets(env)?;
        let draft = self.misses(formula, site, env)?;
        self.finish(draft, &env.terms)
    }

    fn finish(&self, draft: ProofDraft, terms: &Terms) -> Result<Proof> {
        let sites = self.sites_of(&draft.cited(), terms);
        Proof::new(draft, &sites, terms)
    }

    fn sites_of(&self, hypotheses: &[TermId], terms: &Terms) -> HashMap<TermId, Site> {
        self.source_map.sites_of_hypotheses(hypotheses, &self.program, &self.evaluator, terms)
    }

    fn misses(&mut self, formula: TermId, site: &Site, env: &mut Environment) -> Result<ProofDraft> {
        let Some(rule) = GroundRule::of(formula, &env.terms) else {
            return self.evaluate(site, env, |evaluator, program, terms| {
                Explainer { program, evaluator, terms, site, most_premises: MAX_PROOF_SEARCH }.misses(formula)
            });
        };
        let mut draft = ProofDraft::default();
        self.all_suppositions(&rule, site, env, |case, env| {
            let holds = case.context.believes(case.consequent, site, env)?;
            if !holds {
                draft = case.context.misses(case.consequent, site, env)?;
            }
            Ok(holds)
        })?;
        Ok(draft)
    }

    fn prove(
        &mut self,
        formulas: &[TermId],
        most_premises: usize,
        site: &Site,
        env: &mut Environment,
    ) -> Result<ProofDraft> {
        self.restate_sets(env)?;
        if let &[formula] = formulas
            && !self.program.statements.contains(formula)
            && let Some(rule) = GroundRule::of(formula, &env.terms)
        {
            let mut draft = ProofDraft::default();
            let follows = self.all_suppositions(&rule, site, env, |case, env| {
                let holds = case.context.believes(case.consequent, site, env)?;
                if holds {
                    let proof = case.context.prove(&[case.consequent], most_premises, site, env)?;
                    draft.add_case(proof, case.antecedents);
                }
                Ok(holds)
            })?;
            if follows {
                return Ok(draft.concluding(formula));
            }
        }
        // The procedures' notes came with the answers already.
        env.quietly(|env| {
            self.evaluate(site, env, |evaluator, program, terms| {
                Explainer { program, evaluator, terms, site, most_premises }.prove(formulas)
            })
        })
    }

    /// For each believed formula, a minimal set of hypotheses that gives it.
    pub fn supports(
        &mut self,
        formulas: &[TermId],
        most_premises: usize,
        site: &Site,
        env: &mut Environment,
    ) -> Result<Vec<Vec<TermId>>> {
        let draft = match self.prove(formulas, most_premises, site, env) {
            Err(error) if error.kind() == ErrorKind::Input => return Ok(vec![Vec::new(); formulas.len()]),
            draft => draft?,
        };
        let mut supports = Vec::new();
        for (&formula, Support { mut hypotheses, is_monotonic }) in formulas.iter().zip(draft.supports()) {
            if is_monotonic && !draft.is_only && (3..=MOST_TRIALS).contains(&hypotheses.len()) {
                let mut trial = self.blank(env)?;
                if let Err(error) = env.quietly(|env| trial.minimize(&mut hypotheses, formula, site, env))
                    && error.kind() != ErrorKind::Input
                {
                    return Err(error);
                }
            }
            supports.push(hypotheses);
        }
        Ok(supports)
    }

    /// In a blank context, drops each hypothesis that `formula` does not need. The shortest proof may use one that a
    /// longer proof from the others does without.
    fn minimize(
        &mut self,
        hypotheses: &mut Vec<TermId>,
        formula: TermId,
        site: &Site,
        env: &mut Environment,
    ) -> Result<()> {
        for &hypothesis in hypotheses.iter() {
            self.assume(hypothesis, site, &mut env.terms)?;
        }
        if self.prove(&[formula], MAX_PROOF_SEARCH, site, env)?.is_only {
            return Ok(());
        }
        for position in (0..hypotheses.len()).rev() {
            self.unassume(hypotheses[position], env)?;
            if self.believes(formula, site, env)? {
                hypotheses.remove(position);
            } else {
                self.assume(hypotheses[position], site, &mut env.terms)?;
            }
        }
        Ok(())
    }

    /// Sets of hypotheses as values, each with its place.
    pub fn describe(&self, supports: &[Vec<TermId>], terms: &Terms) -> Vec<Vec<Hypothesis>> {
        let sites = self.sites_of(&supports.concat(), terms);
        let describe = |id: &TermId| Hypothesis { wff: terms.get(*id).into(), site: sites.get(id).cloned() };
        supports.iter().map(|support| support.iter().map(describe).collect()).collect()
    }
}
