//! A last row that holds the sums of the rows above it.

use rayon::prelude::*;

use super::file::{CsvFile, CsvRows};
use super::record::Record;
use crate::data::cell::{Fit, fit, from_decimal_comma, from_decimal_point};
use crate::diagnostic::Result;
use crate::term::Number;

/// Fewer rows than this add up by chance too often.
const FEWEST_ROWS: usize = 3;
/// The share of a sum that floating-point arithmetic, here or in a spreadsheet, may have lost.
const ARITHMETIC_ERROR: f64 = 1e-12;
/// The most that cells which were rounded for show may miss their total by, as a share of it.
const ROUNDING_ERROR: f64 = 0.05;

/// A cell's value with a decimal point, and with a decimal comma. NaN is for a mark that it does not fit.
fn values(cell: &str) -> Option<[f64; 2]> {
    if matches!(cell.as_bytes(), [b'1'..=b'9', ..] | b"0")
        && let Ok(whole) = cell.parse::<u64>()
    {
        return Some([whole as f64; 2]);
    }
    let parse = |text: &str| text.parse().unwrap_or(f64::NAN);
    let with_point = || parse(&from_decimal_point(cell));
    let with_comma = || parse(&from_decimal_comma(cell));
    match fit(cell) {
        Fit::Neither => None,
        Fit::Point => Some([with_point(), f64::NAN]),
        Fit::Comma => Some([f64::NAN, with_comma()]),
        Fit::Both => Some([with_point(), with_comma()]),
    }
}

/// How many digits follow a number's decimal point, and how many its decimal comma.
fn decimals(cell: &str) -> [usize; 2] {
    let digits = cell.bytes().rev().take_while(u8::is_ascii_digit).count();
    match cell.as_bytes()[..cell.len() - digits].last() {
        Some(b'.') => [digits, 0],
        Some(b',') => [0, digits],
        _ => [0, 0],
    }
}

/// The most that rounding to these decimals changes a number by. One with no decimals is taken as exact.
fn rounding_error(decimals: usize) -> f64 {
    if decimals == 0 { 0.0 } else { 0.1f64.powi(decimals.min(300) as i32) / 2.0 }
}

/// The sum of the numbers in one column, with each decimal mark.
#[derive(Clone, Copy, Default)]
pub(in crate::data) struct Sum {
    totals: [f64; 2],
    /// The most that any of the numbers shows.
    decimals: [usize; 2],
    numbers: usize,
    /// How many of them are not 0.
    addends: usize,
}

impl Sum {
    pub fn add(&mut self, cell: &str) {
        if let Some(totals) = values(cell) {
            self.add_values(totals, decimals(cell));
        }
    }

    /// Like [`Self::add`] for the number's printed text.
    #[inline]
    pub fn add_number(&mut self, number: &Number) {
        match number.decimal_places() {
            0 => self.add_values([number.to_f64(); 2], [0, 0]),
            // Only a point before three digits can pass for the mark of thousands.
            3 => self.add(&number.to_string()),
            places => self.add_values([number.to_f64(), f64::NAN], [places, 0]),
        }
    }

    #[inline]
    fn add_values(&mut self, totals: [f64; 2], decimals: [usize; 2]) {
        self.merge(Self { totals, decimals, numbers: 1, addends: usize::from(!totals.contains(&0.0)) });
    }

    fn merge(&mut self, other: Self) {
        self.totals = [self.totals[0] + other.totals[0], self.totals[1] + other.totals[1]];
        self.decimals = [0, 1].map(|mark| self.decimals[mark].max(other.decimals[mark]));
        self.numbers += other.numbers;
        self.addends += other.addends;
    }

    /// Whether the cell holds this sum, as far as its decimals show. `None` if either is no number.
    fn is_in(&self, cell: &str) -> Option<bool> {
        let values = values(cell).filter(|_| self.numbers > 0)?;
        Some((0..2).any(|mark| {
            let value = values[mark];
            let total = self.totals[mark];
            let rounding =
                rounding_error(self.decimals[mark]) * self.numbers as f64 + rounding_error(decimals(cell)[mark]);
            let rounding = rounding.min(value.abs() * ROUNDING_ERROR);
            (value - total).abs() <= rounding.max(value.abs().max(1.0) * ARITHMETIC_ERROR)
        }))
    }

    /// Whether a cell that holds this sum is unlikely to by chance, as a 1 does below 0s and another 1.
    fn is_telling(&self) -> bool {
        self.numbers >= FEWEST_ROWS && (self.addends > 1 || self.addends == 1 && !self.totals.contains(&1.0))
    }

    /// Whether more numbers could bring the sum to this value, if none is negative.
    fn is_within(&self, values: [f64; 2]) -> bool {
        values.iter().zip(self.totals).any(|(value, total)| total <= value * (1.0 + 2.0 * ROUNDING_ERROR))
    }
}

/// Whether each number of a row is the sum of those above it. As a rule, only one column's sum is asked for.
pub(in crate::data) fn is_total<'a>(cells: impl Iterator<Item = &'a str>, sum_of: impl Fn(usize) -> Sum) -> bool {
    let mut has_real_sum = false;
    for (column, cell) in cells.enumerate().filter(|(_, cell)| values(cell).is_some()) {
        let sum = sum_of(column);
        match sum.is_in(cell) {
            Some(true) => has_real_sum |= sum.is_telling(),
            Some(false) => return false,
            None => {}
        }
    }
    has_real_sum
}

/// Whether a cell may start with a minus sign. The dashes of dates and codes follow a letter or a digit.
fn has_minus_sign(text: &str) -> bool {
    let bytes = text.as_bytes();
    let is_sign = |at: usize| {
        (at == 0 || !bytes[at - 1].is_ascii_alphanumeric()) && !bytes.get(at + 1).is_some_and(u8::is_ascii_alphabetic)
    };
    memchr::memchr_iter(b'-', bytes).any(is_sign)
        || ["\u{2212}", "\u{ff0d}"].iter().any(|sign| memchr::memmem::find(bytes, sign.as_bytes()).is_some())
}

/// Whether a column may have a negative number. This takes far less time than splitting the rows.
fn may_have_negatives(file: &CsvFile, column: usize) -> bool {
    let is_signed = |line: &str| {
        let mut cells = line.as_bytes().split(|&byte| byte == file.dialect.separator);
        cells.nth(column).is_some_and(|cell| matches!(cell.trim_ascii_start(), [b'-' | 0x80.., ..]))
    };
    file.sections.par_iter().any(|section| {
        let text = &file.text[section.span.clone()];
        has_minus_sign(text) && (text.contains('"') || text.split('\n').any(is_signed))
    })
}

/// Whether the last row is a total. All of the file's columns count, whichever are loaded.
pub(super) fn ends_in_total(file: &CsvFile, last: &Record) -> Result<bool> {
    let columns: Vec<_> = (0..file.width()).filter(|&column| values(last.typed(column)).is_some()).collect();
    let Some(&first) = columns.first() else { return Ok(false) };
    // One column nearly always shows that it is not.
    let Some(sums) = sums_above(file, last, &[first])? else { return Ok(false) };
    if sums[0].is_in(last.typed(first)) == Some(false) {
        return Ok(false);
    }
    let Some(sums) = sums_above(file, last, &columns)? else { return Ok(false) };
    Ok(is_total(columns.iter().map(|&column| last.typed(column)), |at| sums[at]))
}

/// These columns' sums, unless the first sum is sure to pass the last row's number.
fn sums_above(file: &CsvFile, last: &Record, columns: &[usize]) -> Result<Option<Vec<Sum>>> {
    let mut sums = vec![Sum::default(); columns.len()];
    let mut can_fall = None;
    for wave in file.waves(size_of::<Sum>()) {
        let parts: Vec<_> = wave?.into_par_iter().map(|rows| add_up(rows, last.line(), columns)).collect();
        for part in parts {
            for (sum, more) in sums.iter_mut().zip(part?) {
                sum.merge(more);
            }
        }
        let is_past = values(last.typed(columns[0])).is_some_and(|values| !sums[0].is_within(values));
        if is_past && sums[0].numbers > 0 && !*can_fall.get_or_insert_with(|| may_have_negatives(file, columns[0])) {
            return Ok(None);
        }
    }
    Ok(Some(sums))
}

fn add_up(mut rows: CsvRows<'_>, last_line: usize, columns: &[usize]) -> Result<Vec<Sum>> {
    let mut sums = vec![Sum::default(); columns.len()];
    while let Some(row) = rows.read()?
        && row.line() < last_line
    {
        for (sum, &column) in sums.iter_mut().zip(columns) {
            sum.add(row.typed(column));
        }
    }
    Ok(sums)
}
