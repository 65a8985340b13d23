//! Derives all of a predicate, where question after question sends its demand through very many rules.
//!
//! In a wide hierarchy of classes, each such question costs too little for a [race](super::race), and they add up to
//! far more than the whole. So a rival gets a trial whenever their cost so far has grown by some factor.

use super::Evaluator;
use super::rival::{Asked, Progress, Rival};
use crate::compile::{PredicateId, Program, Schedule, Way, Ways};
use crate::eval::fixpoint::Halt;
use crate::term::Terms;

/// A run of a rule costs at least as much as this many rows do.
const EFFORT_PER_RULE: usize = 8;

/// The cost grows by this factor from one trial to the next.
const TRIAL_GROWTH: usize = 4;

/// The rules that the questions about one predicate have run through.
#[derive(Default)]
pub(super) struct FanOut {
    rules: usize,
    next_trial: usize,
}

impl Evaluator {
    /// Counts a schedule that is about to run. It halts if the whole turns out to cost less than the questions so far.
    pub(super) fn weigh_fan_out(
        &mut self,
        schedule: &Schedule,
        asked: Asked<'_>,
        program: &Program,
        terms: &mut Terms,
    ) -> Result<(), Halt> {
        let on_demand = || schedule.contests.iter().filter(|contest| contest.way == Way::Demand);
        let rules: usize = on_demand().map(|contest| contest.rules().count()).sum();
        if rules < program.thresholds.fan_out_rules {
            return Ok(());
        }
        let fan_out = self.fan_outs.entry(asked.requests.predicate).or_default();
        fan_out.rules += rules;
        if fan_out.rules < fan_out.next_trial.max(rules * program.thresholds.fan_out_questions) {
            return Ok(());
        }
        fan_out.next_trial = fan_out.rules * TRIAL_GROWTH;
        let effort = fan_out.rules * EFFORT_PER_RULE;
        if on_demand().any(|contest| contest.least_other > effort) {
            return Ok(());
        }

        let wholes: Ways = on_demand().map(|contest| (contest.scc, Way::Whole)).collect();
        let progress = Rival::new(self, wholes.clone(), program).take_turn(effort, effort, asked, self, program, terms);
        self.watch().note_freed();
        if progress != Progress::Won {
            return Ok(());
        }
        // The rival has nothing but this question's tables, so it does not take the evaluator's place.
        let changed: Vec<PredicateId> = wholes.keys().map(|scc| scc.0).collect();
        if self.outdate(&changed, program).is_none() {
            self.reset();
        }
        self.fixpoint.goals.add_ways(wholes);
        Err(Halt::Outrun)
    }
}
