//! Rows of cells, as text with line numbers.

use std::ops::Range;

use super::dialect::Dialect;
use super::{Table, errors, unguarded};
use crate::diagnostic::{Code, Error, Result};

/// The watch is checked after this many rows.
const CHECKED_ROWS: usize = 4096;

/// The bytes that splitting this text may take, if it is all one row. The csv crate doubles its buffers.
pub(super) fn room(text: &str, separator: u8) -> usize {
    3 * text.len() + 3 * size_of::<usize>() * memchr::memchr_iter(separator, text.as_bytes()).count()
}

/// One row of a [`Table`].
#[derive(Clone, Debug, Default)]
pub struct Record {
    fields: csv::StringRecord,
    /// Which fields keep their spaces. Empty where none was quoted.
    quoted: Vec<bool>,
    trims: bool,
    /// Whether the file's quoted cells may have belfrog's own guard.
    has_guards: bool,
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
    text: &'a str,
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
            let (start, line) = (self.offset(), self.line());
            if !self
                .reader
                .read_record(&mut self.record.fields)
                .map_err(|error| Error::new(Code::MALFORMED_ROW, error.to_string()))?
            {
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
                let mut at = 0;
                record.quoted.extend(record.fields.iter().map(|field| {
                    let quoted = raw.get(at) == Some(&b'"');
                    at += field.len() + 1 + if quoted { 2 + field.matches('"').count() } else { 0 };
                    quoted
                }));
            }
            if !record.trims || !record.quoted.is_empty() || record.cells().any(|cell| !cell.is_empty()) {
                return Ok(true);
            }
        }
    }
}

/// The rows of a [`Table`] below its header, or a run of them. Blank rows are not rows.
pub struct Records<'a> {
    table: &'a Table,
    splitter: Splitter<'a>,
    rows_read: usize,
}

impl<'a> Records<'a> {
    pub(super) fn new(table: &'a Table, range: Range<usize>, first_line: usize) -> Self {
        let mut splitter = Splitter::new(&table.text[range], table.dialect, first_line);
        splitter.record.has_guards = table.is_own;
        Self { table, splitter, rows_read: 0 }
    }

    /// Moves to the next row, whatever its width, and says whether there is one.
    #[inline]
    fn advance(&mut self) -> Result<bool> {
        if self.rows_read.is_multiple_of(CHECKED_ROWS) {
            self.table.watch.check()?;
        }
        self.rows_read += 1;
        self.splitter.advance()
    }

    /// The next row, whatever its width, and its text.
    pub(super) fn read_any(&mut self) -> Result<Option<(&Record, &'a str)>> {
        let has_row = self.advance()?;
        let Splitter { record, text, .. } = &self.splitter;
        Ok(has_row.then(|| (record, &text[record.span.clone()])))
    }

    /// The next row, which has [`Table::width`] cells.
    ///
    /// # Errors
    /// The row has too few cells, or too many, or a limit is reached.
    #[inline]
    pub fn read(&mut self) -> Result<Option<&Record>> {
        if !self.advance()? {
            return Ok(None);
        }
        let (record, width) = (&mut self.splitter.record, self.table.width());
        if record.len() != width {
            if record.len() < width || record.reach() > width {
                return Err(self.table.ragged(record));
            }
            record.fields.truncate(width);
        }
        Ok(Some(record))
    }

    /// What `convert` makes of every remaining cell, row after row. This is faster than [`read`](Self::read), and
    /// may also pass `convert` the cells of a blank or faulty row.
    ///
    /// # Errors
    /// As for `read`.
    pub fn map_cells<T>(mut self, mut convert: impl FnMut(&str) -> T) -> Result<Vec<T>> {
        self.table.watch.check()?;
        let (text, dialect) = (&self.splitter.text[self.splitter.offset()..], self.table.dialect);
        let mut cells = Vec::new();
        if !dialect.verbatim && !text.contains('"') {
            let is_regular = text.split_terminator('\n').all(|line| {
                let start = cells.len();
                if !split_unquoted(line, dialect.separator, |cell| cells.push(convert(cell))) {
                    cells.truncate(start);
                }
                cells.len() == start || cells.len() == start + self.table.width()
            });
            if is_regular {
                return Ok(cells);
            }
            cells.clear();
        }
        while let Some(record) = self.read()? {
            cells.extend(record.cells().map(&mut convert));
        }
        Ok(cells)
    }
}

/// Visits the trimmed cells of a line that has no quotes, and says whether any of them has text.
#[inline]
fn split_unquoted(mut line: &str, separator: u8, mut visit: impl FnMut(&str)) -> bool {
    let mut has_text = false;
    loop {
        let end = line.bytes().position(|byte| byte == separator);
        let cell = &line[..end.unwrap_or(line.len())];
        let is_trim = [cell.bytes().next(), cell.bytes().next_back()].iter().flatten().all(u8::is_ascii_graphic);
        let cell = if is_trim { cell } else { cell.trim() };
        has_text |= !cell.is_empty();
        visit(cell);
        let Some(end) = end else { return has_text };
        line = &line[end + 1..];
    }
}

impl Table {
    fn ragged(&self, record: &Record) -> Error {
        let model = if self.names().is_empty() { "the first row" } else { "the header" };
        let mut hint = if record.len() < self.width() {
            "give the row a cell for every column, even an empty one, or remove it".to_owned()
        } else if self.names().is_empty() {
            "put a cell that holds the separator in quotes; if the file has a title and a header, name the columns"
                .to_owned()
        } else {
            "put a cell that holds the separator in quotes, or give the header a name for every column".to_owned()
        };
        if self.last_line == Some(record.line) {
            hint.push_str("; if it is not data, add `skip-last-row` after the file's name");
        }
        errors::ragged(&self.path, record.line, record.len(), model, self.width()).with_hint(hint)
    }
}
