//! Proving a ground rule by supposing its antecedents.

use super::KnowledgeBase;
use super::contexts::Context;
use crate::compile::{split_atom, unproven_part};
use crate::diagnostic::{Code, Error, Result, Site};
use crate::limits::{MAX_SUPPOSITIONS, with_stack};
use crate::term::{Form, TermId};

/// A rule with no variables.
pub(super) struct GroundRule {
    needed: usize,
    antecedents: Vec<TermId>,
    consequents: Vec<TermId>,
}

impl KnowledgeBase {
    pub(super) fn ground_rule(&self, formula: TermId) -> Option<GroundRule> {
        let (Form::Entails { needed }, sides) = self.terms.parts(formula).filter(|_| self.terms.is_plain(formula))?
        else {
            return None;
        };
        let members = |side: usize| Some(self.terms.parts(*sides.get(side)?)?.1.to_vec());
        Some(GroundRule { needed: needed as usize, antecedents: members(0)?, consequents: members(1)? })
    }

    /// Whether every choice of enough antecedents gives all the consequents.
    pub(super) fn follows(&mut self, rule: &GroundRule, site: &Site) -> Result<bool> {
        self.for_each_supposition(rule, site, |kb, consequent, _| kb.believes(consequent, site))
    }

    /// Visits each consequent with each choice of enough antecedents supposed, until a visit says `false`.
    pub(super) fn for_each_supposition(
        &mut self,
        rule: &GroundRule,
        site: &Site,
        mut visit: impl FnMut(&mut Self, TermId, &[TermId]) -> Result<bool>,
    ) -> Result<bool> {
        let (count, needed) = (rule.antecedents.len(), rule.needed);
        let more = |choices: usize, step| {
            Some(choices * (count - step) / (step + 1)).filter(|&choices| choices <= MAX_SUPPOSITIONS)
        };
        if (0..needed.min(count - needed)).try_fold(1, more).is_none() {
            return Err(Error::new(
                Code::SIZE_LIMIT,
                format!("this rule has more choices of antecedents than the limit of {MAX_SUPPOSITIONS}"),
            ));
        }
        let mut picked: Vec<usize> = (0..needed).collect();
        loop {
            let supposed: Vec<TermId> = picked.iter().map(|&position| rule.antecedents[position]).collect();
            let mut trial = self.supposing(supposed.iter().copied(), site)?;
            for &consequent in &rule.consequents {
                if !self.within(&mut trial, |kb| with_stack(|| visit(kb, consequent, &supposed)))? {
                    return Ok(false);
                }
            }
            let Some(slot) = (0..needed).rfind(|&slot| picked[slot] < count - needed + slot) else { return Ok(true) };
            let next = picked[slot] + 1;
            picked[slot..].iter_mut().zip(next..).for_each(|(position, value)| *position = value);
        }
    }

    /// The current context with these formulas added. What is computed can't be supposed, and is left out.
    pub(super) fn supposing(&mut self, formulas: impl IntoIterator<Item = TermId>, site: &Site) -> Result<Context> {
        let mut trial = self.trial_context()?;
        for formula in formulas {
            let is_computed = self.program.predicates.procedure(split_atom(&self.terms, formula).0).is_some()
                || unproven_part(&self.terms, formula).is_some();
            if !is_computed {
                self.within(&mut trial, |kb| kb.assume(formula, site))?;
            }
        }
        Ok(trial)
    }
}
