//! The inner loops, each compiled for several instruction sets and chosen at run time.

use super::bits::{Line, Strip};
use super::loops::{self, Counter, Group, Levels};
use super::signals::{Literal, Signals};

macro_rules! dispatched {
    ($($(#[$doc:meta])* fn $name:ident($($argument:ident: $type:ty),*) $(-> $result:ty)?;)*) => {$(
        $(#[$doc])*
        #[multiversion::multiversion(targets(
            "x86_64+avx512f+avx512vl+avx512vpopcntdq+popcnt",
            "x86_64+avx2+popcnt",
            "x86_64+sse4.2+popcnt",
        ))]
        pub fn $name($($argument: $type),*) $(-> $result)? {
            loops::$name($($argument),*)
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

    /// Counts, for each datum of the strip number `at`, the inputs that are set, in `width` bits. Keeps the data of
    /// `mask` whose count fits, and says whether there are any.
    fn count_group(levels: &mut Levels, mask: &Strip, group: &Group<'_>, at: usize, width: usize) -> bool;
    /// Adds to such counts.
    fn add_group(levels: &mut Levels, group: &Group<'_>, at: usize, width: usize) -> bool;
    fn intersect(common: &mut Strip, one: &Strip, other: &Strip);
    fn count(counter: &mut Counter, strip: &Strip);
    fn count_common(counter: &mut Counter, one: &Strip, other: &Strip);
    fn total(counter: &Counter) -> u64;
}

/// How many planes [`count_failures`] needs for this many literals.
pub fn depth(literals: usize) -> usize {
    super::bits::width(literals).max(4)
}

#[cfg(test)]
mod tests {
    use bytemuck::Zeroable;

    use super::super::loops::STRIP_PLANES;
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
                for (sum, cell) in failures.iter_mut().zip(cells) {
                    *sum += usize::from(cell == negated);
                }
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
            check!(loops, chosen);
        }
    }

    #[test]
    fn the_chosen_kernels_for_strips_agree_with_the_portable_ones() {
        let mut random = fastrand::Rng::with_seed(2);
        let strips: Vec<_> = (0..16).map(|_| Strip(std::array::from_fn(|_| random.u64(..)))).collect();
        let group = |from: usize| std::array::from_fn(|at| (&strips[from + at..], [0, u64::MAX][at % 2]));
        macro_rules! results {
            ($kernels:ident, $width:expr) => {{
                let mut levels = Levels::zeroed();
                let mut common = Strip::ONES;
                $kernels::count_group(&mut levels, &strips[0], &group(0), 1, $width);
                $kernels::add_group(&mut levels, &group(8), 0, $width);
                let kept = levels.kept;
                $kernels::intersect(&mut common, &kept, &strips[1]);
                let mut counter = Counter::default();
                $kernels::count(&mut counter, &common);
                $kernels::count_common(&mut counter, &kept, &strips[1]);
                assert_eq!($kernels::total(&counter), 2 * bits::rows(bytemuck::cast_slice(&[common])).count() as u64);
                (levels, common)
            }};
        }
        use super::super::kernel as chosen;
        for width in 0..=STRIP_PLANES {
            assert_eq!(results!(loops, width), results!(chosen, width));
        }
    }
}
