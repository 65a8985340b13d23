//! Quoting as people type it.
//!
//! The csv crate accepts any quoting: it reads an unclosed quote to the end of the file, and misses one
//! that follows a space. So the text is first rewritten to strict quoting, with every line in its place.

use std::borrow::Cow;

use super::dialect::Dialect;

/// The text with strict quoting, or the offset of a quote that opens a cell and never properly closes it.
pub(super) fn make_strict(text: &str, separator: u8) -> Result<Cow<'_, str>, usize> {
    let separator = char::from(separator);
    let is_padding = |c: char| c.is_whitespace() && c != separator && c != '\n';
    let is_boundary = |c: char| c == separator || c == '\n';
    let find_quote = |from: usize| memchr::memchr(b'"', &text.as_bytes()[from..]).map(|offset| from + offset);
    let cell_end = |from: usize| text[from..].find(is_boundary).map_or(text.len(), |offset| from + offset);
    let (mut strict, mut copied, mut position) = (String::new(), 0, 0);
    while let Some(open) = find_quote(position) {
        let before = text[..open].trim_end_matches(is_padding);
        if !before.chars().next_back().is_none_or(is_boundary) {
            position = cell_end(open);
            continue;
        }
        let mut close = find_quote(open + 1).ok_or(open)?;
        while text[close + 1..].starts_with('"') {
            close = find_quote(close + 2).ok_or(open)?;
        }
        position = cell_end(close);
        let cell = if text[close + 1..position].trim().is_empty() {
            Cow::from(&text[open..=close])
        } else if cell_end(open) == position {
            // As in `"Heroes" (live)`, the quotes are part of the text.
            format!("\"{}\"", text[open..position].trim_end().replace('"', "\"\"")).into()
        } else {
            return Err(open);
        };
        if cell != text[before.len()..position] {
            if copied == 0 {
                strict.reserve(text.len() + text.len() / 8);
            }
            strict.extend([&text[copied..before.len()], &cell]);
            copied = position;
        }
    }
    Ok(if copied == 0 { text.into() } else { (strict + &text[copied..]).into() })
}

/// How many cells one line has, and whether a quote opens one of them that the line does not close.
/// Such a quote counts as text.
pub(super) fn cell_count(line: &str, dialect: Dialect) -> (usize, bool) {
    let (mut cells, mut inside) = (0, None);
    for piece in line.split(char::from(dialect.separator)).map(str::trim) {
        let has_odd_quotes = dialect.has_quoting && piece.matches('"').count() % 2 == 1;
        inside = match inside {
            Some(_) if has_odd_quotes => None,
            Some(pieces) => Some(pieces + 1),
            None => {
                cells += 1;
                (has_odd_quotes && piece.starts_with('"')).then_some(0)
            }
        };
    }
    (cells + inside.unwrap_or(0), inside.is_some())
}
