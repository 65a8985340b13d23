//! Rows that may not be what they are taken for. Each is refused, with the clauses that settle it.

use hashbrown::HashSet;

use super::cell::{is_name, is_numeric, is_word, year};
use super::clauses::either;
use super::{Record, Table, errors, quotes};
use crate::diagnostic::{Code, Diagnostic, Error, Result};

/// Whether more of these rows have a number in the column than a word.
fn holds_numbers(rows: &[Record], column: usize) -> bool {
    let count = |is_kind: fn(&str) -> bool| rows.iter().filter(|row| is_kind(row.typed(column))).count();
    count(is_numeric) > count(is_word)
}

/// The columns in which a row has a name or a unit above numbers.
fn names_above_numbers(row: &Record, below: &[Record]) -> impl Iterator<Item = usize> {
    (0..row.len()).filter(|&column| is_name(row.typed(column)) && holds_numbers(below, column))
}

/// The word that shows a row to be no datum: it lies above numbers, in a column that is not one of the `texts`. No word
/// of the row recurs, and it has fewer numbers than different cells that are out of place.
pub(super) fn caption<'a>(row: &'a Record, below: &[Record], texts: &[usize]) -> Option<&'a str> {
    let columns = || 0..row.len();
    let recurs = |column: usize| below.iter().any(|other| other.typed(column) == row.typed(column));
    let names = || names_above_numbers(row, below).filter(|column| !texts.contains(column));
    let first = names().next()?;
    if columns().any(|column| is_word(row.typed(column)) && recurs(column)) {
        return None;
    }
    let is_blank = |cell: &str| !is_word(cell) && !is_numeric(cell);
    let is_only_gap =
        |&column: &usize| is_blank(row.typed(column)) && !below.iter().any(|other| is_blank(other.typed(column)));
    let gaps = columns().filter(|&column| !holds_numbers(below, column)).filter(is_only_gap);
    let out_of_place: HashSet<_> = names().chain(gaps).map(|column| row.typed(column)).collect();
    let numbers = columns().filter(|&column| is_numeric(row.typed(column))).count();
    (numbers < out_of_place.len() || names_years(row, below)).then(|| row.cell(first))
}

/// Whether a row's numbers are years that name columns: several in order, above cells that are not all years, or one
/// beside a name, above numbers of another size.
fn names_years(header: &Record, below: &[Record]) -> bool {
    let columns: Vec<_> = (0..header.len()).filter(|&column| is_numeric(header.cell(column))).collect();
    let years: Option<Vec<_>> = columns.iter().map(|&column| year(header.cell(column))).collect();
    match years.as_deref() {
        None | Some([]) => false,
        Some([_]) => {
            let has_four_digits = |row: &Record| matches!(row.cell(columns[0]).parse(), Ok(1000..10_000));
            header.cells().any(is_name) && !below.iter().any(has_four_digits)
        }
        Some(years) => {
            (years.is_sorted_by(|a, b| a < b) || years.is_sorted_by(|a, b| a > b))
                && below.iter().all(|row| columns.iter().any(|&column| year(row.cell(column)).is_none()))
        }
    }
}

/// A cell of a header that is like one below it, and whether such cells show the row to be a datum. A number or a date
/// does, unless a name lies above numbers. Words that recur do if most cells are like those below them.
fn datum_in<'a>(header: &'a Record, below: &[Record]) -> Option<(&'a str, bool)> {
    let has_years = names_years(header, below);
    let is_figure = |cell: &str| cell.starts_with(|c: char| c.is_ascii_digit()) && !cell.contains(char::is_alphabetic);
    let is_like = |column: usize, row: &Record| {
        let (name, cell) = (header.typed(column), row.typed(column));
        header.is_quoted(column) == row.is_quoted(column)
            && !(has_years && is_numeric(name))
            && (name == cell && !name.is_empty() && !row.cells().eq(header.cells())
                || is_numeric(name) && is_numeric(cell)
                || is_figure(name) && is_figure(cell) && name.len() == cell.len())
    };
    let alike = (0..header.len()).filter(|&column| below.iter().any(|row| is_like(column, row)));
    let (figures, words): (Vec<_>, Vec<_>) =
        alike.map(|column| header.cell(column)).partition(|cell| is_numeric(cell) || is_figure(cell));
    let cell = *figures.first().or(words.first())?;
    if !words.is_empty() && 2 * (figures.len() + words.len()) > header.reach() {
        return Some((cell, true));
    }
    names_above_numbers(header, below).next().is_none().then_some((cell, !figures.is_empty()))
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
        Error::new(Code::DOUBTFUL_ROW, format!("{}: {message}", errors::place(&self.path, row.line()))).with_hint(hint)
    }

    /// Refuses a header that no name vouches for, if it reads as data, and warns if only a few of its words do.
    pub(super) fn check_header(&mut self, header: &Record, below: &[Record]) -> Result<()> {
        let Some((cell, is_telling)) = datum_in(header, below) else { return Ok(()) };
        let message = format!("this row may not be a header, since `{cell}` is like the cells in its column");
        let hint = either(("it names the columns", "header"), ("it is data", "no-header"));
        if is_telling {
            return Err(self.refusal(header, &message, hint));
        }
        let message = format!("{}: {message}", errors::place(&self.path, header.line()));
        self.notes.push(Diagnostic::warning(Code::DOUBTFUL_ROW, message).with_hint(hint));
        Ok(())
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

    /// Refuses a first row of units, or a header that would be loaded as data. `texts` names the columns loaded as text.
    pub(super) fn check_first_row(&mut self, rows: &[Record], texts: &[&str]) -> Result<()> {
        let ([first, below @ ..], false) = (rows, self.clauses.first.is_kept) else { return Ok(()) };
        // Belfrog marks a first row as data with quotes around its words.
        let is_marked =
            self.is_own && (0..first.len()).all(|column| first.is_quoted(column) || is_numeric(first.typed(column)));
        if is_marked || first.len() < self.width() || first.reach() > self.width() {
            return Ok(());
        }
        let may_be_header = self.names().is_empty();
        let texts: Vec<_> = texts.iter().filter_map(|name| self.column(name).ok()).collect();
        match caption(first, below, &texts) {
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
        // Belfrog marks a last row as data with quotes around every cell.
        if self.is_own && last.is_all_quoted() {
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
        let message = format!("{}: this row has only its first cell", errors::place(&self.path, row.line()));
        self.notes.push(Diagnostic::warning(Code::DOUBTFUL_ROW, message).with_hint(skipping_or_keeping(end)));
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
    cells.iter().enumerate().any(|(column, cell)| is_name(cell) && has_numbers(column))
}
