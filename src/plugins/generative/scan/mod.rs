//! One pass over the data, for any number of questions.
//!
//! Every answer follows from a [`Tally`]: the weight of the data at each level, which is the number of
//! premises that they fail, and in each class, which is what they say of the conclusion. The pass goes a
//! block at a time, so that all questions find the block in the processor's cache.

pub mod bits;
mod circuit;
mod histogram;
mod kernel;
mod tally;
mod weights;

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};

use self::bits::{Line, Strip};
pub use self::circuit::{Circuit, Literal};
use self::tally::Workspace;
pub use self::tally::{Tally, add_to};
pub use self::weights::Weights;
use crate::plugins::interrupt::{Interrupt, Interrupted};

/// How many lines of all nodes together a block should have, to stay in the second-level cache.
const CACHED_LINES: usize = 8192;
const MAX_BLOCK_LINES: usize = 64;
/// The operations on lines that are worth waking a thread for.
const TASK_WORK: usize = 40_000;
/// The operations on lines between two checks for an interrupt.
const UNCHECKED_WORK: usize = 100_000;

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

impl Question {
    /// Whether all of these rows are data that count.
    fn takes_all(&self, rows: Range<usize>, weights: &Weights) -> bool {
        [self.members, self.complete] == [Literal::TRUE; 2]
            && rows.end <= weights.count()
            && !self.excluded.iter().any(|row| rows.contains(row))
    }
}

/// The blocks that one thread starts on. Each has its own cache line.
#[repr(align(64))]
struct Share {
    next: AtomicUsize,
    end: usize,
}

impl Share {
    fn take(&self) -> Option<usize> {
        Some(self.next.fetch_add(1, Ordering::Relaxed)).filter(|&block| block < self.end)
    }
}

/// A tally for each question. It does not depend on the number of threads.
pub fn run(
    circuit: &Circuit,
    weights: &Weights,
    questions: &[&Question],
    interrupt: &Interrupt<'_>,
) -> Result<Vec<Tally>, Interrupted> {
    let lines = weights.count().div_ceil(Line::BITS);
    let mut block = (CACHED_LINES / circuit.nodes()).clamp(1, MAX_BLOCK_LINES);
    if block > 2 * Strip::LINES {
        block -= block % Strip::LINES;
    }
    let repeats: Vec<_> =
        (0..questions.len()).map(|at| at > 0 && questions[at - 1].premises == questions[at].premises).collect();
    let line_work = circuit.size() + questions.iter().map(|question| question.premises.len() + 4).sum::<usize>();
    let (blocks, unchecked) = (lines.div_ceil(block), UNCHECKED_WORK.div_ceil(block * line_work));
    let tasks = match (lines * line_work / TASK_WORK).min(blocks) {
        ..2 => 1,
        tasks => tasks.min(rayon::current_num_threads()),
    };
    let share = |task: usize| Share { next: (blocks * task / tasks).into(), end: blocks * (task + 1) / tasks };
    let shares: Vec<_> = (0..tasks).map(share).collect();
    // A thread that is done with its share helps with the others', so none waits for one that woke late.
    let scan = |task: usize| {
        let mut tallies: Vec<_> = questions.iter().map(|_| Tally::default()).collect();
        let (mut scratch, mut workspace) = (Vec::new(), Workspace::default());
        let taken = shares[task..].iter().chain(&shares[..task]).flat_map(|share| std::iter::from_fn(|| share.take()));
        for (done, start) in (1usize..).zip(taken.map(|number| number * block)) {
            let signals = circuit.evaluate(start..lines.min(start + block), &mut scratch);
            for ((tally, question), &repeats) in tallies.iter_mut().zip(questions).zip(&repeats) {
                workspace.has_levels &= repeats;
                tally.add_block(question, &signals, start * Line::BITS, weights, &mut workspace);
                if done.is_power_of_two() {
                    tally.settle(question);
                }
            }
            if done.is_multiple_of(unchecked) && interrupt.check().is_err() {
                break;
            }
        }
        tallies.iter_mut().zip(questions).for_each(|(tally, question)| tally.settle(question));
        tallies
    };
    let mut helped: Vec<_> = (1..tasks).map(|_| Vec::new()).collect();
    let own = match tasks {
        1 => scan(0),
        _ => rayon::in_place_scope(|scope| {
            (1..).zip(&mut helped).for_each(|(task, tallies)| scope.spawn(move |_| *tallies = scan(task)));
            scan(0)
        }),
    };
    interrupt.so_far()?;
    let merge = |left: Vec<Tally>, right| left.into_iter().zip(right).map(|(a, b)| a.merge(b)).collect();
    let mut tallies = helped.into_iter().fold(own, merge);
    tallies.iter_mut().zip(questions).for_each(|(tally, question)| tally.trim(question.window));
    Ok(tallies)
}
