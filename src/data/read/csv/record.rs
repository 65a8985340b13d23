//! Splitting text into rows of cells, with the csv crate.

use std::ops::Range;

use super::quoting::{self, LineShape};
use crate::data::guard::unguarded;
use crate::diagnostic::{Code, Error, Result};

/// How a file's text is cut into cells.
#[derive(Clone, Copy, Debug)]
pub(super) struct Dialect {
    pub separator: u8,
    pub has_quoting: bool,
    /// Soufflé's way: no quoting, no trimming, and every line a row.
    pub verbatim: bool,
}

impl Dialect {
    pub fn shape_of(self, line: &str) -> LineShape {
        LineShape::of(line, self.separator, self.has_quoting)
    }

    /// The end of the row that holds this offset, in text that starts with a row.
    pub fn row_end(self, text: &str, offset: usize) -> usize {
        if self.has_quoting { quoting::row_end(text, self.separator, offset) } else { quoting::line_end(text, offset) }
    }
}

/// The bytes that splitting this text may take, if it is all one row. The csv crate doubles its buffers.
pub(super) fn room(text: &str, separator: u8) -> usize {
    3 * text.len() + 3 * size_of::<usize>() * memchr::memchr_iter(separator, text.as_bytes()).count()
}

/// One row of a file.
#[derive(Clone, Debug, Default)]
pub(in crate::data) struct Record {
    fields: csv::StringRecord,
    /// Which fields keep their spaces. Empty where none was quoted.
    quoted: Vec<bool>,
    trims: bool,
    /// Whether the file's quoted cells may have belfrog's own guard.
    pub(super) has_guards: bool,
    line: usize,
    /// Where the row lies in the text that was split, without its line ending.
    pub(super) span: Range<usize>,
}

impl Record {
    /// The line on which the row starts, counted from 1.
    pub fn line(&self) -> usize {
        self.line
    }

    /// The cell in this column, counted from 0, without its quotes or the spaces around it.
    #[inline]
    pub fn cell(&self, column: usize) -> &str {
        self.trimmed(column, self.untrimmed(column))
    }

    /// Every cell, in order.
    #[inline]
    pub fn cells(&self) -> impl Iterator<Item = &str> {
        self.fields.iter().enumerate().map(|(column, field)| self.trimmed(column, field))
    }

    #[inline]
    fn trimmed<'a>(&self, column: usize, field: &'a str) -> &'a str {
        match self.quoted.get(column) {
            Some(true) if self.has_guards => unguarded(field).unwrap_or(field),
            Some(true) => field,
            _ if self.trims => field.trim(),
            _ => field,
        }
    }

    /// Like [`Self::cell`], but with any guard still on.
    #[inline]
    pub(super) fn typed(&self, column: usize) -> &str {
        let field = self.untrimmed(column);
        if self.trims && !self.is_quoted(column) { field.trim() } else { field }
    }

    #[inline]
    pub(super) fn untrimmed(&self, column: usize) -> &str {
        self.fields.get(column).unwrap_or("")
    }

    #[inline]
    pub(super) fn is_quoted(&self, column: usize) -> bool {
        self.quoted.get(column) == Some(&true)
    }

    pub(super) fn is_all_quoted(&self) -> bool {
        !self.quoted.is_empty() && !self.quoted.contains(&false)
    }

    pub(super) fn len(&self) -> usize {
        self.fields.len()
    }

    pub(super) fn truncate(&mut self, width: usize) {
        self.fields.truncate(width);
    }

    /// Notes which fields were quoted, given the row's strictly quoted text. The csv crate doesn't tell.
    #[inline]
    fn find_quoted(&mut self, raw: &[u8]) {
        let mut at = 0;
        for field in &self.fields {
            let is_quoted = raw.get(at) == Some(&b'"');
            let quotes = if is_quoted { 2 + field.matches('"').count() } else { 0 };
            at += field.len() + quotes + 1;
            self.quoted.push(is_quoted);
        }
    }

    /// Whether a space follows every separator.
    pub(super) fn is_spaced(&self) -> bool {
        self.fields.iter().skip(1).all(|field| field.starts_with(' '))
    }

    /// The number of cells up to the last one that is not empty.
    pub(super) fn reach(&self) -> usize {
        (0..self.len()).rfind(|&column| !self.cell(column).is_empty()).map_or(0, |column| column + 1)
    }
}

/// Splits strictly quoted text into records of any width, and passes over blank ones.
pub(super) struct Splitter<'a> {
    pub text: &'a str,
    reader: csv::Reader<std::io::Chain<&'static [u8], &'a [u8]>>,
    first_line: usize,
    has_quoting: bool,
    pub record: Record,
}

impl<'a> Splitter<'a> {
    pub fn new(text: &'a str, dialect: Dialect, first_line: usize) -> Self {
        // The leading blank line keeps the csv crate from taking a cell's first character for a byte-order mark.
        let input = std::io::Read::chain(&b"\n"[..], text.as_bytes());
        let mut builder = csv::ReaderBuilder::new();
        builder.has_headers(false).flexible(true).delimiter(dialect.separator).quoting(dialect.has_quoting);
        let record = Record { trims: !dialect.verbatim, ..Record::default() };
        Self { text, reader: builder.from_reader(input), first_line, has_quoting: dialect.has_quoting, record }
    }

    /// The offset at which the next record's search starts.
    pub fn offset(&self) -> usize {
        (self.reader.position().byte() as usize).saturating_sub(1)
    }

    fn line(&self) -> usize {
        self.first_line + (self.reader.position().line() as usize).saturating_sub(2)
    }

    /// Moves to the next record, if there is one.
    #[inline]
    pub fn advance(&mut self) -> Result<bool> {
        loop {
            let start = self.offset();
            let line = self.line();
            let has_record = self.reader.read_record(&mut self.record.fields);
            if !has_record.map_err(|error| Error::new(Code::MALFORMED_ROW, error.to_string()))? {
                return Ok(false);
            }
            let span = &self.text[start..self.offset()];
            let raw = span.trim_start_matches('\n').as_bytes();
            let record = &mut self.record;
            record.line = line + span.len() - raw.len();
            let end = start + span.len();
            record.span = end - raw.len()..end - usize::from(raw.ends_with(b"\n"));
            record.quoted.clear();
            if self.has_quoting && memchr::memchr(b'"', raw).is_some() {
                record.find_quoted(raw);
            }
            if !record.trims || !record.quoted.is_empty() || record.cells().any(|cell| !cell.is_empty()) {
                return Ok(true);
            }
        }
    }
}
