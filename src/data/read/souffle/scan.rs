//! Finding tabs and line endings 64 bytes at a time, and reading short numbers a word at a time.

/// One in each byte of a word.
const ONES: u64 = u64::MAX / 255;

/// A bit for each of the bytes that is a control character up to `\r`, as tabs and line endings are.
#[inline]
fn control_bits(bytes: &[u8; 64]) -> u64 {
    // The comparisons become vector instructions, and each product gathers eight of their results.
    let flags: [u8; 64] = std::array::from_fn(|index| u8::from(bytes[index] <= b'\r'));
    let gather = |word: &[u8; 8]| u64::from_le_bytes(*word).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    flags.as_chunks().0.iter().enumerate().fold(0, |bits, (index, word)| bits | gather(word) << (8 * index))
}

/// The value of the first `length` bytes, if they are up to eight digits with no leading zero.
#[inline]
pub(super) fn short_natural(bytes: &[u8], length: usize) -> Option<u64> {
    if !(1..=8).contains(&length) {
        return None;
    }
    let padded = || bytes.iter().rfold(0, |word, &byte| word << 8 | u64::from(byte));
    let word = bytes.first_chunk().map_or_else(padded, |&word| u64::from_le_bytes(word)) ^ (ONES * 0x30);
    let digits = word << (64 - 8 * length);
    if (digits.wrapping_add(ONES * 0x76) | digits) & (ONES * 0x80) != 0 || (word as u8 == 0 && length > 1) {
        return None;
    }
    let pairs = (digits.wrapping_mul(10 << 8 | 1) >> 8) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_ffff_0000_ffff;
    Some(fours.wrapping_mul(10_000 << 32 | 1) >> 32)
}

/// Visits the offset of each control character, and a line ending past the last line if that lacks its own.
#[inline]
pub(super) fn for_each_control<Stop>(
    bytes: &[u8],
    mut visit: impl FnMut(usize, u8) -> Result<(), Stop>,
) -> Result<(), Stop> {
    let (blocks, rest) = bytes.as_chunks::<64>();
    let mut last = [b' '; 64];
    last[..rest.len()].copy_from_slice(rest);
    last[rest.len()] = if matches!(bytes.last(), Some(b'\n' | b'\r')) { b' ' } else { b'\n' };
    for index in 0..=blocks.len() {
        let block = blocks.get(index).unwrap_or(&last);
        let mut bits = control_bits(block);
        while bits != 0 {
            let offset = bits.trailing_zeros() as usize;
            bits &= bits - 1;
            visit(index * 64 + offset, block[offset])?;
        }
    }
    Ok(())
}
