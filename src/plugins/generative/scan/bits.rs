//! One bit for each datum.

use std::ops::{BitAnd, BitOr, BitXor, Not};
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};

const WORDS: usize = 8;

/// The bits of 512 data: one cache line, and one of the widest vectors.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct Line(pub [u64; WORDS]);

/// As many lines as the narrowest loops take at once.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct Strip(pub [u64; Strip::WORDS]);

impl Strip {
    pub const LINES: usize = 8;
    pub const WORDS: usize = Self::LINES * WORDS;
    pub const ONES: Self = Self([u64::MAX; _]);
}

/// The lines must make whole strips.
#[inline(always)]
pub fn strips(lines: &[Line]) -> &[Strip] {
    bytemuck::cast_slice(lines)
}

/// A bit for every datum. What lies past the last datum means nothing.
pub type Bitmap = Arc<[Line]>;

impl Line {
    pub const BITS: usize = WORDS * 64;
    pub const ZEROS: Self = Self([0; WORDS]);
    pub const ONES: Self = Self([u64::MAX; WORDS]);

    #[inline(always)]
    pub fn filled(bit: bool) -> Self {
        Self([u64::from(bit).wrapping_neg(); WORDS])
    }
}

macro_rules! bitwise {
    ($($name:ident $method:ident $operator:tt),*) => {$(
        impl $name for Line {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                let [a, b, c, d, e, f, g, h] = self.0;
let o = other.0;
                Self([
                    a $operator o[0], b $operator o[1], c $operator o[2], d $operator o[3],
                    e $operator o[4], f $operator o[5], g $operator o[6], h $operator o[7],
                ])
            }
        }
    )*};
}

bitwise!(BitAnd bitand &, BitOr bitor |, BitXor bitxor ^);

impl Not for Line {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        self ^ Self::ONES
    }
}

/// A simple loop over words becomes vector loads, where one over lines becomes slow gathers.
#[inline(always)]
pub fn words(lines: &[Line]) -> &[u64] {
    bytemuck::cast_slice(lines)
}

#[inline(always)]
pub fn words_mut(lines: &mut [Line]) -> &mut [u64] {
    bytemuck::cast_slice_mut(lines)
}

#[inline]
pub fn get(lines: &[Line], row: usize) -> bool {
    words(lines)[row / 64] >> (row % 64) & 1 == 1
}

#[inline]
pub fn set(lines: &mut [Line], row: usize, bit: bool) {
    let word = &mut words_mut(lines)[row / 64];
    *word = *word & !(1 << (row % 64)) | u64::from(bit) << (row % 64);
}

/// Clears the bits from `rows` on.
pub fn truncate(lines: &mut [Line], rows: usize) {
    for (index, word) in words_mut(lines).iter_mut().enumerate().skip(rows / 64) {
        *word &= (1 << rows.saturating_sub(index * 64)) - 1;
    }
}

/// The rows whose bits are set, in order.
pub fn rows(lines: &[Line]) -> impl Iterator<Item = usize> {
    words(lines).iter().copied().enumerate().flat_map(|(index, mut word)| {
        std::iter::from_fn(move || {
            let bit = (word != 0).then(|| word.trailing_zeros())?;
            word &= word - 1;
            Some(index * 64 + bit as usize)
        })
    })
}

/// The bits that `test` gives these items.
pub fn pack<T>(items: &[T], test: impl Fn(&T) -> bool) -> Bitmap {
    // The product gathers the low bits of eight bytes in the top one.
    let gather = |bytes: [u8; 8]| (u64::from_le_bytes(bytes).wrapping_mul(0x0102_0408_1020_4080) >> 56) as u8;
    let line = |items: &[T]| {
        let mut bytes = [[[0; 8]; 8]; WORDS];
        for (byte, item) in bytes.as_flattened_mut().as_flattened_mut().iter_mut().zip(items) {
            *byte = u8::from(test(item));
        }
        Line(bytes.map(|word| u64::from_le_bytes(word.map(gather))))
    };
    items.chunks(Line::BITS).map(line).collect()
}

/// A bitmap over `count` rows, with these set.
pub fn of_rows(count: usize, rows: impl IntoIterator<Item = usize>) -> Bitmap {
    let mut lines = vec![Line::ZEROS; count.div_ceil(Line::BITS)];
    for row in rows {
        set(&mut lines, row, true);
    }
    lines.into()
}

/// How many bits it takes to write `number`.
pub fn width(number: usize) -> usize {
    (usize::BITS - number.leading_zeros()) as usize
}
