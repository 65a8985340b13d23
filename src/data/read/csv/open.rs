//! Opening a file: from its text to its comments, its header and its rows.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::io::Read;
use std::ops::Range;
use std::path::Path;

use super::file::{CsvFile, Section};
use super::header::{self, Header};
use super::quoting::{self, QuotedCells, Unclosed};
use super::record::{Record, Splitter};
use super::sample::Sample;
use super::separator::{self, Clues};
use super::{comments, line_count};
use crate::data::cell::is_numeric;
use crate::data::clauses::Clauses;
use crate::data::column_names::ColumnNames;
use crate::data::format::Format;
use crate::data::guard::{is_marked_as_text, unguarded};
use crate::data::read::decode;
use crate::data::read::errors::place;
use crate::diagnostic::{Code, Diagnostic, Error, Result};
use crate::watch::Watch;

/// Gives the positions of the columns that are loaded as text.
pub(in crate::data) type TextColumns<'a> = &'a dyn Fn(ColumnNames<'_>) -> Vec<usize>;

impl CsvFile {
    /// Reads the file into memory.
    pub fn open(
        path: &Path,
        reader: impl Read,
        header: Header<'_>,
        texts: TextColumns<'_>,
        clauses: &Clauses,
        watch: &Watch,
    ) -> Result<Self> {
        Self::of_text(path, decode::read_text(path, reader, watch)?, None, header, texts, clauses, watch)
    }

    /// Finds the header and the rows of data in a text. One whose `separator` is known has no comments.
    pub fn of_text(
        path: &Path,
        text: String,
        separator: Option<u8>,
        header: Header<'_>,
        texts: TextColumns<'_>,
        clauses: &Clauses,
        watch: &Watch,
    ) -> Result<Self> {
        let declared = if let Header::IfNaming(declared) = header { declared } else { &[] };
        let mut header = match (clauses.has_header, header) {
            (Some(false), _) | (None, Header::IfNaming(_)) => Header::Absent,
            (Some(true), Header::Absent | Header::IfNaming(_)) => Header::Naming(&[]),
            _ => header,
        };
        let (mut file, sample) = Self::below_comments(path, text, separator, header, clauses, watch)?;
        if let Some(names) = file.declared_header(&sample, declared)? {
            header = Header::Naming(names);
        }

        // The sample's rows of data.
        let mut rows = &sample.rows[..];
        let mut header_row = None;
        if let Header::Naming(names) = header {
            let index = header::find_named(&sample, names).unwrap_or_else(|| header::find(&sample));
            let row = rows.get(index).ok_or_else(|| no_header(path))?;
            header_row = Some((row, file.take_header(rows, index)?));
            rows = &rows[index + 1..];
        }
        file.pass_rows(clauses.first.skipped)?;
        rows = rows.get(clauses.first.skipped..).unwrap_or_default();
        file.find_sections()?;
        if header_row.is_none() {
            file.width = file.rows().read_any()?.map_or(0, |(row, _)| row.len());
        }

        let mut last = file.last_row()?;
        let mut is_last_settled = clauses.last.is_kept;
        for _ in 0..clauses.last.skipped {
            let Some(skipped) = last else { break };
            file.end_at(skipped.span.start);
            rows = &rows[..rows.partition_point(|row| row.line() < skipped.line())];
            // A total may lie above a footnote, but not above another total.
            is_last_settled |= skipped.cells().any(is_numeric);
            last = file.last_row()?;
        }
        if file.dialect.verbatim {
            return Ok(file);
        }
        if !clauses.last.is_kept {
            file.last_line = last.as_ref().map(Record::line);
        }

        if file.dialect.has_quoting {
            file.guarded_columns = file.check_quoted_cells()?;
        }
        if clauses.has_header.is_none()
            && let Some((row, span)) = header_row
        {
            if matches!(header, Header::Naming([])) {
                file.check_header(row, rows)?;
            }
            file.check_repeats(&file.text[span])?;
        }
        file.check_first_row(rows, &texts(file.column_names()))?;
        if !is_last_settled && let Some(last) = last {
            file.check_last_row(&last, rows)?;
        }
        Ok(file)
    }

    /// A file whose rows are all that follows the comments, and a sample of them.
    fn below_comments(
        path: &Path,
        mut text: String,
        known_separator: Option<u8>,
        header: Header<'_>,
        clauses: &Clauses,
        watch: &Watch,
    ) -> Result<(Self, Sample)> {
        let names = if let Header::Naming(names) = header { names } else { &[] };
        let format = Format::to_read(path);
        let stated_separator = known_separator.or_else(|| separator::stated(format, &text));
        let clues = Clues { path, format, stated_separator, names, clauses };
        let line_at = |start: usize| 1 + line_count(&text[..start]);
        let sample_at = |start: usize| separator::detect(&clues, &text[start..], line_at(start), watch);
        let mut start = if stated_separator != known_separator { "sep=;\n".len() } else { 0 };
        if known_separator.is_none()
            && let Some(block) = comments::block(&text[start..])
        {
            let end = start + block.len();
            let sample = sample_at(if end < text.len() { end } else { start })?;
            start += comments::length(block, &sample, header);
            if text[start..].trim_start().is_empty() && comments::may_hold_rows(&sample) {
                return Err(only_comments(path));
            }
        }
        let sample = sample_at(start)?;
        let first_line = line_at(start);
        let dialect = sample.dialect;
        text.drain(..start);
        if dialect.has_quoting && text.contains('"') {
            watch.check_room(text.len() + text.len() / 4)?;
            match quoting::make_strict(&text, dialect.separator) {
                Ok(Cow::Owned(strict)) => text = strict,
                Ok(Cow::Borrowed(_)) => {}
                Err(Unclosed { offset }) => return Err(unclosed(path, first_line + line_count(&text[..offset]))),
            }
        }
        let mut notes = Vec::new();
        let is_misnamed = format == Format::Tsv && stated_separator.is_none() && dialect.separator != b'\t';
        if is_misnamed && matches!(header, Header::Absent) {
            notes.push(no_tabs(path, dialect.separator));
        }
        let file = Self {
            path: path.to_owned(),
            body: Section { span: 0..text.len(), first_line },
            text,
            dialect,
            clauses: clauses.clone(),
            marks: sample.decimal_marks(),
            is_spaced: sample.rows.first().is_some_and(Record::is_spaced),
            is_own: false,
            guarded_columns: BTreeSet::new(),
            names: Vec::new(),
            header_line: first_line,
            width: 0,
            sections: Vec::new(),
            last_line: None,
            notes,
            watch: watch.clone(),
        };
        Ok((file, sample))
    }

    /// Takes rows off the top, and gives the last of them. Its span is in the whole text.
    fn pass_rows(&mut self, count: usize) -> Result<Record> {
        let start = self.body.span.start;
        let mut splitter = Splitter::new(&self.text[self.body.span.clone()], self.dialect, self.body.first_line);
        for _ in 0..count {
            splitter.advance()?;
        }
        let end = start + splitter.offset();
        let mut row = splitter.record;
        row.span = start + row.span.start..start + row.span.end;
        self.body.first_line += line_count(&self.text[start..end]);
        self.body.span.start = end;
        Ok(row)
    }

    /// Makes one of the first rows the header, and gives its place in the text.
    fn take_header(&mut self, rows: &[Record], index: usize) -> Result<Range<usize>> {
        let header = self.pass_rows(index + 1)?;
        let line = header.line();
        self.header_line = line;
        if index > 0 {
            let place = self.place(rows[0].line());
            let message = format!("{place}: the header is on line {line}, and what is above it is taken as a title");
            self.notes.push(Diagnostic::note(Code::DOUBTFUL_ROW, message));
        }
        self.is_own = self.dialect.has_quoting && header::is_own(&header, &rows[index + 1..]);
        // Spreadsheets add empty columns at the right. One that has cells is a column without a name.
        self.width = rows[index..].iter().map(Record::reach).max().unwrap_or(0).min(header.len());
        // A name takes a `String`, and the least that the allocator gives.
        self.watch.check_room(header.span.len() + self.width * (size_of::<String>() + 32))?;
        let name = |column| {
            let name = header.typed(column);
            unguarded(name).filter(|_| self.is_own && header.is_quoted(column)).unwrap_or(name).to_owned()
        };
        self.names = (0..self.width).map(name).collect();
        Ok(header.span)
    }

    /// The last row, whatever its width. Its span is in the whole text.
    fn last_row(&self) -> Result<Option<Record>> {
        for section in self.sections.iter().rev() {
            let mut rows = self.rows_in(section);
            let mut last = None;
            while let Some((row, _)) = rows.read_any()? {
                last = Some((section.span.start + row.span.start, row.line()));
            }
            if let Some((start, line)) = last {
                let mut splitter = Splitter::new(&self.text[start..section.span.end], self.dialect, line);
                splitter.advance()?;
                splitter.record.span = start..start + splitter.record.span.end;
                return Ok(Some(splitter.record));
            }
        }
        Ok(None)
    }

    /// Refuses stray quotes, and gives the columns in which belfrog has marked text.
    fn check_quoted_cells(&self) -> Result<BTreeSet<usize>> {
        let mut guarded_columns = BTreeSet::new();
        for section in &self.sections {
            let text = &self.text[section.span.clone()];
            let mut has_long_cell = false;
            let mut may_have_guards = false;
            for cell in QuotedCells::new(text, self.dialect.separator).flatten() {
                let contents = cell.contents(text);
                has_long_cell |= self.clauses.has_quoting.is_none() && contents.contains('\n');
                may_have_guards |= self.is_own && (contents.starts_with('\'') || is_marked_as_text(contents));
            }
            if !has_long_cell && !may_have_guards {
                continue;
            }
            let mut rows = self.rows_in(section);
            while let Some((row, typed)) = rows.read_any()? {
                if has_long_cell && typed.contains('\n') {
                    self.check_long_cells(row, typed)?;
                }
                if may_have_guards {
                    let is_guarded = |&column: &usize| row.is_quoted(column) && is_marked_as_text(row.typed(column));
                    guarded_columns.extend((0..row.len()).filter(is_guarded));
                }
            }
        }
        Ok(guarded_columns)
    }
}

fn no_tabs(path: &Path, separator: u8) -> Diagnostic {
    let message = format!("{} has no tabs, so its cells are cut at `{}`", path.display(), char::from(separator));
    Diagnostic::note(Code::DOUBTFUL_SEPARATOR, message).with_hint("if each row is one cell, put it in quotes")
}

fn no_header(path: &Path) -> Error {
    Error::new(Code::EMPTY_DATA, format!("{} is empty, so it has no header", path.display()))
}

fn only_comments(path: &Path) -> Error {
    Error::new(Code::DOUBTFUL_ROW, format!("{}: every line starts with `#`, and some could be rows", path.display()))
        .with_hint("remove the lines that are comments, or put the first cell of each row in quotes")
}

fn unclosed(path: &Path, line: usize) -> Error {
    let place = place(path, line);
    Error::new(Code::MALFORMED_ROW, format!("{place}: a quote opens a cell here, and none closes it at a cell's end"))
        .with_hint(
            "close the cell, and write a quote inside it twice, as in \"a \"\"b\"\" c\"; \
         if every quote in the file is text, add `no-quotes` after the file's name",
        )
}
