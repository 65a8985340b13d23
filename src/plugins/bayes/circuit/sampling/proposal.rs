//! The tables that samples are drawn from, and what that does to their weights.
//!
//! An observed variable gets only the states that agree, as in likelihood weighting. Any row may also be tilted towards
//! what earlier samples have shown of the posterior, as in adaptive importance sampling.

use std::ops::Range;

use crate::plugins::bayes::circuit::{Node, Part, Signal};
use crate::plugins::bayes::inference::{Real, Refusal, Wide, normalize, reserve};
use crate::plugins::interrupt::Interrupt;

/// A row is tilted only where the samples depart from it by this many standard errors. Following their noise in many
/// rows would spread the weights.
const SIGNIFICANCE: f64 = 3.5;
/// A tilted row keeps the model's row as this share of itself, and as this many samples more, so that no state is lost.
const KEPT_SHARE: f64 = 0.02;
const KEPT_SAMPLES: f64 = 4.0;

pub struct Proposal<'p> {
    pub part: &'p Part,
    /// The observations that it is for.
    pub observed: &'p [Signal],
    /// Where each variable's cells start, and then where the last one's end.
    starts: Vec<usize>,
    /// For each cell, how many of the 2^64 random words give its state or an earlier one.
    pub thresholds: Vec<u64>,
    /// For each variable whose table is not the model's, the logarithm of each cell's weight.
    pub log_weights: Vec<Option<Box<[f64]>>>,
    tilts: Vec<Option<Box<[Wide]>>>,
}

impl<'p> Proposal<'p> {
    /// It draws nothing until it has been told what to [observe](Self::observe).
    pub fn new(part: &'p Part, interrupt: &Interrupt<'_>) -> Result<Self, Refusal> {
        let variables = &part.circuit.variables;
        let mut starts = vec![0];
        for (number, variable) in variables.iter().enumerate() {
            starts.push(starts[number] + variable.table.len());
        }
        reserve::<(u64, f64, Wide)>(starts[variables.len()], interrupt)?;
        let (log_weights, tilts) = (Vec::new(), vec![None; variables.len()]);
        Ok(Self { part, observed: &[], starts, thresholds: Vec::new(), log_weights, tilts })
    }

    /// A variable's cells, among those of all.
    pub fn cells(&self, variable: usize) -> Range<usize> {
        self.starts[variable]..self.starts[variable + 1]
    }

    /// Makes it one for so many of the part's first observations.
    pub fn observe(&mut self, count: usize) {
        let circuit = &self.part.circuit;
        self.observed = &self.part.observed[..count];
        let mut tables = self.tilts.clone();
        for signal in self.observed {
            if let Node::Is { variable, state } = circuit.nodes[signal.node()]
                && let Node::Variable(number) = circuit.nodes[variable as usize]
            {
                let variable = &circuit.variables[number as usize];
                let table = tables[number as usize].get_or_insert_with(|| variable.table[..].into());
                for (cell, share) in table.iter_mut().enumerate() {
                    if (cell % variable.states == state as usize) == signal.is_negated() {
                        *share = Wide::ZERO;
                    }
                }
            }
        }
        self.thresholds.clear();
        self.log_weights.clear();
        for (variable, mut table) in circuit.variables.iter().zip(tables) {
            for row in table.iter_mut().flat_map(|table| table.chunks_mut(variable.states)) {
                normalize(row);
            }
            for row in table.as_deref().unwrap_or(&variable.table).chunks(variable.states) {
                let mut sum = 0.0;
                for &share in row {
                    sum += f64::from_wide(share);
                    self.thresholds.push((sum * u64::MAX as f64) as u64);
                }
            }
            // A row with no state that agrees gives any, with a weight of 0.
            let log_weight = |(&drawn, &modelled): (&Wide, &Wide)| match drawn {
                Wide::ZERO => f64::NEG_INFINITY,
                drawn => modelled.ln() - drawn.ln(),
            };
            self.log_weights.push(table.map(|table| table.iter().zip(&*variable.table).map(log_weight).collect()));
        }
    }

    /// Moves rows towards the `share` that each cell has in some samples, which are `worth` so many from the posterior.
    pub fn tilt(&mut self, share: impl Fn(usize) -> f64, worth: f64) {
        for (number, variable) in self.part.circuit.variables.iter().enumerate() {
            for first in (0..variable.table.len()).step_by(variable.states) {
                let row = first..first + variable.states;
                let counts = row.clone().map(|cell| worth * share(self.starts[number] + cell));
                let count: f64 = counts.clone().sum();
                let drawn = &self.tilts[number].as_deref().unwrap_or(&variable.table)[row.clone()];
                let departs = |(seen, &drawn): (f64, &Wide)| {
                    let chance = f64::from_wide(drawn);
                    (seen - count * chance).powi(2) > SIGNIFICANCE.powi(2) * (count * chance * (1.0 - chance) + 0.25)
                };
                if !counts.clone().zip(drawn).any(departs) {
                    continue;
                }
                let kept = (KEPT_SHARE * count + KEPT_SAMPLES).to_wide();
                let table = self.tilts[number].get_or_insert_with(|| variable.table[..].into());
                for (cell, seen) in row.clone().zip(counts) {
                    table[cell] = seen.to_wide() + kept * variable.table[cell];
                }
                normalize(&mut table[row]);
            }
        }
    }
}
