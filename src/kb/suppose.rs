//! Proving a ground rule by supposing its antecedents.

use super::KnowledgeBase;
use super::contexts::Context;
use crate::compile::{split_atom, unproven_part};
use crate::diagnostic::{Error, Result, Site};
use crate::limits::{MAX_SUPPOSITIONS, with_stack};
use crate::term::{Form, TermId};

/// A rule with no variables.
pub(super) struct GroundRule {
    needed: usize,
    antecedents: Vec<TermId>,
    pub consequents: Vec<TermId>,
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
        let (count, needed) = (rule.antecedents.len(), rule.needed);
        let more = |choices: usize, step| {
            Some(choices * (count - step) / (step + 1)).filter(|&choices| choices <= MAX_SUPPOSITIONS)
        };
        if (0..needed.min(count - needed)).try_fold(1, more).is_none() {
            return Err(Error::limit(format!(
                "this rule has more choices of antecedents than the limit of {MAX_SUPPOSITIONS}"
            )));
        }
        let mut picked: Vec<usize> = (0..needed).collect();
        loop {
            let mut trial = self.supposing(picked.iter().map(|&position| rule.antecedents[position]), site)?;
            for &consequent in &rule.consequents {
                if !self.within(&mut trial, |kb| with_stack(|| kb.believes(consequent, site)))? {
                    return Ok(false);
                }
            }
            let Some(slot) = (0..needed).rfind(|&slot| picked[slot] < count - needed + slot) else { return Ok(true) };
            let next = picked[slot] + 1;
            picked[slot..].iter_mut().zip(next..).for_each(|(position, value)| *position = value);
        }
    }

    /// The current context with just enough of a rule's antecedents added.
    pub(super) fn supposing_antecedents(&mut self, rule: &GroundRule, site: &Site) -> Result<Context> {
        self.supposing(rule.antecedents[..rule.needed].iter().copied(), site)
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
