//! Whether a row reads as names and units, or as data, going by the rows below it.

use hashbrown::HashSet;

use super::record::Record;
use crate::data::cell::{is_name, is_numeric, is_placeholder, is_word, year};
use crate::data::date::looks_like_date;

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

/// The name that lies above a column of dates, if the row has only names, and none of them recurs.
pub(super) fn name_above_dates<'a>(row: &'a Record, below: &[Record]) -> Option<&'a str> {
    let cells = |column: usize| below.iter().map(move |other| other.cell(column));
    let is_new_name = |column: usize| is_name(row.cell(column)) && cells(column).all(|cell| cell != row.cell(column));
    let holds_dates = |&column: &usize| {
        cells(column).any(looks_like_date) && cells(column).all(|cell| looks_like_date(cell) || is_placeholder(cell))
    };
    let column = (0..row.len()).find(holds_dates).filter(|_| (0..row.len()).all(is_new_name))?;
    Some(row.cell(column)).filter(|name| !looks_like_date(name))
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

/// A cell of a header that is like one below it.
pub(super) struct Datum<'a> {
    pub cell: &'a str,
    /// Whether such cells show that the row is no header.
    pub is_telling: bool,
}

/// A number or a date is telling, unless a name lies above numbers. Words that recur are if most cells are like those
/// below them.
pub(super) fn datum_in<'a>(header: &'a Record, below: &[Record]) -> Option<Datum<'a>> {
    let has_years = names_years(header, below);
    let is_figure = |cell: &str| cell.starts_with(|c: char| c.is_ascii_digit()) && !cell.contains(char::is_alphabetic);
    let is_like = |column: usize, row: &Record| {
        let name = header.typed(column);
        let cell = row.typed(column);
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
        return Some(Datum { cell, is_telling: true });
    }
    if names_above_numbers(header, below).next().is_some() {
        return None;
    }
    Some(Datum { cell, is_telling: !figures.is_empty() })
}
