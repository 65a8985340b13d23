//! What one cell's text looks like: a number, a placeholder such as `NA`, an amount, a code or a word.

use crate::term::{Numeral, are_digits};
use std::borrow::Cow;

/// What comes before a number that is a bound or an estimate, as in `< 0.5`.
const BOUNDS: [char; 8] = ['<', '>', '=', '≤', '≥', '~', '≈', ' '];

pub(super) const CURRENCIES: [char; 5] = ['$', '€', '£', '¥', '₹'];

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

/// A number that has a decimal point, without the marks that group its digits.
#[inline]
pub(super) fn from_decimal_point(cell: &str) -> Cow<'_, str> {
    if cell.is_ascii() && !cell.contains(',') { Cow::Borrowed(cell) } else { Cow::Owned(plain(cell).replace(',', "")) }
}

/// A number that has a decimal comma, with a point in its place and without the marks that group its digits.
pub(super) fn from_decimal_comma(cell: &str) -> String {
    plain(cell).replace('.', "").replace(',', ".")
}

/// Whether the cell is a number with this decimal mark, no leading zero, and any `group` marks at thousands.
fn fits(cell: &str, decimal: char, group: char) -> bool {
    let Some(Numeral { whole, .. }) = Numeral::split(cell, decimal) else { return false };
    let whole_fits = match whole.split_once(group) {
        Some((first, rest)) => {
            (1..=3).contains(&first.len())
                && are_digits(first)
                && rest.split(group).all(|thousands| thousands.len() == 3 && are_digits(thousands))
        }
        None => are_digits(whole),
    };
    whole_fits && (whole == "0" || !whole.starts_with('0'))
}

/// With which decimal marks a cell is a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Fit {
    Neither,
    Point,
    Comma,
    /// As `12` and `1,200` are.
    Both,
}

/// Whether no number has these two bytes in a row. It spares dates, times and addresses a closer look.
fn rules_out_a_number(pair: &[u8]) -> bool {
    match pair {
        [b'0'..=b'9', b'-'] => true,
        [_, second] => matches!(second, b' ' | b'/' | b':'),
        _ => false,
    }
}

pub(super) fn fit(cell: &str) -> Fit {
    if !matches!(cell.as_bytes(), [b'0'..=b'9' | b'+'..=b'.' | 0x80.., ..])
        || matches!(cell.as_bytes(), [b'0', b'0'..=b'9', ..])
        || cell.as_bytes().windows(2).any(rules_out_a_number)
    {
        return Fit::Neither;
    }
    let plain = plain(cell);
    match (fits(&plain, '.', ','), fits(&plain, ',', '.')) {
        (false, false) => Fit::Neither,
        (true, false) => Fit::Point,
        (false, true) => Fit::Comma,
        (true, true) => Fit::Both,
    }
}

/// Whether a cell is empty, or is one of the ways in which programs write a missing number.
pub(super) fn is_placeholder(cell: &str) -> bool {
    ["", "?", "NA", "N/A", "#N/A", "<NA>", "NaN", "null", "\\N"].iter().any(|mark| mark.eq_ignore_ascii_case(cell))
}

/// Whether a cell is a number in some column.
pub(super) fn is_numeric(cell: &str) -> bool {
    fit(cell) != Fit::Neither
}

pub(super) fn has_decimal_comma(cell: &str) -> bool {
    cell.contains(',') && matches!(fit(cell), Fit::Comma | Fit::Both)
}

/// Whether a cell says something, and is no number. A dash says nothing.
pub(super) fn is_word(cell: &str) -> bool {
    !is_placeholder(cell.trim_matches(['-', '–', '—'])) && !is_numeric(cell)
}

/// Whether a cell is a word that could be a name or a unit. One that starts as a number does, like `007`, is not.
pub(super) fn is_name(cell: &str) -> bool {
    let bare = cell.trim_start_matches(BOUNDS).trim_start_matches(['-', '+', '.', '#', '$', '€', '£']);
    is_word(cell) && !bare.starts_with(|first: char| first.is_ascii_digit())
}

pub(super) fn year(cell: &str) -> Option<i32> {
    cell.parse().ok().filter(|year| (1800..2200).contains(year))
}

/// Whether a cell is a number but for a sign such as `<` before it, or plain spaces between its thousands.
pub(super) fn is_nearly_numeric(cell: &str) -> bool {
    match cell.as_bytes() {
        [b'0'..=b'9' | b'-', rest @ ..] => {
            rest.iter().take(4).any(|&byte| byte == b' ')
                && !rest.iter().any(u8::is_ascii_alphabetic)
                && is_numeric(&cell.replace(' ', "\u{a0}"))
        }
        _ => cell.starts_with(BOUNDS) && is_numeric(cell.trim_start_matches(BOUNDS)),
    }
}

/// Whether a cell that is no number has only digits and the marks between them, as `007` and `1.2.3` have.
pub(super) fn is_code(cell: &str) -> bool {
    cell.split(['.', ',']).all(|part| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit()))
}

/// Whether the cell is a number with a currency sign or a per cent sign.
pub(super) fn has_unit(cell: &str) -> bool {
    if cell.starts_with(|first: char| first.is_ascii_alphabetic()) {
        return false;
    }
    let bare = cell.trim_start_matches('-').trim_matches(|mark| mark == '%' || CURRENCIES.contains(&mark));
    bare.len() < cell.trim_start_matches('-').len() && is_numeric(bare.trim())
}

/// Whether a cell counts towards making its column one of numbers.
#[inline]
pub(super) fn is_numeral(cell: &str) -> bool {
    let starts_as_word = cell.starts_with(|first: char| first.is_ascii_alphabetic());
    !starts_as_word && (is_numeric(cell) || has_unit(cell) || is_nearly_numeric(cell))
}
