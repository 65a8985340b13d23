//! The inner loops, in portable Rust that compiles to vector instructions.
//!
//! Counts are bit-sliced: plane `k` holds bit `k` of every datum's count, so one instruction adds to
//! hundreds of them. The planes of a block lie end to end, the lowest first.

use std::ops::{BitAnd, BitOr, BitXor, Not};

use bytemuck::Zeroable;

use super::bits::{self, Line, Strip};
use super::signals::{Literal, Signals};

/// The planes of the counts in a strip.
pub const STRIP_PLANES: usize = 4;
pub const GROUP_INPUTS: usize = 8;
/// A counter takes a strip as 16 rows of this many words.
const LANES: usize = Strip::WORDS / 16;

/// Some inputs, each with the word that turns its bits into those to count.
pub type Group<'s> = [(&'s [Strip], u64); GROUP_INPUTS];

/// A count for each datum of a strip.
#[derive(Clone, Copy, Debug, PartialEq, Zeroable)]
pub struct Levels {
    pub planes: [Strip; STRIP_PLANES],
    /// The data whose counts are in the planes. Where all planes are used, it is not written.
    pub kept: Strip,
}

/// A running count of bits, of which only every 16th costs a popcount.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
pub struct Counter {
    planes: [[u64; LANES]; 4],
    sixteens: [u64; LANES],
}

impl Counter {
    pub fn add_whole_strip(&mut self) {
        self.sixteens[0] += 64 * LANES as u64;
    }
}

/// How many inputs one pass over the planes adds.
const GROUP: usize = 16;

#[inline(always)]
pub fn conjoin(mask: &mut [Line], signals: &Signals<'_>, literals: &[Literal]) {
    let input = |literal: Literal| {
        let flip = u64::from(literal.is_negated()).wrapping_neg();
        bits::words(signals.lines(literal)).iter().map(move |word| word ^ flip)
    };
    let (fours, rest) = literals.as_chunks();
    for &[a, b, c, d] in fours {
        let inputs = input(a).zip(input(b)).zip(input(c).zip(input(d)));
        for (kept, ((a, b), (c, d))) in bits::words_mut(mask).iter_mut().zip(inputs) {
            *kept &= a & b & c & d;
        }
    }
    let (twos, rest) = rest.as_chunks();
    for &[a, b] in twos {
        for (kept, (a, b)) in bits::words_mut(mask).iter_mut().zip(input(a).zip(input(b))) {
            *kept &= a & b;
        }
    }
    for &literal in rest {
        for (kept, word) in bits::words_mut(mask).iter_mut().zip(input(literal)) {
            *kept &= word;
        }
    }
}

/// Adds two bits to `sum`, and returns the carry.
#[inline(always)]
fn add<T>(sum: &mut T, first: T, second: T) -> T
where
    T: Copy + BitAnd<Output = T> + BitOr<Output = T> + BitXor<Output = T> + Not<Output = T>,
{
    let odd = first ^ second;
    let carry = odd & *sum | !odd & first;
    *sum = *sum ^ odd;
    carry
}

/// Adds eight inputs to the three lowest bits of a count, as Harley and Seal's popcount does.
#[inline(always)]
fn add_eight([ones, twos, fours]: &mut [Line; 3], inputs: &[(&[Line], u64)], at: usize) -> Line {
    macro_rules! input {
        ($index:literal) => {
            inputs[$index].0[at] ^ Line([inputs[$index].1; 8])
        };
    }
    let pairs = (add(ones, input!(0), input!(1)), add(ones, input!(2), input!(3)));
    let first = add(twos, pairs.0, pairs.1);
    let pairs = (add(ones, input!(4), input!(5)), add(ones, input!(6), input!(7)));
    let second = add(twos, pairs.0, pairs.1);
    add(fours, first, second)
}

#[inline(always)]
pub fn count_failures(planes: &mut [Line], signals: &Signals<'_>, literals: &[Literal]) {
    let length = signals.length();
    planes.fill(Line::ZEROS);
    let (ones, rest) = planes.split_at_mut(length);
    let (twos, rest) = rest.split_at_mut(length);
    let (fours, rest) = rest.split_at_mut(length);
    let (eights, upper) = rest.split_at_mut(length);
    for (number, group) in literals.chunks(GROUP).enumerate() {
        let mut inputs = [(signals.truth(), u64::MAX); GROUP];
        for (input, &literal) in inputs.iter_mut().zip(group) {
            *input = (signals.lines(literal), u64::from(literal.is_negated()).wrapping_sub(1));
        }
        let reached = bits::width((number * GROUP + group.len()) / GROUP);
        for at in 0..length {
            let mut low = [ones[at], twos[at], fours[at]];
            let first = add_eight(&mut low, &inputs[..8], at);
            let second = if group.len() > 8 { add_eight(&mut low, &inputs[8..], at) } else { Line::ZEROS };
            [ones[at], twos[at], fours[at]] = low;
            let mut carry = add(&mut eights[at], first, second);
            for plane in 0..reached {
                carry = add(&mut upper[plane * length + at], carry, Line::ZEROS);
            }
        }
    }
}

#[inline(always)]
pub fn compare(mask: &mut [Line], planes: &[Line], bound: usize, above: bool) {
    let length = mask.len();
    let depth = planes.len() / mask.len();
    let bound = bound.min((1 << depth) - 1);
    for (at, kept) in mask.iter_mut().enumerate() {
        let mut is_above = Line::ZEROS;
        for plane in 0..depth {
            let line = planes[plane * length + at];
            is_above = if bound >> plane & 1 == 1 { line & is_above } else { line | is_above };
        }
        *kept = *kept & (is_above ^ Line::filled(!above));
    }
}

#[inline(always)]
pub fn split(mask: &mut [Line], moved: &mut [Line], plane: &[Line], negated: bool) -> usize {
    let flip = u64::from(negated).wrapping_neg();
    let mut count = 0;
    let outputs = bits::words_mut(mask).iter_mut().zip(bits::words_mut(moved));
    for ((kept, moved), word) in outputs.zip(bits::words(plane)) {
        let taken = *kept & (word ^ flip);
        *kept ^= taken;
        *moved = taken;
        count += taken.count_ones() as usize;
    }
    count
}

#[inline(always)]
pub fn popcount(mask: &[Line]) -> usize {
    bits::words(mask).iter().map(|word| word.count_ones() as usize).sum()
}

/// Starts afresh if there is a `mask`.
#[inline(always)]
fn sum_group<const WIDTH: usize>(levels: &mut Levels, mask: Option<&Strip>, group: &Group<'_>, at: usize) -> bool {
    let mut strips = [(&Strip::ONES, 0); GROUP_INPUTS];
    for (strip, &(strips, flip)) in strips.iter_mut().zip(group) {
        *strip = (&strips[at], flip);
    }
    let Levels { planes, kept } = levels;
    let mut any = 0;
    for word in 0..Strip::WORDS {
        let input = |index: usize| strips[index].0.0[word] ^ strips[index].1;
        let old = |plane: usize| if mask.is_none() && plane < WIDTH { planes[plane].0[word] } else { 0 };
        let [mut ones, mut twos, mut fours, eights] = [old(0), old(1), old(2), old(3)];
        let [a, b, c, d] = [
            add(&mut ones, input(0), input(1)),
            add(&mut ones, input(2), input(3)),
            add(&mut ones, input(4), input(5)),
            add(&mut ones, input(6), input(7)),
        ];
        let first = add(&mut twos, a, b);
        let second = add(&mut twos, c, d);
        let carry = add(&mut fours, first, second);
        let sums = [ones, twos, fours, eights ^ carry];
        for plane in 0..WIDTH {
            planes[plane].0[word] = sums[plane];
        }
        let overflow = match WIDTH {
            0 => input(0) | input(1) | input(2) | input(3) | input(4) | input(5) | input(6) | input(7),
            1 => a | b | c | d,
            2 => first | second,
            3 => carry,
            _ => continue,
        };
        kept.0[word] = mask.unwrap_or(kept).0[word] & !overflow;
        any |= kept.0[word];
    }
    any != 0 || WIDTH == STRIP_PLANES
}

#[inline(always)]
fn sum_group_in(levels: &mut Levels, mask: Option<&Strip>, group: &Group<'_>, at: usize, width: usize) -> bool {
    match width {
        0 => sum_group::<0>(levels, mask, group, at),
        1 => sum_group::<1>(levels, mask, group, at),
        2 => sum_group::<2>(levels, mask, group, at),
        3 => sum_group::<3>(levels, mask, group, at),
        _ => sum_group::<STRIP_PLANES>(levels, mask, group, at),
    }
}

#[inline(always)]
pub fn count_group(levels: &mut Levels, mask: &Strip, group: &Group<'_>, at: usize, width: usize) -> bool {
    sum_group_in(levels, Some(mask), group, at, width)
}

#[inline(always)]
pub fn add_group(levels: &mut Levels, group: &Group<'_>, at: usize, width: usize) -> bool {
    sum_group_in(levels, None, group, at, width)
}

#[inline(always)]
pub fn intersect(common: &mut Strip, one: &Strip, other: &Strip) {
    for word in 0..Strip::WORDS {
        common.0[word] = one.0[word] & other.0[word];
    }
}

/// Two bits, as one of them and whether the other differs.
type Pair = (u64, u64);

/// Adds four bits to `sum`, and returns two carries. In pairs that takes 8 operations, not the 10 of two adders.
#[inline(always)]
fn add_pairs(sum: &mut u64, (first, first_is_odd): Pair, (second, second_is_odd): Pair) -> Pair {
    let mixed = first_is_odd | first ^ *sum;
    let half = first_is_odd ^ *sum;
    *sum = half ^ second_is_odd;
    (mixed ^ half, mixed ^ (second ^ half) & !second_is_odd)
}

#[inline(always)]
fn count_words(counter: &mut Counter, word: impl Fn(usize) -> u64) {
    let Counter { planes: [ones, twos, fours, eights], sixteens } = counter;
    for lane in 0..LANES {
        let mut one = ones[lane];
        let mut two = twos[lane];
        let mut four = fours[lane];
        macro_rules! add_rows {
            (2 from $row:expr) => {{
                let first = word($row * LANES + lane);
                (first, first ^ word(($row + 1) * LANES + lane))
            }};
            (4 from $row:expr) => {
                add_pairs(&mut one, add_rows!(2 from $row), add_rows!(2 from $row + 2))
            };
            (8 from $row:expr) => {
                add_pairs(&mut two, add_rows!(4 from $row), add_rows!(4 from $row + 4))
            };
        }
        let (carry, is_odd) = add_pairs(&mut four, add_rows!(8 from 0), add_rows!(8 from 8));
        sixteens[lane] += u64::from((is_odd & eights[lane] | !is_odd & carry).count_ones());
        ones[lane] = one;
        twos[lane] = two;
        fours[lane] = four;
        eights[lane] ^= is_odd;
    }
}

#[inline(always)]
pub fn count(counter: &mut Counter, strip: &Strip) {
    count_words(counter, |word| strip.0[word]);
}

#[inline(always)]
pub fn count_common(counter: &mut Counter, one: &Strip, other: &Strip) {
    count_words(counter, |word| one.0[word] & other.0[word]);
}

#[inline(always)]
pub fn total(counter: &Counter) -> u64 {
    let ones = |plane: &[u64; LANES]| plane.iter().map(|word| u64::from(word.count_ones())).sum::<u64>();
    counter.planes.iter().rev().fold(counter.sixteens.iter().sum(), |sum: u64, plane| 2 * sum + ones(plane))
}
