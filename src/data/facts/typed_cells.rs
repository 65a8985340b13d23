//! The cells of a typed file or a frame as terms.

use rayon::prelude::*;

use super::loaded::BLOCK_ROWS;
use super::selection::Argument;
use crate::data::frame::{Cell, Piece, TypedRows, Waves};
use crate::data::read::cell_terms::{CellTerms, Collector};
use crate::diagnostic::Result;
use crate::term::{BatchSource, FoundTerms, TermId, Terms, TextBatch, TextCache};
use crate::watch::Watch;

/// Some rows of one column, whose terms have been collected.
struct Placed {
    rows: std::ops::Range<usize>,
    /// Where those terms start.
    first_term: usize,
    /// As in a run, the position of each row's term.
    coded: Option<Piece>,
}

/// The cells of these arguments, row after row, with a hole for each row number.
pub(super) fn intern(
    read: &TypedRows,
    arguments: &[Argument<'_>],
    terms: &mut Terms,
    watch: &Watch,
) -> Result<CellTerms> {
    let filled: Vec<_> = arguments.iter().filter_map(|argument| Some((argument.position, argument.column?))).collect();
    let mut waves = Waves::of(read, filled.iter().map(|&(_, column)| column))?;
    let mut cache = TextCache::new()?;
    let mut collector = Collector::new(&mut cache, terms, watch);
    let mut placed: Vec<Vec<Placed>> = arguments.iter().map(|_| Vec::new()).collect();
    let mut first_term = 0;
    let mut found = Vec::new();
    let mut wave = waves.next_wave()?;
    while !wave.is_empty() {
        let room = |piece: &Piece| 2 * piece.run.text_bytes() + piece.run.cell_count() * TextBatch::ROOM_PER_TEXT;
        watch.check_room(wave.iter().map(room).sum())?;
        let look_up_all = |source: &BatchSource<'_>| wave.par_iter().map(|piece| look_up(piece, source)).collect();
        // New texts are stored by one thread, and the others can decode meanwhile.
        let (looked_up, next) = rayon::join(|| collector.append_and_scan(found, look_up_all), || waves.next_wave());
        found = looked_up?;
        for piece in std::mem::replace(&mut wave, next?) {
            let (column, cells) = (piece.column, piece.run.cell_count());
            let rows = piece.first_row..piece.first_row + piece.run.rows();
            placed[filled[column].0].push(Placed {
                rows,
                first_term,
                coded: piece.run.codes.is_some().then_some(piece),
            });
            first_term += cells;
        }
    }
    let CellTerms { cells, numerals } = collector.finish(found)?;
    Ok(CellTerms { cells: by_row(&cells, placed, read.outline.rows, watch)?, numerals })
}

fn look_up(piece: &Piece, source: &BatchSource<'_>) -> FoundTerms {
    if let Some(cells) = piece.run.inline_cells().filter(|_| source.takes_all_inline_numbers()) {
        return cells.to_vec().into();
    }
    let mut batch = source.batch();
    piece.run.for_each(piece.has_times, |cell| match cell {
        Cell::Inline(id) if source.takes_all_inline_numbers() => batch.push_id(id),
        Cell::Inline(id) => batch.push_number(id.inline_value().unwrap_or_default().into()),
        Cell::LongNumber(number) => batch.push_number(number.clone()),
        Cell::Text(text) => batch.push(text),
    });
    batch.finish()
}

fn by_row(terms: &[TermId], mut columns: Vec<Vec<Placed>>, rows: usize, watch: &Watch) -> Result<Vec<TermId>> {
    let arity = columns.len();
    if arity == 0 {
        return Ok(Vec::new());
    }
    for column in &mut columns {
        column.sort_by_key(|part| (part.rows.start, part.rows.end));
    }
    watch.check_room(rows * arity * size_of::<TermId>())?;
    let mut cells = Vec::new();
    cells.par_extend(rayon::iter::repeat_n(TermId::HOLE, rows * arity).with_min_len(BLOCK_ROWS));
    cells.par_chunks_mut(BLOCK_ROWS * arity).enumerate().for_each(|(number, block)| {
        let start = number * BLOCK_ROWS;
        for (position, column) in columns.iter().enumerate() {
            let mut targets = block.chunks_exact_mut(arity).map(|row| &mut row[position]);
            let parts = column[column.partition_point(|part| part.rows.end <= start)..].iter();
            for part in parts.take_while(|part| part.rows.start < start + BLOCK_ROWS) {
                let (own, rest) = (&terms[part.first_term..], start.saturating_sub(part.rows.start)..part.rows.len());
                match part.coded.as_ref().and_then(|piece| piece.run.codes.as_ref()) {
                    Some(codes) => {
                        codes[rest].iter().zip(&mut targets).for_each(|(&code, cell)| *cell = own[code as usize])
                    }
                    None => own[rest].iter().zip(&mut targets).for_each(|(&term, cell)| *cell = term),
                }
            }
        }
    });
    Ok(cells)
}
