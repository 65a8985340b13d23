//! The weight of the data at each level and in each class.

use std::cmp::Ordering;

use belfrog::Number;
use bytemuck::Zeroable;
use hashbrown::{HashMap, HashSet};
use smallvec::SmallVec;

use super::bits::{self, Line, Strip};
use super::cells::{Plane, Sorter, add_to};
use super::histogram::{Histogram, Room};
use super::signals::{Literal, Signals};
use super::{Question, Weights, kernel};
use crate::plugins::generative::limits::MAX_FORMULA_INSTANCES;

pub const EXAMPLES: usize = 5;

/// What the data say to one [`Question`].
#[derive(Default)]
pub struct Tally {
    /// The fewest premises that a datum fails, if any datum counts.
    pub lowest: Option<usize>,
    /// Units of weight, by class and level.
    pub cells: HashMap<(usize, usize), Number>,
    /// How many data lack a cell that the question needs.
    pub left_out: usize,
    /// Each choice of premises that a datum at the lowest level fails. It stops growing past the limit.
    pub failed: HashSet<Box<[u32]>>,
    /// The first few data at the lowest level, where subsets are listed.
    pub examples: Vec<usize>,
    /// Counts that are not yet among the cells.
    histogram: Option<Histogram>,
}

#[derive(Default)]
pub struct Workspace {
    /// Whether `levels` is of this block and these premises.
    pub has_levels: bool,
    levels: Vec<Line>,
    masks: Vec<Line>,
    room: Option<Box<Room>>,
}

/// The lowest level of the data in `mask`, if it is below the lowest so far.
fn lower(mask: &[Line], levels: &[Line], so_far: Option<usize>, spare: &mut [Line]) -> Option<usize> {
    let bound = so_far.unwrap_or(usize::MAX).checked_sub(1)?;
    let (best, zeros) = spare[..2 * mask.len()].split_at_mut(mask.len());
    best.copy_from_slice(mask);
    kernel::compare(best, levels, bound, false);
    if kernel::popcount(best) == 0 {
        return None;
    }
    let descend = |level, plane| {
        let has_zeros = kernel::split(best, zeros, plane, true) > 0;
        if has_zeros {
            best.copy_from_slice(zeros);
        }
        level << 1 | usize::from(!has_zeros)
    };
    Some(levels.chunks(mask.len()).rev().fold(0, descend))
}

impl Tally {
    pub fn add_block(
        &mut self,
        question: &Question,
        signals: &Signals<'_>,
        first_row: usize,
        weights: &Weights,
        workspace: &mut Workspace,
    ) {
        let length = signals.length();
        let depth = kernel::depth(question.premises.len());
        let Workspace { has_levels, levels, masks, room } = workspace;
        masks.resize(masks.len().max((depth + question.class.len() + 2) * length), Line::ZEROS);
        let (mask, spare) = masks.split_at_mut(length);
        let ceiling = |lowest: Option<usize>| match lowest {
            _ if question.is_strict => 0,
            None => usize::MAX,
            Some(lowest) => lowest.saturating_add(question.window),
        };
        let has_strips = weights.are_equal() && length.is_multiple_of(Strip::LINES);
        if has_strips && self.histogram.is_none() {
            self.histogram = Histogram::new(question, ceiling(self.lowest));
        }
        let has_histogram = has_strips && self.histogram.is_some();
        let takes_all = has_histogram && question.takes_all(first_row..first_row + length * Line::BITS, weights);
        if !takes_all {
            self.select(question, signals, weights, mask, &mut spare[..length]);
        }
        if has_strips && let Some(histogram) = &mut self.histogram {
            let room = room.get_or_insert_with(|| Box::new(Room::zeroed()));
            return histogram.add_block(question, signals, (!takes_all).then_some(mask), room);
        }

        let needs_levels = ceiling(self.lowest) > 0;
        if needs_levels {
            if !std::mem::replace(has_levels, true) {
                levels.resize(depth * length, Line::ZEROS);
                kernel::count_failures(levels, signals, &question.premises);
            }
            if ceiling(self.lowest) < question.premises.len() {
                kernel::compare(mask, levels, ceiling(self.lowest), false);
            }
        } else {
            kernel::conjoin(mask, signals, &question.premises);
        }
        let mut count = kernel::popcount(mask);
        if count == 0 {
            return;
        }
        let before = self.lowest;
        self.lowest = if needs_levels { lower(mask, levels, before, spare).or(before) } else { Some(0) };
        if self.lowest != before {
            self.failed.clear();
            self.examples.clear();
            if needs_levels {
                kernel::compare(mask, levels, ceiling(self.lowest), false);
                count = kernel::popcount(mask);
            }
        }
        if question.lists_subsets {
            self.note_examples(bits::rows(mask).take(EXAMPLES).map(|row| first_row + row));
            return self.list_subsets(mask, signals, &question.premises);
        }
        let mut planes: SmallVec<[Plane<'_>; 16]> = SmallVec::new();
        if needs_levels && question.window > 0 {
            let used = bits::width(ceiling(self.lowest).min(question.premises.len()));
            planes.extend(levels.chunks(length).take(used).rev().map(|plane| (plane, false)));
        }
        let key = if planes.is_empty() { self.lowest.unwrap_or(0) } else { 0 };
        planes.extend(question.class.iter().rev().map(|&bit| (signals.lines(bit), bit.is_negated())));
        let mut sorter = Sorter { cells: &mut self.cells, weights, first_row, class_bits: question.class.len() };
        sorter.sort(mask, count, key, &planes, spare);
    }

    /// Moves the histogram into the cells. The next one counts fewer levels, if this one has found a lower one.
    pub fn flush_histogram(&mut self, question: &Question) {
        let Some(histogram) = self.histogram.take() else { return };
        for (cell @ (_, level), count) in histogram.cells(question) {
            self.lowest = Some(self.lowest.map_or(level, |lowest| lowest.min(level)));
            add_to(&mut self.cells, cell, count.into());
        }
    }

    /// Sets `mask` to the data that the question is about.
    fn select(
        &mut self,
        question: &Question,
        signals: &Signals<'_>,
        weights: &Weights,
        mask: &mut [Line],
        spare: &mut [Line],
    ) {
        question.select_members(signals, weights, mask);
        if question.complete != Literal::TRUE {
            self.left_out +=
                kernel::split(mask, spare, signals.lines(question.complete), !question.complete.is_negated());
        }
    }

    /// Takes one datum at a time from `mask`, along with those of its line that fail the same premises.
    fn list_subsets(&mut self, mask: &[Line], signals: &Signals<'_>, premises: &[Literal]) {
        for (at, &line) in mask.iter().enumerate() {
            let mut left = line;
            while self.failed.len() <= MAX_FORMULA_INSTANCES {
                let Some(row) = bits::rows(&[left]).next() else { break };
                let mut alike = left;
                let mut failed = Vec::new();
                for (index, &premise) in (0..).zip(premises) {
                    let line = signals.lines(premise)[at];
                    let bit = bits::get(&[line], row);
                    alike = alike & (line ^ Line::filled(!bit));
                    if bit == premise.is_negated() {
                        failed.push(index);
                    }
                }
                left = left ^ alike;
                self.failed.insert(failed.into());
            }
        }
    }

    fn note_examples(&mut self, rows: impl IntoIterator<Item = usize>) {
        self.examples.extend(rows);
        self.examples.sort_unstable();
        self.examples.truncate(EXAMPLES);
    }

    pub fn merge(mut self, other: Self) -> Self {
        match self.lowest.unwrap_or(usize::MAX).cmp(&other.lowest.unwrap_or(usize::MAX)) {
            Ordering::Less => {}
            Ordering::Equal => {
                self.failed.extend(other.failed);
                self.note_examples(other.examples);
            }
            Ordering::Greater => {
                self.lowest = other.lowest;
                self.failed = other.failed;
                self.examples = other.examples;
            }
        }
        for (cell, units) in other.cells {
            add_to(&mut self.cells, cell, units);
        }
        self.left_out += other.left_out;
        self
    }

    /// Drops the levels past the window, which are counted only in part.
    pub fn trim(&mut self, window: usize) {
        let lowest = self.lowest.unwrap_or(0);
        self.cells.retain(|&(_, level), _| level - lowest <= window);
    }
}
