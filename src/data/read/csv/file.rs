//! An open file, and the reading of its rows, in sections that threads can share out.

use std::collections::BTreeSet;
use std::ops::Range;
use std::path::{Path, PathBuf};

use super::line_count;
use super::record::{self, Dialect, Record, Splitter};
use super::sample::DecimalMarks;
use crate::data::bare_number::bare_number;
use crate::data::clauses::Clauses;
use crate::data::column_names::ColumnNames;
use crate::data::read::errors;
use crate::data::read::scan::for_each_break;
use crate::diagnostic::{Diagnostic, Error, Result};
use crate::watch::Watch;

/// About how much text one section covers.
const SECTION_BYTES: usize = 256 << 10;
const SECTIONS_PER_THREAD: usize = 4;
/// The watch is checked after this many rows.
const CHECKED_ROWS: usize = 4096;

/// Whole rows of a file's text.
#[derive(Clone)]
pub(super) struct Section {
    pub span: Range<usize>,
    pub first_line: usize,
}

/// A file's strictly quoted text, with its separator and its header found.
pub(in crate::data) struct CsvFile {
    pub(super) path: PathBuf,
    pub(super) text: String,
    pub(super) dialect: Dialect,
    pub(super) clauses: Clauses,
    pub(super) marks: DecimalMarks,
    /// Whether a space follows every separator of the first row.
    pub(super) is_spaced: bool,
    /// Whether the file starts as those do that belfrog writes.
    pub(super) is_own: bool,
    /// The columns in which belfrog has marked a cell as text.
    pub(super) guarded_columns: BTreeSet<usize>,
    pub(super) names: Vec<String>,
    pub(super) header_line: usize,
    pub(super) width: usize,
    /// The rows of data.
    pub(super) body: Section,
    /// The same rows, in pieces.
    pub(super) sections: Vec<Section>,
    /// The line of the last row, unless a clause keeps that row.
    pub(super) last_line: Option<usize>,
    /// What the user should hear about how the file was read.
    pub notes: Vec<Diagnostic>,
    pub watch: Watch,
}

impl CsvFile {
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// As in `pay.csv:3`.
    pub fn place(&self, line: usize) -> String {
        errors::place(&self.path, line)
    }

    /// The columns' names, or none if there is no header.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    pub fn column_names(&self) -> ColumnNames<'_> {
        ColumnNames {
            path: &self.path,
            names: &self.names,
            width: self.width,
            header_line: Some(self.header_line),
            are_numbered: self.clauses.has_header.is_some(),
        }
    }

    /// The number of cells in every row.
    pub fn width(&self) -> usize {
        self.width
    }

    /// The rows of data, from the first. They can be read any number of times.
    pub(super) fn rows(&self) -> CsvRows<'_> {
        self.rows_in(&self.body)
    }

    pub(super) fn rows_in(&self, section: &Section) -> CsvRows<'_> {
        let mut splitter = Splitter::new(&self.text[section.span.clone()], self.dialect, section.first_line);
        splitter.record.has_guards = self.is_own;
        CsvRows { file: self, splitter, rows_read: 0 }
    }

    /// The sections' rows, as many sections at a time as keep every thread busy.
    /// A wave is an error if there is no room to read it, and to keep this many bytes for each of its cells.
    pub fn waves(&self, bytes_per_cell: usize) -> impl Iterator<Item = Result<Vec<CsvRows<'_>>>> {
        self.sections.chunks(SECTIONS_PER_THREAD * rayon::current_num_threads()).map(move |wave| {
            let text = &self.text[wave[0].span.start..wave[wave.len() - 1].span.end];
            // `memchr` counts one byte with vector instructions, but not two.
            let cells = memchr::memchr_iter(self.dialect.separator, text.as_bytes()).count() + line_count(text);
            // The csv crate keeps this much for the cells of one row.
            let room_for_row = 3 * size_of::<usize>() * self.width;
            self.watch.check_room(4 * text.len() + cells * bytes_per_cell + wave.len() * room_for_row)?;
            Ok(wave.iter().map(|section| self.rows_in(section)).collect())
        })
    }

    /// Cuts the body into sections. It fails if one is so long, for the sake of one row, that there is no room to split it.
    pub(super) fn find_sections(&mut self) -> Result<()> {
        let mut start = self.body.span.start;
        let mut first_line = self.body.first_line;
        while start < self.body.span.end {
            let end = start + self.dialect.row_end(&self.text[start..self.body.span.end], SECTION_BYTES);
            let text = &self.text[start..end];
            if text.len() > 2 * SECTION_BYTES {
                self.watch.check_room(2 * record::room(text, self.dialect.separator))?;
            }
            self.sections.push(Section { span: start..end, first_line });
            first_line += line_count(text);
            start = end;
        }
        Ok(())
    }

    /// Leaves out the rows from this offset on.
    pub(super) fn end_at(&mut self, end: usize) {
        self.body.span.end = end;
        self.sections.retain_mut(|section| {
            section.span.end = section.span.end.min(end);
            section.span.start < end
        });
    }

    /// The file and line of the first cell in this column that has this text, or is this number in a format, for a message.
    pub(super) fn place_of(&self, column: usize, cell: &str) -> String {
        let mut rows = self.rows();
        while let Ok(Some(row)) = rows.read() {
            if row.cell(column) == cell || bare_number(row.cell(column)) == cell {
                return self.place(row.line());
            }
        }
        self.path.display().to_string()
    }

    /// The lines on which these rows start. They count from 0, and are in rising order.
    pub fn lines_of(&self, wanted: impl IntoIterator<Item = usize>) -> Result<Vec<usize>> {
        let mut rows = self.rows();
        let mut rows_read = 0;
        let mut line = self.body.first_line;
        let mut lines = Vec::new();
        for row in wanted {
            while rows_read <= row {
                line = rows.read()?.map_or(line, Record::line);
                rows_read += 1;
            }
            lines.push(line);
        }
        Ok(lines)
    }

    /// The line of each row of data.
    #[cfg(feature = "workbook")]
    pub fn all_lines(&self) -> Result<Vec<usize>> {
        let mut rows = self.rows();
        let mut lines = Vec::new();
        while let Some(row) = rows.read()? {
            lines.push(row.line());
        }
        Ok(lines)
    }

    fn ragged(&self, row: &Record) -> Error {
        let model = if self.names.is_empty() { "the first row" } else { "the header" };
        let mut hint = String::from(if row.len() < self.width {
            "give the row a cell for every column, even an empty one, or remove it"
        } else if self.names.is_empty() {
            "put a cell that holds the separator in quotes; if the file has a title and a header, name the columns"
        } else {
            "put a cell that holds the separator in quotes, or give the header a name for every column"
        });
        if self.last_line == Some(row.line()) {
            hint.push_str("; if it is not data, add `skip-last-row` after the file's name");
        }
        errors::ragged(&self.path, row.line(), row.len(), model, self.width).with_hint(hint)
    }
}

/// A run of a file's rows of data. Blank rows are not rows.
pub(in crate::data) struct CsvRows<'a> {
    file: &'a CsvFile,
    splitter: Splitter<'a>,
    rows_read: usize,
}

impl<'a> CsvRows<'a> {
    /// Moves to the next row, whatever its width, and says whether there is one.
    #[inline]
    fn advance(&mut self) -> Result<bool> {
        if self.rows_read.is_multiple_of(CHECKED_ROWS) {
            self.file.watch.check()?;
        }
        self.rows_read += 1;
        self.splitter.advance()
    }

    /// The next row, whatever its width, and its text.
    pub(super) fn read_any(&mut self) -> Result<Option<(&Record, &'a str)>> {
        if !self.advance()? {
            return Ok(None);
        }
        let Splitter { record, text, .. } = &self.splitter;
        Ok(Some((record, &text[record.span.clone()])))
    }

    /// The next row. It is an error if that does not have the file's width.
    #[inline]
    pub fn read(&mut self) -> Result<Option<&Record>> {
        if !self.advance()? {
            return Ok(None);
        }
        let row = &mut self.splitter.record;
        let width = self.file.width;
        if row.len() != width {
            if row.len() < width || row.reach() > width {
                return Err(self.file.ragged(row));
            }
            row.truncate(width);
        }
        Ok(Some(row))
    }

    /// A faster way than [`Self::read`] for text with no quotes: it visits the cells of every row.
    /// It gives up, and returns false, if there is a quote or once it meets a row of another width.
    #[inline]
    pub fn visit_plain_rows(&self, mut visit: impl FnMut(&[&'a str])) -> bool {
        let CsvFile { dialect, width, .. } = *self.file;
        let text = self.splitter.text;
        if dialect.verbatim || width == 0 || memchr::memchr(b'"', text.as_bytes()).is_some() {
            return false;
        }
        let mut row = Vec::new();
        let mut start = 0;
        let scanned = for_each_break(text.as_bytes(), dialect.separator, |end, byte| {
            if byte != dialect.separator && byte != b'\n' {
                return Ok(());
            }
            row.push(trimmed(&text[start..end]));
            start = end + 1;
            if byte == b'\n' {
                if row.iter().any(|cell| !cell.is_empty()) {
                    if row.len() != width {
                        return Err(());
                    }
                    visit(&row);
                }
                row.clear();
            }
            Ok(())
        });
        scanned.is_ok()
    }
}

#[inline]
fn trimmed(cell: &str) -> &str {
    let is_graphic = |byte: Option<&u8>| byte.is_some_and(u8::is_ascii_graphic);
    if is_graphic(cell.as_bytes().first()) && is_graphic(cell.as_bytes().last()) { cell } else { cell.trim() }
}
