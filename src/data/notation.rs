//! The ways in which a column can write its numbers.

use super::cell::{Fit, fit, from_decimal_comma, from_decimal_point};
use crate::diagnostic::Result;
use crate::term::Number;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Notation {
    /// A cell is a number only if it is spelled as belfrog prints it.
    Printed,
    /// Numbers look like `0.90`, `+1`, `1e3` or `1,234.5`.
    DecimalPoint,
    /// Numbers look like `0,90` or `1.234,5`.
    DecimalComma,
}

impl Notation {
    /// The number that a cell stands for, if any. It is an error if that has more than so many digits.
    pub fn number(self, cell: &str, digits: usize) -> Result<Option<Number>> {
        if self == Self::Printed {
            return Ok(Number::from_printed_within(cell, digits));
        }
        match (self, fit(cell)) {
            (Self::DecimalComma, Fit::Comma | Fit::Both) => Number::parse_within(&from_decimal_comma(cell), digits),
            (Self::DecimalPoint, Fit::Point | Fit::Both) => Number::parse_within(&from_decimal_point(cell), digits),
            _ => Ok(None),
        }
    }
}
