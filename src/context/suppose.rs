//! Supposing the antecedents of a rule with no variables, which is how such a rule is proved.

use super::Context;
use super::environment::Environment;
use crate::compile::{is_computed, split_atom};
use crate::diagnostic::{Code, Error, Result, Site};
use crate::limits::{MAX_SUPPOSITIONS, with_stack};
use crate::term::{Form, TermId, Terms};

/// A rule with no variables.
pub(super) struct GroundRule {
    needed: usize,
    antecedents: Vec<TermId>,
    consequents: Vec<TermId>,
}

impl GroundRule {
    pub fn of(formula: TermId, terms: &Terms) -> Option<Self> {
        let (Form::Entails { needed }, sides) = terms.parts(formula)? else { return None };
        if !terms.is_plain(formula) {
            return None;
        }
        let members = |side: usize| Some(terms.parts(*sides.get(side)?)?.1.to_vec());
        Some(Self { needed: needed as usize, antecedents: members(0)?, consequents: members(1)? })
    }

    /// Fails if there are too many ways to choose enough antecedents.
    fn check_choices(&self) -> Result<()> {
        let count = self.antecedents.len();
        let mut choices = 1;
        for chosen in 0..self.needed.min(count - self.needed) {
            choices = choices * (count - chosen) / (chosen + 1);
            if choices > MAX_SUPPOSITIONS {
                let message = format!("this rule has more choices of antecedents than the limit of {MAX_SUPPOSITIONS}");
                return Err(Error::new(Code::SIZE_LIMIT, message));
            }
        }
        Ok(())
    }
}

/// One consequent, in a context where one choice of antecedents is supposed.
pub(super) struct Supposition<'a> {
    pub context: &'a mut Context,
    pub antecedents: &'a [TermId],
    pub consequent: TermId,
}

impl Context {
    /// Whether `test` passes for each consequent, with each choice of enough antecedents supposed.
    pub(super) fn all_suppositions(
        &mut self,
        rule: &GroundRule,
        site: &Site,
        env: &mut Environment,
        mut test: impl FnMut(Supposition<'_>, &mut Environment) -> Result<bool>,
    ) -> Result<bool> {
        rule.check_choices()?;
        let mut picked: Vec<usize> = (0..rule.needed).collect();
        loop {
            let antecedents: Vec<TermId> = picked.iter().map(|&position| rule.antecedents[position]).collect();
            let mut context = self.supposing(&antecedents, site, env)?;
            for &consequent in &rule.consequents {
                let supposition = Supposition { context: &mut context, antecedents: &antecedents, consequent };
                if !with_stack(|| test(supposition, env))? {
                    return Ok(false);
                }
            }
            if !next_combination(&mut picked, rule.antecedents.len()) {
                return Ok(true);
            }
        }
    }

    /// A copy with these formulas added. What is computed can't be supposed, and is left out.
    pub(super) fn supposing(&mut self, formulas: &[TermId], site: &Site, env: &mut Environment) -> Result<Self> {
        let mut trial = self.trial(env)?;
        for &formula in formulas {
            let is_call = self.program.predicates.procedure(split_atom(&env.terms, formula).0).is_some();
            if !is_call && !is_computed(&env.terms, formula) {
                trial.assume(formula, site, &mut env.terms)?;
            }
        }
        Ok(trial)
    }
}

/// Moves to the next rising choice of positions below `count`, unless this was the last.
fn next_combination(picked: &mut [usize], count: usize) -> bool {
    let size = picked.len();
    let Some(slot) = (0..size).rfind(|&slot| picked[slot] < count - size + slot) else { return false };
    picked[slot] += 1;
    for later in slot + 1..size {
        picked[later] = picked[later - 1] + 1;
    }
    true
}
