//! A radix sort that looks only at the bits in which the rows differ.

use rayon::prelude::*;

use super::merge::{close_gaps, keep_distinct};
use super::row::Row;
use super::threads::pieces;

const MOST_DIGIT_BITS: u32 = 12;
/// Past this many passes, comparing is faster.
const MOST_PASSES: usize = 8;
/// A pass pays for its counters from this many rows on.
const ROWS_PER_PASS: usize = 512;

/// More rows than this are first split by their highest bits, into parts that fit the processor's cache.
pub(super) const CACHED_ROWS: usize = 1 << 20;
const SPLIT_BITS: u32 = 8;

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

/// The distinct rows in order. Many of them are sorted on all threads, at a cost for each that does not grow.
pub(super) fn sorted<R: Row>(mut rows: Vec<R>) -> Vec<R> {
    if rows.len() <= CACHED_ROWS {
        let kept = sort_distinct(&mut rows);
        rows.truncate(kept);
    } else {
        let parts = sort_in_parts(&mut rows);
        close_gaps(&mut rows, parts);
    }
    rows
}

/// Returns the length of each part, and how many distinct rows are at its front.
fn sort_in_parts<R: Row>(rows: &mut [R]) -> Vec<(usize, usize)> {
    let highest = (rows.len() > CACHED_ROWS && !rows.is_sorted()).then(|| digits(rows).pop()).flatten();
    let Some(Digit { column, shift, mask }) = highest else { return vec![(rows.len(), sort_distinct(rows))] };
    let lower = mask.count_ones().saturating_sub(SPLIT_BITS);
    let digit = Digit { column, shift: shift + lower, mask: mask >> lower };
    let length = rows.len().div_ceil(pieces(rows.len()));
    let mut spare = vec![R::default(); rows.len()];
    let split = rows.par_chunks(length).zip(spare.par_chunks_mut(length));
    let ends: Vec<_> = split.map(|(from, to)| scatter(from, to, digit)[..=digit.mask as usize].to_vec()).collect();
    let mut rest = rows;
    let mut parts = Vec::new();
    for value in 0..=digit.mask as usize {
        let within =
            |ends: &Vec<u32>| value.checked_sub(1).map_or(0, |below| ends[below] as usize)..ends[value] as usize;
        let sources: Vec<&[R]> = spare.chunks(length).zip(&ends).map(|(piece, ends)| &piece[within(ends)]).collect();
        parts.extend(rest.split_off_mut(..sources.iter().map(|source| source.len()).sum()).zip(Some(sources)));
    }
    let sort = |(part, sources): (&mut [R], Vec<&[R]>)| {
        sources.into_iter().fold(0, |start, source| {
            part[start..][..source.len()].clone_from_slice(source);
            start + source.len()
        });
        sort_in_parts(part)
    };
    parts.into_par_iter().flat_map_iter(sort).collect()
}

fn radix_sort<R: Row>(rows: &mut [R], digits: &[Digit]) {
    let mut spare = vec![R::default(); rows.len()];
    for pair in digits.chunks(2) {
        scatter(rows, &mut spare, pair[0]);
        match pair.get(1) {
            Some(&digit) => _ = scatter(&spare, rows, digit),
            None => rows.clone_from_slice(&spare),
        }
    }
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

/// Returns where the rows with each value of the digit end.
fn scatter<R: Row>(from: &[R], to: &mut [R], digit: Digit) -> [u32; 1 << MOST_DIGIT_BITS] {
    let mut next = [0u32; 1 << MOST_DIGIT_BITS];
    for row in from {
        next[digit.of(row)] += 1;
    }
    let mut start = 0;
    for count in &mut next[..=digit.mask as usize] {
        start += std::mem::replace(count, start);
    }
    for row in from {
        let slot = &mut next[digit.of(row)];
        to[*slot as usize].clone_from(row);
        *slot += 1;
    }
    next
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
    fn many_rows_sort_in_parts_however_they_are_spread() {
        let mut random = fastrand::Rng::with_seed(7);
        for mask in [0, 0xe, 0x00ff_fffe_00ff_fffe, 0x4000_0002_4000_fffe, u64::MAX] {
            // A few stray rows leave nearly all of the others in one part.
            let rows = (0..CACHED_ROWS + 5000).map(|at| random.u64(..) & if at < 9 { mask << 4 } else { mask });
            let mut rows: Vec<u64> = rows.collect();
            let in_parts = sorted(rows.clone());
            rows.sort_unstable();
            rows.dedup();
            assert!(in_parts == rows, "mask {mask:x}");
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
