//! From eight planes, which have a bit for each datum, to a byte for each datum.

use super::bits::{self, Line};
use super::cells::Plane;

/// The planes that make a byte.
pub const PLANES: usize = 8;
/// With fewer data than this in a line, fetching their bits costs less than turning all of it.
const FEW: usize = 12;

/// Sets `bytes` to the bits that these `rows` of one line have in the planes, the first plane lowest.
pub fn gather(planes: &[Plane<'_>], line: usize, rows: &[u16], bytes: &mut Vec<u8>) {
    bytes.clear();
    if rows.len() < FEW {
        let bit = |&(lines, negated): &Plane<'_>, row: u16| bits::get(&lines[line..], row.into()) != negated;
        let byte = |&row: &u16| planes.iter().rev().fold(0, |byte, plane| byte << 1 | u8::from(bit(plane, row)));
        return bytes.extend(rows.iter().map(byte));
    }
    let mut lines = [Line::ZEROS; PLANES];
    for (copy, &(plane, negated)) in lines.iter_mut().zip(planes) {
        *copy = plane[line] ^ Line::filled(negated);
    }
    swap_corners::<4>(&mut lines, 0x0F0F_0F0F_0F0F_0F0F);
    swap_corners::<2>(&mut lines, 0x3333_3333_3333_3333);
    swap_corners::<1>(&mut lines, 0x5555_5555_5555_5555);
    let turned: [[u8; 64]; PLANES] = lines.map(|line| bytemuck::cast(line.0.map(u64::to_le)));
    bytes.extend(rows.iter().map(|&row| turned[usize::from(row) % 8][usize::from(row) / 8 % 64]));
}

/// One step in transposing each square of 8 by 8 bits that lies at the same byte of all lines.
#[inline(always)]
fn swap_corners<const SIZE: usize>(lines: &mut [Line; PLANES], corner: u64) {
    for square in lines.chunks_exact_mut(2 * SIZE) {
        let (upper, lower) = square.split_at_mut(SIZE);
        for (upper, lower) in bits::words_mut(upper).iter_mut().zip(bits::words_mut(lower)) {
            let differing = (*upper >> SIZE ^ *lower) & corner;
            *upper ^= differing << SIZE;
            *lower ^= differing;
        }
    }
}
