//! What a test left out, so that it can't pass by comparing little.

use std::ops::Range;

use super::check::{Fault, Row};
use crate::naive::TooLarge;

/// The least percentage of a test's questions that must have an answer, since two empty lists agree too easily.
const LEAST_ANSWERED: usize = 25;
const FOR_ANY_SEEDS: Most = Most { skipped: 33, refused: 40 };

/// The most that a test may leave out, in percent. Each bound is just above what its usual seeds give.
#[derive(Clone, Copy, Debug)]
pub struct Most {
    /// Of the programs, those that are too large for the naive evaluator.
    pub skipped: usize,
    /// Of the questions, those that the engine refuses, however rightly.
    pub refused: usize,
}

#[derive(Debug, Default)]
pub struct Tally {
    programs: usize,
    skipped: usize,
    questions: usize,
    refused: usize,
    answered: usize,
}

/// The seeds that `BELFROG_SEEDS` names.
pub fn other_seeds() -> Option<Range<u64>> {
    let text = std::env::var("BELFROG_SEEDS").ok()?;
    let range = text.split_once("..").and_then(|(start, end)| Some(start.parse().ok()?..end.parse().ok()?));
    Some(range.expect("BELFROG_SEEDS is a range, such as 0..1000"))
}

impl Tally {
    /// Tries a program for each seed.
    pub fn of(usual_seeds: u64, mut try_seed: impl FnMut(u64, &mut Self) -> Result<(), TooLarge>) -> Self {
        let mut tally = Self::default();
        for seed in other_seeds().unwrap_or(0..usual_seeds) {
            // Names the seed even if the engine never returns.
            println!("seed {seed}");
            let outcome = try_seed(seed, &mut tally);
            tally.programs += 1;
            tally.skipped += usize::from(outcome.is_err());
        }
        tally
    }

    /// Counts what the engine made of one question.
    pub fn count(&mut self, outcome: &Result<Vec<Row>, Fault>) {
        self.questions += 1;
        self.refused += usize::from(outcome.is_err());
        self.answered += usize::from(outcome.as_ref().is_ok_and(|rows| !rows.is_empty()));
    }

    pub fn assert_within(&self, most: Most) {
        println!("{self:?}");
        let most = if other_seeds().is_some() { FOR_ANY_SEEDS } else { most };
        assert!(100 * self.skipped <= most.skipped * self.programs, "too many skips for {most:?}");
        assert!(100 * self.refused <= most.refused * self.questions, "too many refusals for {most:?}");
        assert!(100 * self.answered > LEAST_ANSWERED * self.questions, "too few questions have an answer");
    }
}
