//! Measuring stretches of text that the lexer skips or looks past. All lengths are in bytes.

use crate::term::spelling::{quoted_length, symbol_length};

/// How far blanks may reach.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Within {
    /// They stop at a line break, unless a `\` continues the line.
    Line,
    Text,
}

fn is_space(c: char) -> bool {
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

/// Whether `text` starts with a pair of brackets with none inside, and a second `(` directly follows.
pub(super) fn starts_fold(text: &str) -> bool {
    let Some(mut rest) = text.strip_prefix('(') else { return false };
    while !rest.is_empty() && !rest.starts_with(['(', ')', '{', '}']) {
        rest = skip_blanks(&rest[item_length(rest)..], Within::Text);
    }
    rest.starts_with(")(")
}

/// The word that starts a statement.
pub(super) fn first_word(statement: &str) -> &str {
    &statement[..symbol_length(statement)]
}

/// That word, if it stands as a command's would.
pub(super) fn command_word(statement: &str) -> Option<&str> {
    let word = first_word(statement);
    let after = &statement[word.len()..];
    let is_formula = word.is_empty() || after.starts_with('(') || starts_infix(skip_blanks(after, Within::Line));
    if is_formula { None } else { Some(word) }
}

/// Whether `text` starts with an infix operator, which no command's operands do.
pub(super) fn starts_infix(text: &str) -> bool {
    let (word, rest) = text.split_at(symbol_length(text));
    matches!(word, "and" | "or") && !skip_blanks(rest, Within::Line).starts_with('{')
        || ["=>", "&=>", "<=>"].iter().any(|operator| text.starts_with(operator))
}

/// The length of the `(n)` or `(p n)` that `text` starts with, on the same line. Bad numbers count, so
/// that they are reported as such.
pub(super) fn answer_limit_length(text: &str) -> Option<usize> {
    let inside = skip_blanks(text, Within::Line).strip_prefix('(')?;
    let after = inside.trim_start_matches(|c| is_space(c) || matches!(c, '0'..='9' | ',' | '.' | '-' | '+'));
    after.strip_prefix(')').map(|rest| text.len() - rest.len())
}

/// The length of the free text that a command such as `define-frame` takes, or the offset of a bracket or a
/// quote that is never closed. It never ends in a `\`, whose meaning would depend on the blanks that follow.
pub(super) fn free_text_length(text: &str) -> Result<usize, usize> {
    let mut length = 0;
    let mut read = 0;
    let mut open = Vec::new();
    loop {
        let within = if open.is_empty() { Within::Line } else { Within::Text };
        let rest = skip_blanks(&text[read..], within);
        let start = text.len() - rest.len();
        match rest.as_bytes().first() {
            None | Some(b'\n' | b'\r') => return open.first().map_or(Ok(length), |&bracket| Err(bracket)),
            Some(b'.') if open.is_empty() && (rest.len() == 1 || blank_length(&rest[1..], Within::Text) > 0) => {
                return Ok(length);
            }
            Some(b'(' | b'{' | b'[') => open.push(start),
            Some(b')' | b'}' | b']') => drop(open.pop()),
            Some(b'"') if quoted_length(rest).is_none() => return Err(start),
            _ => {}
        }
        read = start + item_length(rest);
        if !rest.starts_with('\\') {
            length = read;
        }
    }
}
