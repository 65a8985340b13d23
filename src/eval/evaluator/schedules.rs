//! Gives a question the schedule for just the work that it has, and keeps schedules for later ones.

use std::sync::Arc;

use hashbrown::{HashMap, HashSet};

use super::Evaluator;
use crate::compile::{GoalId, Program, Schedule};
use crate::eval::fault::Fault;
use crate::eval::fixpoint::{Demands, Fixpoint};
use crate::term::Terms;

/// About how many rules the schedules that are kept may have in all.
const MOST_KEPT_RULES: usize = 1 << 17;

#[derive(Default)]
pub(super) struct Schedules {
    /// By the goal, and the rules that have work for it.
    partial: HashMap<(GoalId, Vec<usize>), Arc<Schedule>>,
    /// Of all the rules that a goal needs, for each goal that rests on a procedure's calls.
    whole: HashMap<GoalId, Arc<Schedule>>,
    kept_rules: usize,
    /// The goals that have made new demands of others that were up to date, and so will again.
    demanding: HashSet<GoalId>,
}

impl Schedules {
    /// Drops them, as is due when a goal gains or loses needs.
    pub fn clear(&mut self) {
        *self = Self { demanding: std::mem::take(&mut self.demanding), ..Self::default() };
    }

    pub fn note_demanding(&mut self, goal: GoalId) {
        self.demanding.insert(goal);
    }

    fn make_room(&mut self, schedule: &Schedule) {
        if self.kept_rules > MOST_KEPT_RULES {
            self.clear();
        }
        self.kept_rules += 1 + schedule.rules().count();
    }
}

/// What a question is to run.
pub(super) struct Agenda {
    pub schedule: Arc<Schedule>,
    /// The goals whose work that is, unless it is all the rules below the question.
    pub goals: Option<Vec<GoalId>>,
}

impl Agenda {
    fn whole(schedule: Arc<Schedule>, fixpoint: &mut Fixpoint) -> Self {
        // Nobody is told of the work that a running rule is left with.
        for rule in schedule.rules() {
            fixpoint.up_to_date.note_work(rule);
        }
        Self { schedule, goals: None }
    }
}

impl Evaluator {
    /// The next stages for a stale goal. If the question `may_stop_early`, they are all that it needs.
    pub(super) fn agenda(
        &mut self,
        goal: GoalId,
        may_stop_early: bool,
        program: &Program,
        terms: &Terms,
    ) -> Result<Agenda, Fault> {
        let Self { fixpoint, schedules, reversals, .. } = self;
        if let Some(schedule) = schedules.whole.get(&goal) {
            return Ok(Agenda::whole(Arc::clone(schedule), fixpoint));
        }
        let demands = if may_stop_early || schedules.demanding.contains(&goal) { Demands::New } else { Demands::Old };
        let environment = program.environment(terms, reversals, &fixpoint.tables);
        let goals = &fixpoint.goals;
        let Some(work) = fixpoint.up_to_date.anticipate(goal, demands, goals, &fixpoint.tables) else {
            let schedule = Arc::new(goals.schedule(
                goal,
                |goal| goals.rules_of(goal),
                |goal| goals.needs_of(goal),
                environment,
            )?);
            schedules.make_room(&schedule);
            schedules.whole.insert(goal, Arc::clone(&schedule));
            return Ok(Agenda::whole(schedule, fixpoint));
        };
        let key = (goal, work.rules);
        if let Some(schedule) = schedules.partial.get(&key) {
            return Ok(Agenda { schedule: Arc::clone(schedule), goals: Some(work.goals) });
        }
        let up_to_date = &fixpoint.up_to_date;
        let rules = |goal| up_to_date.busy_rules(goal);
        let schedule = Arc::new(goals.schedule(goal, rules, |goal| up_to_date.stale_needs(goal), environment)?);
        schedules.make_room(&schedule);
        schedules.partial.insert(key, Arc::clone(&schedule));
        Ok(Agenda { schedule, goals: Some(work.goals) })
    }
}
