//! Rows packed so that their natural order is the order of their columns.

use std::cmp::Ordering;
use std::ops::Range;

use crate::term::TermId;

pub(super) trait Row: Ord + Clone + Default + Send + Sync + 'static {
    /// The width of a row type that is a few plain words, which are cheap to move. Others have 0.
    const NARROW_WIDTH: usize = 0;

    /// How many columns a row of fixed size has room for. Others have 0.
    const ROOM: usize = Self::NARROW_WIDTH;

    /// This many rows of zeros. A very long list is in memory that nothing has touched yet.
    fn blank(rows: usize) -> Vec<Self> {
        vec![Self::default(); rows]
    }

    /// The row that starts with `columns`, and has `fill` in any room that is left.
    fn pack(columns: &[TermId], fill: u32) -> Self;

    fn column(&self, column: usize) -> u32;

    /// Turns these bits of a column on.
    fn set_bits(&mut self, column: usize, bits: u32);

    /// Moves some rows to start at `target`. What they leave behind is unspecified.
    fn move_within(rows: &mut [Self], source: Range<usize>, target: usize);

    /// Packs rows that lie end to end.
    fn pack_all(cells: &[TermId], width: usize, rows: &mut Vec<Self>) {
        rows.extend(cells.chunks_exact(width).map(|row| Self::pack(row, 0)));
    }
}

/// The columns that a stored row of this width has room for, unless it is too wide for a fixed size.
pub(super) fn room_for(width: usize) -> Option<usize> {
    [1, 2, 3, 4, 6, 8, 12, 16, 24].into_iter().find(|&room| room >= width)
}

macro_rules! plain_row {
    () => {
        fn move_within(rows: &mut [Self], source: Range<usize>, target: usize) {
            if source.start != target {
                rows.copy_within(source, target);
            }
        }
    };
}

#[inline]
fn padded<const N: usize>(columns: &[TermId], fill: u32) -> [u32; N] {
    std::array::from_fn(|column| columns.get(column).map_or(fill, |id| id.0))
}

macro_rules! word_rows {
    ($($word:ty: $width:literal),*) => {$(
        impl Row for $word {
            const NARROW_WIDTH: usize = $width;

            #[inline]
            fn pack(columns: &[TermId], fill: u32) -> Self {
                padded::<$width>(columns, fill).into_iter().fold(0, |row: Self, id| row.unbounded_shl(32) | Self::from(id))
            }

            #[inline]
            fn column(&self, column: usize) -> u32 {
                (*self >> (32 * ($width - 1 - column))) as u32
            }

            #[inline]
            fn set_bits(&mut self, column: usize, bits: u32) {
                *self |= Self::from(bits) << (32 * ($width - 1 - column));
            }

            fn pack_all(cells: &[TermId], _: usize, rows: &mut Vec<Self>) {
                rows.extend(cells.as_chunks::<$width>().0.iter().map(|row| Self::pack(row, 0)));
            }

            plain_row!();
        }
    )*};
}

word_rows!(u32: 1, u64: 2, u128: 4);

/// Three columns in twelve bytes, compared without a branch for each.
#[derive(Clone, Copy, Default, PartialEq, Eq, bytemuck::Zeroable)]
pub(super) struct Triple([u32; 3]);

impl Ord for Triple {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        let whole =
            |[first, second, third]: [u32; 3]| u128::from(first) << 64 | u128::from(second) << 32 | u128::from(third);
        whole(self.0).cmp(&whole(other.0))
    }
}

impl PartialOrd for Triple {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Row for Triple {
    const NARROW_WIDTH: usize = 3;

    fn blank(rows: usize) -> Vec<Self> {
        bytemuck::zeroed_vec(rows)
    }

    #[inline]
    fn pack(columns: &[TermId], fill: u32) -> Self {
        Self(padded(columns, fill))
    }

    #[inline]
    fn column(&self, column: usize) -> u32 {
        self.0[column]
    }

    #[inline]
    fn set_bits(&mut self, column: usize, bits: u32) {
        self.0[column] |= bits;
    }

    plain_row!();
}

/// Two columns to a word, which halves the comparisons.
impl<const WORDS: usize> Row for [u64; WORDS]
where
    Self: Default,
{
    const ROOM: usize = 2 * WORDS;

    #[inline]
    fn pack(columns: &[TermId], fill: u32) -> Self {
        let cell = |column: usize| u64::from(columns.get(column).map_or(fill, |id| id.0));
        std::array::from_fn(|word| cell(2 * word) << 32 | cell(2 * word + 1))
    }

    #[inline]
    fn column(&self, column: usize) -> u32 {
        (self[column / 2] >> (32 - 32 * (column % 2))) as u32
    }

    #[inline]
    fn set_bits(&mut self, column: usize, bits: u32) {
        self[column / 2] |= u64::from(bits) << (32 - 32 * (column % 2));
    }

    plain_row!();
}

/// The general form, for any width.
impl Row for Box<[u32]> {
    // A prefix already sorts before the rows that it starts, so only a high fill is stored.
    fn pack(columns: &[TermId], fill: u32) -> Self {
        columns.iter().map(|id| id.0).chain((fill > 0).then_some(fill)).collect()
    }

    fn column(&self, column: usize) -> u32 {
        self[column]
    }

    fn set_bits(&mut self, column: usize, bits: u32) {
        self[column] |= bits;
    }

    fn move_within(rows: &mut [Self], source: Range<usize>, target: usize) {
        match target.checked_sub(source.start) {
            Some(distance) => rows[source.start..source.end + distance].rotate_right(distance),
            None => rows[target..source.end].rotate_left(source.start - target),
        }
    }
}
