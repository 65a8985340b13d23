//! Writing CSV and TSV, with quotes wherever a spreadsheet or the reader could mistake a cell.

use std::io::{self, Write};

use super::Field;
use crate::data::cell::{is_name, is_numeric};
use crate::data::guard::{guarded, is_marked_as_text, is_quoted_name};
use crate::data::read::csv::{SAMPLE_ROWS, Sum, is_total};

pub(super) fn write(
    names: &[&str],
    rows: impl Iterator<Item = Vec<Field>> + Clone,
    separator: u8,
    out: &mut impl Write,
) -> io::Result<()> {
    let names: Vec<_> = names.iter().map(|&name| guarded(name.to_owned())).collect();
    write_row(out, separator, names.iter(), |column| is_quoted_name(&names[column]))?;
    let mut has_numbers = vec![false; names.len()];
    for row in rows.clone().take(SAMPLE_ROWS) {
        for (has_number, field) in has_numbers.iter_mut().zip(row) {
            *has_number |= field.is_number;
        }
    }
    let mut sums = vec![Sum::default(); names.len()];
    let mut rows = rows.enumerate().peekable();
    while let Some((index, mut row)) = rows.next() {
        for field in &mut row {
            if !field.is_number {
                field.text = guarded(std::mem::take(&mut field.text));
            }
        }
        let cells = || row.iter().map(|field| &field.text);
        // Quotes around every cell say that a row is data, where the reader would doubt it.
        let is_like_total = rows.peek().is_none() && is_total(cells().map(String::as_str), &sums);
        let is_doubtful = is_like_total || cells().any(|cell| cell.contains('\n'));
        // In the first row, quotes around the words say so.
        let is_like_units = index == 0 && cells().zip(&has_numbers).any(|(cell, &below)| below && is_name(cell));
        let is_quoted = |column: usize| {
            let cell = &row[column].text;
            // A cell that repeats its column's name would make the header pass for a row.
            let repeats_name = *cell == names[column] && !is_quoted_name(cell);
            is_doubtful || is_like_units && !is_numeric(cell) || repeats_name
        };
        write_row(out, separator, cells(), is_quoted)?;
        for (sum, cell) in sums.iter_mut().zip(cells()) {
            sum.add(cell);
        }
    }
    Ok(())
}

/// Writes one row of CSV whose cells are all text.
pub(crate) fn write_text_row(out: &mut impl Write, cells: impl IntoIterator<Item = String>) -> io::Result<()> {
    let cells: Vec<String> = cells.into_iter().map(guarded).collect();
    write_row(out, b',', cells.iter(), |_| false)
}

fn write_row<'c>(
    out: &mut impl Write,
    separator: u8,
    cells: impl Iterator<Item = &'c String> + Clone,
    is_quoted: impl Fn(usize) -> bool,
) -> io::Result<()> {
    // A row of empty cells would pass for a blank line.
    let is_blank = cells.clone().all(String::is_empty);
    for (column, cell) in cells.enumerate() {
        if column > 0 {
            out.write_all(&[separator])?;
        }
        if is_blank && column == 0 || needs_quotes(cell) || is_quoted(column) {
            write!(out, "\"{}\"", cell.replace('"', "\"\""))?;
        } else {
            out.write_all(cell.as_bytes())?;
        }
    }
    out.write_all(b"\n")
}

/// The csv crate quotes only for its own separator. Spreadsheets also cut at the others, which could lay a formula
/// bare, and they and belfrog trim a cell that has no quotes.
fn needs_quotes(cell: &str) -> bool {
    cell.starts_with('\u{feff}')
        || cell.bytes().any(|byte| matches!(byte, b',' | b';' | b'\t' | b'|' | b'"' | b'\r' | b'\n' | 0))
        || cell.trim().len() < cell.len()
        || is_marked_as_text(cell)
}
