//! Finding separators and line endings 64 bytes at a time.

/// It pads the last block, and is no separator.
const FILLER: u8 = b'x';

/// A bit for each of the bytes that is the separator or a control character up to `\r`, as tabs and line endings are.
#[inline]
fn break_bits(bytes: &[u8; 64], separator: u8) -> u64 {
    // The comparisons become vector instructions, and each product gathers eight of their results.
    let flags: [u8; 64] =
        std::array::from_fn(|index| u8::from(bytes[index] <= b'\r') | u8::from(bytes[index] == separator));
    let gather = |word: &[u8; 8]| u64::from_le_bytes(*word).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    flags.as_chunks().0.iter().enumerate().fold(0, |bits, (index, word)| bits | gather(word) << (8 * index))
}

/// Visits the offset of each separator and control character, and a line ending past the last line if that lacks its own.
#[inline]
pub(super) fn for_each_break<Stop>(
    bytes: &[u8],
    separator: u8,
    mut visit: impl FnMut(usize, u8) -> Result<(), Stop>,
) -> Result<(), Stop> {
    let (blocks, rest) = bytes.as_chunks::<64>();
    let mut last = [FILLER; 64];
    last[..rest.len()].copy_from_slice(rest);
    last[rest.len()] = if matches!(bytes.last(), Some(b'\n' | b'\r')) { FILLER } else { b'\n' };
    for index in 0..=blocks.len() {
        let block = blocks.get(index).unwrap_or(&last);
        let mut bits = break_bits(block, separator);
        while bits != 0 {
            let offset = bits.trailing_zeros() as usize;
            bits &= bits - 1;
            visit(index * 64 + offset, block[offset])?;
        }
    }
    Ok(())
}
