//! The goals that have no work, neither of their own nor in any goal that they need, and where the others have it.
//!
//! A question then runs only the rules that its changes can reach, however many lie below it.

mod anticipate;

use hashbrown::HashSet;

pub(crate) use self::anticipate::Demands;
use crate::compile::{GoalId, Goals, Need, PredicateId};

/// Each of a goal's needs is in its own `stale_needs`, or else among the `watchers` of the goal that it needs.
#[derive(Default)]
struct Standing {
    is_stale: bool,
    /// Its rules that may have work.
    busy_rules: Vec<usize>,
    /// Those of its needs that have been stale since it last ran.
    stale_needs: Vec<(GoalId, Need)>,
    /// The goals that must hear when it gets stale.
    watchers: Vec<(GoalId, Need)>,
    /// How many of its rules and of its needs are on record.
    known_rules: usize,
    known_needs: usize,
    /// Whether a row that it lacks could make another goal's rows wrong.
    is_sensitive: bool,
    /// The number of the last search for work that has come to it.
    visit: u64,
}

#[derive(Clone, Copy)]
struct RuleStanding {
    owner: GoalId,
    is_busy: bool,
}

#[derive(Default)]
pub(crate) struct UpToDate {
    goals: Vec<Standing>,
    rules: Vec<RuleStanding>,
    /// The needs that goals have gained after they were written, which a rule that comes and goes would repeat.
    later_needs: HashSet<(GoalId, GoalId, Need)>,
    /// The predicates whose new facts or rules could make a derived row wrong.
    sensitive: HashSet<PredicateId>,
    /// The number of the last search for work, and of the last that has come to each derived table.
    visit: u64,
    table_visits: Vec<u64>,
}

impl UpToDate {
    #[inline]
    pub fn has(&self, goal: GoalId) -> bool {
        !self.goals[goal.0].is_stale
    }

    pub fn is_sensitive(&self, predicate: PredicateId) -> bool {
        self.sensitive.contains(&predicate)
    }

    pub fn has_sensitive(&self) -> bool {
        !self.sensitive.is_empty()
    }

    /// The rules of a goal that may have work.
    pub fn busy_rules(&self, goal: GoalId) -> &[usize] {
        &self.goals[goal.0].busy_rules
    }

    /// The needs of a goal that may have work.
    pub fn stale_needs(&self, goal: GoalId) -> &[(GoalId, Need)] {
        &self.goals[goal.0].stale_needs
    }

    /// Puts the new goals on record, and the rules and needs that others have gained.
    pub(super) fn catch_up_with(&mut self, goals: &mut Goals) {
        let known = self.goals.len();
        self.goals.resize_with(goals.len(), || Standing { is_stale: true, ..Standing::default() });
        self.rules.resize(goals.logical.rules.len(), RuleStanding { owner: GoalId(0), is_busy: false });
        self.table_visits.resize(goals.logical.tables.len(), 0);
        for goal in (known..goals.len()).map(GoalId).chain(goals.take_extended()) {
            let standing = &mut self.goals[goal.0];
            let rules = &goals.rules_of(goal)[standing.known_rules..];
            let needs = goals.needs_of(goal).get(standing.known_needs..).unwrap_or_default();
            standing.known_rules += rules.len();
            standing.known_needs += needs.len();
            for &rule in rules {
                self.rules[rule].owner = goal;
                self.note_work(rule);
            }
            for &(needed, need) in needs {
                if goal.0 >= known || self.later_needs.insert((goal, needed, need)) {
                    self.watch(goal, needed, need);
                }
                if need != Need::Rows || self.goals[goal.0].is_sensitive {
                    self.make_sensitive(needed, goals);
                }
            }
        }
    }

    fn make_sensitive(&mut self, goal: GoalId, goals: &Goals) {
        let mut pending = vec![goal];
        while let Some(goal) = pending.pop() {
            if !std::mem::replace(&mut self.goals[goal.0].is_sensitive, true) {
                self.sensitive.insert(goals.predicate_of(goal));
                pending.extend(goals.needs(goal));
            }
        }
    }

    fn watch(&mut self, goal: GoalId, needed: GoalId, need: Need) {
        if self.has(needed) {
            self.goals[needed.0].watchers.push((goal, need));
        } else {
            self.goals[goal.0].stale_needs.push((needed, need));
            self.make_stale(goal, |_, _| {});
        }
    }

    /// Notes that a rule has got work.
    #[inline]
    pub fn note_work(&mut self, rule: usize) {
        if !self.rules[rule].is_busy {
            self.make_busy(rule, |_, _| {});
        }
    }

    fn make_busy(&mut self, rule: usize, on_stale_need: impl FnMut(&Standing, GoalId)) {
        let RuleStanding { owner, is_busy } = &mut self.rules[rule];
        let owner = *owner;
        *is_busy = true;
        self.goals[owner.0].busy_rules.push(rule);
        self.make_stale(owner, on_stale_need);
    }

    /// Makes a goal stale, and all that rests on it. Each goal that so gets a stale need is shown with that need.
    fn make_stale(&mut self, goal: GoalId, mut on_stale_need: impl FnMut(&Standing, GoalId)) {
        if std::mem::replace(&mut self.goals[goal.0].is_stale, true) {
            return;
        }
        let mut next = Some(goal);
        let mut pending = Vec::new();
        while let Some(goal) = next {
            while let Some((watcher, need)) = self.goals[goal.0].watchers.pop() {
                let standing = &mut self.goals[watcher.0];
                standing.stale_needs.push((goal, need));
                on_stale_need(standing, goal);
                if !std::mem::replace(&mut standing.is_stale, true) {
                    pending.push(watcher);
                }
            }
            next = pending.pop();
        }
    }

    /// Notes that these goals have run. Each is up to date, unless it still `has_work` or needs a goal that has.
    pub(super) fn note_run(&mut self, goals: &[GoalId], has_work: impl Fn(usize) -> bool) {
        for &goal in goals {
            let standing = &mut self.goals[goal.0];
            standing.busy_rules.retain(|&rule| {
                self.rules[rule].is_busy = has_work(rule);
                self.rules[rule].is_busy
            });
            standing.is_stale = !standing.busy_rules.is_empty();
        }
        for &goal in goals {
            // Those that are still stale come back at the end.
            for position in (0..self.goals[goal.0].stale_needs.len()).rev() {
                let (needed, need) = self.goals[goal.0].stale_needs.swap_remove(position);
                self.watch(goal, needed, need);
            }
        }
    }
}
