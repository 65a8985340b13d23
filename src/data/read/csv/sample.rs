//! A file's first rows, from which its separator, its header and its decimal mark are guessed.

use std::borrow::Cow;

use super::quoting::{Unclosed, make_strict};
use super::record::{self, Dialect, Record, Splitter};
use crate::data::cell::{Fit, fit};
use crate::diagnostic::Result;
use crate::watch::Watch;

pub(in crate::data) const SAMPLE_ROWS: usize = 200;
/// The sample is cut at the first line's end past this many bytes.
const SAMPLE_BYTES: usize = 1 << 20;

/// A file's first rows, as one dialect reads them.
pub(super) struct Sample {
    pub dialect: Dialect,
    pub rows: Vec<Record>,
    /// The commonest number of cells.
    pub width: usize,
    /// How many rows have that many.
    pub agreeing: usize,
    /// Whether every quote that opens a cell closes it at its end.
    pub is_strict: bool,
}

/// The decimal marks that a file's first rows have, in cells that leave no doubt.
#[derive(Clone, Copy)]
pub(super) struct DecimalMarks {
    pub point: bool,
    pub comma: bool,
}

impl Sample {
    pub fn new(text: &str, dialect: Dialect, first_line: usize, watch: &Watch) -> Result<Self> {
        let rest = text.as_bytes().get(SAMPLE_BYTES..).unwrap_or_default();
        let text = &text[..memchr::memchr(b'\n', rest).map_or(text.len(), |offset| SAMPLE_BYTES + offset)];
        // There is the row being split and its copy.
        watch.check_room(2 * record::room(text, dialect.separator))?;
        let strict = if dialect.has_quoting { make_strict(text, dialect.separator) } else { Ok(text.into()) };
        let is_strict = match &strict {
            Ok(strict) => matches!(strict, Cow::Borrowed(_)),
            // The quote may be closed past the cut.
            Err(_) => !rest.is_empty(),
        };
        // The rows above a faulty quote still count, and the fault is reported if this dialect wins.
        let strict = strict.unwrap_or_else(|Unclosed { offset }| {
            let above = &text[..text[..offset].rfind('\n').unwrap_or(0)];
            make_strict(above, dialect.separator).unwrap_or_default()
        });
        let mut splitter = Splitter::new(&strict, dialect, first_line);
        let mut rows = Vec::new();
        while rows.len() < SAMPLE_ROWS && splitter.advance()? {
            rows.push(splitter.record.clone());
        }
        let tally = |row: &Record| (rows.iter().filter(|other| other.len() == row.len()).count(), row.len());
        let (agreeing, width) = rows.iter().map(tally).max().unwrap_or((0, 0));
        Ok(Self { dialect, rows, width, agreeing, is_strict })
    }

    /// The cells of the rows that have the commonest width.
    pub fn cells(&self) -> impl Iterator<Item = &str> {
        self.rows.iter().filter(|row| row.len() == self.width).flat_map(Record::cells)
    }

    pub fn decimal_marks(&self) -> DecimalMarks {
        let shows = |wanted: Fit, mark: char| self.cells().any(|cell| cell.contains(mark) && fit(cell) == wanted);
        DecimalMarks { point: shows(Fit::Point, '.'), comma: shows(Fit::Comma, ',') }
    }
}
