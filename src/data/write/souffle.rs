//! Writing Soufflé's `.facts` files, which have no header and no way to mark a cell as text.

use std::borrow::Cow;
use std::io::{self, Write};
use std::sync::OnceLock;

use hashbrown::HashMap;

use super::{BlockWriter, Field, Rows};
use crate::data::cell::{is_numeric, is_placeholder};
use crate::data::column_type::ColumnSurvey;
use crate::data::notation::Notation;
use crate::term::{Number, Value};

pub(super) fn write(rows: &impl Rows, writer: &BlockWriter, out: &mut impl Write) -> io::Result<()> {
    let table = Table { rows, changing_cells: vec![OnceLock::new(); rows.names().len()] };
    let format = |row, text: &mut Vec<u8>| {
        let start = text.len();
        table.push(row, text).inspect_err(|_| text.truncate(start))
    };
    writer.write(0..rows.count(), || format, out)
}

struct Table<'a, R> {
    rows: &'a R,
    /// For each column that has been looked over, a cell that would not load as it is.
    changing_cells: Vec<OnceLock<Option<String>>>,
}

impl<R: Rows> Table<'_, R> {
    fn width(&self) -> usize {
        self.changing_cells.len()
    }

    fn push(&self, row: usize, text: &mut Vec<u8>) -> io::Result<()> {
        for column in 0..self.width() {
            match self.rows.field(row, column) {
                Field::Number(number) => number.push_to(text),
                Field::Text(cell) => {
                    self.check(&cell, column)?;
                    text.extend_from_slice(cell.as_bytes());
                }
            }
            text.push(if column + 1 < self.width() { b'\t' } else { b'\n' });
        }
        Ok(())
    }

    fn check(&self, cell: &str, column: usize) -> io::Result<()> {
        let has_break = cell.bytes().any(|byte| matches!(byte, b'\t' | b'\r' | b'\n' | 0));
        if has_break || column == 0 && cell.starts_with('\u{feff}') {
            return Err(unfit(cell, "has a character that needs quotes"));
        }
        if cell.is_empty() && self.width() == 1 {
            return Err(unfit(cell, "would be an empty line"));
        }
        if may_load_as_missing(cell) || may_load_as_number(cell) {
            let cells = (0..self.rows.count()).map(|row| self.rows.field(row, column).into_text());
            if let Some(cell) = self.changing_cells[column].get_or_init(|| changing_cell(cells)) {
                return Err(unfit(cell, "would not load as text among numbers"));
            }
        }
        Ok(())
    }
}

fn may_load_as_missing(cell: &str) -> bool {
    !cell.is_empty() && is_placeholder(cell)
}

fn may_load_as_number(cell: &str) -> bool {
    is_numeric(cell) && Number::from_printed(cell).is_none()
}

/// The least symbol in this column that would load as a number, or as a missing one.
fn changing_cell<'c>(cells: impl Iterator<Item = Cow<'c, str>>) -> Option<String> {
    let mut counts = HashMap::<Cow<'c, str>, usize>::new();
    for cell in cells {
        *counts.entry(cell).or_default() += 1;
    }
    let mut survey = ColumnSurvey::default();
    for (cell, &rows) in &counts {
        survey.add(cell, rows);
    }
    let column_type = survey.verbatim_type();
    let changes = |cell: &&Cow<'c, str>| {
        column_type.is_numeric && may_load_as_missing(cell)
            || column_type.notation != Notation::Printed && may_load_as_number(cell)
    };
    counts.keys().filter(changes).min().map(|cell| cell.to_string())
}

fn unfit(cell: &str, why: &str) -> io::Error {
    let message = format!("{} {why}, and a .facts file has no quotes; write a .csv or .tsv file", Value::from(cell));
    io::Error::new(io::ErrorKind::InvalidData, message)
}
