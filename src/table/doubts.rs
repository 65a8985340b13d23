//! Rows that may not be what they are taken for. Each is refused, with the clauses that settle it.

use super::cell::{is_numeric, is_placeholder, is_word};
use super::clauses::either;
use super::{Record, Table, quotes, source};
use crate::diagnostic::{Diagnostic, Error, Result, Severity};

/// Whether more of these rows have a number in the column than a word.
fn holds_numbers(rows: &[Record], column: usize) -> bool {
    let count = |is_kind: fn(&str) -> bool| rows.iter().filter(|row| is_kind(row.typed(column))).count();
    count(is_numeric) > count(is_word)
}

/// The first cell of a row that is a word above a column of numbers.
fn word_above_numbers<'a>(row: &'a Record, below: &[Record]) -> Option<&'a str> {
    let column = (0..row.len()).find(|&column| is_word(row.typed(column)) && holds_numbers(below, column))?;
    Some(row.cell(column))
}

/// The word that shows a row to be no datum: it lies above numbers, and the row has no number, nor a word that recurs.
fn caption<'a>(row: &'a Record, below: &[Record]) -> Option<&'a str> {
    let recurs = |column: usize| below.iter().any(|other| other.typed(column) == row.typed(column));
    let is_datum = |column: usize| is_numeric(row.typed(column)) || is_word(row.typed(column)) && recurs(column);
    if (0..row.len()).any(is_datum) { None } else { word_above_numbers(row, below) }
}

/// Whether a header's numbers are two or more years at even steps, above cells that are not all years.
fn names_years(header: &Record, below: &[Record]) -> bool {
    let year = |cell: &str| cell.parse::<i32>().ok().filter(|year| (1800..2200).contains(year));
    let columns = || (0..header.len()).filter(|&column| is_numeric(header.cell(column)));
    let years: Vec<_> = columns().map(|column| year(header.cell(column))).collect::<Option<_>>().unwrap_or_default();
    years.len() > 1
        && years[0] != years[1]
        && years.windows(2).all(|pair| pair[1] - pair[0] == years[1] - years[0])
        && below.iter().all(|row| columns().any(|column| year(row.cell(column)).is_none()))
}

/// The cell that shows a header to be a datum: it is a number, a date or a word just like one below it.
fn datum_in<'a>(header: &'a Record, below: &[Record]) -> Option<&'a str> {
    if word_above_numbers(header, below).is_some() || names_years(header, below) {
        return None;
    }
    let is_figure = |cell: &str| cell.starts_with(|c: char| c.is_ascii_digit()) && !cell.contains(char::is_alphabetic);
    let is_like = |column: usize, row: &Record| {
        let (name, cell) = (header.typed(column), row.typed(column));
        header.is_quoted(column) == row.is_quoted(column)
            && (name == cell && !name.is_empty() && !row.cells().eq(header.cells())
                || is_numeric(name) && is_numeric(cell)
                || is_figure(name) && is_figure(cell) && name.len() == cell.len())
    };
    let column = (0..header.len()).find(|&column| below.iter().any(|row| is_like(column, row)))?;
    Some(header.cell(column))
}

/// Whether a row has only its first cell, which is a phrase, while the others have more.
fn is_remark(row: &Record, others: &[Record]) -> bool {
    let others = || others.iter().filter(|other| other.line() != row.line());
    row.reach() == 1
        && row.cell(0).trim().contains([' ', ':'])
        && others().next().is_some()
        && others().all(|other| other.reach() > 1)
}

impl Table {
    fn refusal(&self, row: &Record, message: &str, hint: String) -> Error {
        Error::input(format!("{}: {message}", source::place(&self.path, row.line()))).with_hint(hint)
    }

    /// Whether belfrog wrote this row, and marked it as data.
    fn is_marked(&self, row: &Record) -> bool {
        self.is_own && row.is_all_quoted()
    }

    /// Refuses a header that no name vouches for, if it reads as data.
    pub(super) fn check_header(&self, header: &Record, below: &[Record]) -> Result<()> {
        let Some(cell) = datum_in(header, below) else { return Ok(()) };
        let message = format!("this row may not be a header, since `{cell}` is like the cells in its column");
        Err(self.refusal(header, &message, either(("it names the columns", "header"), ("it is data", "no-header"))))
    }

    /// Refuses the header where it comes again, as in files that were joined end to end.
    pub(super) fn check_repeats(&self, header: &str) -> Result<()> {
        let body = &self.text[self.body.clone()];
        let is_whole_line = |&at: &usize| {
            (at == 0 || body[..at].ends_with('\n'))
                && matches!(body.as_bytes().get(at + header.len()), None | Some(b'\n'))
        };
        if self.width() < 2 || !memchr::memmem::find_iter(body.as_bytes(), header).any(|at| is_whole_line(&at)) {
            return Ok(());
        }
        let mut records = self.records();
        while let Some(row) = records.read()? {
            if &body[row.span.clone()] == header {
                let hint = "remove it; if it is data, add `header` after the file's name".to_owned();
                return Err(self.refusal(row, "this row repeats the header", hint));
            }
        }
        Ok(())
    }

    /// Refuses a first row of units, or a header that would be loaded as data.
    pub(super) fn check_first_row(&mut self, rows: &[Record]) -> Result<()> {
        let ([first, below @ ..], false) = (rows, self.clauses.first.is_kept) else { return Ok(()) };
        if self.is_marked(first) || first.len() < self.width() || first.reach() > self.width() {
            return Ok(());
        }
        let may_be_header = self.names().is_empty();
        match caption(first, below) {
            Some(_) if may_be_header && self.clauses.has_header.is_some() => {}
            Some(word) if may_be_header && self.clauses.first.skipped == 0 => {
                let message = format!("this row may be a header, since it has `{word}` above a column of numbers");
                let hint = either(("it names the columns", "header"), ("it is data", "no-header"));
                return Err(self.refusal(first, &message, hint));
            }
            Some(word) => {
                let message = format!("this row may give units, since it has `{word}` above a column of numbers");
                return Err(self.refusal(first, &message, skipping_or_keeping("first")));
            }
            None if may_be_header && is_remark(first, below) => self.warn_of_remark(first, "first"),
            None => {}
        }
        Ok(())
    }

    /// Refuses a last row of totals.
    pub(super) fn check_last_row(&mut self, last: &Record, rows: &[Record]) -> Result<()> {
        if self.is_marked(last) {
            return Ok(());
        }
        if self.ends_in_total(last)? {
            let message = "this row may be a total, since its numbers are the sums of those above them";
            return Err(self.refusal(last, message, skipping_or_keeping("last")));
        }
        if is_remark(last, rows) {
            self.warn_of_remark(last, "last");
        }
        Ok(())
    }

    fn warn_of_remark(&mut self, row: &Record, end: &str) {
        let message = format!("{}: this row has only its first cell", source::place(&self.path, row.line()));
        self.notes.push(Diagnostic::new(Severity::Warning, message).with_hint(skipping_or_keeping(end)));
    }

    /// Refuses a quoted cell that runs over lines which could each be a row, as between two stray quotes.
    pub(super) fn check_long_cells(&self, row: &Record, typed: &str) -> Result<()> {
        let separator = char::from(self.dialect.separator);
        let is_prose =
            |cell: &str| separator != '\t' && cell.split(separator).skip(1).all(|rest| rest.starts_with(' '));
        let lines = || typed.lines().filter(|line| !line.trim().is_empty());
        let holds_rows =
            |cell: &str| cell.contains('\n') && cell.contains(separator) && (self.is_spaced || !is_prose(cell));
        // In a plain list, any line could be a row.
        let is_list = self.width() == 1 && self.names().is_empty();
        let is_doubtful = (is_list || !row.is_all_quoted() && row.cells().any(holds_rows))
            && lines().all(|line| quotes::cell_count(line, self.dialect).0 == self.width());
        if !is_doubtful {
            return Ok(());
        }
        let message = format!("a quote joins {} lines here, though each could be a row", lines().count());
        Err(self.refusal(row, &message, either(("they are rows", "no-quotes"), ("they are one row", "quotes"))))
    }
}

/// `end` is "first" or "last".
fn skipping_or_keeping(end: &str) -> String {
    either(("it is not data", &format!("skip-{end}-row")), ("it is", &format!("keep-{end}-row")))
}

/// Whether a first row that belfrog writes could be refused. `has_numbers` says which columns have any below it.
pub(super) fn may_pass_for_units(cells: &[String], has_numbers: impl Fn(usize) -> bool) -> bool {
    !cells.iter().any(|cell| is_numeric(cell))
        && cells.iter().enumerate().any(|(column, cell)| !is_placeholder(cell) && has_numbers(column))
}
