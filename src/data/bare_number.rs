//! The digits of a cell that is known to be a number, without what a spreadsheet's formats put around them.

use std::borrow::Cow;

use super::cell::CURRENCIES;

/// The cell without leading zeros, a currency sign, or spaces and apostrophes between thousands. An accountant's
/// `(5)` and `5-` are `-5`, and `$-` is 0. A cell that is no number stays none.
pub(super) fn bare_number(cell: &str) -> Cow<'_, str> {
    if matches!(cell.as_bytes(), [b'1'..=b'9', ..])
        && cell.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'.' | b','))
    {
        return cell.into();
    }
    let unsigned = without_currency(cell);
    if unsigned == "-" && currency(cell).is_some() {
        return "0".into();
    }
    let negated = (unsigned.strip_prefix('(').and_then(|inside| inside.strip_suffix(')')))
        .or_else(|| unsigned.strip_prefix(['-', '\u{2212}']))
        .or_else(|| unsigned.strip_suffix('-'));
    let mut digits = without_currency(negated.unwrap_or_else(|| unsigned.strip_prefix('+').unwrap_or(unsigned)));
    if digits.starts_with(['+', '-']) {
        return cell.into();
    }
    while matches!(digits.as_bytes(), [b'0', b'0'..=b'9', ..]) {
        digits = &digits[1..];
    }
    let sign = if negated.is_some() { "-" } else { "" };
    // A no-break space is a mark of thousands only if groups of three digits follow it.
    format!("{sign}{}", digits.replace([' ', '\'', '’'], "\u{a0}")).into()
}

fn without_currency(text: &str) -> &str {
    text.trim().trim_matches(CURRENCIES).trim()
}

pub(super) fn currency(cell: &str) -> Option<char> {
    cell.chars().find(|mark| CURRENCIES.contains(mark))
}
