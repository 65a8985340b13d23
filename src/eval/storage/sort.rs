//! A radix sort that looks only at the bits in which the rows differ.

use super::row::Row;

const MOST_DIGIT_BITS: u32 = 12;
/// Past this many passes, comparing is faster.
const MOST_PASSES: usize = 8;
/// A pass pays for its counters from this many rows on.
const ROWS_PER_PASS: usize = 512;

/// Some bits of one column.
#[derive(Clone, Copy)]
struct Digit {
    column: usize,
    shift: u32,
    mask: u32,
}

impl Digit {
    #[inline]
    fn of(self, row: &impl Row) -> usize {
        (row.column(self.column) >> self.shift & self.mask) as usize % (1 << MOST_DIGIT_BITS)
    }
}

/// Sorts the rows, moves one of each to the front, and returns how many those are.
pub(super) fn sort_distinct<R: Row>(rows: &mut [R]) -> usize {
    if !rows.is_sorted() {
        let digits = if rows.len() >= ROWS_PER_PASS { digits(rows) } else { Vec::new() };
        if (1..=MOST_PASSES).contains(&digits.len()) && rows.len() >= ROWS_PER_PASS * digits.len() {
            radix_sort(rows, &digits);
        } else {
            rows.sort_unstable();
        }
    }
    keep_distinct(rows)
}

fn radix_sort<R: Row>(rows: &mut [R], digits: &[Digit]) {
    let mut spare = vec![R::default(); rows.len()];
    for pair in digits.chunks(2) {
        scatter(rows, &mut spare, pair[0]);
        match pair.get(1) {
            Some(&digit) => scatter(&spare, rows, digit),
            None => rows.clone_from_slice(&spare),
        }
    }
}

/// Moves one of each of the sorted rows to the front, and returns how many those are.
pub(super) fn keep_distinct<R: Row>(rows: &mut [R]) -> usize {
    let Some(mut previous) = rows.first().cloned() else { return 0 };
    let mut kept = 1;
    for position in 1..rows.len() {
        // Writing first and counting after leaves no branch to mispredict.
        let row = rows[position].clone();
        rows[kept].clone_from(&row);
        kept += usize::from(row != previous);
        previous = row;
    }
    kept
}

/// Digits that cover every bit which varies, the least significant first.
fn digits<R: Row>(rows: &[R]) -> Vec<Digit> {
    let mut digits = Vec::new();
    for column in (0..R::NARROW_WIDTH).rev() {
        let first = rows[0].column(column);
        let mut varying = rows.iter().fold(0, |varying, row| varying | row.column(column) ^ first);
        while varying != 0 {
            let shift = varying.trailing_zeros();
            // The tag bits lie far above the others, and should not widen their digits.
            let payload = if shift < 30 { varying << 2 >> 2 } else { varying };
            let span = payload.ilog2() + 1 - shift;
            let mask = (1 << span.div_ceil(span.div_ceil(MOST_DIGIT_BITS))) - 1;
            digits.push(Digit { column, shift, mask });
            varying &= !(mask << shift);
        }
    }
    digits
}

fn scatter<R: Row>(from: &[R], to: &mut [R], digit: Digit) {
    let mut next = [0u32; 1 << MOST_DIGIT_BITS];
    from.iter().for_each(|row| next[digit.of(row)] += 1);
    let mut start = 0;
    for count in &mut next[..=digit.mask as usize] {
        start += std::mem::replace(count, start);
    }
    for row in from {
        let slot = &mut next[digit.of(row)];
        to[*slot as usize].clone_from(row);
        *slot += 1;
    }
}

#[cfg(test)]
mod tests {
    use super::super::row::Triple;
    use super::*;
    use crate::term::TermId;

    fn check<R: Row>(width: usize) {
        let mut random = fastrand::Rng::with_seed(7);
        for mask in [0, 0x1e, 0xfffe, 0x4000_0fff, 0xc01f_fffe, u32::MAX] {
            for count in [0, 1, 100, 20_000] {
                let cells: Vec<TermId> = (0..count * width).map(|_| TermId(random.u32(..) & mask)).collect();
                let mut rows = Vec::new();
                R::pack_all(&cells, width, &mut rows);
                let kept = sort_distinct(&mut rows);
                rows.truncate(kept);
                let sorted: Vec<Vec<_>> =
                    rows.iter().map(|row| (0..width).map(|at| TermId(row.column(at))).collect()).collect();
                let expected: std::collections::BTreeSet<_> = cells.chunks(width).map(<[_]>::to_vec).collect();
                assert!(sorted.iter().eq(&expected), "width {width}, mask {mask:x}, {count} rows");
            }
        }
    }

    #[test]
    fn every_row_type_sorts_as_its_columns_do() {
        check::<u32>(1);
        check::<u64>(2);
        check::<Triple>(3);
        check::<u128>(4);
        check::<[u32; 8]>(6);
        check::<Box<[u32]>>(11);
    }
}
