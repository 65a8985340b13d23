//! Which cells of a column are numbers.

use super::Table;
use crate::diagnostic::{Diagnostic, Error, Result, Severity};
use crate::term::Number;

/// How one column writes its numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Notation {
    /// The column is not all numbers, so a cell is one only if it is spelled as belfrog prints it.
    Printed,
    /// Every cell is a number such as `0.90`, `+1`, `1e3` or `1,234.5`, or is empty.
    DecimalPoint,
    /// Every cell is a number such as `0,90` or `1.234,5`, or is empty.
    DecimalComma,
}

impl Notation {
    /// The number that a cell of such a column stands for, if any.
    ///
    /// # Errors
    /// The number has more than [`MAX_DIGITS`](crate::limits::MAX_DIGITS) digits.
    pub fn number(self, cell: &str) -> Result<Option<Number>> {
        match self {
            Self::Printed => Ok(Number::from_printed(cell)),
            Self::DecimalPoint if !cell.contains(',') => Number::parse(cell),
            Self::DecimalPoint => Number::parse(&cell.replace(',', "")),
            Self::DecimalComma => Number::parse(&cell.replace('.', "").replace(',', ".")),
        }
    }
}

/// Whether the cell is a number with this decimal mark, no leading zero, and any `group` marks at thousands.
fn fits(cell: &str, decimal: char, group: char) -> bool {
    fn unsigned(text: &str) -> &str {
        text.strip_prefix(['-', '+']).unwrap_or(text)
    }
    let all_digits = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
    let (mantissa, power) = unsigned(cell).split_once(['e', 'E']).unwrap_or((unsigned(cell), "0"));
    let (whole, fraction) = mantissa.split_once(decimal).unwrap_or((mantissa, ""));
    let whole_fits = match whole.split_once(group) {
        Some((first, rest)) => {
            (1..=3).contains(&first.len())
                && all_digits(first)
                && rest.split(group).all(|thousands| thousands.len() == 3 && all_digits(thousands))
        }
        None => all_digits(whole),
    };
    whole_fits
        && (whole == "0" || !whole.starts_with('0'))
        && whole.len() + fraction.len() > 0
        && all_digits(fraction)
        && !unsigned(power).is_empty()
        && all_digits(unsigned(power))
}

pub(super) fn is_numeric(cell: &str) -> bool {
    fits(cell, '.', ',') || has_decimal_comma(cell)
}

pub(super) fn has_decimal_comma(cell: &str) -> bool {
    cell.contains(',') && fits(cell, ',', '.')
}

impl Table {
    /// The notation of a column that holds these cells, and any warning about it. Repeats may be left out,
    /// and so may cells that the caller takes as missing.
    ///
    /// # Errors
    /// The cells are numbers, but a point or a comma in them could mark either decimals or thousands.
    pub fn notation(
        &self,
        column: usize,
        cells: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Result<(Notation, Option<Diagnostic>)> {
        let (mut all_point, mut all_comma) = (true, true);
        let (mut with_comma, mut with_point) = (None, None);
        for cell in cells {
            let cell = cell.as_ref();
            if cell.is_empty() {
                continue;
            }
            if self.dialect.verbatim || !is_numeric(cell) {
                return Ok((Notation::Printed, None));
            }
            all_point &= fits(cell, '.', ',');
            all_comma &= fits(cell, ',', '.');
            if cell.contains(',') {
                with_comma.get_or_insert_with(|| cell.to_owned());
            } else if cell.contains('.') {
                with_point.get_or_insert_with(|| cell.to_owned());
            }
        }
        let unclear = |cell: &str, why: &str| {
            Error::input(format!("{}: `{cell}` {why}", self.place_of(column, cell))).with_hint(format!(
                "save the numbers with one kind of decimal mark and none for thousands; {}",
                self.keeping_as_text(column)
            ))
        };
        let (separator, either) = (self.dialect.separator, "has a mark that could be for decimals or for thousands");
        let Some(example) = with_comma else {
            return match with_point {
                Some(cell) if all_comma && self.shows_decimal_commas && separator == b';' => {
                    Err(unclear(&cell, either))
                }
                _ => Ok((Notation::DecimalPoint, None)),
            };
        };
        let notation = match (all_point, all_comma) {
            (false, false) => return Err(unclear(&example, "is in a column that mixes decimal commas and points")),
            (true, false) => Notation::DecimalPoint,
            (false, true) => Notation::DecimalComma,
            (true, true) if with_point.is_none() && separator == b';' => Notation::DecimalComma,
            (true, true) if with_point.is_none() && separator == b',' => Notation::DecimalPoint,
            (true, true) => return Err(unclear(&example, either)),
        };
        // Only semicolons announce commas in numbers. Elsewhere `1,2` might be a list.
        let is_plain = separator == b';' || example.contains('.');
        let warning = notation.number(&example)?.filter(|_| !is_plain).map(|number| {
            let message = format!("{}: `{example}` is read as the number {number}", self.place_of(column, &example));
            Diagnostic::new(Severity::Warning, message).with_hint(self.keeping_as_text(column))
        });
        Ok((notation, warning))
    }
}
