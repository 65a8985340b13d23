//! Writes a fold in the way that a pass has laid out.

use super::Writer;
use crate::compile::ir::{AdornedPredicate, Blueprint, Leaves, Literal, Pattern, SipsStep, Vars};
use crate::compile::magic::goals::{Need, Purpose};
use crate::compile::rewrite::FoldPlan;
use crate::tuning::Pass;

impl Writer<'_, '_> {
    /// Writes a `fold` by a plan, and returns whether it could.
    pub(super) fn follow(&mut self, plan: FoldPlan, fold: &Literal, later: &Vars) -> bool {
        match plan {
            FoldPlan::Rewritten { goals, literal } => self.fold_rewritten(goals, literal, later),
            FoldPlan::Direct { step, columns } => self.fold_directly(fold, &step, &columns, later),
        }
        .is_some()
    }

    /// Folds the rows of a helper's only step, if those have the group first and the value last, as its `columns` do.
    fn fold_directly(&mut self, literal: &Literal, step: &SipsStep, columns: &[Pattern], later: &Vars) -> Option<()> {
        let Literal::Fold { key, fold, result } = literal else { return None };
        let atom = step.literal().atom()?;
        let (goal, leaves) = match step.subgoal() {
            Some(subgoal) => self.goals.resolve(atom, subgoal.clone(), None, self.env),
            None => {
                let facts = self.goals.goal(Purpose::Facts(atom.relation), self.env);
                (facts, Leaves { bound: Vec::new(), free: atom.args.clone() })
            }
        };
        let found = leaves.columns();
        if found.len() != columns.len() || found.last() != columns.last() {
            return None;
        }
        let argument = |leaf: &Pattern| key.args.get(columns.iter().position(|column| column == leaf)?).cloned();
        let group = found[..key.args.len()].iter().map(argument).collect::<Option<_>>()?;
        let demand = leaves.bound.iter().map(argument).collect::<Option<_>>()?;

        if let Some(subgoal) = step.subgoal() {
            self.note_overasking(subgoal, goal);
        }
        self.goals.safety.note_borrowed([(key.relation, self.goals.all[self.goal.0].predicate)]);
        self.passes = self.passes.with(Pass::DirectFolds);
        self.ask(goal, demand, Need::Complete, later);
        self.body.push(Literal::Fold { key: self.rows_of(goal, group), fold: *fold, result: result.clone() });
        Some(())
    }

    fn fold_rewritten(
        &mut self,
        goals: Vec<(AdornedPredicate, Blueprint)>,
        literal: Literal,
        later: &Vars,
    ) -> Option<()> {
        let mut last = None;
        for (key, blueprint) in goals {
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
        self.fold_over(literal, last?, later);
        Some(())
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
