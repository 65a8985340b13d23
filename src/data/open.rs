//! Opening a data file: from its text to its comments, its header and its rows.

use std::borrow::Cow;
use std::io::Read;
use std::ops::Range;
use std::path::Path;

use super::cell::is_numeric;
use super::dialect::{self, Clues, Sample};
use super::records::Splitter;
use super::{
    Clauses, Header, Record, Records, Table, comments, decode, errors, extension, guard, header, quotes, unguarded,
};
use crate::diagnostic::{Code, Diagnostic, Error, Result};
use crate::watch::Watch;

pub(super) fn line_count(text: &str) -> usize {
    memchr::memchr_iter(b'\n', text.as_bytes()).count()
}

impl Table {
    /// Reads the file into memory.
    ///
    /// # Errors
    /// It can't be read, is not text, has a stray quote, fits two separators, lacks its header, or has a first or
    /// last row that may not be data.
    pub fn open(path: &Path, header: Header<'_>) -> Result<Self> {
        Self::open_with(path, header, &Clauses::default())
    }

    /// Like [`Self::open`], with clauses that settle what the file leaves open.
    ///
    /// # Errors
    /// As for `open`.
    pub fn open_with(path: &Path, header: Header<'_>, clauses: &Clauses) -> Result<Self> {
        Self::open_watched(path, header, clauses, &Watch::default())
    }

    pub(crate) fn open_watched(path: &Path, header: Header<'_>, clauses: &Clauses, watch: &Watch) -> Result<Self> {
        Self::read(path, decode::open(path, clauses.encoding, watch)?, header, &[], clauses, watch)
    }

    /// `texts` names the columns that are loaded as text.
    pub(super) fn read(
        path: &Path,
        reader: impl Read,
        header: Header<'_>,
        texts: &[&str],
        clauses: &Clauses,
        watch: &Watch,
    ) -> Result<Self> {
        let header = match (clauses.has_header, header) {
            (Some(false), _) => Header::Absent,
            (Some(true), Header::Absent) => Header::Naming(&[]),
            _ => header,
        };
        let (mut table, sample) = Self::split(path, decode::read_text(path, reader, watch)?, header, clauses, watch)?;
        let (mut rows, mut header_row) = (&sample.rows[..], None);
        if let Header::Naming(names) = header {
            let index = header::find_named(&sample, names).unwrap_or_else(|| header::find(&sample));
            header_row = Some((rows.get(index).ok_or_else(|| no_header(path))?, table.take_header(rows, index)?));
            rows = &rows[index + 1..];
        }
        table.pass_rows(clauses.first.skipped)?;
        rows = rows.get(clauses.first.skipped..).unwrap_or_default();
        table.find_sections()?;
        if header_row.is_none() {
            table.width = table.records().read_any()?.map_or(0, |(row, _)| row.len());
        }
        let (mut last, mut is_last_settled) = (table.last_row()?, clauses.last.is_kept);
        for _ in 0..clauses.last.skipped {
            let Some(skipped) = last else { break };
            table.end_at(skipped.span.start);
            rows = &rows[..rows.partition_point(|row| row.line() < skipped.line())];
            // A total may lie above a footnote, but not above another total.
            is_last_settled |= skipped.cells().any(is_numeric);
            last = table.last_row()?;
        }
        if table.dialect.verbatim {
            return Ok(table);
        }
        table.last_line = last.as_ref().filter(|_| !clauses.last.is_kept).map(Record::line);
        table.check_quotes()?;
        if let (Some((row, typed)), None) = (header_row, clauses.has_header) {
            if matches!(header, Header::Naming([])) {
                table.check_header(row, rows)?;
            }
            table.check_repeats(&table.text[typed])?;
        }
        table.check_first_row(rows, texts)?;
        last.filter(|_| !is_last_settled).map_or(Ok(()), |last| table.check_last_row(&last, rows))?;
        Ok(table)
    }

    /// A table whose rows are all that follows the comments, and a sample of them.
    fn split(
        path: &Path,
        mut text: String,
        header: Header<'_>,
        clauses: &Clauses,
        watch: &Watch,
    ) -> Result<(Self, Sample)> {
        let names = if let Header::Naming(names) = header { names } else { &[] };
        let clues = Clues { path, separator: dialect::stated_separator(path, &text), names, clauses };
        let sample_at = |start: usize| dialect::detect(&clues, &text[start..], 1 + line_count(&text[..start]), watch);
        let mut start = clues.separator.map_or(0, |_| "sep=;\n".len());
        if let Some(block) = comments::block(&text[start..]) {
            let end = start + block.len();
            let sample = sample_at(if end < text.len() { end } else { start })?;
            start += comments::length(block, &sample, header);
            if text[start..].trim_start().is_empty() && comments::may_hold_rows(&sample) {
                return Err(only_comments(path));
            }
        }
        let (sample, body_line) = (sample_at(start)?, 1 + line_count(&text[..start]));
        let dialect = sample.dialect;
        text.drain(..start);
        if dialect.has_quoting && text.contains('"') {
            watch.check_room(text.len() + text.len() / 4)?;
            let strict = quotes::make_strict(&text, dialect.separator);
            if let Cow::Owned(strict) = strict.map_err(|open| unclosed(path, body_line + line_count(&text[..open])))? {
                text = strict;
            }
        }
        let mut notes = Vec::new();
        let is_misnamed = clues.separator.is_none() && dialect.separator != b'\t' && extension::is_named_for_tabs(path);
        if is_misnamed && matches!(header, Header::Absent) {
            let message =
                format!("{} has no tabs, so its cells are cut at `{}`", path.display(), char::from(dialect.separator));
            notes.push(
                Diagnostic::note(Code::DOUBTFUL_SEPARATOR, message)
                    .with_hint("if each row is one cell, put it in quotes"),
            );
        }
        let table = Self {
            path: path.to_owned(),
            body: 0..text.len(),
            text,
            dialect,
            clauses: *clauses,
            marks: sample.decimal_marks(),
            is_spaced: sample.rows.first().is_some_and(Record::is_spaced),
            is_own: false,
            guarded_columns: Default::default(),
            names: Vec::new(),
            header_line: body_line,
            width: 0,
            body_line,
            bounds: Vec::new(),
            last_line: None,
            notes,
            watch: watch.clone(),
        };
        Ok((table, sample))
    }

    /// Takes rows off the top, and gives the last of them. Its span is in the whole text.
    fn pass_rows(&mut self, count: usize) -> Result<Record> {
        let mut splitter = Splitter::new(&self.text[self.body.clone()], self.dialect, self.body_line);
        for _ in 0..count {
            splitter.advance()?;
        }
        let passed = self.body.start..self.body.start + splitter.offset();
        let mut row = splitter.record;
        row.span = passed.start + row.span.start..passed.start + row.span.end;
        self.body_line += line_count(&self.text[passed.clone()]);
        self.body.start = passed.end;
        Ok(row)
    }

    /// Makes one of the first rows the header, and gives its place in the text.
    fn take_header(&mut self, rows: &[Record], index: usize) -> Result<Range<usize>> {
        let header = self.pass_rows(index + 1)?;
        self.header_line = header.line();
        if index > 0 {
            let (place, line) = (errors::place(&self.path, rows[0].line()), header.line());
            let message = format!("{place}: the header is on line {line}, and what is above it is taken as a title");
            self.notes.push(Diagnostic::note(Code::DOUBTFUL_ROW, message));
        }
        self.is_own = self.dialect.has_quoting && guard::is_own(&header, &rows[index + 1..]);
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
        for (section, line) in self.bounds.iter().cloned().rev() {
            let (mut records, mut last) = (Records::new(self, section.clone(), line), None);
            while let Some((row, _)) = records.read_any()? {
                last = Some((section.start + row.span.start, row.line()));
            }
            if let Some((start, line)) = last {
                let mut splitter = Splitter::new(&self.text[start..section.end], self.dialect, line);
                splitter.advance()?;
                splitter.record.span = start..start + splitter.record.span.end;
                return Ok(Some(splitter.record));
            }
        }
        Ok(None)
    }

    /// Refuses stray quotes, and finds the columns in which belfrog has marked text.
    fn check_quotes(&mut self) -> Result<()> {
        let mut guarded_columns = std::mem::take(&mut self.guarded_columns);
        for (section, line) in self.bounds.iter().filter(|_| self.dialect.has_quoting).cloned() {
            let (mut has_long_cell, mut may_have_guards) = (false, false);
            for quoted in between_quotes(&self.text[section.clone()]) {
                has_long_cell |= self.clauses.has_quoting.is_none() && quoted.contains('\n');
                may_have_guards |= self.is_own && (quoted.starts_with('\'') || guard::is_marked_as_text(quoted));
            }
            let mut records = Records::new(self, section, line);
            while (has_long_cell || may_have_guards)
                && let Some((row, typed)) = records.read_any()?
            {
                if has_long_cell && typed.contains('\n') {
                    self.check_long_cells(row, typed)?;
                }
                let is_guarded = |&column: &usize| row.is_quoted(column) && guard::is_marked_as_text(row.typed(column));
                guarded_columns.extend((0..row.len()).filter(|_| may_have_guards).filter(is_guarded));
            }
        }
        self.guarded_columns = guarded_columns;
        Ok(())
    }
}

/// The text from each odd quote to the next. A lone quote in a bare cell puts it out of step, and so across lines.
fn between_quotes(text: &str) -> impl Iterator<Item = &str> {
    let mut quotes = memchr::memchr_iter(b'"', text.as_bytes());
    std::iter::from_fn(move || Some(&text[quotes.next()? + 1..quotes.next().unwrap_or(text.len())]))
}

fn no_header(path: &Path) -> Error {
    Error::new(Code::EMPTY_DATA, format!("{} is empty, so it has no header", path.display()))
}

fn only_comments(path: &Path) -> Error {
    Error::new(Code::DOUBTFUL_ROW, format!("{}: every line starts with `#`, and some could be rows", path.display()))
        .with_hint("remove the lines that are comments, or put the first cell of each row in quotes")
}

fn unclosed(path: &Path, line: usize) -> Error {
    let place = errors::place(path, line);
    Error::new(Code::MALFORMED_ROW, format!("{place}: a quote opens a cell here, and none closes it at a cell's end"))
        .with_hint(
            "close the cell, and write a quote inside it twice, as in \"a \"\"b\"\" c\"; \
         if every quote in the file is text, add `no-quotes` after the file's name",
        )
}
