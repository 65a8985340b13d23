//! The counts of all rows, on all threads.

use rayon::prelude::*;

use super::groups::{self, Groups};
use super::observations::Observations;
use super::shape::Shape;
use crate::plugins::bayes::inference::{Refusal, reserve};
use crate::plugins::bayes::learning::em::Expectation;
use crate::plugins::interrupt::Interrupt;

/// The rows are cut into parts by the sizes of the data and the network alone, so that the sums are the same on any
/// number of threads. Equal groups are merged only within a part.
const MOST_PARTS: usize = 8;
const LEAST_PART_ROWS: usize = 256;
/// Each part has counts of its own, and together they have at most this many.
const MOST_PART_CELLS: usize = 1 << 23;

pub struct Counts {
    /// The counts of the families that are observed whole.
    pub observed: Vec<f64>,
    parts: Vec<Groups>,
}

impl Counts {
    /// A refusal comes with the position of its row.
    pub fn new(
        shape: &Shape,
        observations: &Observations,
        interrupt: &Interrupt<'_>,
    ) -> Result<Self, (Refusal, usize)> {
        let rows = observations.weights.len();
        let count = (rows / LEAST_PART_ROWS).min(MOST_PART_CELLS / shape.cells.max(1)).clamp(1, MOST_PARTS);
        reserve::<f64>((count + 1) * shape.cells, interrupt).map_err(|refusal| (refusal, 0))?;
        let split =
            |part| groups::split(shape, observations, part * rows / count..(part + 1) * rows / count, interrupt);
        let splits: Vec<_> = (0..count).into_par_iter().map(split).collect();
        let mut whole = Self { observed: vec![0.0; shape.cells], parts: Vec::new() };
        for split in splits {
            let (counts, groups) = split?;
            add(&mut whole.observed, &counts);
            whole.parts.push(groups);
        }
        Ok(whole)
    }

    /// The cells that inference visits for one expectation. It is 0 if counting is enough.
    pub fn work(&self) -> f64 {
        self.parts.iter().map(Groups::work).sum()
    }

    pub fn expect(&self, chances: &[f64], interrupt: &Interrupt<'_>) -> Result<Expectation, Refusal> {
        let seen = self.observed.iter().zip(chances).filter(|(count, _)| **count > 0.0);
        let log_likelihood = seen.map(|(count, chance)| count * chance.ln()).sum();
        let mut whole = Expectation { counts: self.observed.clone(), log_likelihood };
        let parts: Vec<_> = self.parts.par_iter().map(|groups| groups.expect(chances, interrupt)).collect();
        for part in parts {
            let part = part?;
            add(&mut whole.counts, &part.counts);
            whole.log_likelihood += part.log_likelihood;
        }
        Ok(whole)
    }
}

fn add(sums: &mut [f64], counts: &[f64]) {
    for (sum, count) in sums.iter_mut().zip(counts) {
        *sum += count;
    }
}
