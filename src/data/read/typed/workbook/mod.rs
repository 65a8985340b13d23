//! Workbooks. A sheet's header, title and totals are found as those of its CSV file are, and its cells keep their types.

mod archive;
mod sheet;

use super::Request;
use crate::data::clauses::{Clauses, End, either};
use crate::data::datum::Datum;
use crate::data::format::TypedFormat;
use crate::data::frame::{Series, SeriesBuilder, TypedRows};
use crate::data::read::csv::CsvFile;
use crate::data::read::decode::read_bytes;
use crate::diagnostic::{Code, Error, Result};
use crate::term::Value;
use crate::watch::Watch;
use sheet::{Content, SheetCell};

/// About how many bytes a cell takes as text, unless it is text itself.
const ROOM_PER_CELL: usize = 32;

pub(super) fn read(request: &Request<'_>, format: TypedFormat) -> Result<TypedRows> {
    let Request { path, header, texts, clauses, watch } = *request;
    let bytes = read_bytes(path, watch)?;
    archive::check(&bytes, request, format)?;
    let mut cells = sheet::read(&bytes, request, format)?;
    cells.sort_by_key(|cell| (cell.row, cell.column));
    cells.dedup_by_key(|cell| (cell.row, cell.column));
    // A table need not start in column A.
    let left = cells.iter().map(|cell| cell.column).min().unwrap_or(0);
    for cell in &mut cells {
        cell.column -= left;
    }

    let clauses = Clauses { has_quoting: Some(false), ..clauses.clone() };
    let layout = CsvFile::of_text(path, as_text(&cells, watch)?, Some(b'\t'), header, texts, &clauses, watch)?;
    let lines = layout.all_lines().map_err(|error| match error.code() {
        Code::MALFORMED_ROW => {
            error.with_hint("clear the cells to the right of the table, or give their column a name")
        }
        _ => error,
    })?;
    let names = layout.column_names();
    watch.check_room(lines.len() * names.width * ROOM_PER_CELL)?;
    let mut columns: Vec<_> = (0..names.width).map(|_| SeriesBuilder::new(watch)).collect();
    let mut cells = cells.into_iter().peekable();
    for line in &lines {
        let row = line - 1;
        while cells.next_if(|cell| cell.row < row).is_some() {}
        for (position, column) in columns.iter_mut().enumerate() {
            match cells.next_if(|cell| (cell.row, cell.column) == (row, position)).map(|cell| cell.content) {
                Some(Content::Value(datum)) => column.push(datum)?,
                Some(Content::Uncomputed) => {
                    let cure = "open the workbook in a spreadsheet, recalculate it, and save it from there";
                    column.note_unfit("a formula that has never been computed", cure);
                    column.push(Datum::Missing)?;
                }
                None => column.push(Datum::Missing)?,
            }
        }
    }

    let columns: Vec<_> = columns.into_iter().map(|column| (String::new(), column.finish())).collect();
    // The layout can't tell a total that has no value yet.
    let starts_in_last_row = |series: &Series| series.unfit.as_ref().is_some_and(|unfit| unfit.row + 1 == lines.len());
    if let [_, _, .., last] = lines[..]
        && clauses.last == End::default()
        && columns.iter().any(|(_, series)| starts_in_last_row(series))
    {
        let message =
            format!("{}: only this row has a formula in its column, so it may be a total", layout.place(last));
        let hint = either(("it is not data", "skip-last-row"), ("it is", "keep-last-row"));
        return Err(Error::new(Code::DOUBTFUL_ROW, message).with_hint(hint));
    }
    let mut read = TypedRows::new(path, columns, lines.len());
    read.outline.names = names.names.to_vec();
    read.outline.header_line = names.header_line;
    read.outline.lines = lines;
    read.outline.notes = layout.notes;
    Ok(read)
}

/// A line for each row of the sheet, with tabs between its cells.
fn as_text(cells: &[SheetCell], watch: &Watch) -> Result<String> {
    let width = cells.iter().map(|cell| cell.column + 1).max().unwrap_or(0);
    let mut text = String::new();
    let mut lines = 0;
    for (number, row) in cells.chunk_by(|one, other| one.row == other.row).enumerate() {
        let blank_lines = row[0].row - lines;
        if number.is_multiple_of(1024) || blank_lines + width > 1024 {
            watch.check_room(text.len() + blank_lines + width)?;
        }
        text.extend(std::iter::repeat_n('\n', blank_lines));
        let mut tabs = 0;
        for cell in row {
            text.extend(std::iter::repeat_n('\t', cell.column - tabs));
            tabs = cell.column;
            push_text(&cell.content, &mut text);
        }
        text.extend(std::iter::repeat_n('\t', width - 1 - tabs));
        text.push('\n');
        lines = row[0].row + 1;
    }
    Ok(text)
}

fn push_text(content: &Content, text: &mut String) {
    match content {
        Content::Value(Datum::Text(own)) => text.extend(own.chars().map(|c| if c.is_control() { ' ' } else { c })),
        Content::Value(datum) => match datum.clone().into_value() {
            Ok(Value::Text(own)) => text.push_str(&own),
            Ok(Value::Number(number)) => text.push_str(&number.to_string()),
            _ => text.push('?'),
        },
        Content::Uncomputed => text.push('?'),
    }
}
