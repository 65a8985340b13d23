//! Union and difference of sorted rows, on all threads where they are many.

use std::hint::select_unpredictable;

use rayon::prelude::*;

use super::row::Row;
use super::threads::{blank_on_all_threads, pieces};

/// With this many times more rows on one side, skipping ahead beats stepping.
const SKEW: usize = 8;

/// How many rows at the front pass `test`, found in time logarithmic in that number.
#[inline]
pub(super) fn gallop<R>(rows: &[R], test: impl Fn(&R) -> bool) -> usize {
    let mut passed = 0;
    let mut step = 1;
    while rows.get(passed + step - 1).is_some_and(&test) {
        passed += step;
        step *= 2;
    }
    passed + rows[passed..(passed + step - 1).min(rows.len())].partition_point(test)
}

/// Writes the rows of both sides, in order, to `out`, which has just room for them.
fn merge_into<R: Row>(left: &[R], right: &[R], out: &mut [R]) {
    let mut from_left = 0;
    let mut from_right = 0;
    let mut left_end = left.len();
    let mut right_end = right.len();
    // Working from both ends gives the processor two independent chains of comparisons.
    while from_left + 1 < left_end && from_right + 1 < right_end {
        let takes_left = left[from_left] <= right[from_right];
        out[from_left + from_right].clone_from(if takes_left { &left[from_left] } else { &right[from_right] });
        from_left += usize::from(takes_left);
        from_right += usize::from(!takes_left);

        let takes_left = left[left_end - 1] > right[right_end - 1];
        out[left_end + right_end - 1].clone_from(if takes_left { &left[left_end - 1] } else { &right[right_end - 1] });
        left_end -= usize::from(takes_left);
        right_end -= usize::from(!takes_left);
    }
    let left = &left[from_left..left_end];
    let right = &right[from_right..right_end];
    let (few, mut many) = if left.len() < right.len() { (left, right) } else { (right, left) };
    let mut written = from_left + from_right;
    for row in few {
        let (before, after) = many.split_at(many.partition_point(|other| other < row));
        out[written..written + before.len()].clone_from_slice(before);
        out[written + before.len()].clone_from(row);
        written = written + before.len() + 1;
        many = after;
    }
    out[written..written + many.len()].clone_from_slice(many);
}

/// Moves the rows that `known` lacks to the front, and returns how many those are.
fn keep_unknown<R: Row>(rows: &mut [R], known: &[R]) -> usize {
    let (Some(first), Some(last)) = (rows.first(), rows.last()) else { return 0 };
    let known = &known[known.partition_point(|row| row < first)..known.partition_point(|row| row <= last)];
    let mut read = 0;
    let mut kept = 0;
    let mut passed = 0;
    // Wide rows are compared with branches anyway, and cost much to move.
    if known.len() > SKEW * rows.len() || R::NARROW_WIDTH == 0 {
        while read < rows.len() && passed < known.len() {
            let row = rows[read].clone();
            passed += gallop(&known[passed..], |other| *other < row);
            let is_new = known.get(passed) != Some(&row);
            rows[kept] = row;
            read += 1;
            kept += usize::from(is_new);
        }
    }
    while read < rows.len() && passed < known.len() {
        let row = rows[read].clone();
        let other = &known[passed];
        let is_new = row < *other;
        let is_behind = *other < row;
        rows[kept] = row;
        kept += usize::from(is_new);
        read += usize::from(!is_behind);
        passed += usize::from(!is_new);
    }
    rows[kept..].rotate_left(read - kept);
    kept + rows.len() - read
}

/// Moves one of each of the sorted rows to the front, and returns how many those are.
pub(super) fn keep_distinct<R: Row>(rows: &mut [R]) -> usize {
    let Some(first) = rows.windows(2).position(|pair| pair[0] == pair[1]) else { return rows.len() };
    let mut previous = rows[first].clone();
    let mut kept = first + 1;
    for position in first + 2..rows.len() {
        // Writing first and counting after leaves no branch to mispredict.
        let row = rows[position].clone();
        rows[kept].clone_from(&row);
        kept += usize::from(row != previous);
        previous = row;
    }
    kept
}

/// Runs `work` on each piece, in parallel if there are several.
fn each<T: Send, U: Send>(pieces: Vec<T>, work: impl Fn(T) -> U + Send + Sync) -> Vec<U> {
    if pieces.len() > 1 { pieces.into_par_iter().map(work).collect() } else { pieces.into_iter().map(work).collect() }
}

/// Closes the gaps in pieces of these lengths, of which only the first rows are `kept`.
pub(super) fn close_gaps<R: Row>(rows: &mut Vec<R>, pieces: Vec<(usize, usize)>) {
    let mut start = 0;
    let mut end = 0;
    for (length, kept) in pieces {
        if start > end {
            R::move_within(rows, start..start + kept, end);
        }
        start += length;
        end += kept;
    }
    rows.truncate(end);
}

/// The distinct rows of both sides.
pub(super) fn union<R: Row>(left: &[R], right: &[R]) -> Vec<R> {
    let (mut long, mut short) = if left.len() < right.len() { (right, left) } else { (left, right) };
    let mut rows = blank_on_all_threads(left.len() + right.len());
    let mut rest = &mut rows[..];
    let mut tasks = Vec::new();
    for remaining in (1..=pieces(left.len() + right.len())).rev() {
        let (from_long, later_long) = long.split_at(long.len() / remaining);
        let cut = later_long.first().map_or(short.len(), |next| short.partition_point(|row| row < next));
        let (from_short, later_short) = short.split_at(cut);
        let (out, later) = rest.split_at_mut(from_long.len() + from_short.len());
        tasks.push((from_long, from_short, out));
        long = later_long;
        short = later_short;
        rest = later;
    }
    let pieces = each(tasks, |(long, short, out)| {
        merge_into(long, short, out);
        (out.len(), keep_distinct(out))
    });
    close_gaps(&mut rows, pieces);
    rows
}

/// The rows of two sides that have none in common. It works inside the memory of the earlier side, or else of the longer.
pub(super) fn absorb<R: Row>(left: Vec<R>, right: Vec<R>) -> Vec<R> {
    let is_right_kept = left.len() < right.len() && left.last() >= right.first();
    let (mut rows, short) = if is_right_kept { (right, left) } else { (left, right) };
    let mut own = rows.len();
    let mut others = &short[..];
    let mut tasks = Vec::new();
    rows.reserve_exact(short.len());
    if rows.last() < short.first() {
        rows.extend_from_slice(&short);
        return rows;
    }
    rows.resize(own + short.len(), R::default());
    let mut rest = &mut rows[..];
    for earlier in (0..pieces(rest.len())).rev() {
        // The last piece of its own rows moves up, to leave room for the other rows that precede it.
        let start = own * earlier / (earlier + 1);
        let cut = if start == 0 { 0 } else { others.partition_point(|row| *row < rest[start]) };
        R::move_within(rest, start..own, start + cut);
        let (before, piece) = rest.split_at_mut(start + cut);
        tasks.push((piece, &others[cut..]));
        rest = before;
        own = start;
        others = &others[..cut];
    }
    each(tasks, |(piece, others)| merge_backwards(piece, others));
    rows
}

/// Like [`absorb`], with no set-up for threads.
#[inline]
pub(super) fn absorb_few<R: Row>(mut rows: Vec<R>, others: &[R]) -> Vec<R> {
    let are_later = rows.last() < others.first();
    rows.extend_from_slice(others);
    if !are_later {
        merge_backwards(&mut rows, others);
    }
    rows
}

/// Merges `others` into `rows`, which has room for them at its end.
fn merge_backwards<R: Row>(rows: &mut [R], others: &[R]) {
    let mut own = rows.len() - others.len();
    let mut rest = others.len();
    while own > 0 && rest > 0 {
        let (left, right) = (&rows[own - 1], &others[rest - 1]);
        let takes_own = left > right;
        rows[own + rest - 1] = if R::NARROW_WIDTH > 0 {
            select_unpredictable(takes_own, left.clone(), right.clone())
        } else {
            select_unpredictable(takes_own, left, right).clone()
        };
        own -= usize::from(takes_own);
        rest -= usize::from(!takes_own);
    }
    rows[..rest].clone_from_slice(&others[..rest]);
}

/// Merges runs into one, always the two shortest next, so that the fewest rows are moved.
pub(super) fn merge_shortest_first<R>(
    mut runs: Vec<Vec<R>>,
    merge: impl Fn(Vec<R>, Vec<R>) -> Vec<R>,
) -> Option<Vec<R>> {
    loop {
        runs.sort_unstable_by_key(|run| std::cmp::Reverse(run.len()));
        match (runs.pop(), runs.pop()) {
            (Some(shorter), Some(longer)) => runs.push(merge(longer, shorter)),
            (only, _) => return only,
        }
    }
}

/// Drops the rows that any of the `known` batches has.
pub(super) fn subtract<R: Row>(rows: &mut Vec<R>, known: &[&[R]]) {
    let length = rows.len().div_ceil(pieces(rows.len())).max(1);
    let pieces = each(rows.chunks_mut(length).collect(), |piece| {
        (piece.len(), known.iter().fold(piece.len(), |kept, batch| keep_unknown(&mut piece[..kept], batch)))
    });
    close_gaps(rows, pieces);
}

/// Removes those of a few sorted `unwanted` rows that `rows` has, and returns whether it had any.
pub(super) fn take_out<R: Row>(rows: &mut Vec<R>, unwanted: &[R]) -> bool {
    let found: Vec<usize> = unwanted.iter().filter_map(|row| rows.binary_search(row).ok()).collect();
    let ends = found.iter().copied().skip(1).chain([rows.len()]);
    for (gaps, (&gap, end)) in found.iter().zip(ends).enumerate() {
        R::move_within(rows, gap + 1..end, gap - gaps);
    }
    rows.truncate(rows.len() - found.len());
    !found.is_empty()
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn union_and_difference_agree_with_sets() {
        let mut random = fastrand::Rng::with_seed(11);
        let sizes = [0, 1, 2, 3, 50, 3_000, 60_000];
        for (left, right) in sizes.into_iter().flat_map(|left| sizes.map(|right| (left, right))) {
            let range = 2 * (left + right) + 1;
            let [left, right] =
                [left, right].map(|size| (0..size).map(|_| random.u64(..range)).collect::<BTreeSet<_>>());
            let [mut rows, others] = [&left, &right].map(|set| set.iter().copied().collect::<Vec<_>>());
            assert!(union(&rows, &others).iter().eq(left.union(&right)));
            let mut shortened = rows.clone();
            assert_eq!(take_out(&mut shortened, &others), !left.is_disjoint(&right));
            subtract(&mut rows, &[&others]);
            assert_eq!(shortened, rows);
            assert!(rows.iter().eq(left.difference(&right)));
            assert!(absorb_few(rows.clone(), &others).iter().eq(left.union(&right)));
            assert!(absorb(rows, others).iter().eq(left.union(&right)));
        }
    }
}
