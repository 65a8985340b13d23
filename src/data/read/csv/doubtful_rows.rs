//! Rows that may not be what they are taken for. Each is refused, with the clauses that settle it.

use super::file::CsvFile;
use super::header::find_named;
use super::header_evidence::{Datum, caption, datum_in, name_above_dates};
use super::record::Record;
use super::sample::Sample;
use super::separator::is_punctuation;
use super::totals::ends_in_total;
use crate::data::cell::is_numeric;
use crate::data::clauses::either;
use crate::data::column_names::same_but_for_case;
use crate::diagnostic::{Code, Diagnostic, Error, Result};

/// Whether a row has only its first cell, which is a phrase, while the others have more.
fn is_remark(row: &Record, others: &[Record]) -> bool {
    let others = || others.iter().filter(|other| other.line() != row.line());
    row.reach() == 1
        && row.cell(0).trim().contains([' ', ':'])
        && others().next().is_some()
        && others().all(|other| other.reach() > 1)
}

impl CsvFile {
    fn refusal(&self, row: &Record, message: &str, hint: String) -> Error {
        Error::new(Code::DOUBTFUL_ROW, format!("{}: {message}", self.place(row.line()))).with_hint(hint)
    }

    /// Refuses a header that no name vouches for, if it reads as data, and warns if only a few of its words do.
    pub(super) fn check_header(&mut self, header: &Record, below: &[Record]) -> Result<()> {
        let Some(Datum { cell, is_telling }) = datum_in(header, below) else { return Ok(()) };
        let message = format!("this row may not be a header, since `{cell}` is like the cells in its column");
        let hint = header_or_data();
        if is_telling {
            return Err(self.refusal(header, &message, hint));
        }
        let message = format!("{}: {message}", self.place(header.line()));
        self.notes.push(Diagnostic::warning(Code::DOUBTFUL_ROW, message).with_hint(hint));
        Ok(())
    }

    /// The first of these lists of declared names that a header has. A row that has only some of the names, or has
    /// them above cells that do too, is refused unless a clause says what it is.
    pub(super) fn declared_header<'a>(
        &self,
        sample: &Sample,
        declared: &'a [Vec<&'a str>],
    ) -> Result<Option<&'a [&'a str]>> {
        let has_header = self.clauses.has_header;
        if has_header == Some(false) || has_header.is_none() && self.dialect.verbatim {
            return Ok(None);
        }
        let among = |row: &Record, names: &[&'a str]| -> Vec<&'a str> {
            names.iter().copied().filter(|name| row.cells().any(|cell| same_but_for_case(cell, name))).collect()
        };
        if let Some((names, index)) = declared.iter().find_map(|names| Some((names, find_named(sample, names)?))) {
            let mut below = sample.rows[index + 1..].iter();
            if has_header.is_none()
                && let Some(name) = below.find_map(|row| among(row, names).pop())
            {
                let message = format!("this row has the declared names, but `{name}` is also a cell below it");
                return Err(self.refusal(&sample.rows[index], &message, header_or_data()));
            }
            return Ok(Some(names));
        }
        let Some(first) = sample.rows.first().filter(|_| has_header.is_none() && self.clauses.first.skipped == 0)
        else {
            return Ok(None);
        };
        for names in declared {
            let found = among(first, names);
            if 2 * found.len() >= names.len()
                && let Some(lacking) = names.iter().find(|name| !found.contains(name))
            {
                let message = format!(
                    "this row may be a header, since it has the declared name `{}`, but it lacks `{lacking}`",
                    found[0]
                );
                return Err(self.refusal(first, &message, header_or_data()));
            }
        }
        Ok(None)
    }

    /// Refuses the header where it comes again, as in files that were joined end to end.
    pub(super) fn check_repeats(&self, header: &str) -> Result<()> {
        let body = &self.text[self.body.span.clone()];
        let is_whole_line = |&at: &usize| {
            (at == 0 || body[..at].ends_with('\n'))
                && matches!(body.as_bytes().get(at + header.len()), None | Some(b'\n'))
        };
        if self.width() < 2 || !memchr::memmem::find_iter(body.as_bytes(), header).any(|at| is_whole_line(&at)) {
            return Ok(());
        }
        let mut rows = self.rows();
        while let Some(row) = rows.read()? {
            if &body[row.span.clone()] == header {
                let hint = "remove it; if it is data, add `header` after the file's name".to_owned();
                return Err(self.refusal(row, "this row repeats the header", hint));
            }
        }
        Ok(())
    }

    /// Refuses a first row of units, or a header that would be loaded as data. `texts` are the columns loaded as text.
    pub(super) fn check_first_row(&mut self, rows: &[Record], texts: &[usize]) -> Result<()> {
        let [first, below @ ..] = rows else { return Ok(()) };
        // Belfrog marks a first row as data with quotes around its words.
        let is_marked =
            self.is_own && (0..first.len()).all(|column| first.is_quoted(column) || is_numeric(first.typed(column)));
        if self.clauses.first.is_kept || is_marked || first.len() < self.width() || first.reach() > self.width() {
            return Ok(());
        }
        let may_be_header = self.names().is_empty();
        match caption(first, below, texts) {
            Some(_) if may_be_header && self.clauses.has_header.is_some() => {}
            Some(word) if may_be_header && self.clauses.first.skipped == 0 => {
                let message = format!("this row may be a header, since it has `{word}` above a column of numbers");
                let hint = header_or_data();
                return Err(self.refusal(first, &message, hint));
            }
            Some(word) => {
                let message = format!("this row may give units, since it has `{word}` above a column of numbers");
                return Err(self.refusal(first, &message, skipping_or_keeping("first")));
            }
            None if may_be_header
                && self.clauses.has_header.is_none()
                && self.clauses.first.skipped == 0
                && let Some(word) = name_above_dates(first, below) =>
            {
                let message = format!("this row may be a header, since it has `{word}` above a column of dates");
                return Err(self.refusal(first, &message, header_or_data()));
            }
            None if may_be_header && is_remark(first, below) => self.warn_of_remark(first, "first"),
            None => {}
        }
        Ok(())
    }

    /// Refuses a last row of totals.
    pub(super) fn check_last_row(&mut self, last: &Record, rows: &[Record]) -> Result<()> {
        // Belfrog marks a last row as data with quotes around every cell.
        if self.is_own && last.is_all_quoted() {
            return Ok(());
        }
        if ends_in_total(self, last)? {
            let message = "this row may be a total, since its numbers are the sums of those above them";
            return Err(self.refusal(last, message, skipping_or_keeping("last")));
        }
        if is_remark(last, rows) {
            self.warn_of_remark(last, "last");
        }
        Ok(())
    }

    fn warn_of_remark(&mut self, row: &Record, end: &str) {
        let message = format!("{}: this row has only its first cell", self.place(row.line()));
        self.notes.push(Diagnostic::warning(Code::DOUBTFUL_ROW, message).with_hint(skipping_or_keeping(end)));
    }

    /// Refuses a quoted cell that runs over lines which could each be a row, as between two stray quotes.
    pub(super) fn check_long_cells(&self, row: &Record, typed: &str) -> Result<()> {
        let separator = char::from(self.dialect.separator);
        let is_prose = |cell: &str| separator != '\t' && is_punctuation(separator, cell);
        let lines = || typed.lines().filter(|line| !line.trim().is_empty());
        let holds_rows =
            |cell: &str| cell.contains('\n') && cell.contains(separator) && (self.is_spaced || !is_prose(cell));
        // In a plain list, any line could be a row.
        let is_list = self.width() == 1 && self.names().is_empty();
        let is_doubtful = (is_list || !row.is_all_quoted() && row.cells().any(holds_rows))
            && lines().all(|line| self.dialect.shape_of(line).cells == self.width());
        if !is_doubtful {
            return Ok(());
        }
        let message = format!("a quote joins {} lines here, though each could be a row", lines().count());
        Err(self.refusal(row, &message, either(("they are rows", "no-quotes"), ("they are one row", "quotes"))))
    }
}

fn header_or_data() -> String {
    either(("it names the columns", "header"), ("it is data", "no-header"))
}

/// `end` is "first" or "last".
fn skipping_or_keeping(end: &str) -> String {
    either(("it is not data", &format!("skip-{end}-row")), ("it is", &format!("keep-{end}-row")))
}
