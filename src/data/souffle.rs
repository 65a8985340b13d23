//! The fast path for Soufflé's `.facts` files, which are streamed in blocks.

use std::io::Read;
use std::path::Path;

use rayon::prelude::*;

use super::intern::{Found, Interned, Interner, ROOM_PER_CELL, Seen};
use super::{decode, errors};
use crate::diagnostic::Result;
use crate::term::{TermId, Terms};
use crate::watch::Watch;

/// About how much text one thread takes at a time.
const PIECE_BYTES: usize = 64 << 10;
const PIECES_PER_THREAD: usize = 4;
/// One in each byte of a word.
const ONES: u64 = u64::MAX / 255;

/// What is wrong with a piece, at a line counted from the piece's first as 1.
enum Fault {
    Malformed { line: usize },
    Ragged { line: usize, cells: usize },
}

/// The rows of a file.
pub(super) struct Rows {
    pub arity: usize,
    pub interned: Interned,
    /// Each run of empty lines, as the number of rows above it and the number of empty lines down to its end.
    pub gaps: Vec<(usize, usize)>,
}

/// The line of a row, which counts from 0, given [`Rows::gaps`].
pub(super) fn line_of(row: usize, gaps: &[(usize, usize)]) -> usize {
    let above = &gaps[..gaps.partition_point(|&(rows, _)| rows <= row)];
    1 + row + above.last().map_or(0, |&(_, empty_lines)| empty_lines)
}

/// The cells of a piece.
struct Scanned {
    found: Found,
    rows: usize,
    /// For each empty line, the number of rows above it.
    empty_lines: Vec<usize>,
}

pub(super) fn read(path: &Path, reader: impl Read + Send, terms: &mut Terms, watch: &Watch) -> Result<Rows> {
    let mut seen = Seen::new()?;
    let interner = Interner::new(&mut seen, terms, watch);
    // One hand-over to the pool for the whole file is cheaper than one for each block.
    rayon::scope(|_| read_blocks(path, reader, interner))
}

fn read_blocks(path: &Path, mut reader: impl Read + Send, mut interner: Interner<'_>) -> Result<Rows> {
    let block_bytes = PIECE_BYTES * PIECES_PER_THREAD * rayon::current_num_threads().min(16);
    let watch = interner.watch;
    // Moves what follows the last whole line to `rest`, and says whether the file goes on.
    let mut fill = |block: &mut Vec<u8>, rest: &mut Vec<u8>| {
        block.clear();
        block.append(rest);
        // Reading at least as much as is left over keeps one endless line from costing quadratic time.
        let wanted = block_bytes.max(block.len());
        watch.check_room(wanted + block.len())?;
        block.reserve(wanted);
        let read = reader.by_ref().take(wanted as u64).read_to_end(block);
        let goes_on = read.map_err(|error| errors::unreadable(path, &error))? == wanted;
        if goes_on {
            *rest = block.split_off(last_line_end(block));
        }
        Result::<_>::Ok(goes_on)
    };
    let (mut block, mut next, mut rest) = (Vec::new(), Vec::new(), Vec::new());
    let (mut goes_on, mut arity) = (fill(&mut block, &mut rest)?, 0);
    let (mut rows_before, mut empty_before, mut gaps) = (0, 0, Vec::new());
    loop {
        if arity == 0 {
            let first = block.split(|byte| matches!(byte, b'\n' | b'\r')).find(|line| !line.is_empty());
            arity = first.map_or(0, |line| 1 + memchr::memchr_iter(b'\t', line).count());
        }
        if block.len() > 2 * block_bytes {
            // One long line is one piece, whose cells and their text are queued twice.
            watch.check_room(6 * block.len() + ROOM_PER_CELL * memchr::memchr_iter(b'\t', &block).count())?;
        }
        let scan = |piece: &[u8]| scan(piece, arity, &interner);
        let (scanned, filled): (Vec<_>, _) = if goes_on {
            rayon::join(|| pieces(&block).into_par_iter().map(scan).collect(), || Some(fill(&mut next, &mut rest)))
        } else {
            (pieces(&block).into_iter().map(scan).collect(), None)
        };
        for piece in scanned {
            let lines_before = rows_before + empty_before;
            let Scanned { found, rows, empty_lines } = piece.map_err(|fault| match fault {
                Fault::Malformed { line } => errors::malformed(path, lines_before + line),
                Fault::Ragged { line, cells } => {
                    errors::ragged(path, lines_before + line, cells, "the first row", arity)
                        .with_hint("a .facts file has one tab between cells, and no quoting")
                }
            })?;
            interner.append(found)?;
            for above in empty_lines {
                empty_before += 1;
                gaps.pop_if(|(rows, _)| *rows == rows_before + above);
                gaps.push((rows_before + above, empty_before));
            }
            rows_before += rows;
        }
        let Some(filled) = filled else { return Ok(Rows { arity, interned: interner.finish(), gaps }) };
        goes_on = filled?;
        std::mem::swap(&mut block, &mut next);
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
    // The comparisons become vector instructions, and each product gathers eight of their results.
    let flags: [u8; 64] = std::array::from_fn(|index| u8::from(bytes[index] <= b'\r'));
    let gather = |word: &[u8; 8]| u64::from_le_bytes(*word).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    flags.as_chunks().0.iter().enumerate().fold(0, |bits, (index, word)| bits | gather(word) << (8 * index))
}

/// The value of the first `length` bytes, if they are up to eight digits with no leading zero.
#[inline]
fn short_natural(bytes: &[u8], length: usize) -> Option<u64> {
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
fn for_each_control<Stop>(bytes: &[u8], mut visit: impl FnMut(usize, u8) -> Result<(), Stop>) -> Result<(), Stop> {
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

/// The piece's cells, if it is nothing but full rows of short natural numbers. Those need no lookup.
#[inline(never)]
fn scan_naturals(bytes: &[u8], arity: usize) -> Option<Vec<TermId>> {
    let first_length = bytes.iter().take_while(|byte| byte.is_ascii_digit()).count();
    short_natural(bytes, first_length)?;
    let (mut ids, mut start, mut cells) = (Vec::with_capacity(bytes.len() / 4), 0, 0);
    let scanned = for_each_control(bytes, |end, byte| {
        ids.push(short_natural(&bytes[start..], end - start).and_then(TermId::natural).ok_or(())?);
        (start, cells) = (end + 1, cells + 1);
        match byte {
            b'\t' => {}
            b'\n' if cells == arity => cells = 0,
            _ => return Err(()),
        }
        Ok(())
    });
    scanned.ok().map(|()| ids)
}

fn scan(bytes: &[u8], arity: usize, interner: &Interner<'_>) -> Result<Scanned, Fault> {
    if let Some(ids) = scan_naturals(bytes, arity) {
        return Ok(Scanned { rows: ids.len() / arity, found: ids.into(), empty_lines: Vec::new() });
    }
    let text = decode::as_text(bytes).map_err(|line| Fault::Malformed { line })?;
    let (mut batch, mut start, mut cells) = (interner.batch(), 0, 0);
    let (mut rows, mut empty_lines) = (0, Vec::new());
    for_each_control(bytes, |end, byte| {
        if !matches!(byte, b'\t' | b'\n' | b'\r') {
            return Ok(());
        }
        let start = std::mem::replace(&mut start, end + 1);
        if end == start && cells == 0 && byte != b'\t' {
            empty_lines.extend((byte == b'\r' || !bytes[..end].ends_with(b"\r")).then_some(rows));
            return Ok(());
        }
        match short_natural(&bytes[start..], end - start).and_then(TermId::natural) {
            Some(id) => batch.push_id(id),
            None => batch.push(&text[start..end]),
        }
        cells += 1;
        if byte != b'\t' {
            rows += 1;
            if cells != arity {
                return Err(Fault::Ragged { line: rows + empty_lines.len(), cells });
            }
            cells = 0;
        }
        Ok(())
    })?;
    Ok(Scanned { found: batch.finish(), rows, empty_lines })
}
