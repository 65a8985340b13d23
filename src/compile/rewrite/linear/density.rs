//! Whether a search for each of many starts costs little more than the answers that it finds.
//!
//! It does if the values that it passes through mostly give answers of their own, as in a closure. If it looks for the
//! one root above each leaf, the starts had better share the answers for the values on the way.

use super::{Call, LinearRecursion, LinearRule};
use crate::compile::ir::{Atom, Literal, Pattern, Premise, Vars, vars_of};
use crate::compile::rewrite::estimate::{Count, Estimator};

impl LinearRecursion {
    pub fn is_dense(&self, estimator: Estimator<'_>) -> bool {
        self.tail_calls().all(|(rule, call)| {
            rule.filter.is_none() && self.plain_exits().any(|exit| exit.answers_for_most(rule, call, estimator))
        })
    }

    /// About how many values of the bound leaves have answers at all.
    pub fn possible_starts(&self, estimator: Estimator<'_>) -> usize {
        let each = self.rules.iter().filter(|rule| rule.member == 0 && rule.head_call.is_none()).map(|rule| {
            let bound = vars_of(&rule.leaves.bound);
            match &rule.premise {
                Premise::Nothing => Count::UNKNOWN,
                Premise::Facts(facts) => estimator.in_facts(&bound, &Vars::new(), facts),
                Premise::Clause(sips) => estimator.values(&bound, &Vars::new(), sips.literals()),
            }
        });
        each.map(|count| count.likely).max().unwrap_or(0)
    }

    /// The exits that only copy the rows of one atom.
    fn plain_exits(&self) -> impl Iterator<Item = Exit<'_>> {
        self.rules.iter().filter(|rule| rule.head_call.is_none() && rule.tail_call.is_none()).filter_map(|rule| {
            let answer = &rule.leaves.free;
            match &rule.premise {
                Premise::Facts(atom) => Some(Exit { atom, answer, is_stored: true }),
                Premise::Clause(sips) if sips.steps.len() == 1 => match sips.steps[0].literal() {
                    Literal::Atom(atom) => Some(Exit { atom, answer, is_stored: sips.subgoals().next().is_none() }),
                    _ => None,
                },
                Premise::Clause(_) | Premise::Nothing => None,
            }
        })
    }
}

struct Exit<'r> {
    atom: &'r Atom,
    answer: &'r [Pattern],
    /// Whether the atom's rows are facts, whose values can be counted.
    is_stored: bool,
}

impl Exit<'_> {
    /// Whether it has about one answer for each value that a rule leads to.
    fn answers_for_most(&self, rule: &LinearRule, call: &Call, estimator: Estimator<'_>) -> bool {
        let Some(step) = rule.premise.sips() else { return false };
        if step.literals().any(|literal| self.answers_with(literal, &call.leaves.bound)) {
            return true;
        }
        let passed = estimator.values(&vars_of(&call.leaves.bound), &Vars::new(), step.literals());
        let answers = || estimator.in_facts(&vars_of(self.answer), &Vars::new(), self.atom);
        self.is_stored && answers().likely.saturating_mul(estimator.env.thresholds.search_gain) >= passed.likely
    }

    /// Whether a step's `literal` is an instance of the exit, in which a value that it leads `to` is an answer.
    fn answers_with(&self, literal: &Literal, to: &[Pattern]) -> bool {
        let Literal::Atom(atom) = literal else { return false };
        let mut pairs = self.atom.args.iter().zip(&atom.args);
        atom.relation == self.atom.relation
            && pairs.clone().all(|(own, other)| !own.is_ground() || own == other)
            && pairs.any(|(own, other)| self.answer.contains(own) && to.contains(other) && !other.is_ground())
    }
}
