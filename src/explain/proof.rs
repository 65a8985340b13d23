//! Proofs as values, which own their terms and so outlive changes to the knowledge base.

use std::fmt;
use std::sync::Arc;

use hashbrown::HashMap;

use super::draft::{DraftMiss, DraftStep, ProofDraft, Reason};
use crate::diagnostic::{Result, Site};
use crate::term::{Term, TermId, Terms};

/// A shortest proof of each answer to a question or, for an unknown fact, where each rule fails.
///
/// The steps are numbered from 0, each after its premises, and a step that several others use is
/// there once. `Display` prints trees, and shortens very deep or very long ones.
#[derive(Clone)]
pub struct Proof(Arc<ProofData>);

struct ProofData {
    terms: Terms,
    draft: ProofDraft,
    step_sites: Vec<Option<Site>>,
    miss_sites: Vec<Option<Site>>,
}

impl Proof {
    /// Copies a draft out of a knowledge base's terms. `sites` has the places of what it cites.
    pub(crate) fn new(mut draft: ProofDraft, sites: &HashMap<TermId, Site>, from: &Terms) -> Result<Self> {
        let site = |cited: Option<TermId>| sites.get(&cited?).cloned();
        let step_sites = draft.steps.iter().map(|step| site(step.cited())).collect();
        let miss_sites = draft.misses.iter().map(|miss| site(miss.statement)).collect();
        let mut terms = from.for_copies();
        let mut copied = HashMap::new();
        for id in draft.terms_mut() {
            *id = terms.import(from, *id, &mut copied)?;
        }
        Ok(Self(Arc::new(ProofData { terms, draft, step_sites, miss_sites })))
    }

    /// The last step for each answer: the true ones, then the false ones.
    pub fn roots(&self) -> impl ExactSizeIterator<Item = Step<'_>> + DoubleEndedIterator {
        self.0.draft.roots.iter().map(|&number| Step { proof: &self.0, number })
    }

    /// Every step, in order of number.
    pub fn steps(&self) -> impl ExactSizeIterator<Item = Step<'_>> {
        (0..self.0.draft.steps.len()).map(|number| Step { proof: &self.0, number })
    }

    /// For an unknown fact, where each rule that could give it fails.
    pub fn misses(&self) -> impl ExactSizeIterator<Item = Miss<'_>> {
        (0..self.0.draft.misses.len()).map(|number| Miss { proof: &self.0, number })
    }
}

impl fmt::Debug for Proof {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// One formula of a [`Proof`], with what makes it hold.
#[derive(Clone, Copy)]
pub struct Step<'p> {
    proof: &'p ProofData,
    number: usize,
}

impl<'p> Step<'p> {
    fn draft(self) -> &'p DraftStep {
        &self.proof.draft.steps[self.number]
    }

    /// Its place among the proof's steps.
    pub fn number(self) -> usize {
        self.number
    }

    /// The formula.
    pub fn wff(self) -> Term<'p> {
        self.proof.terms.get(self.draft().wff)
    }

    /// What makes it hold.
    pub fn reason(self) -> Reason {
        self.draft().reason
    }

    /// For a [`Reason::Rule`], the assertion that gives it.
    pub fn rule(self) -> Option<Term<'p>> {
        self.draft().statement.filter(|_| self.reason() == Reason::Rule).map(|id| self.proof.terms.get(id))
    }

    /// Where the hypothesis or the rule was asserted. A fact that came in bulk has the place of the
    /// statement that loaded it, if only one did.
    pub fn site(self) -> Option<&'p Site> {
        self.proof.step_sites[self.number].as_ref()
    }

    /// The steps that it follows from.
    pub fn premises(self) -> impl ExactSizeIterator<Item = Step<'p>> + DoubleEndedIterator {
        self.draft().premises.iter().map(move |&number| Self { number, ..self })
    }

    /// What a procedure has to say of it, a line each.
    pub fn remarks(self) -> impl ExactSizeIterator<Item = String> + 'p {
        let remarks = self.draft().remarks.iter().map(move |&id| self.proof.terms.get(id));
        remarks.map(|remark| remark.as_symbol().map_or_else(|| remark.to_string(), str::to_owned))
    }
}

/// One way in which a rule fails to give an unknown fact.
#[derive(Clone, Copy)]
pub struct Miss<'p> {
    proof: &'p ProofData,
    number: usize,
}

impl<'p> Miss<'p> {
    fn draft(self) -> &'p DraftMiss {
        &self.proof.draft.misses[self.number]
    }

    /// The rule, unless what fails is a part of the question itself.
    pub fn rule(self) -> Option<Term<'p>> {
        self.draft().statement.map(|id| self.proof.terms.get(id))
    }

    /// Where the rule was asserted.
    pub fn site(self) -> Option<&'p Site> {
        self.proof.miss_sites[self.number].as_ref()
    }

    /// One instance of the antecedents that hold before the one that fails.
    pub fn holding(self) -> impl ExactSizeIterator<Item = Term<'p>> {
        self.draft().holding.iter().map(move |&id| self.proof.terms.get(id))
    }

    /// The antecedent that fails in that instance, and in every other.
    pub fn failing(self) -> Option<Term<'p>> {
        self.draft().failing.map(|id| self.proof.terms.get(id))
    }

    /// Where it is a count that fails, how many decided members the rule needs.
    pub fn shortfall(self) -> Option<usize> {
        self.draft().shortfall
    }
}
