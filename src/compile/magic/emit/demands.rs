//! Writes the magic and supplementary rules for what a body asks of another goal.

use super::Writer;
use crate::compile::ir::{Atom, Literal, Pattern, Subgoal, Vars, as_patterns, linked_vars, vars_of};
use crate::compile::logical::{GoalId, Head, Role, TableId, TableSpec};
use crate::compile::magic::goals::Need;

impl Writer<'_, '_> {
    /// Demands `args` of another goal wherever the body so far holds. That body is first kept in a
    /// supplementary table, with the variables that are used `later`, so that each answer can look up its askers.
    pub(super) fn ask(&mut self, other: GoalId, args: Vec<Pattern>, need: Need, later: &Vars) {
        self.goals.all[self.goal.0].needs.push((other, need));
        let Some(relation) = self.goals.all[other.0].magic else { return };
        if other == self.goal && args == self.leaves.bound || self.woken.contains(&other) {
            return;
        }
        if args.is_empty() {
            self.woken.push(other);
        }
        let first = self.goals.logical.rules.len();
        let keys = vars_of(&args);
        let aside = self.set_aside(&keys, later);
        if self.body.len() > 1 {
            let bound: Vars = self.body.iter().flat_map(Literal::vars).filter(|var| later.contains(var)).collect();
            self.keep(as_patterns(bound.intersection(&keys).chain(bound.difference(&keys))));
        }
        self.add(Head::Table(Atom { relation, args }));
        self.body.extend(aside);
        self.goals.all[self.goal.0].asks.push((other, first..self.goals.logical.rules.len()));
    }

    /// Notes whether the goal that serves a subgoal has more rows than would be enough.
    pub(super) fn note_overasking(&mut self, subgoal: &Subgoal, other: GoalId) {
        if subgoal.forgoes_demand || !subgoal.key.is_open() && self.goals.all[other.0].is_open() {
            self.goals.all[self.goal.0].overasked.push(other);
        }
    }

    /// Puts a table with these columns in the body's place.
    fn keep(&mut self, columns: Vec<Pattern>) {
        let table = self.goals.logical.add_table(TableSpec::new(columns.len(), Role::Supplementary, self.goal));
        let supplementary = Atom { relation: table, args: columns };
        self.add(Head::Table(supplementary.clone()));
        self.body = vec![Literal::Atom(supplementary)];
    }

    /// Takes out the literals that nothing links to the `keys`, whose rows would multiply those of the supplementary
    /// table. In their place stands a table that only says whether they hold at all.
    fn set_aside(&mut self, keys: &Vars, later: &Vars) -> Vec<Literal<TableId>> {
        let Some(last) = self.body.last().filter(|_| self.body.len() > 1) else { return Vec::new() };
        let linked = linked_vars(self.body.iter(), if keys.is_empty() { last.vars() } else { keys.clone() });
        let (aside, near): (Vec<_>, Vec<_>) =
            self.body.iter().cloned().partition(|literal| literal.vars().is_disjoint(&linked));
        let multiplies = aside.iter().any(|literal| !literal.vars().is_disjoint(later));
        if near.is_empty() || !multiplies || !aside.iter().all(needs_no_guard) {
            return Vec::new();
        }
        self.body = aside.clone();
        self.keep(Vec::new());
        self.body.extend(near);
        aside
    }
}

/// Whether a literal is harmless where the rest of its body has no solution, and so has demanded nothing for it.
fn needs_no_guard(literal: &Literal<TableId>) -> bool {
    match literal {
        Literal::Call { attached, .. } => attached.signature.is_harmless_function(),
        _ => matches!(literal, Literal::Atom(_) | Literal::Differ(..)),
    }
}
