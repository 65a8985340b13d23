//! What the lexer looks ahead for, to tell a command from a formula or a fold from an atom. All lengths are in bytes.

use super::blanks_and_comments::{Within, blank_length, is_space, item_length, skip_blanks};
use crate::term::spelling::{quoted_length, symbol_length};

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
