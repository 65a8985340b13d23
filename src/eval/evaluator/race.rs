//! Settles the choice between demand and deriving everything, where the compiler's guess has cost too much.
//!
//! A rival with the other way then takes turns with the evaluator, and gets about as much effort as the guess has
//! wasted. If it is through first, it takes the evaluator's place. So a wrong guess costs a small multiple of the right one.

use hashbrown::HashSet;

use super::Evaluator;
use super::rival::{Asked, Progress, Rival};
use crate::compile::{Contest, Program, Scc, Schedule, Way};
use crate::eval::fixpoint::{Fixpoint, Halt, Pace};
use crate::term::Terms;
use crate::tuning::Thresholds;

/// The effort grows by one part in this many from one review to the next.
const REVIEW_PARTS: usize = 8;

/// A contested rule's run is cut short at this many times the effort so far. Each cut wastes that run.
const RUN_GROWTH: usize = 8;

/// A rival changes the ways that have wasted at least one part in this many of what the worst has.
const CHANGED_PARTS: usize = 8;

/// It is given up if it is held up by one whose waste has fallen to a part in this many.
const KEPT_PARTS: usize = 32;

/// One run of a schedule.
pub(super) struct Race<'a> {
    schedule: &'a Schedule,
    asked: Asked<'a>,
    thresholds: Thresholds,
    /// The evaluator's effort at the start, and that at which it is next reviewed.
    start: usize,
    next_review: usize,
    /// What the contest with the largest input may waste.
    most_unraced: usize,
    rival: Option<Rival>,
}

/// A contest, and the effort that its other way might have saved.
#[derive(Clone, Copy)]
struct Suspect<'a> {
    contest: &'a Contest,
    waste: usize,
}

impl<'a> Race<'a> {
    pub fn new(schedule: &'a Schedule, asked: Asked<'a>, fixpoint: &mut Fixpoint) -> Self {
        let thresholds = fixpoint.runner.thresholds;
        let mut most_unraced = 0;
        for contest in &schedule.contests {
            fixpoint.enter(contest);
            most_unraced = most_unraced.max(unraced(contest, &thresholds));
        }
        let start = fixpoint.effort();
        let next_review = start + thresholds.unraced_effort;
        Self { schedule, asked, thresholds, start, next_review, most_unraced, rival: None }
    }

    /// Runs the stage with this number to its fixpoint, unless a rival gets there first. The ways of the
    /// `settled` SCCs stay as they are.
    pub fn run(
        &mut self,
        number: usize,
        evaluator: &mut Evaluator,
        settled: &mut HashSet<Scc>,
        program: &Program,
        terms: &mut Terms,
    ) -> Result<(), Halt> {
        loop {
            let spent = evaluator.fixpoint.effort() - self.start;
            let longest_run = 2 * self.most_unraced + RUN_GROWTH * spent;
            let pace = Pace { until: self.next_review, longest_run, cuts_any_rule: false };
            match evaluator.fixpoint.run_paced(&self.schedule.stages[number], pace, program, terms) {
                Ok(true) => break,
                Ok(false) => self.review(number, evaluator, settled, program, terms)?,
                // The rival may have taken the memory that was lacking.
                Err(Halt::Fault(fault)) if fault.error.is_shortage() && self.rival.is_some() => {
                    settled.extend(self.schedule.contests.iter().map(|contest| contest.scc));
                    return Err(Halt::BeyondRepair);
                }
                Err(halt) => return Err(halt),
            }
        }
        let contests = &self.schedule.contests;
        self.rival.take_if(|rival| !contests.iter().any(|it| it.last_stage > number && rival.changes(it)));
        Ok(())
    }

    /// Gives a rival its turn, if the waste so far has earned it one.
    fn review(
        &mut self,
        stage: usize,
        evaluator: &mut Evaluator,
        settled: &mut HashSet<Scc>,
        program: &Program,
        terms: &mut Terms,
    ) -> Result<(), Halt> {
        let spent = evaluator.fixpoint.effort() - self.start;
        let is_open = |contest: &&Contest| {
            contest.last_stage >= stage && contest.least_other <= spent && !settled.contains(&contest.scc)
        };
        let contests = self.schedule.contests.iter().filter(is_open);
        let suspects: Vec<Suspect<'_>> = contests.filter_map(|contest| suspect(contest, &evaluator.fixpoint)).collect();
        self.rival.take_if(|rival| is_astray(rival, &suspects));
        let changed = match &self.rival {
            Some(rival) => suspects.iter().copied().filter(|suspect| rival.changes(suspect.contest)).collect(),
            None => worst_of(&suspects),
        };

        let before = evaluator.fixpoint.effort();
        let (earned, unraced) = self.earned_by(&changed);
        if earned > 0 {
            let rival = self.rival.get_or_insert_with(|| {
                Rival::new(
                    evaluator,
                    changed.iter().map(|it| (it.contest.scc, it.contest.way.other())).collect(),
                    program,
                )
            });
            let progress = rival.take_turn(earned, earned + unraced, self.asked, evaluator, program, terms);
            if let Some(rival) = self.rival.take_if(|_| progress != Progress::Running) {
                settled.extend(rival.changed());
                if progress == Progress::Won {
                    rival.replace(evaluator, self.asked, program, terms)?;
                    return Err(Halt::Outrun);
                }
                drop(rival);
                evaluator.watch().note_freed();
            }
        }
        // The rival's rows count as derived, but are no effort of the evaluator's.
        let now = evaluator.fixpoint.effort();
        self.start += now - before;
        self.next_review = now + 1 + spent.max(self.thresholds.unraced_effort) / REVIEW_PARTS;
        Ok(())
    }

    /// The effort that a rival may have had in all by now, and the waste that has earned it none.
    fn earned_by(&self, changed: &[Suspect<'_>]) -> (usize, usize) {
        let waste: usize = changed.iter().map(|suspect| suspect.waste).sum();
        let unraced = changed.iter().map(|suspect| unraced(suspect.contest, &self.thresholds)).max().unwrap_or(0);
        let is_whole = changed.iter().any(|suspect| suspect.contest.way == Way::Whole);
        let lead = if is_whole { self.thresholds.whole_lead } else { 1 };
        ((waste / lead).saturating_sub(unraced), unraced)
    }
}

fn unraced(contest: &Contest, thresholds: &Thresholds) -> usize {
    thresholds.unraced_effort + thresholds.unraced_effort_per_input * contest.inputs
}

/// The whole would take at least the effort of each predicate's costliest copy, so demand is suspect only if it
/// has wasted as much again.
fn suspect<'a>(contest: &'a Contest, fixpoint: &Fixpoint) -> Option<Suspect<'a>> {
    let mut waste = fixpoint.effort_of(&contest.own_rules);
    let mut useful = 0;
    for copies in &contest.copies {
        let efforts = copies.iter().map(|rules| fixpoint.effort_of(rules));
        let greatest = efforts.clone().max().unwrap_or(0);
        useful += greatest;
        waste += efforts.sum::<usize>() - greatest;
    }
    (waste > 0 && waste >= useful).then_some(Suspect { contest, waste })
}

/// The worst suspect, and those of the same way that come near it.
fn worst_of<'a>(suspects: &[Suspect<'a>]) -> Vec<Suspect<'a>> {
    let Some(worst) = suspects.iter().max_by_key(|suspect| suspect.waste) else { return Vec::new() };
    let is_near = |suspect: &Suspect<'_>| {
        suspect.contest.way == worst.contest.way && suspect.waste >= worst.waste / CHANGED_PARTS
    };
    suspects.iter().copied().filter(is_near).collect()
}

/// Whether the waste has moved on, from the ways that a rival has changed to others.
fn is_astray(rival: &Rival, suspects: &[Suspect<'_>]) -> bool {
    let (changed, others): (Vec<&Suspect<'_>>, Vec<_>) = suspects.iter().partition(|it| rival.changes(it.contest));
    let Some(worst) = changed.iter().map(|suspect| suspect.waste).max() else { return !others.is_empty() };
    others.iter().any(|suspect| suspect.waste / 2 > worst)
        || changed.iter().any(|suspect| suspect.waste < worst / KEPT_PARTS && rival.is_before(suspect.contest.scc))
}
