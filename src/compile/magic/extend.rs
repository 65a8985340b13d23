//! Gives goals the rules for their predicates' new clauses and first facts. They keep their other rules, and their rows.
//!
//! That is right only if all that was concluded about a predicate still holds. So a clause that makes a recursion, is
//! not safe for some goal, or changes the predicate's traits has the goals written anew.

use std::collections::BTreeMap;

use hashbrown::HashMap;

use super::additions::{Addition, Changes};
use super::emit::{emit_more, emit_rules};
use super::goals::{Goals, Purpose};
use crate::compile::env::CompileEnv;
use crate::compile::graph;
use crate::compile::ir::{AdornedPredicate, Derivation, Predicate, PredicateId, Sips};
use crate::compile::logical::GoalId;
use crate::diagnostic::Result;

/// A pass may know a better way for a recursion of up to this many clauses, so one more has it looked at afresh.
const FEW_CLAUSES: usize = 4;

type Gains = BTreeMap<PredicateId, Predicate>;

impl Goals {
    /// Takes in the additions to the predicates that have not been outdated, and returns whether it could.
    /// If not, they must be outdated too.
    pub fn extend(&mut self, changes: &mut Changes, env: CompileEnv<'_>) -> Result<bool> {
        changes.additions.retain(|&id, _| self.safety.analysis.covers(id));
        if changes.additions.is_empty() {
            return Ok(true);
        }
        if !changes.additions.iter().all(|(&id, addition)| self.may_extend(id, addition, env)) {
            return Ok(false);
        }
        let gains: Gains =
            changes.additions.iter().map(|(&id, addition)| (id, gain(&env.predicates[id], addition))).collect();
        if !self.analyse(&gains, env)? {
            return Ok(false);
        }
        // Whatever is decided or written from here on has the new clauses from the start.
        self.index_goals();
        self.asked_in_full.clear();
        let keys: Vec<AdornedPredicate> = gains.keys().flat_map(|&id| self.safety.keys_of(id)).cloned().collect();
        let goals: Vec<GoalId> = gains.keys().flat_map(|&id| self.by_source.goals_of(id)).copied().collect();

        let mut orders: HashMap<AdornedPredicate, Vec<Sips>> = HashMap::new();
        for key in keys {
            let Some(sips) = self.safety.add_clauses(&key, &gains[&key.predicate].clauses, env) else {
                return Ok(false);
            };
            orders.insert(key, sips);
        }
        for goal in goals {
            let Purpose::Clauses(key) = self.all[goal.0].purpose.clone() else { continue };
            let facts = Derivation::from_facts(&key, env.predicates).filter(|_| gains[&key.predicate].facts > 0);
            let clauses = orders.remove(&key).into_iter().flatten().map(Derivation::from_sips);
            emit_more(self, goal, &key, facts.into_iter().chain(clauses).collect(), env);
            self.extended.push(goal);
        }
        while let Some(unwritten) = self.unwritten.pop() {
            emit_rules(self, unwritten, env);
        }
        Ok(true)
    }

    fn may_extend(&self, id: PredicateId, addition: &Addition, env: CompileEnv<'_>) -> bool {
        let traits = self.safety.analysis.of(id);
        let had_few_clauses = env.predicates[id].clauses.len() - addition.clauses.len() <= FEW_CLAUSES;
        let may_be_reshaped = traits.is_recursive && had_few_clauses && env.closures.transitive_rule(id).is_none();
        !may_be_reshaped && traits.kept.is_none() && !env.predicates.flaws.has_strays()
    }

    /// Has the analysis cover the additions, and returns whether what it has said so far still holds.
    fn analyse(&mut self, gains: &Gains, env: CompileEnv<'_>) -> Result<bool> {
        let CompileEnv { predicates, terms, .. } = env;
        let analysis = &mut self.safety.analysis;
        let uses: Vec<(PredicateId, PredicateId)> =
            gains.iter().flat_map(|(&id, gain)| gain.dependencies().map(move |used| (id, used))).collect();
        // The review of a kept predicate looks into the clauses below it, which may be those that are not covered yet.
        let is_unseen = |id: &PredicateId| !analysis.covers(*id);
        let roots = uses.iter().map(|&(_, used)| used).filter(is_unseen);
        let unseen = graph::reachable(roots, |id| predicates[id].dependencies().filter(is_unseen));
        if unseen.into_iter().any(|id| predicates.best(id).is_some()) {
            return Ok(false);
        }
        for &(user, used) in &uses {
            analysis.extend(used, predicates, terms)?;
            analysis.users.add(user, [used]);
        }

        let above = analysis.users.above(gains.keys().copied());
        let numbered = above.iter().enumerate().flat_map(|(number, group)| group.iter().map(move |&id| (id, number)));
        let groups: HashMap<PredicateId, usize> = numbered.collect();
        if uses.iter().any(|(user, used)| groups.get(user) == groups.get(used)) {
            return Ok(false);
        }
        // Plans rest on sizes. An addition that outweighs all that is there pays for new ones.
        let largest = groups.keys().map(|&id| analysis.of(id).largest).max().unwrap_or(0);
        let most_rows = largest.saturating_mul(2).saturating_add(env.thresholds.unplanned_rows);
        for (&id, gain) in gains {
            if !analysis.add(id, gain, predicates, terms)? || analysis.of(id).largest > most_rows {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

/// A definition that has just what a predicate has gained.
fn gain(predicate: &Predicate, addition: &Addition) -> Predicate {
    Predicate {
        clauses: addition.clauses.iter().map(|&number| predicate.clauses[number].clone()).collect(),
        facts: if addition.has_first_facts { predicate.facts } else { 0 },
        ..Predicate::new(predicate.key)
    }
}
