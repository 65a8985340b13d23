//! One pass over the data, for any number of questions.
//!
//! Every answer follows from a [`Tally`]: the weight of the data at each level, which is the number of
//! premises that they fail, and in each class, which is what they say of the conclusion. The pass goes a
//! block at a time, so that all questions find the block in the processor's cache.

pub mod bits;
mod circuit;
mod kernel;
mod tally;
mod weights;

use std::ops::Range;

use rayon::prelude::*;

use bits::Line;
pub use circuit::{Circuit, Literal};
pub use tally::Tally;
use tally::Workspace;
pub use weights::Weights;

/// How many lines of all nodes together a block should have, to stay in the second-level cache.
const CACHED_LINES: usize = 8192;
const MAX_BLOCK_LINES: usize = 64;
/// The operations on lines that are worth waking a thread for.
const TASK_WORK: usize = 40_000;

/// What to tally.
#[derive(Clone)]
pub struct Question {
    pub premises: Vec<Literal>,
    /// The bits of a datum's class, the lowest first.
    pub class: Vec<Literal>,
    /// The data that count.
    pub members: Literal,
    /// Those with every cell that the question needs.
    pub complete: Literal,
    /// The data that may not be evidence for themselves.
    pub excluded: Vec<usize>,
    /// Whether only level 0 matters, even if no datum has it.
    pub is_strict: bool,
    /// How many levels above the lowest matter.
    pub window: usize,
    pub lists_subsets: bool,
}

/// A tally for each question. It does not depend on the number of threads.
pub fn run(circuit: &Circuit, weights: &Weights, questions: &[&Question]) -> Vec<Tally> {
    let lines = weights.count().div_ceil(Line::BITS);
    let block = (CACHED_LINES / circuit.nodes()).clamp(1, MAX_BLOCK_LINES);
    let repeats: Vec<_> =
        (0..questions.len()).map(|at| at > 0 && questions[at - 1].premises == questions[at].premises).collect();
    let scan = |range: Range<usize>| {
        let mut tallies: Vec<_> = questions.iter().map(|_| Tally::default()).collect();
        let (mut scratch, mut workspace) = (Vec::new(), Workspace::default());
        for start in range.clone().step_by(block) {
            let signals = circuit.evaluate(start..range.end.min(start + block), &mut scratch);
            for ((tally, question), &repeats) in tallies.iter_mut().zip(questions).zip(&repeats) {
                workspace.has_levels &= repeats;
                tally.add_block(question, &signals, start * Line::BITS, weights, &mut workspace);
            }
        }
        tallies
    };
    let work = lines * (circuit.size() + questions.iter().map(|question| question.premises.len() + 4).sum::<usize>());
    let tasks = (work / TASK_WORK).min(lines / block).min(rayon::current_num_threads());
    let mut tallies = if tasks < 2 {
        scan(0..lines)
    } else {
        let parts = (0..tasks).into_par_iter().map(|task| scan(lines * task / tasks..lines * (task + 1) / tasks));
        let merge = |left: Vec<Tally>, right| left.into_iter().zip(right).map(|(a, b)| a.merge(b)).collect();
        parts.reduce_with(merge).unwrap_or_default()
    };
    tallies.iter_mut().zip(questions).for_each(|(tally, question)| tally.trim(question.window));
    tallies
}
