//! A pass over the rows that miss a premise's cell. Each may miss other cells than the next, so they can't be tallied
//! by level, and each gets its likelihood in floating point.
//!
//! A likelihood is a product with a factor for each bit of the row's level and for each premise that it misses. Eight
//! of those are one look-up in a table. All sums run in the order of the rows, within stretches of a fixed length, so
//! the result depends neither on the threads nor on the other questions of the pass.

use std::ops::Range;

use hashbrown::HashMap;
use rayon::prelude::*;

use super::bits::{self, Line};
use super::cells::Plane;
use super::row_bytes::{self, PLANES};
use super::scaled::{Scaled, Sum};
use super::signals::{Literal, Signals};
use super::tally::EXAMPLES;
use super::{Circuit, Question, Weights, block_lines, kernel};
use crate::plugins::interrupt::{Interrupt, Interrupted};

/// The lines that one thread takes at a time.
const STRETCH_LINES: usize = 256;
/// The look-ups between two checks for rows that have become negligible.
const UNCHECKED_TABLES: usize = 8;
/// The classes whose sums lie in an array.
const FEW_CLASSES: usize = 256;

/// What to weigh.
pub struct Weighing {
    /// Its premises hold where their cells are missing, and its `complete` rows are left to a tally.
    pub question: Question,
    /// The rows that have the conclusion's cells.
    pub concludable: Literal,
    /// What each bit of a level multiplies a likelihood by, the lowest first.
    pub level_factors: Vec<Scaled>,
    /// For each premise with gaps, the rows that miss it, and what it multiplies their likelihoods by.
    pub gaps: Vec<(Literal, Scaled)>,
    /// The lowest level of a complete row.
    pub lowest: Option<usize>,
}

impl Weighing {
    /// What a level multiplies a likelihood by.
    pub fn at_level(&self, level: usize) -> Scaled {
        let factors = self.level_factors.iter().enumerate().filter(|(bit, _)| level >> bit & 1 == 1);
        factors.fold(Scaled::ONE, |product, (_, &factor)| (product * factor).normalized())
    }

    /// For each eight factors, the product of every subset.
    fn tables(&self) -> Vec<Table> {
        let factors: Vec<_> = self.level_factors.iter().copied().chain(self.gaps.iter().map(|gap| gap.1)).collect();
        let table = |factors: &[Scaled]| {
            let mut table = [Scaled::ONE; 1 << PLANES];
            for subset in 1..1usize << factors.len() {
                let last = factors[subset.trailing_zeros() as usize];
                table[subset] = (table[subset & (subset - 1)] * last).normalized();
            }
            table
        };
        factors.chunks(PLANES).map(table).collect()
    }
}

type Table = [Scaled; 1 << PLANES];

/// What the rows with gaps say to one [`Weighing`].
#[derive(Default)]
pub struct Likelihoods {
    /// How many such rows there are.
    pub rows: usize,
    /// Classes and parts of their likelihoods, in units of weight.
    pub parts: Vec<(usize, Scaled)>,
    /// Where subsets are listed, the few rows with the greatest likelihoods, each after its logarithm.
    pub heaviest: Vec<(f64, usize)>,
}

impl Likelihoods {
    fn keep_heaviest(&mut self, rows: impl IntoIterator<Item = (f64, usize)>) {
        self.heaviest.extend(rows);
        self.heaviest.sort_by(|one, other| other.0.total_cmp(&one.0));
        self.heaviest.truncate(EXAMPLES);
    }
}

/// The rows of one line that still count, with their likelihoods so far.
#[derive(Default)]
struct Candidates {
    rows: Vec<u16>,
    likelihoods: Vec<Scaled>,
    classes: Vec<usize>,
    bytes: Vec<u8>,
}

impl Candidates {
    fn start(&mut self, mask: Line) {
        self.rows.clear();
        bits::rows(&[mask]).for_each(|row| self.rows.push(row as u16));
        self.likelihoods.clear();
        self.likelihoods.resize(self.rows.len(), Scaled::ONE);
    }

    fn multiply(&mut self, planes: &[Plane<'_>], tables: &[Table], line: usize) {
        for (planes, table) in planes.chunks(PLANES).zip(tables) {
            row_bytes::gather(planes, line, &self.rows, &mut self.bytes);
            for (likelihood, &byte) in self.likelihoods.iter_mut().zip(&self.bytes) {
                *likelihood = *likelihood * table[usize::from(byte)];
            }
        }
    }

    /// No factor is above 1, so a row whose exponent has fallen below the floor stays there.
    fn drop_below(&mut self, floor: i64) {
        let mut kept = 0;
        for at in 0..self.rows.len() {
            let likelihood = self.likelihoods[at].normalized();
            self.likelihoods[kept] = likelihood;
            self.rows[kept] = self.rows[at];
            kept += usize::from(likelihood.exponent() >= floor);
        }
        self.rows.truncate(kept);
        self.likelihoods.truncate(kept);
    }

    fn classify(&mut self, planes: &[Plane<'_>], line: usize) {
        self.classes.clear();
        self.classes.resize(self.rows.len(), 0);
        for (number, planes) in planes.chunks(PLANES).enumerate() {
            row_bytes::gather(planes, line, &self.rows, &mut self.bytes);
            for (class, &byte) in self.classes.iter_mut().zip(&self.bytes) {
                *class |= usize::from(byte) << (number * PLANES);
            }
        }
    }
}

#[derive(Default)]
struct Workspace {
    mask: Vec<Line>,
    levels: Vec<Line>,
    candidates: Candidates,
}

/// One question's sums over one stretch.
struct Weigher<'w> {
    weighing: &'w Weighing,
    tables: &'w [Table],
    /// How many times a level halves a likelihood.
    halvings: f64,
    /// The greatest exponent of a likelihood so far, weights aside.
    best: Option<i64>,
    few: Vec<Sum>,
    many: HashMap<usize, Sum>,
    found: Likelihoods,
}

impl<'w> Weigher<'w> {
    fn new(weighing: &'w Weighing, tables: &'w [Table]) -> Self {
        Self {
            weighing,
            tables,
            halvings: -weighing.at_level(1).log2(),
            best: weighing.lowest.map(|level| weighing.at_level(level).exponent()),
            few: vec![Sum::default(); FEW_CLASSES.min(1 << weighing.question.class.len())],
            many: HashMap::new(),
            found: Likelihoods::default(),
        }
    }

    /// The exponent below which a row is further from the best than the window reaches.
    fn floor(&self) -> Option<i64> {
        let question = &self.weighing.question;
        let best = self.best.filter(|_| question.window < question.premises.len())?;
        Some(best - (question.window as f64 * self.halvings).ceil() as i64 - 1)
    }

    fn add_block(&mut self, signals: &Signals<'_>, weights: &Weights, workspace: &mut Workspace) {
        let Weighing { question, concludable, level_factors, gaps, .. } = self.weighing;
        let Workspace { mask, levels, candidates } = workspace;
        mask.resize(signals.length(), Line::ZEROS);
        question.select_members(signals, weights, mask);
        kernel::conjoin(mask, signals, &[*concludable, !question.complete]);
        let count = kernel::popcount(mask);
        if count == 0 {
            return;
        }
        self.found.rows += count;
        levels.resize(kernel::depth(question.premises.len()) * mask.len(), Line::ZEROS);
        kernel::count_failures(levels, signals, &question.premises);
        if let Some(floor) = self.floor() {
            // Past this level, a row's failures alone take it below the floor.
            kernel::compare(mask, levels, ((2 - floor) as f64 / self.halvings).ceil() as usize, false);
        }
        let plane = |literal: Literal| (signals.lines(literal), literal.is_negated());
        let level_planes = levels.chunks(mask.len()).take(level_factors.len()).map(|lines| (lines, false));
        let planes: Vec<_> = level_planes.chain(gaps.iter().map(|gap| plane(gap.0))).collect();
        let class: Vec<_> = question.class.iter().map(|&bit| plane(bit)).collect();
        for (line, &rows) in mask.iter().enumerate().filter(|(_, rows)| **rows != Line::ZEROS) {
            candidates.start(rows);
            let floor = self.floor().unwrap_or(i64::MIN);
            for (planes, tables) in planes.chunks(UNCHECKED_TABLES * PLANES).zip(self.tables.chunks(UNCHECKED_TABLES)) {
                candidates.multiply(planes, tables, line);
                candidates.drop_below(floor);
            }
            candidates.classify(&class, line);
            self.add_line(candidates, (signals.start + line) * Line::BITS, weights);
        }
    }

    fn add_line(&mut self, candidates: &mut Candidates, first_row: usize, weights: &Weights) {
        let Candidates { rows, likelihoods, classes, .. } = candidates;
        let rows = rows.iter().map(|&row| first_row + usize::from(row));
        self.best = self.best.max(likelihoods.iter().map(|likelihood| likelihood.exponent()).max());
        if !weights.are_equal() {
            for (likelihood, row) in likelihoods.iter_mut().zip(rows.clone()) {
                *likelihood = *likelihood * weights.scaled_units(row);
            }
        }
        for (&likelihood, &class) in likelihoods.iter().zip(&*classes) {
            match self.few.get_mut(class) {
                Some(sum) => sum.add(likelihood),
                None => self.many.entry(class).or_default().add(likelihood),
            }
        }
        if self.weighing.question.lists_subsets {
            self.found.keep_heaviest(likelihoods.iter().map(|likelihood| likelihood.log2()).zip(rows));
        }
    }

    fn finish(mut self) -> Likelihoods {
        let sums = self.few.into_iter().enumerate().chain(self.many);
        self.found.parts = sums.filter_map(|(class, sum)| Some((class, sum.total()?))).collect();
        self.found
    }
}

/// The likelihoods for each of the weighings.
pub fn weigh(
    circuit: &Circuit,
    weights: &Weights,
    weighings: &[Weighing],
    interrupt: &Interrupt<'_>,
) -> Result<Vec<Likelihoods>, Interrupted> {
    let tables: Vec<_> = weighings.iter().map(Weighing::tables).collect();
    let weigh_stretch = |stretch: Range<usize>| {
        let mut weighers: Vec<_> =
            weighings.iter().zip(&tables).map(|(one, tables)| Weigher::new(one, tables)).collect();
        let mut scratch = Vec::new();
        let mut workspace = Workspace::default();
        for block in pieces(stretch, block_lines(circuit)) {
            interrupt.check()?;
            let signals = circuit.evaluate(block, &mut scratch);
            for weigher in &mut weighers {
                weigher.add_block(&signals, weights, &mut workspace);
            }
        }
        Ok(weighers.into_iter().map(Weigher::finish).collect())
    };
    let stretches: Vec<_> = pieces(0..weights.count().div_ceil(Line::BITS), STRETCH_LINES).collect();
    let stretches: Vec<Vec<_>> = stretches.into_par_iter().map(weigh_stretch).collect::<Result<_, Interrupted>>()?;
    let mut all: Vec<_> = weighings.iter().map(|_| Likelihoods::default()).collect();
    for stretch in stretches {
        for (all, found) in all.iter_mut().zip(stretch) {
            all.rows += found.rows;
            all.parts.extend(found.parts);
            all.keep_heaviest(found.heaviest);
        }
    }
    Ok(all)
}

/// A range of lines, cut into pieces of this length.
pub fn pieces(lines: Range<usize>, length: usize) -> impl Iterator<Item = Range<usize>> {
    lines.clone().step_by(length).map(move |start| start..lines.end.min(start + length))
}
