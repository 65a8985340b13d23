//! Expectation-maximization (EM), for any model whose parameters are some distributions.
//!
//! The objective is the log-likelihood, plus the prior's pseudo-count times the logarithm of each chance. A plain step
//! sets each distribution to its expected counts and pseudo-counts, divided by their sum. SQUAREM (Varadhan and
//! Roland, 2008) leaps along the path of two such steps, and a leap that would lower the objective is dropped.

use belfrog::{Call, Diagnostic, Stop};

use crate::plugins::bayes::codes;
use crate::plugins::interrupt::Interrupted;

/// The limit on steps, unless the user gives another.
pub const DEFAULT_STEPS: usize = 1000;
/// EM has converged once this many rounds in a row each gain less than [`LEAST_GAIN`] times the log-likelihood.
const FLAT_ROUNDS: usize = 2;
const LEAST_GAIN: f64 = 1e-8;
/// A step that moves no chance by more than this leaves nothing to gain.
const LEAST_MOVE: f64 = 1e-14;
/// Converged or not, EM goes on until it has visited this many cells, so that small problems get all their digits.
const FREE_CELLS: f64 = 1e7;
/// Each of several starts gets this many steps, and then the best goes on alone.
const TRIAL_STEPS: usize = 30;
/// The trials may visit about this many cells in all.
const TRIAL_CELLS: f64 = 3e9;
const MOST_TRIALS: usize = 16;
/// The longest leap grows by this factor when it succeeds, and shrinks by it when it fails.
const REACH_FACTOR: f64 = 4.0;
/// A leap leaves each chance at least this share of what plain steps would give it, since EM never leaves a 0.
const LEAST_SHARE: f64 = 0.01;

/// What is to be estimated. Chances and counts lie end to end, one distribution after another.
pub struct Problem {
    /// The number of chances in each distribution.
    pub widths: Vec<usize>,
    /// The pseudo-count of each chance.
    pub prior: f64,
    /// How many times the counts may be taken on the way from one start.
    pub most_steps: usize,
    /// About how many cells are visited to take them once.
    pub step_cells: f64,
}

/// What the data say under some chances.
pub struct Expectation {
    pub counts: Vec<f64>,
    pub log_likelihood: f64,
}

/// The best chances that were found, with what the data say under them.
pub struct Fit {
    pub chances: Vec<f64>,
    pub expectation: Expectation,
    pub steps: usize,
}

impl Problem {
    /// How many starts are worth trying where there may be local maxima.
    pub fn trials(&self) -> usize {
        ((TRIAL_CELLS / (TRIAL_STEPS as f64 * self.step_cells)) as usize).clamp(2, MOST_TRIALS)
    }

    /// Scales each distribution to sum to 1. One that is all 0 becomes uniform, as it is under any prior above 0.
    pub fn normalized(&self, mut cells: Vec<f64>) -> Vec<f64> {
        let mut start = 0;
        for &width in &self.widths {
            let distribution = &mut cells[start..start + width];
            let sum: f64 = distribution.iter().sum();
            for cell in distribution {
                *cell = if sum > 0.0 { *cell / sum } else { 1.0 / width as f64 };
            }
            start += width;
        }
        cells
    }

    fn maximized(&self, expectation: &Expectation) -> Vec<f64> {
        self.normalized(expectation.counts.iter().map(|count| count + self.prior).collect())
    }

    fn objective(&self, chances: &[f64], expectation: &Expectation) -> f64 {
        if self.prior == 0.0 {
            return expectation.log_likelihood;
        }
        let logarithms: f64 = chances.iter().map(|chance| chance.max(f64::MIN_POSITIVE).ln()).sum();
        expectation.log_likelihood + self.prior * logarithms
    }
}

/// Climbs from `start`, or from whichever of it and the `other_starts` does best in a short trial. The data must be
/// possible under each start. `expect` gives the expected counts under some chances.
///
/// At the limit on steps it gives the best chances so far, with a note that has `cure` as its hint. Ctrl-C and the
/// limits on time and memory give no chances.
pub fn maximize(
    call: &mut Call<'_>,
    problem: &Problem,
    start: Vec<f64>,
    other_starts: impl Iterator<Item = Vec<f64>>,
    cure: &str,
    mut expect: impl FnMut(&mut Call<'_>, &[f64]) -> Result<Expectation, Stop>,
) -> Result<Fit, Stop> {
    // Three points with their counts, and the chances between them.
    call.check_memory(8 * size_of_val(&start[..]))?;
    let mut steps = 0;
    let mut best = f64::NEG_INFINITY;
    let mut expect_and_show = |chances: &[f64]| {
        if call.should_stop() {
            return Err(Interrupted.into());
        }
        let expectation = expect(call, chances)?;
        steps += 1;
        best = best.max(expectation.log_likelihood);
        call.show_progress(Some(format!("learning: step {steps}, log-likelihood {best:.3}")));
        Ok(expectation)
    };
    let climb = best_climb(problem, start, other_starts, &mut expect_and_show);
    call.show_progress(None);
    let climb = climb?;
    let has_converged = climb.has_converged();
    let Climb { point: Point { chances, expectation, .. }, steps, .. } = climb;
    if !has_converged {
        let message = format!(
            "learning stopped at step {steps}, before it had converged; the best estimates so far are used, \
             with a log-likelihood of {:.3}",
            expectation.log_likelihood
        );
        call.report(Diagnostic::note(codes::NOT_CONVERGED, message).with_hint(cure));
    }
    Ok(Fit { chances, expectation, steps })
}

type Expect<'e> = dyn FnMut(&[f64]) -> Result<Expectation, Stop> + 'e;

fn best_climb<'p>(
    problem: &'p Problem,
    start: Vec<f64>,
    other_starts: impl Iterator<Item = Vec<f64>>,
    expect: &mut Expect<'_>,
) -> Result<Climb<'p>, Stop> {
    let trial_steps = TRIAL_STEPS.min(problem.most_steps);
    let mut best = Climb::new(problem, start, expect)?;
    for start in other_starts {
        best.run(trial_steps, expect)?;
        let mut rival = Climb::new(problem, start, expect)?;
        rival.run(trial_steps, expect)?;
        // Rounding must not choose between two that differ only in the names of hidden states.
        if rival.point.objective - best.point.objective > best.least_gain() {
            best = rival;
        }
    }
    best.run(problem.most_steps, expect)?;
    Ok(best)
}

pub(super) struct Point {
    pub chances: Vec<f64>,
    expectation: Expectation,
    objective: f64,
}

impl Point {
    fn new(problem: &Problem, chances: Vec<f64>, expect: &mut Expect<'_>) -> Result<Self, Stop> {
        let expectation = expect(&chances)?;
        Ok(Self { objective: problem.objective(&chances, &expectation), chances, expectation })
    }
}

/// The way up from one start.
pub(super) struct Climb<'p> {
    problem: &'p Problem,
    pub point: Point,
    steps: usize,
    /// The longest leap that may be tried, where 1 is as far as two plain steps go.
    reach: f64,
    flat_rounds: usize,
    is_at_rest: bool,
}

impl<'p> Climb<'p> {
    pub fn new(problem: &'p Problem, start: Vec<f64>, expect: &mut Expect<'_>) -> Result<Self, Stop> {
        let point = Point::new(problem, start, expect)?;
        Ok(Self { problem, point, steps: 1, reach: REACH_FACTOR, flat_rounds: 0, is_at_rest: false })
    }

    fn least_gain(&self) -> f64 {
        LEAST_GAIN * self.point.expectation.log_likelihood.abs()
    }

    fn has_converged(&self) -> bool {
        self.is_at_rest || self.flat_rounds >= FLAT_ROUNDS
    }

    fn run(&mut self, most_steps: usize, expect: &mut Expect<'_>) -> Result<(), Stop> {
        while self.steps < most_steps && !self.is_at_rest {
            if self.has_converged() && self.steps as f64 * self.problem.step_cells > FREE_CELLS {
                break;
            }
            self.round(most_steps, expect)?;
        }
        Ok(())
    }

    fn visit(&mut self, chances: Vec<f64>, expect: &mut Expect<'_>) -> Result<Point, Stop> {
        self.steps += 1;
        Point::new(self.problem, chances, expect)
    }

    /// A plain step, and then a leap if there are steps left for one.
    pub fn round(&mut self, most_steps: usize, expect: &mut Expect<'_>) -> Result<(), Stop> {
        let next = self.visit(self.problem.maximized(&self.point.expectation), expect)?;
        let before = std::mem::replace(&mut self.point, next);
        self.is_at_rest = before.chances.iter().zip(&self.point.chances).all(|(a, b)| (a - b).abs() <= LEAST_MOVE);
        if !self.is_at_rest && self.steps + 2 <= most_steps {
            self.leap(&before.chances, expect)?;
        }
        let is_flat = self.point.objective - before.objective <= self.least_gain();
        self.flat_rounds = if is_flat { self.flat_rounds + 1 } else { 0 };
        Ok(())
    }

    /// Follows the parabola through the chances `before` the last step, those after it and those after the next. One
    /// plain step from there evens out the directions in which the leap overshot.
    fn leap(&mut self, before: &[f64], expect: &mut Expect<'_>) -> Result<(), Stop> {
        let next = self.problem.maximized(&self.point.expectation);
        let path = || {
            let chances = before.iter().zip(&self.point.chances).zip(&next);
            chances.map(|((before, now), next)| (now - before, next - 2.0 * now + before))
        };
        let speed: f64 = path().map(|(speed, _)| speed * speed).sum();
        let bend: f64 = path().map(|(_, bend)| bend * bend).sum();
        let length = (speed / bend).sqrt().clamp(1.0, self.reach);
        let far = path().zip(before).zip(&next).map(|(((speed, bend), before), next)| {
            (before + 2.0 * length * speed + length * length * bend).max(LEAST_SHARE * next)
        });
        let far = self.problem.normalized(far.collect());
        let landing = self.visit(far, expect)?.expectation;
        let evened = self.visit(self.problem.maximized(&landing), expect)?;
        if evened.objective >= self.point.objective {
            self.point = evened;
            if length == self.reach {
                self.reach *= REACH_FACTOR;
            }
        } else {
            self.reach = (length / REACH_FACTOR).max(1.0);
        }
        Ok(())
    }
}
