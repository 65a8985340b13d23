//! The bits in which some rows differ, and squeezing rows into keys that have only those.

use std::ops::{BitOr, Shl, Shr};

use super::row::Row;
use crate::term::TermId;

/// The most columns that a row of fixed size has.
const MOST_COLUMNS: usize = 24;
/// The tag of an id lies from this bit up, far above the bits of its payload that vary.
const TAG_SHIFT: u32 = 30;
/// Rows are worked on a field at a time, in blocks that stay in the nearest cache.
const BLOCK_ROWS: usize = 256;

/// A row that is one whole number.
pub(super) trait Key:
    Row + Copy + From<u32> + Shl<u32, Output = Self> + Shr<u32, Output = Self> + BitOr<Output = Self>
{
    #[inline]
    fn low_bits(self) -> u32 {
        self.column(Self::NARROW_WIDTH - 1)
    }
}

impl Key for u32 {}
impl Key for u64 {}
impl Key for u128 {}

/// Some neighbouring bits of one column, fewer than 32.
#[derive(Clone, Copy)]
pub(super) struct Field {
    pub column: usize,
    pub shift: u32,
    pub bits: u32,
}

impl Field {
    #[inline]
    pub fn mask(self) -> u32 {
        (1 << self.bits) - 1
    }

    #[inline]
    pub fn value(self, row: &impl Row) -> u32 {
        row.column(self.column) >> self.shift & self.mask()
    }
}

/// Fields that cover every bit which varies, the most significant first.
pub(super) struct Fields(Vec<Field>);

impl Fields {
    /// There must be some rows. Those of no fixed size have no fields.
    pub fn of<R: Row>(rows: &[R]) -> Self {
        let mut varying = [0; MOST_COLUMNS];
        let first = rows[0].clone();
        for row in rows {
            for (column, varying) in varying.iter_mut().enumerate().take(R::ROOM) {
                *varying |= row.column(column) ^ first.column(column);
            }
        }
        let mut fields = Vec::new();
        for (column, varying) in varying.into_iter().enumerate() {
            let tag = varying >> TAG_SHIFT << TAG_SHIFT;
            for part in [tag, varying ^ tag].into_iter().filter(|&part| part != 0) {
                let shift = part.trailing_zeros();
                fields.push(Field { column, shift, bits: part.ilog2() + 1 - shift });
            }
        }
        Self(fields)
    }

    pub fn bits(&self) -> u32 {
        self.0.iter().map(|field| field.bits).sum()
    }

    pub fn highest(&self) -> Option<Field> {
        self.0.first().copied()
    }

    pub fn lowest_first(&self) -> impl Iterator<Item = Field> {
        self.0.iter().rev().copied()
    }

    /// A key for each row, which compares as the row does. The fields must fit.
    pub fn squeeze<R: Row, K: Key>(&self, rows: &[R]) -> Vec<K> {
        let mut keys = K::blank(rows.len());
        for (keys, rows) in keys.chunks_mut(BLOCK_ROWS).zip(rows.chunks(BLOCK_ROWS)) {
            for &field in &self.0 {
                for (key, row) in keys.iter_mut().zip(rows) {
                    *key = *key << field.bits | K::from(field.value(row));
                }
            }
        }
        keys
    }

    /// Overwrites some of the rows that these fields were found in, with the rows that have these keys.
    pub fn spread<R: Row, K: Key>(&self, keys: &[K], rows: &mut [R]) {
        let Some(first) = rows.first() else { return };
        let mut fixed: Vec<TermId> = (0..R::ROOM).map(|column| TermId(first.column(column))).collect();
        for field in &self.0 {
            fixed[field.column].0 &= !(field.mask() << field.shift);
        }
        let fixed = R::pack(&fixed, 0);
        for (keys, rows) in keys.chunks(BLOCK_ROWS).zip(rows.chunks_mut(BLOCK_ROWS)) {
            rows.fill(fixed.clone());
            let mut lower = 0;
            for field in self.lowest_first() {
                for (&key, row) in keys.iter().zip(&mut *rows) {
                    row.set_bits(field.column, ((key >> lower).low_bits() & field.mask()) << field.shift);
                }
                lower += field.bits;
            }
        }
    }
}
