//! Proofs, and the hypotheses that they rest on.

use std::fmt;

use super::KnowledgeBase;
use super::answers::Ranking;
use super::ask::Asked;
use crate::diagnostic::{ErrorKind, Result, Site, Source};
use crate::explain::{Draft, Inquirer, Proof};
use crate::limits::MAX_PROOF_SEARCH;
use crate::syntax;
use crate::term::{TermId, Value};

/// A support of more hypotheses than this is given as its proof has it, since each costs a trial to leave out.
const MOST_TRIALS: usize = 200;

/// An asserted formula, or one member of an asserted set fact.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Hypothesis {
    /// The formula, as [`KnowledgeBase::retract_value`] takes it.
    pub wff: Value,
    /// Where it was asserted, if that is known.
    pub site: Option<Site>,
}

impl fmt::Display for Hypothesis {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.wff)?;
        self.site.iter().try_for_each(|site| write!(f, " at {}:{}", site.file(), site.line()))
    }
}

impl KnowledgeBase {
    /// A shortest proof of each true and each false instance of a question, as `why` gives. For an
    /// unknown fact, it says where each rule that could give it fails.
    ///
    /// ```
    /// let mut kb = belfrog::KnowledgeBase::new();
    /// kb.tell("all(x)(Frog(x) => Swims(x)).  Frog(fay).")?;
    /// let proof = kb.why("Swims(fay)")?;
    /// let premises: Vec<_> = proof.roots().flat_map(|root| root.premises()).map(|step| step.wff().to_string()).collect();
    /// assert_eq!(premises, ["Frog(fay)"]);
    /// # Ok::<(), belfrog::Error>(())
    /// ```
    ///
    /// # Errors
    /// As for [`ask`](Self::ask).
    pub fn why(&mut self, question: &str) -> Result<Proof> {
        let source = Source::new("<question>", question);
        let asked = self.asked(&syntax::question(&source, &self.watch)?.formula, &source, &[])?;
        self.limited(|kb| kb.explain(&asked))
    }

    pub(super) fn explain(&mut self, asked: &Asked) -> Result<Proof> {
        let site = &asked.site;
        let (true_ones, variables) = self.side(asked, true, false, None)?;
        let sides = [true_ones, self.side(asked, false, true, None)?.0];
        let sides = self.on_pool(|kb| Ranking::default().apply(sides, variables.len(), &kb.terms, &kb.watch))?;
        let instances = self.instances(asked.formula, &variables, &sides, usize::MAX)?;
        self.warn_of_conflicts(asked, &variables, &sides, [true; 2])?;
        let draft = if instances.is_empty() && variables.is_empty() {
            self.misses(asked.formula, site)?
        } else {
            self.prove(&instances, MAX_PROOF_SEARCH, site)?
        };
        let sites = self.sites_of_hypotheses(&draft.cited());
        draft.finish(&sites, &self.terms)
    }

    fn inquirer<'a>(&'a mut self, site: &'a Site, most_premises: usize) -> Inquirer<'a> {
        Inquirer {
            program: &mut self.program,
            evaluator: &mut self.evaluator,
            terms: &mut self.terms,
            site,
            most_premises,
        }
    }

    fn misses(&mut self, formula: TermId, site: &Site) -> Result<Draft> {
        let Some(rule) = self.ground_rule(formula) else {
            return self.evaluate(site, |kb| kb.inquirer(site, MAX_PROOF_SEARCH).misses(formula));
        };
        let mut draft = Draft::default();
        self.for_each_supposition(&rule, site, |kb, consequent, _| {
            let holds = kb.believes(consequent, site)?;
            if !holds {
                draft = kb.misses(consequent, site)?;
            }
            Ok(holds)
        })?;
        Ok(draft)
    }

    fn prove(&mut self, formulas: &[TermId], most_premises: usize, site: &Site) -> Result<Draft> {
        if let &[formula] = formulas
            && let Some(rule) = self.ground_rule(formula).filter(|_| !self.program.statements.contains(formula))
        {
            let mut draft = Draft::default();
            let follows = self.for_each_supposition(&rule, site, |kb, consequent, supposed| {
                let holds = kb.believes(consequent, site)?;
                if holds {
                    draft.add_case(kb.prove(&[consequent], most_premises, site)?, supposed);
                }
                Ok(holds)
            })?;
            if follows {
                return Ok(draft.concluding(formula));
            }
        }
        // The procedures' notes came with the answers already.
        let reported = self.diagnostics.len();
        let draft = self.evaluate(site, |kb| kb.inquirer(site, most_premises).prove(formulas));
        self.diagnostics.truncate(reported);
        draft
    }

    /// For each believed formula, a minimal set of hypotheses that gives it.
    pub(super) fn support_sets(
        &mut self,
        formulas: &[TermId],
        most_premises: usize,
        site: &Site,
    ) -> Result<Vec<Vec<TermId>>> {
        let draft = match self.prove(formulas, most_premises, site) {
            Err(error) if error.kind() != ErrorKind::Input => return Err(error),
            Err(_) => return Ok(vec![Vec::new(); formulas.len()]),
            Ok(draft) => draft,
        };
        let minimal = |(&formula, &root)| match draft.support(&[root]) {
            (hypotheses, true) if !draft.is_only && (3..=MOST_TRIALS).contains(&hypotheses.len()) => {
                self.minimal(hypotheses, formula, site)
            }
            (hypotheses, _) => Ok(hypotheses),
        };
        formulas.iter().zip(&draft.roots).map(minimal).collect()
    }

    /// The shortest proof may use a hypothesis that a longer one from the others does without.
    fn minimal(&mut self, mut hypotheses: Vec<TermId>, formula: TermId, site: &Site) -> Result<Vec<TermId>> {
        let (reported, mut trial) = (self.diagnostics.len(), self.blank_context()?);
        let reduced = self.within(&mut trial, |kb| {
            hypotheses.iter().try_for_each(|&hypothesis| kb.assume(hypothesis, site))?;
            for position in
                (0..if kb.prove(&[formula], MAX_PROOF_SEARCH, site)?.is_only { 0 } else { hypotheses.len() }).rev()
            {
                kb.remove_just(hypotheses[position])?;
                if kb.believes(formula, site)? {
                    hypotheses.remove(position);
                } else {
                    kb.assume(hypotheses[position], site)?;
                }
            }
            Result::<_>::Ok(())
        });
        self.diagnostics.truncate(reported);
        match reduced {
            Err(error) if error.kind() != ErrorKind::Input => Err(error),
            _ => Ok(hypotheses),
        }
    }

    pub(super) fn supports(&mut self, formulas: &[TermId], site: &Site) -> Result<Vec<Vec<Hypothesis>>> {
        let sets = self.support_sets(formulas, MAX_PROOF_SEARCH, site)?;
        Ok(self.described(&sets))
    }

    pub(super) fn described(&self, sets: &[Vec<TermId>]) -> Vec<Vec<Hypothesis>> {
        let sites = self.sites_of_hypotheses(&sets.concat());
        let describe = |id: &TermId| Hypothesis { wff: self.terms.get(*id).into(), site: sites.get(id).cloned() };
        sets.iter().map(|set| set.iter().map(describe).collect()).collect()
    }
}
