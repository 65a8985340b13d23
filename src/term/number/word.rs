//! Reading a number of up to eight characters all at once, from the bytes of one machine word.
//!
//! The first character is the word's lowest byte, and each function is given a `length` from 1 to 8.

use super::Decimal;

/// One in each byte of a word.
const ONES: u64 = u64::MAX / 255;

/// The value of the first bytes, if they are all digits.
#[inline]
fn digits_in(word: u64, length: usize) -> Option<u64> {
    let digits = (word ^ (ONES * 0x30)) << (64 - 8 * length);
    if (digits.wrapping_add(ONES * 0x76) | digits) & (ONES * 0x80) != 0 {
        return None;
    }
    let pairs = (digits.wrapping_mul(10 << 8 | 1) >> 8) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_ffff_0000_ffff;
    Some(fours.wrapping_mul(10_000 << 32 | 1) >> 32)
}

/// Likewise, if they have no leading zero.
#[inline]
pub(crate) fn natural_in(word: u64, length: usize) -> Option<u64> {
    if word as u8 == b'0' && length > 1 { None } else { digits_in(word, length) }
}

/// The number that belfrog prints as exactly the first bytes. The other bytes must be zero.
#[inline]
pub(crate) fn printed_in(word: u64, length: usize) -> Option<Decimal> {
    let is_negative = word as u8 == b'-' && length > 1;
    let word = word >> (8 * usize::from(is_negative));
    let length = length - usize::from(is_negative);

    // The lowest of these bits marks the first point.
    let others = word ^ (ONES * u64::from(b'.'));
    let points = others.wrapping_sub(ONES) & !others & (ONES * 0x80);
    let (size, places) = if points == 0 {
        (natural_in(word, length).filter(|&size| size > 0 || !is_negative)?, 0)
    } else {
        let whole_length = points.trailing_zeros() as usize / 8;
        let places = length - 1 - whole_length;
        let has_leading_zero = word as u8 == b'0' && whole_length > 1;
        let has_trailing_zero = (word >> (8 * (length - 1))) as u8 == b'0';
        if whole_length == 0 || places == 0 || has_leading_zero || has_trailing_zero {
            return None;
        }
        let whole = (1 << (8 * whole_length)) - 1;
        (digits_in(word & whole | (word >> 8) & !whole, length - 1)?, places)
    };
    Decimal::new(if is_negative { -(size as i64) } else { size as i64 }, places as u32)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::term::Number;

    #[test]
    fn a_word_is_read_as_its_text_is() {
        let mut random = fastrand::Rng::with_seed(5);
        let mut numbers = 0;
        for _ in 0..200_000 {
            let length = random.usize(1..=8);
            let mut bytes = [0; 8];
            bytes[..length].fill_with(|| random.choice(*b"0000112589999..--/:e\0").unwrap());
            let text = str::from_utf8(&bytes[..length]).unwrap();
            let read = printed_in(u64::from_le_bytes(bytes), length).map(Number::from);
            assert_eq!(read, Number::from_printed(text), "{text:?}");
            numbers += usize::from(read.is_some_and(|number| !number.is_whole()));
        }
        assert!(numbers > 1000);
    }
}
