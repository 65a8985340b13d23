//! The chances that EM starts from.
//!
//! A table whose family has columns starts from the rows that have all its cells. A table with a hidden member starts
//! from the file, so that hidden states keep the meanings that the file gives them. Where the file doesn't tell two
//! hidden states apart, EM never would either, so noise does.

use belfrog::Number;

use super::observations::{MISSING, Observations};
use super::shape::{Family, Member, Shape};
use crate::plugins::bayes::files::FileVariable;
use crate::plugins::bayes::learning::em::Problem;

/// This is added to each of the file's chances, since EM never leaves a 0.
const LEAST_CHANCE: f64 = 1e-3;
/// Noise multiplies a chance by e to a power between plus and minus this.
const STRONG_NOISE: f64 = 1.0;
/// Any table with a hidden member gets this much, against symmetries that no single table shows.
const WEAK_NOISE: f64 = 0.01;

pub struct Starts {
    /// Chances that are not yet scaled.
    centre: Vec<f64>,
    /// The strength of the noise in each cell.
    noise: Vec<f64>,
}

impl Starts {
    pub fn new(shape: &Shape, variables: &[FileVariable], observations: &Observations, observed: &[f64]) -> Self {
        let stated: Vec<f64> = variables.iter().flat_map(|variable| &variable.table).map(Number::to_f64).collect();
        let is_hidden = |member: &Member| observations.states[member.variable].is_none();
        let is_vague = vague_variables(shape, &stated, observations);
        // Pseudo-counts of one average row keep the start inside, whatever the scale of the weights.
        let row_weight = observations.weights.iter().sum::<f64>() / observations.weights.len() as f64;
        let mut centre: Vec<f64> = observed.iter().map(|count| count / row_weight + 1.0).collect();
        let mut noise = vec![0.0; shape.cells];
        for (family, column) in shape.families.iter().zip(&observations.states) {
            if !family.members.iter().any(is_hidden) {
                continue;
            }
            let needs_noise = family.members.iter().any(|member| is_vague[member.variable]);
            noise[family.cells.clone()].fill(if needs_noise { STRONG_NOISE } else { WEAK_NOISE });
            let mut table = stated[family.cells.clone()].to_vec();
            // Far from the column's own frequencies, one hidden state would take all rows at the first step.
            if let Some(column) = column
                && table.chunks(family.states).all(|row| *row == table[..family.states])
            {
                table = frequencies(family, column, &observations.weights).repeat(table.len() / family.states);
            }
            for (cell, chance) in centre[family.cells.clone()].iter_mut().zip(table) {
                *cell = chance + LEAST_CHANCE;
            }
        }
        Self { centre, noise }
    }

    /// Whether the starts lie far enough apart to lead to different maxima.
    pub fn are_several(&self) -> bool {
        self.noise.contains(&STRONG_NOISE)
    }

    /// Start number `trial`, which is the same on every run.
    pub fn get(&self, trial: usize, problem: &Problem) -> Vec<f64> {
        let seeds = (trial * self.centre.len()) as u64..;
        let cells = self.centre.iter().zip(&self.noise).zip(seeds);
        problem.normalized(cells.map(|((chance, noise), seed)| chance * (noise * scattered(seed)).exp()).collect())
    }
}

/// For each variable, whether it is hidden and has children, none of which tells some two of its states apart.
fn vague_variables(shape: &Shape, stated: &[f64], observations: &Observations) -> Vec<bool> {
    // For each state of each hidden parent, the cells of its children's tables in which it has that state.
    let mut effects: Vec<Vec<Vec<u64>>> = vec![Vec::new(); shape.families.len()];
    for (child, family) in shape.families.iter().enumerate() {
        for member in &family.members {
            if member.variable == child || observations.states[member.variable].is_some() {
                continue;
            }
            let states = shape.families[member.variable].states;
            let effects = &mut effects[member.variable];
            effects.resize(states, Vec::new());
            for (cell, chance) in stated[family.cells.clone()].iter().enumerate() {
                effects[cell / member.stride % states].push(chance.to_bits());
            }
        }
    }
    let has_twins = |mut effects: Vec<Vec<u64>>| {
        effects.sort_unstable();
        effects.windows(2).any(|pair| pair[0] == pair[1])
    };
    effects.into_iter().map(has_twins).collect()
}

fn frequencies(family: &Family, column: &[u32], weights: &[f64]) -> Vec<f64> {
    let mut counts = vec![0.0; family.states];
    for (&state, weight) in column.iter().zip(weights).filter(|(state, _)| **state != MISSING) {
        counts[state as usize] += weight;
    }
    let sum = counts.iter().sum::<f64>().max(f64::MIN_POSITIVE);
    counts.into_iter().map(|count| count / sum).collect()
}

/// A number from -1 to 1 that looks random, by SplitMix64.
fn scattered(seed: u64) -> f64 {
    let mut bits = (seed + 1).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    bits = (bits ^ bits >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    bits = (bits ^ bits >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
    (bits ^ bits >> 31) as i64 as f64 / i64::MAX as f64
}
