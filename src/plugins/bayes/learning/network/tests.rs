//! Tests of EM on seeded networks and rows, against sums over every state.

use belfrog::{Number, Stop};
use fastrand::Rng;

use super::counts::Counts;
use super::observations::{MISSING, Observations};
use super::shape::Shape;
use super::starts::Starts;
use crate::plugins::bayes::files::FileVariable;
use crate::plugins::bayes::learning::em::{Climb, Expectation, Problem};
use crate::plugins::interrupt::Interrupt;

/// A network with uniform tables, and rows in which each variable tends to follow the one before.
struct Sample {
    variables: Vec<FileVariable>,
    observations: Observations,
    shape: Shape,
    counts: Counts,
}

fn variable(states: usize, parents: Vec<usize>, rows: usize) -> FileVariable {
    let table = vec![Number::from_f64(1.0 / states as f64).unwrap(); rows * states];
    FileVariable { states: vec![String::new(); states], parents, table, ..FileVariable::default() }
}

impl Sample {
    fn new(variables: Vec<FileVariable>, weights: Vec<f64>, states: Vec<Option<Vec<u32>>>) -> Self {
        let observations = Observations { row_numbers: vec![1; weights.len()], weights, states };
        let shape = Shape::new(&variables);
        let counts = Counts::new(&shape, &observations, &Interrupt::default()).unwrap();
        Self { variables, observations, shape, counts }
    }

    fn random(random: &mut Rng, sizes: &[usize], rows: usize, blanks: f64) -> Self {
        let mut ranks: Vec<usize> = (0..sizes.len()).collect();
        random.shuffle(&mut ranks);
        let mut variables = Vec::new();
        let mut columns = Vec::new();
        let mut cells = vec![0; rows];
        for (child, &size) in sizes.iter().enumerate() {
            let mut parents: Vec<_> =
                (0..sizes.len()).filter(|&other| ranks[other] < ranks[child] && random.f64() < 0.6).collect();
            random.shuffle(&mut parents);
            let cases = parents.iter().map(|&parent| sizes[parent]).product();
            variables.push(variable(size, parents, cases));
            for cell in &mut cells {
                *cell = if random.f64() < 0.7 { *cell % size as u32 } else { random.u32(..size as u32) };
            }
            let column = cells.iter().map(|&cell| if random.f64() < blanks { MISSING } else { cell }).collect();
            columns.push((random.f64() < 0.8).then_some(column));
        }
        Self::new(variables, (0..rows).map(|_| f64::from(random.u8(1..6)) / 2.0).collect(), columns)
    }

    fn problem(&self, prior: f64) -> Problem {
        Problem { widths: self.shape.widths(), prior, most_steps: usize::MAX, step_cells: 1.0 }
    }

    fn expect(&self, chances: &[f64]) -> Result<Expectation, Stop> {
        Ok(self.counts.expect(chances, &Interrupt::default()).unwrap())
    }

    fn cell(&self, variable: usize, row: usize) -> Option<usize> {
        let column = self.observations.states[variable].as_ref().filter(|_| self.variables[variable].states.len() > 1);
        column.map(|column| column[row]).filter(|&state| state != MISSING).map(|state| state as usize)
    }

    fn is_informed(&self, variable: usize, row: usize) -> bool {
        let has_states = |variable: usize| self.variables[variable].states.len() > 1;
        let mut children = (0..self.variables.len()).filter(|&child| self.variables[child].parents.contains(&variable));
        has_states(variable)
            && (self.cell(variable, row).is_some() || children.any(|child| self.is_informed(child, row)))
    }

    /// Counts for the variables that are observed or have an observed descendant.
    fn enumerate(&self, chances: &[f64]) -> Expectation {
        let sizes: Vec<usize> = self.variables.iter().map(|variable| variable.states.len()).collect();
        let mut worlds = Vec::new();
        for world in 0..sizes.iter().product() {
            let state = |variable: usize| world / sizes[..variable].iter().product::<usize>() % sizes[variable];
            let cell = |child: usize| {
                let family = self.variables[child].parents.iter().copied().chain([child]);
                self.shape.families[child].cells.start + family.fold(0, |at, member| at * sizes[member] + state(member))
            };
            let cells: Vec<usize> = (0..sizes.len()).map(cell).collect();
            let chance: f64 = cells.iter().map(|&cell| chances[cell]).product();
            worlds.push(((0..sizes.len()).map(state).collect::<Vec<usize>>(), cells, chance));
        }
        let mut found = Expectation { counts: vec![0.0; chances.len()], log_likelihood: 0.0 };
        for (row, weight) in self.observations.weights.iter().enumerate() {
            let fits = |states: &[usize]| (0..sizes.len()).all(|at| self.cell(at, row).is_none_or(|s| s == states[at]));
            let fitting: Vec<_> = worlds.iter().filter(|world| fits(&world.0)).collect();
            let sum: f64 = fitting.iter().map(|world| world.2).sum();
            found.log_likelihood += weight * sum.ln();
            for variable in (0..sizes.len()).filter(|&variable| self.is_informed(variable, row)) {
                for (_, cells, chance) in &fitting {
                    found.counts[cells[variable]] += weight * chance / sum;
                }
            }
        }
        found
    }
}

#[track_caller]
fn assert_close(found: &Expectation, expected: &Expectation) {
    let pairs = found.counts.iter().zip(&expected.counts).chain([(&found.log_likelihood, &expected.log_likelihood)]);
    for (found, expected) in pairs {
        assert!((found - expected).abs() <= 1e-10 * (1.0 + expected.abs()), "{found} != {expected}");
    }
}

#[test]
fn expected_counts_agree_with_enumeration() {
    for seed in 0..150 {
        let mut random = Rng::with_seed(seed);
        // Every tenth network has cliques that are too large for a kept layout, and another has rows for several parts.
        let (sizes, rows, blanks) = match seed % 10 {
            0 => (vec![5, 6, 4, 7, 3], 8, 0.8),
            1 => (vec![2, 3, 2], 800, 0.3),
            _ => ((0..random.usize(1..7)).map(|_| random.usize(1..4)).collect(), 30, random.f64()),
        };
        let sample = Sample::random(&mut random, &sizes, rows, blanks);
        let chances = sample.problem(0.0).normalized((0..sample.shape.cells).map(|_| random.f64().powi(4)).collect());
        assert_close(&sample.expect(&chances).unwrap(), &sample.enumerate(&chances));
    }
}

#[test]
fn em_never_lowers_its_objective_and_ends_where_em_by_enumeration_rests() {
    for seed in 0..60 {
        let mut random = Rng::with_seed(seed);
        let sizes: Vec<usize> = (0..random.usize(2..5)).map(|_| random.usize(2..4)).collect();
        let sample = Sample::random(&mut random, &sizes, 25, 0.4);
        let prior = [0.0, 0.3, 1.0][seed as usize % 3];
        let problem = sample.problem(prior);
        let objective = |chances: &[f64]| {
            let penalty = if prior > 0.0 { prior * chances.iter().map(|chance| chance.ln()).sum::<f64>() } else { 0.0 };
            sample.enumerate(chances).log_likelihood + penalty
        };
        let starts = Starts::new(&sample.shape, &sample.variables, &sample.observations, &sample.counts.observed);
        let expect = &mut |chances: &[f64]| sample.expect(chances);
        let mut climb = Climb::new(&problem, starts.get(0, &problem), expect).unwrap();
        let mut last = objective(&climb.point.chances);
        for _ in 0..60 {
            climb.round(usize::MAX, expect).unwrap();
            let now = objective(&climb.point.chances);
            assert!(now >= last - 1e-11, "seed {seed}: {last} fell to {now}");
            last = now;
        }
        let counts = sample.enumerate(&climb.point.chances).counts;
        let next = problem.normalized(counts.iter().map(|count| count + prior).collect());
        assert!(objective(&next) - last < 1e-6, "seed {seed}");
    }
}

#[test]
fn a_row_far_less_likely_than_any_f64_still_counts() {
    const EFFECTS: usize = 801;
    let effects = (0..EFFECTS).map(|_| variable(2, vec![0], 2));
    let columns = (0..EFFECTS).map(|effect| Some(vec![effect as u32 % 2]));
    let variables = [variable(2, Vec::new(), 1)].into_iter().chain(effects).collect();
    let sample = Sample::new(variables, vec![1.0], [None].into_iter().chain(columns).collect());
    let found = sample.expect(&[vec![0.5; 2], [0.9, 0.1, 0.1, 0.9].repeat(EFFECTS)].concat()).unwrap();
    assert!((found.counts[0] - 0.9).abs() < 1e-12);
    assert!((found.log_likelihood - (400.0 * 0.09f64.ln() + 0.5f64.ln())).abs() < 1e-9);
}
