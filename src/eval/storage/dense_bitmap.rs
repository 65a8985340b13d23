//! A bit for every row that a dense table could have, which says at once whether a row is new.

use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};

use super::row::Row;
use crate::term::TermId;
use crate::tuning::Thresholds;

/// No bitmap is built before one row in this many has needed a search, so that a small change never pays for one.
const ROWS_PER_SEARCH: usize = 256;
/// It may have this many bits for each row, up to [`SMALL_BITS`].
const SPARSE_BITS_PER_ROW: usize = 1024;
const SMALL_BITS: usize = 1 << 28;
/// Past that size, it may have this many for each row.
const BITS_PER_ROW: usize = 16;

/// After a round with a row for this many words of the bitmap, marking rows costs less than sorting them.
const WORDS_PER_MARKED_ROW: usize = 8;

/// The values of one column that have a place: `count` of them from `least` on, `1 << shift` apart.
#[derive(Clone, Copy, Default)]
struct Axis {
    least: u32,
    shift: u32,
    count: u32,
}

pub(super) struct Bitmap {
    axes: [Axis; 4],
    /// The last word is never set. It stands for every row that has no place.
    words: Vec<u64>,
    /// While rounds are large, a bit for each new row on offer. Reading them off gives the rows sorted and distinct.
    marks: Vec<AtomicU64>,
    /// About how many of those bits are set.
    marked: AtomicUsize,
}

impl Bitmap {
    fn new<R: Row>(batches: &[&[R]], rows: usize) -> Option<Self> {
        let mut axes = [Axis::default(); 4];
        let mut bits = 1usize;
        for (column, axis) in axes.iter_mut().enumerate().take(R::NARROW_WIDTH) {
            let values = batches.iter().flat_map(|batch| batch.iter().map(|row| row.column(column)));
            let (least, greatest, any) = values.fold((u32::MAX, 0, 0), |(least, greatest, any), value| {
                (value.min(least), value.max(greatest), any | value)
            });
            // Some slack spares a rebuild for each new extreme. It is even, as the last bit is negation.
            let slack = ((greatest - least) / 32) & !1;
            let shift = !any & 1;
            let least = least.saturating_sub(slack);
            *axis = Axis { least, shift, count: ((greatest.saturating_add(slack) - least) >> shift).checked_add(1)? };
            bits = bits.checked_mul(axis.count as usize)?;
        }
        if bits > (SPARSE_BITS_PER_ROW * rows).min(SMALL_BITS).max(BITS_PER_ROW * rows) {
            return None;
        }
        let mut bitmap = Self { axes, words: vec![0; bits.div_ceil(64) + 1], marks: Vec::new(), marked: 0.into() };
        for row in batches.iter().copied().flatten() {
            let bit = bitmap.place(row);
            bitmap.words[bit / 64] |= 1 << (bit % 64);
        }
        Some(bitmap)
    }

    fn nowhere(&self) -> usize {
        (self.words.len() - 1) * 64
    }

    #[inline]
    fn place<R: Row>(&self, row: &R) -> usize {
        let mut bit = 0usize;
        let mut is_inside = true;
        for (column, axis) in self.axes.iter().enumerate().take(R::NARROW_WIDTH) {
            // Rotating sends a value that lies between two places far out of range.
            let offset = row.column(column).wrapping_sub(axis.least).rotate_right(axis.shift);
            is_inside &= offset < axis.count;
            bit = bit.wrapping_mul(axis.count as usize).wrapping_add(offset as usize);
        }
        if is_inside { bit } else { self.nowhere() }
    }

    /// Whether the table has a row, if the row has a place.
    #[inline]
    pub fn has<R: Row>(&self, row: &R) -> Option<bool> {
        let bit = self.place(row);
        (bit != self.nowhere()).then(|| self.words[bit / 64] >> (bit % 64) & 1 == 1)
    }

    pub fn forget<R: Row>(&mut self, rows: &[R]) {
        for row in rows {
            let bit = self.place(row);
            self.words[bit / 64] &= !(1 << (bit % 64));
        }
    }

    /// Drops the rows that are known to be old.
    pub fn sift<R: Row>(&self, rows: &mut Vec<R>) {
        let mut kept = 0;
        for position in 0..rows.len() {
            let bit = self.place(&rows[position]);
            rows[kept] = rows[position].clone();
            kept += usize::from(self.words[bit / 64] >> (bit % 64) & 1 == 0);
        }
        rows.truncate(kept);
    }

    /// Takes those of the sifted rows that have a place, if this round's rows are being marked.
    pub fn mark<R: Row>(&self, rows: &mut Vec<R>) {
        if self.marks.is_empty() {
            return;
        }
        let nowhere = self.nowhere();
        let mut marked = 0;
        rows.retain(|row| {
            let bit = self.place(row);
            if bit != nowhere {
                marked += usize::from(self.marks[bit / 64].load(Ordering::Relaxed) >> (bit % 64) & 1 == 0);
                self.marks[bit / 64].fetch_or(1 << (bit % 64), Ordering::Relaxed);
            }
            bit == nowhere
        });
        self.marked.fetch_add(marked, Ordering::Relaxed);
    }

    pub fn marked(&self) -> usize {
        self.marked.load(Ordering::Relaxed)
    }

    /// The marked rows, in order. Their marks are cleared.
    pub fn take_marked<R: Row>(&mut self) -> Vec<R> {
        let mut rows = Vec::with_capacity(std::mem::take(self.marked.get_mut()));
        let Some((last, earlier)) = self.axes[..R::NARROW_WIDTH].split_last() else { return rows };
        let value = |axis: &Axis, offset: usize| TermId(axis.least + ((offset as u32) << axis.shift));
        // The bits from `start` to `end` differ only in the last column.
        let mut cells = [TermId::default(); 4];
        let mut start = 0;
        let mut end = 0;
        for (number, word) in self.marks.iter_mut().enumerate() {
            let mut word = std::mem::take(word.get_mut());
            while word != 0 {
                let bit = number * 64 + word.trailing_zeros() as usize;
                word &= word - 1;
                if bit >= end {
                    let mut rest = bit / last.count as usize;
                    start = rest * last.count as usize;
                    end = (rest + 1) * last.count as usize;
                    for (cell, axis) in cells.iter_mut().zip(earlier).rev() {
                        *cell = value(axis, rest % axis.count as usize);
                        rest /= axis.count as usize;
                    }
                }
                cells[earlier.len()] = value(last, bit - start);
                rows.push(R::pack(&cells[..R::NARROW_WIDTH], 0));
            }
        }
        rows
    }

    /// Decides whether the next round's rows are marked, from how many this round has added.
    pub fn expect(&mut self, rows: usize, thresholds: &Thresholds) {
        if rows < thresholds.bitmap_rows || rows * WORDS_PER_MARKED_ROW < self.words.len() {
            self.marks = Vec::new();
        } else {
            self.marks.resize_with(self.words.len(), AtomicU64::default);
        }
    }

    /// Like [`Self::sift`], but notes the rest as seen. Returns whether they all had a place, and so are new.
    fn admit<R: Row>(&mut self, rows: &mut Vec<R>) -> bool {
        let mut kept = 0;
        let mut all_inside = true;
        let nowhere = self.nowhere();
        for position in 0..rows.len() {
            let bit = self.place(&rows[position]);
            rows[kept] = rows[position].clone();
            kept += usize::from(self.words[bit / 64] >> (bit % 64) & 1 == 0);
            self.words[bit / 64] |= u64::from(bit != nowhere) << (bit % 64);
            all_inside &= bit != nowhere;
        }
        rows.truncate(kept);
        all_inside
    }
}

/// A table's bitmap, for as long as the table is dense enough for one.
#[derive(Default)]
pub(super) struct LazyBitmap {
    pub bitmap: Option<Bitmap>,
    rounds: usize,
    rows_when_built: usize,
    /// How many rows have needed a search since then.
    searched: usize,
}

impl LazyBitmap {
    /// Drops old rows from a round's distinct rows, and returns whether the rest are surely new.
    #[inline]
    pub fn admit<R: Row>(&mut self, rows: &mut Vec<R>) -> bool {
        self.rounds += 1;
        let are_new = self.bitmap.as_mut().is_some_and(|bitmap| bitmap.admit(rows));
        self.searched += if are_new { 0 } else { rows.len() };
        are_new
    }

    /// Whether a table of this many rows, some of which have no place, has grown enough to try again.
    #[inline]
    pub fn is_due<R: Row>(&self, rows: usize, thresholds: &Thresholds) -> bool {
        let growth = if self.bitmap.is_some() { self.rows_when_built / 4 } else { self.rows_when_built };
        R::NARROW_WIDTH > 0
            && self.searched * ROWS_PER_SEARCH >= rows
            && self.rounds >= thresholds.bitmap_rounds
            && rows >= thresholds.bitmap_rows.max(self.rows_when_built + growth)
    }

    pub fn rebuild<R: Row>(&mut self, batches: &[&[R]], rows: usize) {
        // The old one's memory is freed first.
        self.bitmap = None;
        self.bitmap = Bitmap::new(batches, rows);
        self.rows_when_built = rows;
        self.searched = 0;
    }
}

#[cfg(test)]
mod tests {
    use super::super::row::Triple;
    use super::*;

    fn check<R: Row>() {
        let mut random = fastrand::Rng::with_seed(5);
        let mut rows = |count: usize, span: u32| {
            let cell = |at: usize| {
                TermId(if at % R::NARROW_WIDTH == 1 { random.u32(..span) } else { 900 + 2 * random.u32(..span) })
            };
            let mut rows = Vec::new();
            R::pack_all(&(0..count * R::NARROW_WIDTH).map(cell).collect::<Vec<_>>(), R::NARROW_WIDTH, &mut rows);
            rows
        };
        let old = rows(7, 11);
        let offered = rows(3000, 13);
        let mut bitmap = Bitmap::new(&[&old], Thresholds::TUNED.bitmap_rows).unwrap();
        bitmap.expect(offered.len(), &Thresholds::TUNED);
        let mut left = offered.clone();
        bitmap.sift(&mut left);
        bitmap.mark(&mut left);
        let marked: Vec<R> = bitmap.take_marked();
        assert!(!marked.is_empty() && !left.is_empty() && marked.is_sorted_by(|a, b| a < b));
        let all: std::collections::BTreeSet<&R> = marked.iter().chain(&left).collect();
        assert!(all == offered.iter().filter(|row| !old.contains(row)).collect());
        assert!(bitmap.take_marked::<R>().is_empty());
    }

    #[test]
    fn marking_gives_each_new_row_once_and_in_order() {
        check::<u32>();
        check::<u64>();
        check::<Triple>();
        check::<u128>();
    }
}
