//! A proof while it is still in a knowledge base's own terms, and the hypotheses that it rests on.

use std::fmt;

use hashbrown::HashSet;

use crate::term::TermId;

/// What makes a [`Step`](crate::results::Step) hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Reason {
    /// It was asserted, alone or as a member of a set.
    Hypothesis,
    /// An asserted rule or connective gives it from the premises.
    Rule,
    /// A procedure computed it, or it is a comparison. The premises are those that the procedure names.
    Procedure,
    /// It is `unproven(F)`, and `F` can't be derived.
    Unproven,
    /// It is a fold or a `forall`, and the premises are all that it ranges over.
    Fold,
    /// It is a question with several parts, and the premises decide it.
    Parts,
    /// It is an antecedent of the rule that is being proved, or what one gives from the premises.
    Supposed,
    /// It is a rule, and the premises are its consequents, for each choice of antecedents to suppose.
    Cases,
    /// It is a draw, which succeeds in the worlds that the proof is about.
    Draw,
    /// It is an event of a network or its negation, which those worlds have.
    Event,
    /// An intervention has made it true in those worlds.
    Intervention,
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}

pub(super) struct DraftStep {
    pub wff: TermId,
    pub reason: Reason,
    pub statement: Option<TermId>,
    pub premises: Vec<usize>,
    pub remarks: Vec<TermId>,
}

impl DraftStep {
    /// A step that follows from its premises alone.
    pub fn from_premises(wff: TermId, reason: Reason, premises: Vec<usize>) -> Self {
        Self { wff, reason, statement: None, premises, remarks: Vec::new() }
    }

    /// The formula whose place it shows.
    pub fn cited(&self) -> Option<TermId> {
        self.statement.or((self.reason == Reason::Hypothesis).then_some(self.wff))
    }
}

#[derive(Clone, Default, PartialEq)]
pub(super) struct DraftMiss {
    pub statement: Option<TermId>,
    pub holding: Vec<TermId>,
    pub failing: Option<TermId>,
    pub shortfall: Option<usize>,
}

#[derive(Default)]
pub(crate) struct ProofDraft {
    pub(super) steps: Vec<DraftStep>,
    pub(super) roots: Vec<usize>,
    pub(super) misses: Vec<DraftMiss>,
    /// Whether the search found no other way to derive any step, so that none of its hypotheses is spare.
    pub is_only: bool,
}

/// The hypotheses that a proof rests on.
pub(crate) struct Support {
    pub hypotheses: Vec<TermId>,
    /// Whether they alone would give it, with no regard to what else is or is not believed.
    pub is_monotonic: bool,
}

impl ProofDraft {
    /// Adds the proof of a consequent from these `supposed` antecedents.
    pub fn add_case(&mut self, case: Self, supposed: &[TermId]) {
        let first = self.steps.len();
        for mut step in case.steps {
            if step.cited().is_some_and(|cited| supposed.contains(&cited)) {
                step.reason = Reason::Supposed;
                step.statement = None;
            }
            for premise in &mut step.premises {
                *premise += first;
            }
            self.steps.push(step);
        }
        self.roots.extend(case.roots.into_iter().map(|root| root + first));
    }

    /// The proof of a rule from its cases.
    pub fn concluding(mut self, wff: TermId) -> Self {
        let premises = std::mem::replace(&mut self.roots, vec![self.steps.len()]);
        self.steps.push(DraftStep::from_premises(wff, Reason::Cases, premises));
        self
    }

    /// The support of each formula that it proves.
    pub fn supports(&self) -> impl Iterator<Item = Support> {
        self.roots.iter().map(|&root| self.support(root))
    }

    fn support(&self, root: usize) -> Support {
        let mut support = Support { hypotheses: Vec::new(), is_monotonic: true };
        let mut pending = vec![root];
        let mut seen = HashSet::new();
        while let Some(step) = pending.pop() {
            let DraftStep { wff, reason, statement, premises, remarks } = &self.steps[step];
            match reason {
                Reason::Hypothesis => support.hypotheses.push(*wff),
                Reason::Rule | Reason::Draw => support.hypotheses.extend(statement),
                Reason::Procedure => support.is_monotonic &= premises.is_empty() && remarks.is_empty(),
                Reason::Unproven | Reason::Fold => support.is_monotonic = false,
                Reason::Parts | Reason::Supposed | Reason::Cases | Reason::Event | Reason::Intervention => {}
            }
            pending.extend(premises.iter().rev().filter(|&&premise| seen.insert(premise)));
        }
        let mut listed = HashSet::new();
        support.hypotheses.retain(|&hypothesis| listed.insert(hypothesis));
        support
    }

    /// The formulas whose places a finished proof shows.
    pub fn cited(&self) -> Vec<TermId> {
        let steps = self.steps.iter().filter_map(DraftStep::cited);
        steps.chain(self.misses.iter().filter_map(|miss| miss.statement)).collect()
    }

    /// Every term in it.
    pub(super) fn terms_mut(&mut self) -> impl Iterator<Item = &mut TermId> {
        let in_steps = self
            .steps
            .iter_mut()
            .flat_map(|step| step.statement.iter_mut().chain([&mut step.wff]).chain(&mut step.remarks));
        let in_misses = self
            .misses
            .iter_mut()
            .flat_map(|miss| miss.statement.iter_mut().chain(&mut miss.failing).chain(&mut miss.holding));
        in_steps.chain(in_misses)
    }
}
