//! Which columns hold numbers, and how they write them.

use super::cell::{
    Fit, fit, from_decimal_comma, from_decimal_point, has_unit, is_code, is_nearly_numeric, is_placeholder,
};
use super::{Table, clauses};
use crate::diagnostic::{Code, Diagnostic, Error, Result};
use crate::limits::Limits;
use crate::term::Number;

/// How one column writes its numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Notation {
    /// A cell is a number only if it is spelled as belfrog prints it.
    Printed,
    /// Numbers look like `0.90`, `+1`, `1e3` or `1,234.5`.
    DecimalPoint,
    /// Numbers look like `0,90` or `1.234,5`.
    DecimalComma,
}

impl Notation {
    /// The number that a cell of such a column stands for, if any.
    ///
    /// # Errors
    /// The number has more digits than [`Limits::DEFAULT`] allows.
    pub fn number(self, cell: &str) -> Result<Option<Number>> {
        self.number_within(cell, Limits::DEFAULT.digits)
    }

    pub(super) fn number_within(self, cell: &str, digits: usize) -> Result<Option<Number>> {
        let parse = |text: &str| Number::parse_within(text, digits);
        if self == Self::Printed {
            return Ok(Number::from_printed_within(cell, digits));
        }
        match (self, fit(cell)) {
            (Self::DecimalComma, Fit::Comma | Fit::Both) => parse(&from_decimal_comma(cell)),
            (Self::DecimalPoint, Fit::Point | Fit::Both) => parse(&from_decimal_point(cell)),
            _ => Ok(None),
        }
    }
}

/// How the cells of one column are read.
#[derive(Clone, Debug)]
pub struct Reading {
    /// Which cells are numbers.
    pub notation: Notation,
    /// Whether it is a column of numbers, in which any other cell is missing or out of place.
    pub is_numeric: bool,
    /// Whether `NA` and its like may mean a missing cell. They don't where belfrog has marked a cell as text.
    pub has_placeholders: bool,
    /// What the user should hear about it.
    pub warning: Option<Diagnostic>,
}

/// A count of cells, and of the different ones among them.
#[derive(Default)]
struct Count {
    cells: usize,
    different: usize,
}

/// The kinds of cell in one column.
#[derive(Default)]
pub struct Survey {
    numbers: Count,
    /// Cells such as `<0.5` and `1 200`. They stay text, but side with any numbers.
    near_numbers: Count,
    words: Count,
    has_code: bool,
    /// How many of the numbers are amounts such as `$2`, and the first. They stay text, but show what the column is for.
    amounts: (usize, Option<String>),
    /// The first number that needs a decimal point, and the first that needs a decimal comma.
    needs_point: Option<String>,
    needs_comma: Option<String>,
    /// The first like `1.200`, and the first like `1,200`.
    unclear_point: Option<String>,
    unclear_comma: Option<String>,
    /// The first number that has a comma.
    with_comma: Option<String>,
}

impl Survey {
    /// Notes a cell that is unlike those so far, and how many rows have it.
    pub fn add(&mut self, cell: &str, rows: usize) {
        if is_placeholder(cell) || rows == 0 {
            return;
        }
        let keep = |example: &mut Option<String>| _ = example.get_or_insert_with(|| cell.to_owned());
        let fit = fit(cell);
        let is_amount = fit == Fit::Neither && has_unit(cell);
        match fit {
            Fit::Neither if is_amount => {
                self.amounts.0 += 1;
                keep(&mut self.amounts.1);
            }
            Fit::Neither => self.has_code |= is_code(cell),
            Fit::Point => keep(&mut self.needs_point),
            Fit::Comma => keep(&mut self.needs_comma),
            Fit::Both if cell.contains(',') => keep(&mut self.unclear_comma),
            Fit::Both if cell.contains('.') => keep(&mut self.unclear_point),
            Fit::Both => {}
        }
        if fit != Fit::Neither && cell.contains(',') {
            keep(&mut self.with_comma);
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

    /// Whether numbers are at least half of the cells that are not missing, or half of the different ones.
    fn is_numeric(&self) -> bool {
        let Self { numbers, near_numbers: near, words, .. } = self;
        numbers.cells > 0
            && (numbers.cells + near.cells >= words.cells || numbers.different + near.different >= words.different)
    }

    /// Whether spellings such as `1.10` are numbers. Beside `007` or `1.2.3` they are codes too.
    fn takes_other_spellings(&self) -> bool {
        self.is_numeric() && !self.has_code
    }

    fn reading(&self, notation: Notation) -> Reading {
        Reading { notation, is_numeric: self.is_numeric(), has_placeholders: true, warning: None }
    }

    /// The reading in a `.facts` file, whose numbers have no commas.
    pub(super) fn verbatim_reading(&self) -> Reading {
        let is_plain = self.takes_other_spellings() && self.with_comma.is_none() && self.needs_comma.is_none();
        self.reading(if is_plain { Notation::DecimalPoint } else { Notation::Printed })
    }
}

/// The decimal marks that a file's first rows have, in cells that leave no doubt.
#[derive(Clone, Copy, Default)]
pub(super) struct Marks {
    pub point: bool,
    pub comma: bool,
}

impl Table {
    /// Whether a point in this file's numbers could mark thousands.
    pub(super) fn may_group_by_points(&self) -> bool {
        match (self.clauses.notation, self.dialect.separator) {
            _ if self.dialect.verbatim => false,
            (Some(notation), _) => notation == Notation::DecimalComma,
            (None, separator) => self.marks.comma || separator == b';' && !self.marks.point,
        }
    }

    /// How to read a column, given the survey of its cells.
    ///
    /// # Errors
    /// The cells are numbers, but a point or a comma in them could mark either decimals or thousands.
    pub fn reading(&self, column: usize, survey: &Survey) -> Result<Reading> {
        if self.dialect.verbatim {
            return Ok(survey.verbatim_reading());
        }
        if self.guarded_columns.contains(&column) {
            return Ok(Reading { has_placeholders: false, ..survey.reading(Notation::Printed) });
        }
        let warning = |cell: &str, what: String| {
            Diagnostic::warning(Code::DOUBTFUL_NUMBER, format!("{}: `{cell}` {what}", self.place_of(column, cell)))
        };
        if !survey.takes_other_spellings() {
            return Ok(survey.reading(Notation::Printed));
        }
        let mut reading = survey.reading(self.notation(column, survey)?);
        if let Some(cell) = survey.amounts.1.as_ref().filter(|_| 2 * survey.amounts.0 > survey.numbers.different) {
            let warning = warning(cell, "has a unit, so it is read as text".to_owned());
            reading.warning = Some(warning.with_hint("save the numbers without their unit"));
        }
        // Only semicolons announce commas in numbers. Elsewhere `1,2` might be a list.
        let is_announced = self.dialect.separator == b';' || self.clauses.notation.is_some();
        if let Some(cell) = survey.with_comma.as_ref().filter(|cell| !is_announced && !cell.contains('.'))
            && let Some(number) = reading.notation.number(cell)?
        {
            let clause = if reading.notation == Notation::DecimalComma { "decimal-comma" } else { "decimal-point" };
            let hint = format!("if that is meant, add `{clause}` after the file's name");
            reading.warning = Some(warning(cell, format!("is read as the number {number}")).with_hint(hint));
        }
        Ok(reading)
    }

    fn notation(&self, column: usize, survey: &Survey) -> Result<Notation> {
        let fault = |cell: &str, why: &str| {
            Error::new(Code::DOUBTFUL_NUMBER, format!("{}: `{cell}` {why}", self.place_of(column, cell)))
        };
        let has_commas = survey.with_comma.is_some() || self.marks.comma || self.clauses.notation.is_some();
        match (&survey.needs_point, &survey.needs_comma) {
            // With no comma about, `1.234.567` may well be a version or an address.
            (Some(_), Some(_)) if survey.with_comma.is_none() => return Ok(Notation::Printed),
            (None, Some(_)) if !has_commas => return Ok(Notation::Printed),
            (Some(other), Some(cell)) => {
                return Err(fault(
                    cell,
                    &format!("and `{other}` are in a column that mixes decimal commas and points"),
                )
                .with_hint("save the numbers with one kind of decimal mark"));
            }
            (Some(_), None) => return Ok(Notation::DecimalPoint),
            (None, Some(_)) => return Ok(Notation::DecimalComma),
            (None, None) => {}
        }
        if let Some(notation) = self.clauses.notation {
            return Ok(notation);
        }
        let Marks { point, comma } = self.marks;
        match (&survey.unclear_comma, &survey.unclear_point) {
            (None, None) => Ok(Notation::DecimalPoint),
            (None, Some(_)) if !self.may_group_by_points() => Ok(Notation::DecimalPoint),
            (Some(_), None) if comma && !point => Ok(Notation::DecimalComma),
            (Some(_), _) if !comma && self.dialect.separator == b',' => Ok(Notation::DecimalPoint),
            (Some(cell), _) | (None, Some(cell)) => {
                let case = |notation: Notation| -> Result<String> {
                    Ok(format!("it is {}", notation.number(cell)?.unwrap_or(Number::ZERO)))
                };
                let (with_point, with_comma) = (case(Notation::DecimalPoint)?, case(Notation::DecimalComma)?);
                Err(fault(cell, "has a mark that could be for decimals or for thousands")
                    .with_hint(clauses::either((&with_point, "decimal-point"), (&with_comma, "decimal-comma"))))
            }
        }
    }
}
