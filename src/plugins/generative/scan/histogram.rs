//! Tallying data of equal weight, where there are few premises and few cells to fill.
//!
//! A datum's key is its level and then its class. For each key, a counter takes the data that have at least that
//! key's bits, which costs less than sorting them apart, and the exact counts follow by subtraction at the end.
//! All of it is done a strip at a time, so the counting hides the wait for the next strip.

use bytemuck::Zeroable;
use smallvec::SmallVec;

use super::bits::{self, Line, Strip};
use super::loops::{Counter, GROUP_INPUTS, Levels, STRIP_PLANES};
use super::signals::Signals;
use super::{Question, kernel};

const MAX_PREMISES: usize = (1 << STRIP_PLANES) - 1;
/// A key's bits are split in two halves, each with at most this many values.
const HALF: usize = 8;
const MAX_KEYS: usize = HALF * HALF;

/// The data of a strip that are in a set, unless all are.
type Part<'s> = Option<&'s Strip>;

pub struct Histogram {
    /// The bits of the levels that are counted. Data at a level that needs more are left out.
    level_bits: usize,
    class_bits: usize,
    counters: Vec<Counter>,
}

/// The strips that a histogram works in.
#[derive(Clone, Copy, Zeroable)]
pub struct Room {
    levels: Levels,
    products: [[Strip; HALF]; 2],
}

/// For each subset of the planes, by number, the data of `whole` that are in all of them.
#[inline]
fn intersect<'s>(parts: &mut [Part<'s>], whole: Part<'s>, planes: impl Fn(usize) -> &'s Strip, room: &'s mut [Strip]) {
    parts[0] = whole;
    for (subset, product) in (1..parts.len()).zip(room) {
        let plane = planes(subset.trailing_zeros() as usize);
        parts[subset] = Some(match parts[subset & (subset - 1)] {
            None => plane,
            Some(others) => {
                kernel::intersect(product, others, plane);
                product
            }
        });
    }
}

impl Histogram {
    /// A histogram of every level up to `ceiling`, if that is the quicker way to tally them.
    pub fn new(question: &Question, ceiling: usize) -> Option<Self> {
        let premises = question.premises.len();
        let class_bits = question.class.len();
        if question.lists_subsets || premises > MAX_PREMISES || class_bits >= bits::width(MAX_KEYS) {
            return None;
        }
        let level_bits = bits::width(ceiling.min(premises));
        let keys = (premises + 1).min(1 << level_bits) << class_bits;
        (keys <= MAX_KEYS).then(|| Self { level_bits, class_bits, counters: vec![Counter::default(); keys] })
    }

    /// Counts the data of a block of whole strips that are in `mask`, or else all of them.
    pub fn add_block(&mut self, question: &Question, signals: &Signals<'_>, mask: Option<&[Line]>, room: &mut Room) {
        let mut inputs = [(bits::strips(signals.truth()), u64::MAX); 2 * GROUP_INPUTS];
        for (input, &premise) in inputs.iter_mut().zip(&question.premises) {
            *input = (bits::strips(signals.lines(premise)), u64::from(premise.is_negated()).wrapping_sub(1));
        }
        let (groups, _) = inputs.as_chunks();
        let class: SmallVec<[_; 6]> = question.class.iter().map(|&bit| bits::strips(signals.lines(bit))).collect();
        let class = class.as_slice();
        let keys = self.counters.len();
        let key_bits = self.class_bits + self.level_bits;
        let low_bits = (key_bits / 2).max(1).min(key_bits);
        let cuts_levels = question.premises.len() >> self.level_bits > 0;
        let Room { levels, products: [low_room, high_room] } = room;
        for at in 0..signals.length() / Strip::LINES {
            let mask = mask.map(|mask| &bits::strips(mask)[at]);
            if !kernel::count_group(levels, mask.unwrap_or(&Strip::ONES), &groups[0], at, self.level_bits)
                || question.premises.len() > GROUP_INPUTS && !kernel::add_group(levels, &groups[1], at, self.level_bits)
            {
                continue;
            }
            let whole = if cuts_levels { Some(&levels.kept) } else { mask };
            let plane = |bit: usize| class.get(bit).map_or_else(|| &levels.planes[bit - class.len()], |bit| &bit[at]);
            let [mut lows, mut highs] = [[None; HALF]; 2];
            intersect(&mut lows[..1 << low_bits], None, plane, low_room);
            intersect(&mut highs[..keys.div_ceil(1 << low_bits)], whole, |bit| plane(low_bits + bit), high_room);
            for (counters, &high) in self.counters.chunks_mut(1 << low_bits).zip(&highs) {
                match high {
                    None => counters[0].add_whole_strip(),
                    Some(high) => kernel::count(&mut counters[0], high),
                }
                for (counter, low) in counters[1..].iter_mut().zip(lows[1..].iter().flatten()) {
                    match high {
                        None => kernel::count(counter, low),
                        Some(high) => kernel::count_common(counter, high, low),
                    }
                }
            }
        }
    }

    /// The class, the level and the number of the data in each cell that has any.
    pub fn cells(self, question: &Question) -> impl Iterator<Item = ((usize, usize), u64)> + use<> {
        let mut counts: Vec<u64> = self.counters.iter().map(kernel::total).collect();
        for bit in (0..self.class_bits + self.level_bits).map(|bit| 1 << bit) {
            for key in (0..counts.len()).filter(|key| key & bit != 0) {
                counts[key ^ bit] -= counts[key];
            }
        }
        let negated = question.class.iter().rev().fold(0, |bits, bit| bits << 1 | usize::from(bit.is_negated()));
        let cell = move |key: usize| (key & ((1 << self.class_bits) - 1) ^ negated, key >> self.class_bits);
        counts.into_iter().enumerate().filter(|&(_, count)| count > 0).map(move |(key, count)| (cell(key), count))
    }
}
