//! Spaces, comments and continued lines. All lengths are in bytes.

use crate::term::spelling::quoted_length;

/// How far blanks may reach.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Within {
    /// They stop at a line break, unless a `\` continues the line.
    Line,
    Text,
}

pub(super) fn is_space(c: char) -> bool {
    // Joined files have byte order marks inside, and text from the web has zero-width spaces.
    c.is_whitespace() && !matches!(c, '\n' | '\r') || matches!(c, '\u{feff}' | '\u{200b}')
}

pub(super) fn line_length(text: &str) -> usize {
    memchr::memchr2(b'\n', b'\r', text.as_bytes()).unwrap_or(text.len())
}

/// The length of a `\` that ends its line, with the line break.
pub(super) fn continuation_length(text: &str) -> Option<usize> {
    let mut rest = text.strip_prefix('\\')?.trim_start_matches(is_space);
    if rest.starts_with(';') {
        rest = &rest[line_length(rest)..];
    }
    let next_line = rest.strip_prefix("\r\n").or_else(|| rest.strip_prefix(['\n', '\r']));
    match next_line {
        Some(next_line) => Some(text.len() - next_line.len()),
        None if rest.is_empty() => Some(text.len()),
        None => None,
    }
}

/// The length of the spaces and comments that start `text`.
#[inline]
pub(super) fn blank_length(text: &str, within: Within) -> usize {
    let mut length = 0;
    loop {
        length += match text.as_bytes().get(length) {
            Some(b'\n' | b'\r') if within == Within::Line => return length,
            Some(b' ' | b'\t'..=b'\r') => 1,
            Some(b';') => line_length(&text[length..]),
            Some(b'\\') => match continuation_length(&text[length..]) {
                Some(continuation) => continuation,
                None => return length,
            },
            Some(0x80..) => match text[length..].chars().next() {
                Some(c) if is_space(c) => c.len_utf8(),
                _ => return length,
            },
            _ => return length,
        };
    }
}

pub(super) fn skip_blanks(text: &str, within: Within) -> &str {
    &text[blank_length(text, within)..]
}

/// The length of the quoted text or else the one character that starts `text`.
pub(super) fn item_length(text: &str) -> usize {
    match text.chars().next() {
        Some('"') => quoted_length(text).unwrap_or_else(|| line_length(text)),
        first => first.map_or(0, char::len_utf8),
    }
}

/// A statement on one line, without its comments.
pub(crate) fn one_line(statement: &str) -> String {
    let mut line = String::with_capacity(statement.len());
    let mut rest = statement;
    while !rest.is_empty() {
        let (item, after) = rest.split_at(item_length(rest));
        for character in item.chars() {
            if character.is_control() {
                line.extend(character.escape_default());
            } else {
                line.push(character);
            }
        }
        rest = skip_blanks(after, Within::Text);
        if rest.len() < after.len() && !rest.is_empty() {
            line.push(' ');
        }
    }
    line
}
