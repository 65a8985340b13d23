//! Proofs as values, which own their terms and so outlive changes to the knowledge base.

use std::fmt;
use std::sync::Arc;

use hashbrown::HashMap;

use crate::diagnostic::{Result, Site};
use crate::term::{Term, TermId, Terms};

/// What makes a [`Step`] hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Reason {
    /// It was asserted, alone or as a member of a set.
    Hypothesis,
    /// An asserted rule or connective gives it from the premises.
    Rule,
    /// A procedure computed it. The premises are those that the procedure names.
    Procedure,
    /// It is `unproven(F)`, and `F` can't be derived.
    Unproven,
    /// It is a fold, and the premises are all that it ranges over.
    Fold,
    /// It is a question with several parts, and the premises settle it.
    Parts,
    /// It is an antecedent of the rule that is being proved, or what one gives from the premises.
    Supposed,
    /// It is a rule, and the premises are its consequents, for each choice of antecedents to suppose.
    Cases,
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}

pub(crate) struct RawStep {
    pub wff: TermId,
    pub reason: Reason,
    pub statement: Option<TermId>,
    pub premises: Vec<usize>,
    pub(super) remarks: Vec<TermId>,
}

#[derive(Clone, PartialEq)]
pub(crate) struct RawMiss {
    pub(super) statement: Option<TermId>,
    pub(super) holding: Vec<TermId>,
    pub(super) failing: Option<TermId>,
    pub(super) shortfall: Option<usize>,
}

/// A proof in a knowledge base's own terms.
#[derive(Default)]
pub(crate) struct Draft {
    pub steps: Vec<RawStep>,
    pub roots: Vec<usize>,
    /// Whether the search found no other way to derive any step, so that none of its hypotheses is spare.
    pub is_only: bool,
    pub(super) misses: Vec<RawMiss>,
}

impl Draft {
    /// Adds the proof of a consequent from these `supposed` antecedents.
    pub fn add_case(&mut self, case: Self, supposed: &[TermId]) {
        let first = self.steps.len();
        for mut step in case.steps {
            if step.cited().is_some_and(|cited| supposed.contains(&cited)) {
                (step.reason, step.statement) = (Reason::Supposed, None);
            }
            step.premises.iter_mut().for_each(|premise| *premise += first);
            self.steps.push(step);
        }
        self.roots.extend(case.roots.into_iter().map(|root| root + first));
    }

    /// The proof of a rule from its cases.
    pub fn concluding(mut self, wff: TermId) -> Self {
        let premises = std::mem::replace(&mut self.roots, vec![self.steps.len()]);
        self.steps.push(RawStep { wff, reason: Reason::Cases, statement: None, premises, remarks: Vec::new() });
        self
    }

    /// The hypotheses that these steps rest on, and whether they alone would give the steps.
    pub fn support(&self, roots: &[usize]) -> (Vec<TermId>, bool) {
        let (mut hypotheses, mut is_monotonic) = (Vec::new(), true);
        let (mut pending, mut seen) = (roots.to_vec(), hashbrown::HashSet::new());
        while let Some(step) = pending.pop() {
            let RawStep { wff, reason, statement, premises, remarks } = &self.steps[step];
            match reason {
                Reason::Hypothesis => hypotheses.push(*wff),
                Reason::Rule => hypotheses.extend(statement),
                Reason::Procedure => is_monotonic &= premises.is_empty() && remarks.is_empty(),
                Reason::Unproven | Reason::Fold => is_monotonic = false,
                Reason::Parts | Reason::Supposed | Reason::Cases => {}
            }
            pending.extend(premises.iter().rev().filter(|&&premise| seen.insert(premise)));
        }
        let mut listed = hashbrown::HashSet::new();
        hypotheses.retain(|&hypothesis| listed.insert(hypothesis));
        (hypotheses, is_monotonic)
    }

    /// The formulas whose places a finished proof shows.
    pub fn cited(&self) -> Vec<TermId> {
        let steps = self.steps.iter().filter_map(RawStep::cited);
        steps.chain(self.misses.iter().filter_map(|miss| miss.statement)).collect()
    }

    pub fn finish(mut self, sites: &HashMap<TermId, Site>, from: &Terms) -> Result<Proof> {
        let site = |cited: Option<TermId>| sites.get(&cited?).cloned();
        let step_sites = self.steps.iter().map(|step| site(step.cited())).collect();
        let miss_sites = self.misses.iter().map(|miss| site(miss.statement)).collect();
        let (mut terms, mut copied) = (from.for_copies(), HashMap::new());
        let steps = self
            .steps
            .iter_mut()
            .flat_map(|step| step.statement.iter_mut().chain([&mut step.wff]).chain(&mut step.remarks));
        let misses = self
            .misses
            .iter_mut()
            .flat_map(|miss| miss.statement.iter_mut().chain(&mut miss.failing).chain(&mut miss.holding));
        for id in steps.chain(misses) {
            *id = terms.import(from, *id, &mut copied)?;
        }
        Ok(Proof(Arc::new(Shared { terms, draft: self, step_sites, miss_sites })))
    }
}

impl RawStep {
    fn cited(&self) -> Option<TermId> {
        self.statement.or((self.reason == Reason::Hypothesis).then_some(self.wff))
    }
}

/// A shortest proof of each answer to a question or, for an unknown fact, where each rule fails.
///
/// The steps are numbered from 0, each after its premises, and a step that several others use is
/// there once. `Display` prints trees, and shortens very deep or very long ones.
#[derive(Clone)]
pub struct Proof(Arc<Shared>);

struct Shared {
    terms: Terms,
    draft: Draft,
    step_sites: Vec<Option<Site>>,
    miss_sites: Vec<Option<Site>>,
}

impl Proof {
    /// The last step for each answer: the true ones, then the false ones.
    pub fn roots(&self) -> impl ExactSizeIterator<Item = Step<'_>> + DoubleEndedIterator {
        self.0.draft.roots.iter().map(|&number| Step { shared: &self.0, number })
    }

    /// Every step, in order of number.
    pub fn steps(&self) -> impl ExactSizeIterator<Item = Step<'_>> {
        (0..self.0.draft.steps.len()).map(|number| Step { shared: &self.0, number })
    }

    /// For an unknown fact, where each rule that could give it fails.
    pub fn misses(&self) -> impl ExactSizeIterator<Item = Miss<'_>> {
        (0..self.0.draft.misses.len()).map(|number| Miss { shared: &self.0, number })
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
    shared: &'p Shared,
    number: usize,
}

impl<'p> Step<'p> {
    fn raw(self) -> &'p RawStep {
        &self.shared.draft.steps[self.number]
    }

    /// Its place among the proof's steps.
    pub fn number(self) -> usize {
        self.number
    }

    /// The formula.
    pub fn wff(self) -> Term<'p> {
        self.shared.terms.get(self.raw().wff)
    }

    /// What makes it hold.
    pub fn reason(self) -> Reason {
        self.raw().reason
    }

    /// For a [`Reason::Rule`], the assertion that gives it.
    pub fn rule(self) -> Option<Term<'p>> {
        self.raw().statement.filter(|_| self.reason() == Reason::Rule).map(|id| self.shared.terms.get(id))
    }

    /// Where the hypothesis or the rule was asserted. A fact that came in bulk has the place of the
    /// statement that loaded it, if only one did.
    pub fn site(self) -> Option<&'p Site> {
        self.shared.step_sites[self.number].as_ref()
    }

    /// The steps that it follows from.
    pub fn premises(self) -> impl ExactSizeIterator<Item = Step<'p>> + DoubleEndedIterator {
        self.raw().premises.iter().map(move |&number| Self { number, ..self })
    }

    /// What a procedure has to say of it, a line each.
    pub fn remarks(self) -> impl ExactSizeIterator<Item = String> + 'p {
        let remarks = self.raw().remarks.iter().map(move |&id| self.shared.terms.get(id));
        remarks.map(|remark| remark.as_symbol().map_or_else(|| remark.to_string(), str::to_owned))
    }
}

/// One way in which a rule fails to give an unknown fact.
#[derive(Clone, Copy)]
pub struct Miss<'p> {
    shared: &'p Shared,
    number: usize,
}

impl<'p> Miss<'p> {
    fn raw(self) -> &'p RawMiss {
        &self.shared.draft.misses[self.number]
    }

    /// The rule, unless what fails is a part of the question itself.
    pub fn rule(self) -> Option<Term<'p>> {
        self.raw().statement.map(|id| self.shared.terms.get(id))
    }

    /// Where the rule was asserted.
    pub fn site(self) -> Option<&'p Site> {
        self.shared.miss_sites[self.number].as_ref()
    }

    /// One instance of the antecedents that hold before the one that fails.
    pub fn holding(self) -> impl ExactSizeIterator<Item = Term<'p>> {
        self.raw().holding.iter().map(move |&id| self.shared.terms.get(id))
    }

    /// The antecedent that fails in that instance, and in every other.
    pub fn failing(self) -> Option<Term<'p>> {
        self.raw().failing.map(|id| self.shared.terms.get(id))
    }

    /// Where it is a count that fails, how many settled members the rule needs.
    pub fn shortfall(self) -> Option<usize> {
        self.raw().shortfall
    }
}
