//! Where the rewriting starts: a lookup in one predicate, with some arguments known.

use super::emit::emit_rules;
use super::goals::{Goal, Goals};
use crate::compile::analysis::Extent;
use crate::compile::env::CompileEnv;
use crate::compile::graph;
use crate::compile::ir::{AdornedPredicate, Adornment, Atom, Pattern, PredicateId, Subgoal, first_vars, vars_of};
use crate::compile::logical::{Access, AccessHint, GoalId, Head};
use crate::compile::rewrite::{Asker, SipsSource, rewrite_subgoal};
use crate::diagnostic::Result;

impl Goals {
    /// Writes the rules for looking up a predicate with these arguments known.
    pub fn access(
        &mut self,
        predicate: PredicateId,
        known: &[bool],
        hint: AccessHint,
        env: CompileEnv<'_>,
    ) -> Result<Access> {
        self.safety.analysis.extend(predicate, env.predicates, env.terms)?;
        let atom = Atom { relation: predicate, args: first_vars(known.len()) };
        let classify =
            |arg: &Pattern, _| if arg.all_vars(&|var| known[var.0]) { Adornment::Bound } else { Adornment::Free };
        let mut subgoal = Subgoal { rare: hint.rare, ..Subgoal::new(&atom, 0, &classify, env.predicates) };
        rewrite_subgoal(&mut subgoal, &atom, Asker::Lookup(hint), &self.safety.analysis, env);
        self.find_asked_in_full(&subgoal, env);
        let (goal, leaves) = self.resolve(&atom, subgoal, None, env);
        while let Some(unwritten) = self.unwritten.pop() {
            emit_rules(self, unwritten, env);
        }
        let positions = |leaves: &[Pattern]| leaves.iter().flat_map(|leaf| vars_of([leaf])).map(|var| var.0).collect();
        let Goal { answers, magic, .. } = self.all[goal.0];
        let demands = magic.map(|table| (table, positions(&leaves.bound)));
        Ok(Access { goal, answers, demands, columns: positions(&leaves.columns()) })
    }

    /// Whether a goal needs a rule that fails once any row gets to its end.
    pub fn may_refuse(&mut self, root: GoalId) -> bool {
        if let Some(&refuses) = self.refusing.get(&root) {
            return refuses;
        }
        for members in graph::sccs([root], |goal| self.needs(goal).filter(|other| !self.refusing.contains_key(other))) {
            let refuses = members.iter().any(|&goal| {
                self.rules_of(goal).iter().any(|&rule| matches!(self.logical.rules[rule].head, Head::Refusal(_)))
                    || self.needs(goal).any(|other| self.refusing.get(&other) == Some(&true))
            });
            self.refusing.extend(members.into_iter().map(|goal| (goal, refuses)));
        }
        self.refusing[&root]
    }

    /// Whether all of a predicate's rows can be listed without an error or an endless search.
    pub fn can_list(&mut self, predicate: PredicateId, env: CompileEnv<'_>) -> Result<bool> {
        self.safety.analysis.extend(predicate, env.predicates, env.terms)?;
        Ok(self.safety.is_safe(&AdornedPredicate::open(predicate, env.predicates), env))
    }

    /// Whether all of a predicate's rows can be derived, at a cost that the facts bound.
    pub fn is_materializable(&mut self, predicate: PredicateId, env: CompileEnv<'_>) -> Result<bool> {
        Ok(self.can_list(predicate, env)? && self.safety.is_materializable(predicate, env))
    }

    /// Whether the facts bound the work of listing a predicate, though that may end in an error.
    pub fn is_bounded(&mut self, predicate: PredicateId, env: CompileEnv<'_>) -> Result<bool> {
        self.safety.analysis.extend(predicate, env.predicates, env.terms)?;
        Ok(self.safety.analysis.of(predicate).extent == Extent::Bounded)
    }

    /// Whether deriving a predicate might never end, though no call could fail on the way.
    pub fn may_be_endless(&self, predicate: PredicateId) -> bool {
        let traits = self.safety.analysis.of(predicate);
        traits.extent != Extent::Bounded && !traits.may_fail
    }
}
