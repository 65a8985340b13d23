//! Writes a fold in the way that a pass has laid out.

use super::Writer;
use crate::compile::ir::{Literal, Vars};
use crate::compile::magic::goals::{Need, Purpose};
use crate::compile::rewrite::FoldPlan;

impl Writer<'_, '_> {
    pub(super) fn follow(&mut self, plan: FoldPlan, later: &Vars) {
        let mut last = None;
        for (key, blueprint) in plan.goals {
            let purpose = Purpose::Rewritten(key, blueprint.pass);
            self.passes = self.passes.with(blueprint.pass);
            if !self.goals.by_purpose.contains_key(&purpose) {
                let id = self.goals.goal(purpose.clone(), self.env);
                let goal = &mut self.goals.all[id.0];
                goal.passes = goal.passes.with(blueprint.pass);
                goal.blueprint = Some(blueprint);
            }
            last = Some(purpose);
        }
        if let Some(purpose) = last {
            self.fold_over(plan.literal, purpose, later);
        }
    }

    /// Adds a fold over one of a plan's goals. Its key is what that goal is given.
    pub(super) fn fold_over(&mut self, literal: Literal, purpose: Purpose, later: &Vars) {
        let goal = self.goals.goal(purpose, self.env);
        let Some(given) = literal.atom() else { return };
        let key = self.rows_of(goal, given.args.clone());
        if key.args.is_empty() && self.goals.safety.analysis.of(given.relation).is_finite_and_total() {
            // The body so far would be kept in a table only to say that it has some row.
            let body = std::mem::take(&mut self.body);
            self.ask(goal, Vec::new(), Need::Complete, later);
            self.body = body;
        } else {
            self.ask(goal, key.args.clone(), Need::Complete, later);
        }
        self.body.extend(match literal {
            Literal::Fold { fold, result, .. } => Some(Literal::Fold { key, fold, result }),
            Literal::RangeFold { fold, result, limits, is_partial, .. } => {
                Some(Literal::RangeFold { key, fold, result, limits, is_partial })
            }
            _ => None,
        });
    }
}
