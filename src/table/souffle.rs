//! The fast path for Soufflé's `.facts` files, which are streamed in blocks.

use std::io::Read;
use std::path::Path;

use rayon::prelude::*;

use super::intern::{Batch, Found, Interner};
use super::source;
use crate::diagnostic::Result;
use crate::term::{TermId, Terms};

/// About how much text one thread takes at a time.
const PIECE_BYTES: usize = 128 << 10;
const PIECES_PER_THREAD: usize = 8;
/// One in each byte of a word.
const ONES: u64 = u64::MAX / 255;

/// What is wrong with a piece, at a line counted from the piece's first as 1.
enum Fault {
    Malformed { line: usize },
    Ragged { line: usize, cells: usize },
}

/// The arity, and the cells row after row.
pub(super) fn read(path: &Path, terms: &mut Terms) -> Result<(usize, Vec<TermId>)> {
    let (mut reader, mut interner) = (source::open(path)?, Interner::new(terms));
    let block_bytes = PIECE_BYTES * PIECES_PER_THREAD * rayon::current_num_threads().min(16);
    let (mut block, mut arity, mut lines_before) = (Vec::with_capacity(block_bytes + PIECE_BYTES), 0, 0);
    loop {
        // Reading at least as much as is left over keeps one endless line from costing quadratic time.
        let wanted = block_bytes.max(block.len());
        let read = reader.by_ref().take(wanted as u64).read_to_end(&mut block);
        let is_last = read.map_err(|error| source::unreadable(path, &error))? < wanted;
        let whole_lines = if is_last { block.len() } else { last_line_end(&block) };
        if arity == 0 {
            let first = block[..whole_lines].split(|byte| matches!(byte, b'\n' | b'\r')).find(|line| !line.is_empty());
            arity = first.map_or(0, |line| 1 + memchr::memchr_iter(b'\t', line).count());
        }
        let scan = |piece: &&[u8]| scan(piece, arity, interner.batch());
        let scanned: Vec<_> = match &pieces(&block[..whole_lines])[..] {
            [only] => vec![scan(only)],
            several => several.par_iter().map(scan).collect(),
        };
        for piece in scanned {
            let (found, lines) = piece.map_err(|fault| match fault {
                Fault::Malformed { line } => source::malformed(path, lines_before + line),
                Fault::Ragged { line, cells } => {
                    source::ragged(path, lines_before + line, cells, "the first row", arity)
                        .with_hint("a .facts file has one tab between cells, and no quoting")
                }
            })?;
            interner.append(found)?;
            lines_before += lines;
        }
        if is_last {
            return Ok((arity, interner.cells));
        }
        block.drain(..whole_lines);
    }
}

/// The offset past the last line ending that is surely complete, or 0.
fn last_line_end(bytes: &[u8]) -> usize {
    let sure = bytes.strip_suffix(b"\r").unwrap_or(bytes);
    memchr::memrchr2(b'\n', b'\r', sure).map_or(0, |at| at + 1)
}

fn pieces(mut bytes: &[u8]) -> Vec<&[u8]> {
    let mut pieces = Vec::new();
    while !bytes.is_empty() {
        let end = bytes.get(..PIECE_BYTES).map(last_line_end).filter(|&end| end > 0).unwrap_or(bytes.len());
        pieces.push(&bytes[..end]);
        bytes = &bytes[end..];
    }
    pieces
}

/// A bit for each of the bytes that is a control character up to `\r`, as tabs and line endings are.
#[inline]
fn control_bits(bytes: &[u8; 64]) -> u64 {
    bytes.as_chunks().0.iter().enumerate().fold(0, |bits, (index, &word)| {
        let word = u64::from_le_bytes(word);
        let high_if_control = !(((word & (ONES * 0x7f)) + ONES * (0x7f - u64::from(b'\r'))) | word) & (ONES * 0x80);
        bits | ((high_if_control >> 7).wrapping_mul(0x0102_0408_1020_4080) >> 56) << (8 * index)
    })
}

/// The value of the first `length` bytes, if they are up to eight digits with no leading zero.
#[inline]
fn short_natural(bytes: &[u8], length: usize) -> Option<u64> {
    let word = u64::from_le_bytes(*bytes.first_chunk().filter(|_| (1..=8).contains(&length))?) ^ (ONES * 0x30);
    let digits = word << (64 - 8 * length);
    if (digits.wrapping_add(ONES * 0x76) | digits) & (ONES * 0x80) != 0 || (word as u8 == 0 && length > 1) {
        return None;
    }
    let pairs = (digits * 10 + (digits >> 8)) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs * 100 + (pairs >> 16)) & 0x0000_ffff_0000_ffff;
    Some((fours.wrapping_mul(10_000) + (fours >> 32)) & 0xffff_ffff)
}

/// The piece's cells, and its number of lines.
fn scan(bytes: &[u8], arity: usize, mut batch: Batch<'_>) -> Result<(Found, usize), Fault> {
    let text = source::as_text(bytes).map_err(|line| Fault::Malformed { line })?;
    let (mut start, mut cells, mut lines) = (0, 0, 0);
    let (blocks, rest) = bytes.as_chunks::<64>();
    // The last block has one more line ending, for a file that lacks its own.
    let mut last = [b' '; 64];
    last[..rest.len()].copy_from_slice(rest);
    last[rest.len()] = if matches!(bytes.last(), Some(b'\n' | b'\r')) { b' ' } else { b'\n' };
    for (index, block) in blocks.iter().chain([&last]).enumerate() {
        let mut bits = control_bits(block);
        while bits != 0 {
            let offset = bits.trailing_zeros() as usize;
            let (end, byte) = (index * 64 + offset, block[offset]);
            bits &= bits - 1;
            if !matches!(byte, b'\t' | b'\n' | b'\r') {
                continue;
            }
            if end == start && cells == 0 && byte != b'\t' {
                lines += usize::from(byte == b'\r' || !bytes[..end].ends_with(b"\r"));
                start = end + 1;
                continue;
            }
            match short_natural(&bytes[start..], end - start).and_then(TermId::natural) {
                Some(id) => batch.push_id(id),
                None => batch.push(&text[start..end]),
            }
            (start, cells) = (end + 1, cells + 1);
            if byte != b'\t' {
                lines += 1;
                if cells != arity {
                    return Err(Fault::Ragged { line: lines, cells });
                }
                cells = 0;
            }
        }
    }
    Ok((batch.finish(), lines))
}
