//! The fast path for Soufflé's `.facts` files, which are streamed in blocks.

use std::io::Read;
use std::path::Path;

use rayon::prelude::*;

use super::cell_terms::{CellTerms, Collector};
use super::scan::for_each_break;
use super::{decode, errors};
use crate::diagnostic::{Error, Result};
use crate::term::{BatchSource, FoundTerms, TermId, Terms, TextBatch, TextCache, natural_in};
use crate::watch::Watch;

/// About how much text one thread takes at a time.
const PIECE_BYTES: usize = 64 << 10;
const PIECES_PER_THREAD: usize = 4;

/// What is wrong with a piece, at a line counted from the piece's first as 1.
enum BadLine {
    Malformed { line: usize },
    Ragged { line: usize, cells: usize },
}

impl BadLine {
    fn error(self, path: &Path, lines_before: usize, arity: usize) -> Error {
        match self {
            Self::Malformed { line } => errors::malformed(path, lines_before + line),
            Self::Ragged { line, cells } => errors::ragged(path, lines_before + line, cells, "the first row", arity)
                .with_hint("a .facts file has one tab between cells, and no quoting"),
        }
    }
}

pub(in crate::data) struct SouffleFile {
    pub arity: usize,
    pub cells: CellTerms,
    pub lines: Lines,
}

/// Which line each row is on.
#[derive(Default)]
pub(in crate::data) struct Lines {
    rows: usize,
    empty_lines: usize,
    /// Each run of empty lines, as the number of rows above it and the number of empty lines down to its end.
    gaps: Vec<(usize, usize)>,
}

impl Lines {
    /// The line of a row, which counts from 0.
    pub fn of(&self, row: usize) -> usize {
        let above = &self.gaps[..self.gaps.partition_point(|&(rows, _)| rows <= row)];
        1 + row + above.last().map_or(0, |&(_, empty_lines)| empty_lines)
    }

    fn add_piece(&mut self, rows: usize, empty_lines: &[usize]) {
        for above in empty_lines {
            self.empty_lines += 1;
            self.gaps.pop_if(|(rows, _)| *rows == self.rows + above);
            self.gaps.push((self.rows + above, self.empty_lines));
        }
        self.rows += rows;
    }
}

/// The cells of a piece.
struct Scanned {
    found: FoundTerms,
    rows: usize,
    /// For each empty line, the number of rows above it.
    empty_lines: Vec<usize>,
}

/// Reads a file in blocks of whole lines.
struct Blocks<'a, R> {
    path: &'a Path,
    reader: R,
    block_bytes: usize,
    /// What follows the last block's last whole line.
    rest: Vec<u8>,
    watch: &'a Watch,
}

impl<R: Read> Blocks<'_, R> {
    /// Reads the next block, and says whether the file goes on.
    fn fill(&mut self, block: &mut Vec<u8>) -> Result<bool> {
        block.clear();
        block.append(&mut self.rest);
        // Reading at least as much as is left over keeps one endless line from costing quadratic time.
        let wanted = self.block_bytes.max(block.len());
        self.watch.check_room(wanted + block.len())?;
        block.reserve(wanted);
        let read = self.reader.by_ref().take(wanted as u64).read_to_end(block);
        let goes_on = read.map_err(|error| errors::unreadable(self.path, &error))? == wanted;
        if goes_on {
            self.rest = block.split_off(last_line_end(block));
        }
        Ok(goes_on)
    }
}

pub(in crate::data) fn read(
    path: &Path,
    reader: impl Read + Send,
    terms: &mut Terms,
    watch: &Watch,
) -> Result<SouffleFile> {
    let mut cache = TextCache::new()?;
    let collector = Collector::new(&mut cache, terms, watch);
    let block_bytes = PIECE_BYTES * PIECES_PER_THREAD * rayon::current_num_threads().min(16);
    let blocks = Blocks { path, reader, block_bytes, rest: Vec::new(), watch };
    // One hand-over to the pool for the whole file is cheaper than one for each block.
    rayon::scope(|_| read_blocks(blocks, collector))
}

fn read_blocks(mut blocks: Blocks<'_, impl Read + Send>, mut collector: Collector<'_>) -> Result<SouffleFile> {
    let mut block = Vec::new();
    let mut next = Vec::new();
    let mut goes_on = blocks.fill(&mut block)?;
    let mut arity = 0;
    let mut lines = Lines::default();
    let mut found = Vec::new();
    loop {
        if arity == 0 {
            let first = block.split(|byte| matches!(byte, b'\n' | b'\r')).find(|line| !line.is_empty());
            arity = first.map_or(0, |line| 1 + memchr::memchr_iter(b'\t', line).count());
        }
        if block.len() > 2 * blocks.block_bytes {
            // One long line is one piece, whose cells and their text are queued twice.
            let cells = memchr::memchr_iter(b'\t', &block).count();
            blocks.watch.check_room(6 * block.len() + TextBatch::ROOM_PER_TEXT * cells)?;
        }
        let (scanned, filled): (Vec<_>, _) = collector.append_and_scan(std::mem::take(&mut found), |source| {
            let scan = |piece| scan_piece(piece, arity, source);
            rayon::join(
                || pieces(&block).into_par_iter().map(scan).collect(),
                || goes_on.then(|| blocks.fill(&mut next)),
            )
        })?;
        for piece in scanned {
            let piece = piece.map_err(|fault| fault.error(blocks.path, lines.rows + lines.empty_lines, arity))?;
            found.push(piece.found);
            lines.add_piece(piece.rows, &piece.empty_lines);
        }
        let Some(filled) = filled else { return Ok(SouffleFile { arity, cells: collector.finish(found)?, lines }) };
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

/// The number in the first `length` bytes, if they are up to eight digits with no leading zero.
#[inline]
fn short_natural(bytes: &[u8], length: usize) -> Option<TermId> {
    if !(1..=8).contains(&length) {
        return None;
    }
    let padded = || bytes.iter().rfold(0, |word, &byte| word << 8 | u64::from(byte));
    let word = bytes.first_chunk().map_or_else(padded, |&word| u64::from_le_bytes(word));
    TermId::natural(natural_in(word, length)?)
}

/// The piece's cells, if it is nothing but full rows of short natural numbers. Those need no lookup.
#[inline(never)]
fn scan_naturals(bytes: &[u8], arity: usize) -> Option<Vec<TermId>> {
    let first_length = bytes.iter().take_while(|byte| byte.is_ascii_digit()).count();
    short_natural(bytes, first_length)?;
    let mut ids = Vec::with_capacity(bytes.len() / 4);
    let mut start = 0;
    let mut cells = 0;
    let scanned = for_each_break(bytes, b'\t', |end, byte| {
        ids.push(short_natural(&bytes[start..], end - start).ok_or(())?);
        start = end + 1;
        cells += 1;
        match byte {
            b'\t' => {}
            b'\n' if cells == arity => cells = 0,
            _ => return Err(()),
        }
        Ok(())
    });
    scanned.ok().map(|()| ids)
}

fn scan_piece(bytes: &[u8], arity: usize, source: &BatchSource<'_>) -> Result<Scanned, BadLine> {
    if let Some(ids) = scan_naturals(bytes, arity) {
        return Ok(Scanned { rows: ids.len() / arity, found: ids.into(), empty_lines: Vec::new() });
    }
    let text = decode::as_text(bytes).map_err(|line| BadLine::Malformed { line })?;
    let mut batch = source.batch();
    let mut start = 0;
    let mut cells = 0;
    let mut rows = 0;
    let mut empty_lines = Vec::new();
    for_each_break(bytes, b'\t', |end, byte| {
        if !matches!(byte, b'\t' | b'\n' | b'\r') {
            return Ok(());
        }
        let start = std::mem::replace(&mut start, end + 1);
        if end == start && cells == 0 && byte != b'\t' {
            let is_second_half = byte == b'\n' && bytes[..end].ends_with(b"\r");
            if !is_second_half {
                empty_lines.push(rows);
            }
            return Ok(());
        }
        match short_natural(&bytes[start..], end - start) {
            Some(id) => batch.push_id(id),
            None => batch.push(&text[start..end]),
        }
        cells += 1;
        if byte != b'\t' {
            rows += 1;
            if cells != arity {
                return Err(BadLine::Ragged { line: rows + empty_lines.len(), cells });
            }
            cells = 0;
        }
        Ok(())
    })?;
    Ok(Scanned { found: batch.finish(), rows, empty_lines })
}
