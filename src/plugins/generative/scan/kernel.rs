//! The inner loops, each compiled for several instruction sets and chosen at run time.
//!
//! Counts are bit-sliced: plane `k` holds bit `k` of every datum's count, so one instruction adds to
//! hundreds of them. The planes of a block lie end to end, the lowest first.

use super::bits::Line;
use super::circuit::{Literal, Signals};

macro_rules! dispatched {
    ($($(#[$doc:meta])* fn $name:ident($($argument:ident: $type:ty),*) $(-> $result:ty)?;)*) => {$(
        $(#[$doc])*
        #[multiversion::multiversion(targets(
            "x86_64+avx512f+avx512vl+avx512vpopcntdq+popcnt",
            "x86_64+avx2+popcnt",
            "x86_64+sse4.2+popcnt",
        ))]
        pub fn $name($($argument: $type),*) $(-> $result)? {
            portable::$name($($argument),*)
        }
    )*};
}

dispatched! {
    /// Keeps in `mask` the data for which every literal holds.
    fn conjoin(mask: &mut [Line], signals: &Signals<'_>, literals: &[Literal]);
    /// Counts, for each datum, the literals that fail. `planes` has room for the greatest count.
    fn count_failures(planes: &mut [Line], signals: &Signals<'_>, literals: &[Literal]);
    /// Keeps in `mask` the data whose count is at most `bound`, or else those whose count is above it.
    fn compare(mask: &mut [Line], planes: &[Line], bound: usize, above: bool);
    /// Moves the data that are in `plane`, or that are not if it is `negated`, from `mask` to `moved`, and counts them.
    fn split(mask: &mut [Line], moved: &mut [Line], plane: &[Line], negated: bool) -> usize;
    /// How many bits are set.
    fn popcount(mask: &[Line]) -> usize;
}

mod portable {
    use super::super::bits;
    use super::{Line, Literal, Signals};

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
        for &literal in rest {
            for (kept, word) in bits::words_mut(mask).iter_mut().zip(input(literal)) {
                *kept &= word;
            }
        }
    }

    /// Adds two bits to `sum`, and returns the carry.
    #[inline(always)]
    fn add(sum: &mut Line, first: Line, second: Line) -> Line {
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
            let mut inputs = [(signals.lines(Literal::TRUE), u64::MAX); GROUP];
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
        let (length, depth) = (mask.len(), planes.len() / mask.len());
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
        let (flip, mut count) = (u64::from(negated).wrapping_neg(), 0);
        let outputs = bits::words_mut(mask).iter_mut().zip(bits::words_mut(moved));
        for ((kept, moved), word) in outputs.zip(bits::words(plane)) {
            let taken = *kept & (word ^ flip);
            (*kept, *moved) = (*kept ^ taken, taken);
            count += taken.count_ones() as usize;
        }
        count
    }

    #[inline(always)]
    pub fn popcount(mask: &[Line]) -> usize {
        bits::words(mask).iter().map(|word| word.count_ones() as usize).sum()
    }
}

/// How many planes [`count_failures`] needs for this many literals.
pub fn depth(literals: usize) -> usize {
    super::bits::width(literals).max(4)
}

#[cfg(test)]
mod tests {
    use super::super::{Circuit, bits};
    use super::*;

    #[test]
    fn the_chosen_kernels_agree_with_the_portable_ones_and_with_single_bits() {
        const LENGTH: usize = 3;
        const ROWS: usize = LENGTH * Line::BITS;
        let mut random = fastrand::Rng::with_seed(1);
        for count in [0, 1, 7, 8, 9, 15, 16, 17, 31, 32, 33, 100, 300] {
            let mut circuit = Circuit::default();
            let mut failures = vec![0; ROWS];
            let mut literals = Vec::new();
            for _ in 0..count {
                let (cells, negated): (Vec<_>, _) =
                    ((0..ROWS).map(|row| random.usize(..ROWS) < row).collect(), random.u8(..8) == 0);
                literals.push(circuit.dense(&bits::pack(&cells, |&cell| cell)).negated_if(negated));
                failures.iter_mut().zip(cells).for_each(|(sum, cell)| *sum += usize::from(cell == negated));
            }
            let mut scratch = Vec::new();
            let signals = circuit.evaluate(0..LENGTH, &mut scratch);
            let expected = |test: &dyn Fn(usize) -> bool| bits::pack(&failures, |&sum| test(sum)).to_vec();
            let bound = count / 2;
            macro_rules! check {
                ($($kernels:ident),*) => {$(
                    let mut mask = vec![Line::ONES; LENGTH];
                    $kernels::conjoin(&mut mask, &signals, &literals);
                    assert_eq!(mask, expected(&|sum| sum == 0));
                    let mut planes = vec![Line::ONES; LENGTH * depth(count)];
                    $kernels::count_failures(&mut planes, &signals, &literals);
                    for (bit, plane) in planes.chunks(LENGTH).enumerate() {
                        assert_eq!(plane, expected(&|sum| sum >> bit & 1 == 1));
                    }
                    for above in [true, false] {
                        mask.fill(Line::ONES);
                        $kernels::compare(&mut mask, &planes, bound, above);
                        assert_eq!(mask, expected(&|sum| (sum > bound) == above));
                    }
                    let mut moved = vec![Line::ONES; LENGTH];
                    let even = $kernels::split(&mut mask, &mut moved, &planes[..LENGTH], true);
                    assert_eq!(moved, expected(&|sum| sum <= bound && sum % 2 == 0));
                    assert_eq!(mask, expected(&|sum| sum <= bound && sum % 2 == 1));
                    assert_eq!([even, $kernels::popcount(&mask)], [&moved, &mask].map(|lines| bits::rows(lines).count()));
                )*};
            }
            use super::super::kernel as chosen;
            check!(portable, chosen);
        }
    }
}
