//! Recursions that can be followed as a search from the bound arguments, whichever side they recurse on.
//!
//! With `x` bound, a clause may use its recursion in two ways, or in both at once:
//!
//! ```text
//! P(x, z) :- P(x, y), step(y, z)    a head call asks what the clause was asked, and goes on from the answers
//! P(x, z) :- step(x, y), P(y, z)    a tail call asks something else, and hands the answers up
//! ```
//!
//! Neither needs to know which answer belongs to which `x`. So a search keeps only the context `k` that its asker needs:
//!
//! ```text
//! reached(k, y) :- reached(k, x), step(x, y)
//! found(k, z)   :- reached(k, x), exit(x, z)
//! found(k, z)   :- found(k, y), step(y, z)
//! ```

mod density;
mod domain;
mod search;
mod split;

use std::collections::BTreeSet;

use hashbrown::HashMap;

use super::levels::SipsSource;
use crate::compile::env::CompileEnv;
use crate::compile::ir::{
    AdornedPredicate, Adornment, Layout, Leaves, Pattern, Premise, Sips, Target, Vars, lone_vars,
};
pub(super) use domain::DomainPart;
use split::{Split, Way, split};

/// Each subset of the filters gets a search of its own.
const MOST_FILTERS: usize = 3;

pub(super) struct LinearRecursion {
    /// The goals that take part. The first is the one that is asked.
    members: Vec<AdornedPredicate>,
    rules: Vec<LinearRule>,
    /// The bound leaves that the clauses with a head call look at, so that the answers must keep them.
    pub parameters: BTreeSet<usize>,
}

/// A member's facts, or one of its clauses.
struct LinearRule {
    member: usize,
    leaves: Leaves,
    var_count: usize,
    /// Without the calls and the filter.
    premise: Premise,
    head_call: Option<Call>,
    tail_call: Option<Call>,
    /// The conditions on those leaves alone that the call carries along.
    filter: Option<Sips>,
}

struct Call {
    member: usize,
    leaves: Leaves,
}

impl LinearRecursion {
    /// The recursion of a goal, if it is of this kind and has at most so many clauses. With no recursion, all are exits.
    pub fn of(key: &AdornedPredicate, most: usize, source: &mut dyn SipsSource, env: CompileEnv<'_>) -> Option<Self> {
        let has_both_ends = key.count(&Adornment::Bound) > 0 && key.count(&Adornment::Free) > 0;
        if !has_both_ends || source.analysis().of(key.predicate).kept.is_some() {
            return None;
        }
        [Way::Tail, Way::Head]
            .into_iter()
            .find_map(|preferred| Self::gather(key, preferred, most, source, env).filter(Self::is_consistent))
    }

    fn gather(
        key: &AdornedPredicate,
        preferred: Way,
        most: usize,
        source: &mut dyn SipsSource,
        env: CompileEnv<'_>,
    ) -> Option<Self> {
        let mut recursion = Self { members: vec![key.clone()], rules: Vec::new(), parameters: BTreeSet::new() };
        let mut numbers = HashMap::<_, _>::from([(key.clone(), 0)]);
        let mut member = 0;
        while let Some(key) = recursion.members.get(member).cloned() {
            if recursion.rules.len() + env.predicates[key.predicate].clauses.len() > most {
                return None;
            }
            for derivation in Layout::plain(&key, source.sips(&key, env), env.predicates).derivations {
                let Target::Answers(leaves) = derivation.target else { return None };
                let Split { premise, head_call, tail_call, filter } =
                    split(derivation.premise, preferred, source, env)?;
                let [head_call, tail_call] = [head_call, tail_call].map(|call| {
                    let call = call?;
                    let member = *numbers.entry(call.key).or_insert_with_key(|key| {
                        recursion.members.push(key.clone());
                        recursion.members.len() - 1
                    });
                    Some(Call { member, leaves: call.leaves })
                });
                let mut rule = LinearRule {
                    member,
                    leaves,
                    var_count: derivation.var_count,
                    premise,
                    head_call,
                    tail_call,
                    filter,
                };
                // A new order may have new variables.
                let orders = rule.premise.sips().into_iter().chain(&rule.filter);
                rule.var_count = orders.map(|sips| sips.clause.var_count).fold(rule.var_count, usize::max);
                recursion.parameters.extend(rule.parameters());
                recursion.rules.push(rule);
            }
            member += 1;
        }
        Some(recursion)
    }

    /// Calls of both kinds can be taken in any order only if each leaves alone all that the other looks at.
    fn is_consistent(&self) -> bool {
        let filters = self.rules.iter().filter(|rule| rule.filter.is_some()).count();
        if !self.has_head_calls() || !self.has_tail_calls() {
            return filters <= MOST_FILTERS;
        }
        let carries_parameters = |(rule, call): (&LinearRule, &Call)| {
            self.parameters.iter().all(|&leaf| call.leaves.bound[leaf] == rule.leaves.bound[leaf])
        };
        filters == 0 && self.members.len() == 1 && self.tail_calls().all(carries_parameters)
    }

    fn has_head_calls(&self) -> bool {
        self.rules.iter().any(|rule| rule.head_call.is_some())
    }

    pub fn has_tail_calls(&self) -> bool {
        self.tail_calls().next().is_some()
    }

    fn tail_calls(&self) -> impl Iterator<Item = (&LinearRule, &Call)> {
        self.rules.iter().filter_map(|rule| Some((rule, rule.tail_call.as_ref()?)))
    }

    pub fn rule_count(&self) -> usize {
        self.rules.len()
    }

    /// Whether no clause is an error or leaves rows out.
    pub fn is_complete(&self) -> bool {
        self.rules.iter().filter_map(|rule| rule.premise.sips()).all(Sips::is_complete)
    }

    /// Whether the tail calls only pass some bound leaf along. The same search would then be made for each of its values.
    pub fn has_idle_leaf(&self) -> bool {
        let is_idle_in = |leaf: usize, rule: &LinearRule, call: &Call| {
            let own = rule.leaves.bound.get(leaf);
            own == call.leaves.bound.get(leaf) && own.is_some_and(|own| own.is_one_of(&rule.lone_vars(&[])))
        };
        let mut leaves = 0..self.members[0].count(&Adornment::Bound);
        self.has_tail_calls() && leaves.any(|leaf| self.tail_calls().all(|(rule, call)| is_idle_in(leaf, rule, call)))
    }
}

impl LinearRule {
    /// The variables that occur just once in the leaves, the premise and the `others`.
    fn lone_vars(&self, others: &[Pattern]) -> Vars {
        let used = self.premise.sips().into_iter().flat_map(Sips::literals).flat_map(|literal| literal.patterns());
        lone_vars(used.chain(&self.leaves.bound).chain(&self.leaves.free).chain(others))
    }

    /// The bound leaves that it does more with than give them to its head call.
    fn parameters(&self) -> Vec<usize> {
        let Some(call) = &self.head_call else { return Vec::new() };
        let mut others = call.leaves.free.clone();
        if let Some(call) = &self.tail_call {
            others.extend(call.leaves.columns());
        }
        let lone = self.lone_vars(&others);
        (0..self.leaves.bound.len()).filter(|&leaf| !self.leaves.bound[leaf].is_one_of(&lone)).collect()
    }
}
