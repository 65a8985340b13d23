//! Whether a column holds numbers, and what each of its cells then means.

use super::cell::{Fit, fit, has_unit, is_code, is_nearly_numeric, is_placeholder};
use super::notation::Notation;
use crate::diagnostic::Result;
use crate::term::Number;

/// What a cell stands for, in its column.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Meaning {
    /// An empty cell, or one such as `NA` in a column of numbers.
    Missing,
    /// A number, however the cell spells it.
    Number(Number),
    /// Its text.
    Text,
    /// Text such as `NA` in a column of text, where it may be a word or mark a missing cell.
    Placeholder,
    /// Text in a column of numbers.
    Stray,
}

/// How the cells of one column are read.
#[derive(Clone, Copy, Debug)]
pub(super) struct ColumnType {
    pub notation: Notation,
    /// Whether it is a column of numbers, in which any other cell is missing or out of place.
    pub is_numeric: bool,
    /// Whether `NA` and its like may mean a missing cell. They don't where belfrog has marked a cell as text.
    pub has_placeholders: bool,
}

impl ColumnType {
    /// It is an error if the cell is a number of more than so many digits.
    pub fn meaning(self, cell: &str, digits: usize) -> Result<Meaning> {
        if cell.is_empty() {
            return Ok(Meaning::Missing);
        }
        if self.has_placeholders && is_placeholder(cell) {
            return Ok(if self.is_numeric { Meaning::Missing } else { Meaning::Placeholder });
        }
        Ok(match self.notation.number(cell, digits)? {
            Some(number) => Meaning::Number(number),
            None if self.is_numeric => Meaning::Stray,
            None => Meaning::Text,
        })
    }
}

/// A count of cells, and of the different ones among them.
#[derive(Default)]
struct Count {
    cells: usize,
    different: usize,
}

/// The first cell of each telling kind in a column.
#[derive(Default)]
pub(super) struct Examples {
    /// Like `$2`.
    pub amount: Option<String>,
    /// A number only with a decimal point.
    pub needs_point: Option<String>,
    /// A number only with a decimal comma.
    pub needs_comma: Option<String>,
    /// Like `1.200`.
    pub unclear_point: Option<String>,
    /// Like `1,200`.
    pub unclear_comma: Option<String>,
    /// Any number that has a comma.
    pub with_comma: Option<String>,
}

/// The kinds of cell in one column.
#[derive(Default)]
pub(super) struct ColumnSurvey {
    numbers: Count,
    /// Cells such as `<0.5` and `1 200`. They stay text, but side with any numbers.
    near_numbers: Count,
    words: Count,
    has_code: bool,
    /// How many of the different numbers are amounts such as `$2`. They stay text, but show what the column is for.
    amounts: usize,
    pub examples: Examples,
}

impl ColumnSurvey {
    /// Notes a cell that is unlike those so far, and how many rows have it.
    pub fn add(&mut self, cell: &str, rows: usize) {
        if is_placeholder(cell) || rows == 0 {
            return;
        }
        let keep = |example: &mut Option<String>| {
            example.get_or_insert_with(|| cell.to_owned());
        };
        let fit = fit(cell);
        let is_amount = fit == Fit::Neither && has_unit(cell);
        match fit {
            Fit::Neither if is_amount => {
                self.amounts += 1;
                keep(&mut self.examples.amount);
            }
            Fit::Neither => self.has_code |= is_code(cell),
            Fit::Point => keep(&mut self.examples.needs_point),
            Fit::Comma => keep(&mut self.examples.needs_comma),
            Fit::Both if cell.contains(',') => keep(&mut self.examples.unclear_comma),
            Fit::Both if cell.contains('.') => keep(&mut self.examples.unclear_point),
            Fit::Both => {}
        }
        if fit != Fit::Neither && cell.contains(',') {
            keep(&mut self.examples.with_comma);
        }
        let count = if fit != Fit::Neither || is_amount {
            &mut self.numbers
        } else if is_nearly_numeric(cell) {
            &mut self.near_numbers
        } else {
            &mut self.words
        };
        count.cells += rows;
        count.different += 1;
    }

    /// Whether there are both numbers and words. Otherwise it does not matter how many rows have each cell.
    pub fn is_mixed(&self) -> bool {
        self.numbers.cells > 0 && self.words.cells > 0
    }

    pub fn is_mostly_amounts(&self) -> bool {
        2 * self.amounts > self.numbers.different
    }

    /// Whether numbers are at least half of the cells that are not missing, or half of the different ones.
    fn is_numeric(&self) -> bool {
        let Self { numbers, near_numbers: near, words, .. } = self;
        numbers.cells > 0
            && (numbers.cells + near.cells >= words.cells || numbers.different + near.different >= words.different)
    }

    /// Whether spellings such as `1.10` are numbers. Beside `007` or `1.2.3` they are codes too.
    pub fn takes_other_spellings(&self) -> bool {
        self.is_numeric() && !self.has_code
    }

    pub fn column_type(&self, notation: Notation) -> ColumnType {
        ColumnType { notation, is_numeric: self.is_numeric(), has_placeholders: true }
    }

    /// The type of a column whose text is known to be text: no other spelling is a number or a missing cell.
    pub fn own_type(&self) -> ColumnType {
        ColumnType { has_placeholders: false, ..self.column_type(Notation::Printed) }
    }

    /// The column's type in a `.facts` file, whose numbers have no commas.
    pub fn verbatim_type(&self) -> ColumnType {
        let has_commas = self.examples.with_comma.is_some() || self.examples.needs_comma.is_some();
        let is_plain = self.takes_other_spellings() && !has_commas;
        self.column_type(if is_plain { Notation::DecimalPoint } else { Notation::Printed })
    }
}
