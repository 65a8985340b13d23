//! Where each variable lies in a step's slots.

use super::{Planner, Unplaced};
use crate::compile::{Literal, Pattern, Var};
use crate::eval::plan::physical::{Operand, Template};
use crate::term::TermId;

impl Planner<'_> {
    /// The operand for a constant or a variable, which is a hole if the variable is not bound.
    pub(super) fn operand(&self, pattern: &Pattern) -> Operand {
        match *pattern {
            Pattern::Const(id) => Operand::Const(id),
            Pattern::Var(var, negated) => self.slot_of(var, negated).unwrap_or(Operand::Const(TermId::HOLE)),
            Pattern::Compound(..) => Operand::Const(TermId::HOLE),
        }
    }

    fn slot_of(&self, var: Var, negated: bool) -> Option<Operand> {
        self.slots.iter().enumerate().find_map(|(slot, held)| match *held {
            Some((own, is_held_negated)) if own == var => Some(Operand::Slot(slot, is_held_negated ^ negated)),
            _ => None,
        })
    }

    pub(super) fn operands(&self, patterns: &[Pattern]) -> Vec<Operand> {
        patterns.iter().map(|pattern| self.operand(pattern)).collect()
    }

    /// Gives the next slot to `pattern`. If that already has a value, a later step compares the two.
    pub(super) fn produce(&mut self, pattern: &Pattern) {
        let (var, negated) = match *pattern {
            Pattern::Var(var, negated) if !self.bound.contains(&var) => (var, negated),
            _ => {
                let copy = Var(self.var_count);
                self.var_count += 1;
                self.defer(Unplaced { literal: Literal::Unify(copy, pattern.clone()), follows_delta: false });
                (copy, false)
            }
        };
        self.bound.insert(var);
        self.slots.push(Some((var, negated)));
    }

    /// The template for a pattern, with a new slot for each variable that it captures.
    pub(super) fn template(&mut self, pattern: &Pattern) -> Template {
        match pattern {
            Pattern::Compound(form, parts, negated) => {
                Template::Compound(*form, parts.iter().map(|part| self.template(part)).collect(), *negated)
            }
            Pattern::Var(var, negated) if !self.bound.contains(var) => {
                self.produce(&(*var).into());
                Template::Capture(self.slots.len() - 1, *negated)
            }
            _ => Template::Known(self.operand(pattern)),
        }
    }
}
