//! Which cells of a column are numbers.

use std::borrow::Cow;

use super::Table;
use crate::diagnostic::{Diagnostic, Error, Result, Severity};
use crate::limits::Limits;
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
    /// The number has more digits than [`Limits::DEFAULT`] allows.
    pub fn number(self, cell: &str) -> Result<Option<Number>> {
        self.number_within(cell, Limits::DEFAULT.digits)
    }

    pub(super) fn number_within(self, cell: &str, digits: usize) -> Result<Option<Number>> {
        let parse = |text: &str| Number::parse_within(text, digits);
        let plain = match self {
            Self::Printed => return Ok(Number::from_printed_within(cell, digits)),
            _ => plain(cell),
        };
        match self {
            Self::DecimalComma => parse(&plain.replace('.', "").replace(',', ".")),
            _ if plain.contains(',') => parse(&plain.replace(',', "")),
            _ => parse(&plain),
        }
    }
}

/// The cell without typography: a true minus sign, wide digits, or no-break spaces between thousands.
fn plain(cell: &str) -> Cow<'_, str> {
    if cell.is_ascii() {
        return cell.into();
    }
    let narrow = |c: char| match c {
        '\u{2212}' => '-',
        '\u{ff0b}'..='\u{ff19}' => char::from((c as u32 - 0xfee0) as u8),
        _ => c,
    };
    let mut groups = cell.split(['\u{a0}', '\u{202f}', '\u{2009}']);
    let leading_digits = |group: &str| group.bytes().take_while(u8::is_ascii_digit).count();
    let first = groups.next().unwrap_or_default();
    let is_grouped = first.trim_start_matches(['-', '+', '\u{2212}']).len() <= 3
        && groups.clone().all(|group| leading_digits(group) == 3);
    if is_grouped {
        first.chars().chain(groups.flat_map(str::chars)).map(narrow).collect()
    } else {
        cell.chars().map(narrow).collect()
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

/// Whether a cell is empty, or is one of the ways in which programs write a missing number.
pub fn is_placeholder(cell: &str) -> bool {
    ["", "?", "NA", "N/A", "#N/A", "NaN", "null"].iter().any(|mark| mark.eq_ignore_ascii_case(cell))
}

pub(super) fn is_numeric(cell: &str) -> bool {
    fits(&plain(cell), '.', ',') || has_decimal_comma(cell)
}

pub(super) fn has_decimal_comma(cell: &str) -> bool {
    cell.contains(',') && fits(&plain(cell), ',', '.')
}

impl Table {
    /// Whether a point in this file's numbers could mark thousands.
    pub(super) fn may_group_by_points(&self) -> bool {
        self.dialect.separator == b';' || self.shows_decimal_commas
    }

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
        if self.guarded_columns.contains(&column) {
            return Ok((Notation::Printed, None));
        }
        let (mut all_point, mut all_comma) = (true, true);
        let (mut with_comma, mut with_point) = (None, None);
        for cell in cells {
            let cell = cell.as_ref();
            if cell.is_empty() {
                continue;
            }
            let plain = plain(cell);
            let (point, comma) = (fits(&plain, '.', ','), fits(&plain, ',', '.'));
            if self.dialect.verbatim || !point && !comma {
                return Ok((Notation::Printed, None));
            }
            (all_point, all_comma) = (all_point && point, all_comma && comma);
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
            // With no comma about, `1.234.567` may well be a version or an address.
            let notation = if all_point { Notation::DecimalPoint } else { Notation::Printed };
            return match with_point.filter(|_| all_point && all_comma && self.may_group_by_points()) {
                Some(cell) if self.shows_decimal_commas => Err(unclear(&cell, either)),
                Some(cell) => {
                    let message =
                        format!("{}: the point in `{cell}` is read as a decimal point", self.place_of(column, &cell));
                    let hint = "if it marks thousands, save the numbers without such marks";
                    Ok((notation, Some(Diagnostic::new(Severity::Warning, message).with_hint(hint))))
                }
                None => Ok((notation, None)),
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
