//! A radix sort that looks only at the bits in which the rows differ.

use rayon::prelude::*;

use super::fields::{Field, Fields, Key};
use super::merge::{close_gaps, keep_distinct};
use super::row::Row;
use super::threads::pieces;

const MOST_DIGIT_BITS: u32 = 12;
/// Past this many passes, comparing is faster.
const MOST_PASSES: usize = 8;
/// A pass pays for its counters from this many rows on.
const ROWS_PER_PASS: usize = 512;
/// Up to about this many rows that agree in their first columns are cheap to sort by comparing.
const SHORT_TIE: usize = 64;

/// More rows than this are first split by their highest bits, into parts that fit the processor's cache.
pub(super) const CACHED_ROWS: usize = 1 << 20;
const SPLIT_BITS: u32 = 8;

/// Some bits of a row, which one pass sorts by.
trait Digit<R>: Copy + Send + Sync {
    fn of(self, row: &R) -> usize;

    /// Its greatest value.
    fn mask(self) -> u32;
}

impl<R: Row> Digit<R> for Field {
    #[inline]
    fn of(self, row: &R) -> usize {
        self.value(row) as usize
    }

    fn mask(self) -> u32 {
        Field::mask(self)
    }
}

/// Some bits of a key, whichever columns they came from.
#[derive(Clone, Copy)]
struct KeyDigit {
    shift: u32,
    mask: u32,
}

impl<K: Key> Digit<K> for KeyDigit {
    #[inline]
    fn of(self, key: &K) -> usize {
        ((*key >> self.shift).low_bits() & self.mask) as usize
    }

    fn mask(self) -> u32 {
        self.mask
    }
}

/// Sorts the rows, moves one of each to the front, and returns how many those are.
pub(super) fn sort_distinct<R: Row>(rows: &mut [R]) -> usize {
    if rows.is_sorted() {
        return keep_distinct(rows);
    }
    if rows.len() < ROWS_PER_PASS || R::ROOM == 0 {
        rows.sort_unstable();
        return keep_distinct(rows);
    }
    let fields = Fields::of(rows);
    if R::ROOM > 1 && second_column_rises(rows) {
        return sort_by_first_column(rows, &fields);
    }
    match fields.bits() {
        ..=32 if R::ROOM > 1 => sort_as_keys::<R, u32>(rows, &fields),
        ..=64 if R::ROOM > 2 => sort_as_keys::<R, u64>(rows, &fields),
        ..=128 if R::ROOM > 4 => sort_as_keys::<R, u128>(rows, &fields),
        _ => sort_by_digits(rows, &digits(&fields)),
    }
}

/// Whether the second column never falls, and is never level for long. So it is where a rule or an index has put
/// another column before the first one of a table.
fn second_column_rises<R: Row>(rows: &[R]) -> bool {
    let second = |row: &R| row.column(1);
    rows.iter().step_by(SHORT_TIE).map(second).is_sorted_by(|left, right| left < right) && rows.is_sorted_by_key(second)
}

/// For such rows, a stable sort by the first column leaves only short ties to settle.
fn sort_by_first_column<R: Row>(rows: &mut [R], fields: &Fields) -> usize {
    let mut digits = digits(fields);
    digits.retain(|digit| digit.column == 0);
    radix_sort(rows, &digits);
    if !rows.is_sorted() {
        for tie in rows.chunk_by_mut(|left, right| (0..2).all(|column| left.column(column) == right.column(column))) {
            tie.sort_unstable();
        }
    }
    keep_distinct(rows)
}

/// Sorts just the bits that vary, which are fewer to move, and makes the rows again from those.
fn sort_as_keys<R: Row, K: Key>(rows: &mut [R], fields: &Fields) -> usize {
    let mut keys: Vec<K> = fields.squeeze(rows);
    let kept = sort_by_digits(&mut keys, &key_digits(fields.bits()));
    fields.spread(&keys[..kept], &mut rows[..kept]);
    kept
}

fn sort_by_digits<R: Row>(rows: &mut [R], digits: &[impl Digit<R>]) -> usize {
    if (1..=MOST_PASSES).contains(&digits.len()) && rows.len() >= ROWS_PER_PASS * digits.len() {
        radix_sort(rows, digits);
    } else {
        rows.sort_unstable();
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
    let highest = (rows.len() > CACHED_ROWS && !rows.is_sorted()).then(|| Fields::of(rows).highest()).flatten();
    let Some(field) = highest else { return vec![(rows.len(), sort_distinct(rows))] };
    let lower = field.bits.saturating_sub(SPLIT_BITS);
    let digit = Field { shift: field.shift + lower, bits: field.bits - lower, ..field };
    let length = rows.len().div_ceil(pieces(rows.len()));
    let mut spare = R::blank(rows.len());
    let split = rows.par_chunks(length).zip(spare.par_chunks_mut(length));
    let ends: Vec<_> = split.map(|(from, to)| scatter(from, to, digit)[..=digit.mask() as usize].to_vec()).collect();
    let mut rest = rows;
    let mut parts = Vec::new();
    for value in 0..=digit.mask() as usize {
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

fn radix_sort<R: Row>(rows: &mut [R], digits: &[impl Digit<R>]) {
    let mut spare = R::blank(rows.len());
    for pair in digits.chunks(2) {
        scatter(rows, &mut spare, pair[0]);
        match pair.get(1) {
            Some(&digit) => _ = scatter(&spare, rows, digit),
            None => rows.clone_from_slice(&spare),
        }
    }
}

/// The shift and the length of each of the fewest digits that cover this many bits, the least significant first.
fn cuts(bits: u32) -> impl Iterator<Item = (u32, u32)> {
    let length = bits.div_ceil(bits.div_ceil(MOST_DIGIT_BITS).max(1)).max(1);
    (0..bits).step_by(length as usize).map(move |shift| (shift, length.min(bits - shift)))
}

fn digits(fields: &Fields) -> Vec<Field> {
    let mut digits = Vec::new();
    for field in fields.lowest_first() {
        digits.extend(cuts(field.bits).map(|(shift, bits)| Field { shift: field.shift + shift, bits, ..field }));
    }
    digits
}

fn key_digits(bits: u32) -> Vec<KeyDigit> {
    cuts(bits).map(|(shift, bits)| KeyDigit { shift, mask: (1 << bits) - 1 }).collect()
}

/// Returns where the rows with each value of the digit end.
fn scatter<R: Row>(from: &[R], to: &mut [R], digit: impl Digit<R>) -> [u32; 1 << MOST_DIGIT_BITS] {
    let mut next = [0u32; 1 << MOST_DIGIT_BITS];
    for row in from {
        next[digit.of(row) % (1 << MOST_DIGIT_BITS)] += 1;
    }
    let mut start = 0;
    for count in &mut next[..=digit.mask() as usize] {
        start += std::mem::replace(count, start);
    }
    for row in from {
        let slot = &mut next[digit.of(row) % (1 << MOST_DIGIT_BITS)];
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
        for mask in [0, 0x1e, 0x4000_0006, 0xfffe, 0x4000_0fff, 0xc01f_fffe, u32::MAX] {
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
    fn rows_whose_second_column_rises_are_sorted_by_all_columns() {
        let mut random = fastrand::Rng::with_seed(7);
        for (mask, tie) in [(0, 3), (0x6, 20), (0x4003_fffe, 1), (u32::MAX, 5)] {
            let row = |at: u32| [random.u32(..) & mask, at / tie, random.u32(..9)].map(TermId);
            let mut rows: Vec<Triple> = (0..5000).map(row).map(|row| Triple::pack(&row, 0)).collect();
            let expected: std::collections::BTreeSet<_> = rows.iter().copied().collect();
            assert!(second_column_rises(&rows));
            let kept = sort_distinct(&mut rows);
            assert!(rows[..kept].iter().eq(&expected), "mask {mask:x}");
        }
    }

    #[test]
    fn every_row_type_sorts_as_its_columns_do() {
        check::<u32>(1);
        check::<u64>(2);
        check::<Triple>(3);
        check::<u128>(4);
        check::<[u64; 3]>(5);
        check::<[u64; 6]>(9);
        check::<[u64; 12]>(24);
        check::<Box<[u32]>>(11);
    }
}
