//! A bit for every row that a dense table could have, which says at once whether a row is new.

use super::row::Row;

/// A bitmap is built for no fewer rows than this.
const LEAST_ROWS: usize = 1024;
/// Nor for a table that gets its rows in fewer rounds than this.
const LEAST_ROUNDS: usize = 3;
/// Nor before one row in this many has needed a search, so that a small change never pays for one.
const ROWS_PER_SEARCH: usize = 256;
/// It may have this many bits for each row, up to [`SMALL_BITS`].
const SPARSE_BITS_PER_ROW: usize = 1024;
const SMALL_BITS: usize = 1 << 28;
/// Past that size, it may have this many for each row.
const BITS_PER_ROW: usize = 16;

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
}

impl Bitmap {
    fn new<R: Row>(batches: &[&[R]], rows: usize) -> Option<Self> {
        let (mut axes, mut bits) = ([Axis::default(); 4], 1usize);
        for (column, axis) in axes.iter_mut().enumerate().take(R::NARROW_WIDTH) {
            let values = batches.iter().flat_map(|batch| batch.iter().map(|row| row.column(column)));
            let (least, greatest, any) = values.fold((u32::MAX, 0, 0), |(least, greatest, any), value| {
                (value.min(least), value.max(greatest), any | value)
            });
            // Some slack spares a rebuild for each new extreme. It is even, as the last bit is negation.
            let (slack, shift) = (((greatest - least) / 32) & !1, !any & 1);
            let least = least.saturating_sub(slack);
            *axis = Axis { least, shift, count: ((greatest.saturating_add(slack) - least) >> shift).checked_add(1)? };
            bits = bits.checked_mul(axis.count as usize)?;
        }
        if bits > (SPARSE_BITS_PER_ROW * rows).min(SMALL_BITS).max(BITS_PER_ROW * rows) {
            return None;
        }
        let mut bitmap = Self { axes, words: vec![0; bits.div_ceil(64) + 1] };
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
        let (mut bit, mut is_inside) = (0usize, true);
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

    /// Like [`Self::sift`], but marks the rest. Returns whether they all had a place, and so are new.
    fn admit<R: Row>(&mut self, rows: &mut Vec<R>) -> bool {
        let (mut kept, mut all_inside, nowhere) = (0, true, self.nowhere());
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
pub(super) struct Seen {
    pub bitmap: Option<Bitmap>,
    rounds: usize,
    rows_when_built: usize,
    /// How many rows have needed a search since then.
    searched: usize,
}

impl Seen {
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
    pub fn is_due<R: Row>(&self, rows: usize) -> bool {
        let growth = if self.bitmap.is_some() { self.rows_when_built / 4 } else { self.rows_when_built };
        R::NARROW_WIDTH > 0
            && self.searched * ROWS_PER_SEARCH >= rows
            && self.rounds >= LEAST_ROUNDS
            && rows >= LEAST_ROWS.max(self.rows_when_built + growth)
    }

    pub fn rebuild<R: Row>(&mut self, batches: &[&[R]], rows: usize) {
        self.bitmap = None;
        (self.bitmap, self.rows_when_built, self.searched) = (Bitmap::new(batches, rows), rows, 0);
    }
}
