//! Adding up weighted samples, and the standard error of a share of their weight.

use rayon::prelude::*;

use super::proposal::Proposal;
use super::simulation::{LANES, Simulation};
use crate::plugins::bayes::inference::{Refusal, reserve};
use crate::plugins::interrupt::Interrupt;

/// The samples are split into at most this many runs, each with its own seed, however many threads there are.
const MOST_RUNS: u64 = 16;
/// A run visits at least this many nodes, and the limits are checked after about as many.
const RUN_NODES: u64 = 1 << 14;

/// What gets the weight of the samples that have it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Counted {
    /// Each wanted signal.
    Wanted,
    /// Each cell of the proposal.
    Cells,
}

/// The sum of some weights, and that of their squares.
type Sums = [f64; 2];

pub struct Tally {
    /// The logarithm of the unit of the sums, which is the greatest weight so far.
    log_unit: f64,
    total: Sums,
    counted: Vec<Sums>,
}

pub fn tally(
    proposal: &Proposal<'_>,
    counted: Counted,
    samples: u64,
    seed: u64,
    interrupt: &Interrupt<'_>,
) -> Result<Tally, Refusal> {
    let part = proposal.part;
    let count = if counted == Counted::Wanted { part.wanted.len() } else { proposal.thresholds.len() };
    let blocks = samples.div_ceil(LANES as u64);
    let blocks_per_check = RUN_NODES.div_ceil(part.size() as u64);
    let runs = blocks.div_ceil(blocks_per_check).min(MOST_RUNS);
    let run_bytes =
        count * size_of::<Sums>() + part.size() * size_of::<u64>() + part.circuit.variables.len() * 4 * LANES;
    reserve::<u8>(runs as usize * run_bytes, interrupt)?;
    let is_weighted = proposal.log_weights.iter().any(Option::is_some);
    let run = |number: u64| {
        let mut simulation = Simulation::new(proposal, seed + number);
        let mut tally = Tally::new(count);
        for (step, block) in (0..).zip((number..blocks).step_by(runs as usize)) {
            if step % blocks_per_check == 0 {
                interrupt.check()?;
            }
            let lanes = (samples - block * LANES as u64).min(LANES as u64);
            let kept = simulation.run() & u64::MAX >> (LANES as u64 - lanes);
            let weights = tally.weights(&simulation.log_weights, kept);
            let sums = |word: u64| match is_weighted {
                true => sums_of(&weights, word & kept),
                false => [f64::from((word & kept).count_ones()); 2],
            };
            add(&mut tally.total, sums(kept));
            if counted == Counted::Cells {
                tally.count_cells(proposal, &simulation, &weights);
                continue;
            }
            for (counted, &signal) in tally.counted.iter_mut().zip(&part.wanted) {
                add(counted, sums(simulation.word(signal)));
            }
        }
        Ok(tally)
    };
    let tallies: Vec<Tally> = (0..runs).into_par_iter().map(run).collect::<Result<_, Refusal>>()?;
    Ok(tallies.into_iter().fold(Tally::new(count), Tally::merged))
}

fn add(sums: &mut Sums, more: Sums) {
    *sums = [sums[0] + more[0], sums[1] + more[1]];
}

fn sums_of(weights: &[f64; LANES], mut word: u64) -> Sums {
    let mut sums = [0.0; 2];
    while word != 0 {
        let weight = weights[word.trailing_zeros() as usize];
        add(&mut sums, [weight, weight * weight]);
        word &= word - 1;
    }
    sums
}

impl Tally {
    fn new(count: usize) -> Self {
        Self { log_unit: f64::MIN, total: [0.0; 2], counted: vec![[0.0; 2]; count] }
    }

    fn raise_unit(&mut self, log_unit: f64) {
        if log_unit > self.log_unit {
            let factor = (self.log_unit - log_unit).exp();
            for sums in self.counted.iter_mut().chain([&mut self.total]) {
                *sums = [sums[0] * factor, sums[1] * factor * factor];
            }
            self.log_unit = log_unit;
        }
    }

    /// The weights of some samples in the tally's unit. Those that are not `kept` have none.
    fn weights(&mut self, log_weights: &[f64; LANES], kept: u64) -> [f64; LANES] {
        let log_weight = |lane: usize| if kept >> lane & 1 == 1 { log_weights[lane] } else { f64::NEG_INFINITY };
        self.raise_unit((0..LANES).map(log_weight).fold(f64::MIN, f64::max));
        std::array::from_fn(|lane| (log_weight(lane) - self.log_unit).exp())
    }

    fn count_cells(&mut self, proposal: &Proposal<'_>, simulation: &Simulation<'_>, weights: &[f64; LANES]) {
        let circuit = &proposal.part.circuit;
        let variables = (0..circuit.len()).filter_map(|node| Some((node, circuit.variable(node)?)));
        for (number, (node, variable)) in variables.enumerate() {
            let counted = &mut self.counted[proposal.cells(number)];
            for (cell, &weight) in simulation.cells(node, variable).into_iter().zip(weights) {
                counted[cell as usize][0] += weight;
            }
        }
    }

    fn merged(mut self, mut other: Self) -> Self {
        self.raise_unit(other.log_unit);
        other.raise_unit(self.log_unit);
        add(&mut self.total, other.total);
        for (sums, more) in self.counted.iter_mut().zip(other.counted) {
            add(sums, more);
        }
        self
    }

    /// Kish's effective sample size: how many samples of equal weight would be as good.
    pub fn worth(&self) -> f64 {
        let [sum, squares] = self.total;
        if sum > 0.0 { sum * sum / squares } else { 0.0 }
    }

    /// The share of the weight that one of the counted things has.
    pub fn share(&self, position: usize) -> f64 {
        (self.counted[position][0] / self.total[0]).min(1.0)
    }

    /// The standard error of a wanted signal's share. The samples' own spread is 0 for what they never saw, so it is
    /// at least that of a count with two more successes and two more failures, after Agresti and Coull.
    pub fn error(&self, position: usize) -> f64 {
        let share = self.share(position);
        let [sum, squares] = self.total;
        let spread = (self.counted[position][1] * (1.0 - 2.0 * share) + share * share * squares) / (sum * sum);
        let padded_count = self.worth() + 4.0;
        let padded_share = (share * self.worth() + 2.0) / padded_count;
        spread.max(padded_share * (1.0 - padded_share) / padded_count).sqrt()
    }
}
