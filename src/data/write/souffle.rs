//! Writing Soufflé's `.facts` files, which have no header and no way to mark a cell as text.

use std::io::{self, Write};

use hashbrown::HashMap;

use super::Field;
use crate::data::cell::{is_numeric, is_placeholder};
use crate::data::column_type::ColumnSurvey;
use crate::data::notation::Notation;
use crate::term::{Number, Value};

pub(super) fn write(
    width: usize,
    rows: impl Iterator<Item = Vec<Field>> + Clone,
    out: &mut impl Write,
) -> io::Result<()> {
    let mut is_checked = vec![false; width];
    for row in rows.clone() {
        for (column, Field { text, .. }) in row.iter().enumerate() {
            if text.contains(['\t', '\r', '\n', '\0']) || column == 0 && text.starts_with('\u{feff}') {
                return Err(unfit(text, "has a character that needs quotes"));
            }
            if text.is_empty() && width == 1 {
                return Err(unfit(text, "would be an empty line"));
            }
            if !is_checked[column] && (may_load_as_missing(text) || may_load_as_number(text)) {
                is_checked[column] = true;
                check_column(rows.clone().map(|mut row| row.swap_remove(column).text))?;
            }
        }
        for (column, field) in row.iter().enumerate() {
            out.write_all(field.text.as_bytes())?;
            out.write_all(if column + 1 < width { b"\t" } else { b"\n" })?;
        }
    }
    Ok(())
}

fn may_load_as_missing(cell: &str) -> bool {
    !cell.is_empty() && is_placeholder(cell)
}

fn may_load_as_number(cell: &str) -> bool {
    is_numeric(cell) && Number::from_printed(cell).is_none()
}

/// Fails if a symbol in this column would load as a number, or as a missing one.
fn check_column(cells: impl Iterator<Item = String>) -> io::Result<()> {
    let mut counts = HashMap::<String, usize>::new();
    for cell in cells {
        *counts.entry(cell).or_default() += 1;
    }
    let mut survey = ColumnSurvey::default();
    for (cell, &rows) in &counts {
        survey.add(cell, rows);
    }
    let column_type = survey.verbatim_type();
    let changes = |cell: &&String| {
        column_type.is_numeric && may_load_as_missing(cell)
            || column_type.notation != Notation::Printed && may_load_as_number(cell)
    };
    match counts.keys().filter(changes).min() {
        Some(cell) => Err(unfit(cell, "would not load as text among numbers")),
        None => Ok(()),
    }
}

fn unfit(cell: &str, why: &str) -> io::Error {
    let message = format!("{} {why}, and a .facts file has no quotes; write a .csv or .tsv file", Value::from(cell));
    io::Error::new(io::ErrorKind::InvalidData, message)
}
