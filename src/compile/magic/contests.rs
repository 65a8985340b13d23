//! Finds the goals of a schedule that could be derived in the other way, and the rules whose work that would save.

use hashbrown::{HashMap, HashSet};

use super::goals::Goals;
use crate::compile::analysis::Scc;
use crate::compile::graph;
use crate::compile::ir::PredicateId;
use crate::compile::logical::{Contest, GoalId, Head, Schedule, Stage, Way};

/// The contests so far, in the order in which they were found.
#[derive(Default)]
struct Found {
    all: Vec<Contest>,
    positions: HashMap<(Scc, Way), usize>,
}

impl Goals {
    /// The contests among these goals, of which the lowest come first. Marks the stages that have their rules.
    pub(super) fn contests(&self, root: GoalId, goals: &[GoalId], stages: &mut [Stage]) -> Vec<Contest> {
        let mut found = Found::default();
        self.find_demands(goals, &mut found);
        self.find_wholes(root, goals, &mut found);
        if found.all.is_empty() {
            return found.all;
        }
        let numbered =
            stages.iter().enumerate().flat_map(|(number, stage)| stage.rules().map(move |rule| (rule, number)));
        let stage_of: HashMap<usize, usize> = numbered.collect();
        for contest in &mut found.all {
            let numbers: Vec<usize> = contest.rules().filter_map(|rule| stage_of.get(&rule).copied()).collect();
            for number in numbers {
                stages[number].is_contested = true;
                contest.last_stage = contest.last_stage.max(number);
            }
        }
        // A kept table goes on best first only where nothing may stop it.
        for stage in stages.iter_mut().filter(|stage| stage.is_contested) {
            let keeps = |rule: usize| matches!(&self.logical.rules[rule].head, Head::Table(head) if self.logical.is_subsumptive(head.relation));
            let has_kept_table = stage.rules().any(keeps);
            stage.is_contested = !has_kept_table;
        }
        found.all
    }

    /// The last stage in which each SCC's goals have a rule.
    pub fn last_stages(&self, schedule: &Schedule) -> HashMap<Scc, usize> {
        let mut last = HashMap::new();
        for (number, stage) in schedule.stages.iter().enumerate() {
            for rule in stage.rules() {
                if let Head::Table(head) = &self.logical.rules[rule].head
                    && let Some(spec) = self.logical.spec(head.relation)
                    && self.all[spec.owner.0].has_either_way
                {
                    last.insert(self.scc_of(spec.owner), number);
                }
            }
        }
        last
    }

    fn find_demands(&self, goals: &[GoalId], found: &mut Found) {
        let is_on_demand = |goal: GoalId| self.all[goal.0].has_either_way && !self.all[goal.0].is_open();
        let mut asking = HashSet::new();
        for &goal in goals.iter().filter(|&&goal| is_on_demand(goal)) {
            self.contest(goal, Way::Demand, found);
        }
        for (asked, rules) in goals.iter().flat_map(|goal| &self.all[goal.0].asks) {
            if is_on_demand(*asked) {
                self.contest(*asked, Way::Demand, found).own_rules.extend(rules.clone());
                asking.extend(rules.clone());
            }
        }
        let mut places: HashMap<PredicateId, usize> = HashMap::new();
        for &goal in goals.iter().filter(|goal| self.all[goal.0].has_either_way) {
            let Some(&position) = found.positions.get(&(self.scc_of(goal), Way::Demand)) else { continue };
            let copies = &mut found.all[position].copies;
            let place = *places.entry(self.all[goal.0].predicate).or_insert_with(|| {
                copies.push(Vec::new());
                copies.len() - 1
            });
            copies[place].push(self.rules_of(goal).iter().copied().filter(|rule| !asking.contains(rule)).collect());
        }
    }

    /// A goal that is only needed since another was asked for more than is enough counts as a part of that one.
    fn find_wholes(&self, root: GoalId, goals: &[GoalId], found: &mut Found) {
        if goals.iter().all(|goal| self.all[goal.0].overasked.is_empty()) {
            return;
        }
        let mut unclaimed: HashSet<GoalId> = goals.iter().copied().collect();
        for goal in graph::reachable([root], |goal| self.required_by(goal).filter(|other| unclaimed.contains(other))) {
            unclaimed.remove(&goal);
        }
        for &whole in goals.iter().rev().flat_map(|goal| &self.all[goal.0].overasked) {
            if !unclaimed.contains(&whole) || !self.all[whole.0].has_either_way {
                continue;
            }
            for goal in graph::reachable([whole], |goal| self.needs(goal).filter(|other| unclaimed.contains(other))) {
                unclaimed.remove(&goal);
                self.contest(whole, Way::Whole, found).own_rules.extend(self.rules_of(goal));
            }
        }
    }

    /// The goals that one needs, but for those of which it always asks more than is enough.
    fn required_by(&self, goal: GoalId) -> impl Iterator<Item = GoalId> {
        let mut spare: HashMap<GoalId, usize> = HashMap::new();
        for &other in &self.all[goal.0].overasked {
            *spare.entry(other).or_default() += 1;
        }
        self.needs(goal).filter(move |other| match spare.get_mut(other) {
            Some(count @ 1..) => {
                *count -= 1;
                false
            }
            _ => true,
        })
    }

    fn contest<'f>(&self, goal: GoalId, way: Way, found: &'f mut Found) -> &'f mut Contest {
        let traits = self.safety.analysis.of(self.all[goal.0].predicate);
        let position = *found.positions.entry((traits.scc, way)).or_insert_with(|| {
            found.all.push(Contest {
                scc: traits.scc,
                way,
                inputs: traits.inputs,
                least_other: if way == Way::Demand { traits.largest } else { 0 },
                own_rules: Vec::new(),
                copies: Vec::new(),
                last_stage: 0,
            });
            found.all.len() - 1
        });
        &mut found.all[position]
    }

    fn scc_of(&self, goal: GoalId) -> Scc {
        self.safety.analysis.of(self.all[goal.0].predicate).scc
    }
}
