//! One pass over the data, for any number of questions.
//!
//! Every answer follows from a [`Tally`]: the weight of the data at each level, which is the number of
//! premises that they fail, and in each class, which is what they say of the conclusion. The pass goes a
//! block at a time, so that all questions find the block in the processor's cache.
//!
//! Rows that miss a premise's cell have no one level. `likelihoods` and `patterns` are the passes for those.

pub mod bits;
mod cells;
mod circuit;
mod histogram;
mod kernel;
mod likelihoods;
mod loops;
mod patterns;
mod row_bytes;
mod scaled;
mod signals;
mod tally;
mod weights;

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};

use self::bits::{Line, Strip};
pub use self::cells::add_to;
pub use self::circuit::Circuit;
pub use self::likelihoods::{Likelihoods, Weighing, weigh};
pub use self::patterns::{Pattern, Patterns, patterns};
pub use self::scaled::{Scaled, Sum};
pub use self::signals::Literal;
use self::signals::Signals;
pub use self::tally::Tally;
use self::tally::Workspace;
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
    /// A question about all data, and just the closest of them.
    pub fn new(premises: Vec<Literal>, class: Vec<Literal>) -> Self {
        Self {
            premises,
            class,
            members: Literal::TRUE,
            complete: Literal::TRUE,
            excluded: Vec::new(),
            is_strict: false,
            window: 0,
            lists_subsets: false,
        }
    }

    /// Sets `mask` to the data of a block that count, be they complete or not.
    fn select_members(&self, signals: &Signals<'_>, weights: &Weights, mask: &mut [Line]) {
        mask.fill(Line::ONES);
        if self.members != Literal::TRUE {
            kernel::conjoin(mask, signals, &[self.members]);
        }
        let first_row = signals.start * Line::BITS;
        let room = mask.len() * Line::BITS;
        if weights.count() < first_row + room {
            bits::truncate(mask, weights.count() - first_row);
        }
        for row in self.excluded.iter().filter_map(|row| row.checked_sub(first_row)).filter(|&row| row < room) {
            bits::set(mask, row, false);
        }
    }

    /// Whether all of these rows are data that count.
    fn takes_all(&self, rows: Range<usize>, weights: &Weights) -> bool {
        [self.members, self.complete] == [Literal::TRUE; 2]
            && rows.end <= weights.count()
            && !self.excluded.iter().any(|row| rows.contains(row))
    }
}

fn block_lines(circuit: &Circuit) -> usize {
    let lines = (CACHED_LINES / circuit.nodes()).clamp(1, MAX_BLOCK_LINES);
    if lines > 2 * Strip::LINES { lines - lines % Strip::LINES } else { lines }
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

/// One pass, cut into blocks.
struct Scan<'p> {
    circuit: &'p Circuit,
    weights: &'p Weights,
    questions: &'p [&'p Question],
    /// For each question, whether it has the premises of the one before it.
    repeats: Vec<bool>,
    lines: usize,
    block_lines: usize,
    /// How many blocks go between two checks for an interrupt.
    unchecked_blocks: usize,
    /// One for each thread that takes part.
    shares: Vec<Share>,
}

impl<'p> Scan<'p> {
    fn new(circuit: &'p Circuit, weights: &'p Weights, questions: &'p [&'p Question]) -> Self {
        let lines = weights.count().div_ceil(Line::BITS);
        let block_lines = block_lines(circuit);
        let repeats = |at: usize| at > 0 && questions[at - 1].premises == questions[at].premises;
        let line_work = circuit.size() + questions.iter().map(|question| question.premises.len() + 4).sum::<usize>();
        let blocks = lines.div_ceil(block_lines);
        let tasks = match (lines * line_work / TASK_WORK).min(blocks) {
            ..2 => 1,
            tasks => tasks.min(rayon::current_num_threads()),
        };
        let share = |task: usize| Share { next: (blocks * task / tasks).into(), end: blocks * (task + 1) / tasks };
        Self {
            circuit,
            weights,
            questions,
            repeats: (0..questions.len()).map(repeats).collect(),
            lines,
            block_lines,
            unchecked_blocks: UNCHECKED_WORK.div_ceil(block_lines * line_work),
            shares: (0..tasks).map(share).collect(),
        }
    }

    /// Tallies one thread's share, and then helps with the others', so that none waits for a thread that woke late.
    fn tally(&self, task: usize, interrupt: &Interrupt<'_>) -> Vec<Tally> {
        let mut tallies: Vec<_> = self.questions.iter().map(|_| Tally::default()).collect();
        let mut scratch = Vec::new();
        let mut workspace = Workspace::default();
        let shares = self.shares[task..].iter().chain(&self.shares[..task]);
        let blocks = shares.flat_map(|share| std::iter::from_fn(|| share.take()));
        for (done, block) in (1usize..).zip(blocks) {
            let start = block * self.block_lines;
            let signals = self.circuit.evaluate(start..self.lines.min(start + self.block_lines), &mut scratch);
            for ((tally, question), &repeats) in tallies.iter_mut().zip(self.questions).zip(&self.repeats) {
                workspace.has_levels &= repeats;
                tally.add_block(question, &signals, start * Line::BITS, self.weights, &mut workspace);
                if done.is_power_of_two() {
                    tally.flush_histogram(question);
                }
            }
            if done.is_multiple_of(self.unchecked_blocks) && interrupt.check().is_err() {
                break;
            }
        }
        for (tally, question) in tallies.iter_mut().zip(self.questions) {
            tally.flush_histogram(question);
        }
        tallies
    }
}

/// A tally for each question. It does not depend on the number of threads.
pub fn run(
    circuit: &Circuit,
    weights: &Weights,
    questions: &[&Question],
    interrupt: &Interrupt<'_>,
) -> Result<Vec<Tally>, Interrupted> {
    let scan = &Scan::new(circuit, weights, questions);
    let mut helped: Vec<_> = (1..scan.shares.len()).map(|_| Vec::new()).collect();
    let mut tallies = if helped.is_empty() {
        scan.tally(0, interrupt)
    } else {
        rayon::in_place_scope(|scope| {
            for (task, tallies) in (1..).zip(&mut helped) {
                scope.spawn(move |_| *tallies = scan.tally(task, interrupt));
            }
            scan.tally(0, interrupt)
        })
    };
    interrupt.so_far()?;
    for others in helped {
        tallies = tallies.into_iter().zip(others).map(|(own, other)| own.merge(other)).collect();
    }
    for (tally, question) in tallies.iter_mut().zip(questions) {
        tally.trim(question.window);
    }
    Ok(tallies)
}
