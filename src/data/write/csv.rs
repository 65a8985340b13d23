//! Writing CSV and TSV, with quotes wherever a spreadsheet or the reader could mistake a cell.

use std::borrow::Cow;
use std::io::{self, Write};

use super::{BlockWriter, Field, Rows};
use crate::data::cell::{is_name, is_numeric};
use crate::data::guard::{guarded, is_marked_as_text, is_quoted_name};
use crate::data::read::csv::{SAMPLE_ROWS, Sum, is_total};

/// Which cells of a row get quotes, besides those that need them anywhere.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Quoted {
    None,
    /// This says that a first row is data, and not the columns' units.
    Words,
    /// This says that any row is data, where the reader would doubt it.
    All,
}

pub(super) fn write(rows: &impl Rows, separator: u8, writer: &BlockWriter, out: &mut impl Write) -> io::Result<()> {
    let names: Vec<_> = rows.names().into_iter().map(|name| guarded(name.into())).collect();
    let mut header = Vec::new();
    push_row(&mut header, separator, names.len(), |column, text| {
        push_cell(text, &names[column], is_quoted_name(&names[column]));
    });
    out.write_all(&header)?;
    let table = Table { rows, names, separator };
    let format = |row, text: &mut Vec<u8>| {
        table.push(row, table.quoted_in(row), text);
        Ok(())
    };
    writer.write(0..rows.count(), || format, out)
}

struct Table<'a, R> {
    rows: &'a R,
    names: Vec<Cow<'a, str>>,
    separator: u8,
}

impl<R: Rows> Table<'_, R> {
    #[inline]
    fn quoted_in(&self, row: usize) -> Quoted {
        if row + 1 == self.rows.count() && self.is_like_total(row) {
            Quoted::All
        } else if row == 0 && self.starts_like_units() {
            Quoted::Words
        } else {
            Quoted::None
        }
    }

    /// A cell as it is written, but for its quotes.
    fn cell(&self, row: usize, column: usize) -> Cow<'_, str> {
        match self.rows.field(row, column) {
            Field::Text(text) => guarded(text),
            number => number.into_text(),
        }
    }

    fn starts_like_units(&self) -> bool {
        let sample = 0..self.rows.count().min(SAMPLE_ROWS);
        let has_numbers = |column| sample.clone().any(|row| matches!(self.rows.field(row, column), Field::Number(_)));
        (0..self.names.len()).any(|column| is_name(&self.cell(0, column)) && has_numbers(column))
    }

    fn is_like_total(&self, last: usize) -> bool {
        let cells: Vec<_> = (0..self.names.len()).map(|column| self.cell(last, column)).collect();
        is_total(cells.iter().map(|cell| &**cell), |column| {
            let mut sum = Sum::default();
            for row in 0..last {
                match self.rows.field(row, column) {
                    Field::Number(number) => sum.add_number(&number),
                    Field::Text(text) => sum.add(&guarded(text)),
                }
            }
            sum
        })
    }

    fn push(&self, row: usize, quoted: Quoted, text: &mut Vec<u8>) {
        let start = text.len();
        let mut has_line_break = false;
        push_row(text, self.separator, self.names.len(), |column, text| match self.rows.field(row, column) {
            Field::Number(number) if quoted == Quoted::All => _ = push_cell(text, &number.to_string(), true),
            Field::Number(number) => number.push_to(text),
            Field::Text(cell) => {
                let cell = guarded(cell);
                // A cell that repeats its column's name would make the header pass for a row.
                let repeats_name = cell == self.names[column] && !is_quoted_name(&cell);
                let is_quoted = quoted == Quoted::All || quoted == Quoted::Words && !is_numeric(&cell) || repeats_name;
                let has_quotes = push_cell(text, &cell, is_quoted);
                has_line_break |= has_quotes && cell.contains('\n');
            }
        });
        if has_line_break && quoted != Quoted::All {
            text.truncate(start);
            self.push(row, Quoted::All, text);
        }
    }
}

/// Writes one row of CSV whose cells are all text.
pub(crate) fn write_text_row(out: &mut impl Write, cells: &[String]) -> io::Result<()> {
    let mut text = Vec::new();
    push_row(&mut text, b',', cells.len(), |column, text| {
        push_cell(text, &guarded(cells[column].as_str().into()), false);
    });
    out.write_all(&text)
}

#[inline]
fn push_row(text: &mut Vec<u8>, separator: u8, width: usize, mut push_column: impl FnMut(usize, &mut Vec<u8>)) {
    let start = text.len();
    for column in 0..width {
        push_column(column, text);
        text.push(if column + 1 < width { separator } else { b'\n' });
    }
    // A row of empty cells would pass for a blank line.
    if text.len() == start + width {
        text.splice(start..start, *b"\"\"");
    }
}

/// Returns whether the cell got quotes.
#[inline]
fn push_cell(text: &mut Vec<u8>, cell: &str, is_quoted: bool) -> bool {
    if !is_quoted && !needs_quotes(cell) {
        text.extend_from_slice(cell.as_bytes());
        return false;
    }
    text.push(b'"');
    for byte in cell.bytes() {
        if byte == b'"' {
            text.push(byte);
        }
        text.push(byte);
    }
    text.push(b'"');
    true
}

/// The csv crate quotes only for its own separator. Spreadsheets also cut at the others, which could lay a formula
/// bare, and they and belfrog trim a cell that has no quotes.
fn needs_quotes(cell: &str) -> bool {
    cell.starts_with('\u{feff}')
        || cell.bytes().any(|byte| matches!(byte, b',' | b';' | b'\t' | b'|' | b'"' | b'\r' | b'\n' | 0))
        || cell.trim().len() < cell.len()
        || is_marked_as_text(cell)
}
