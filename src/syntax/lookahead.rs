//! What the lexer looks ahead for, to tell a command from a formula or a fold from an atom. All lengths are in bytes.

use super::blanks_and_comments::{Within, blank_length, is_space, item_length, skip_blanks};
use super::commands::Operands;
use crate::term::spelling::{digit_count, number_length, quoted_length, symbol_length};

/// What follows the pair of brackets that `text` starts with, if that has none inside.
fn past_names(text: &str) -> Option<&str> {
    let mut rest = text.strip_prefix('(')?;
    while !rest.is_empty() && !rest.starts_with(['(', ')', '{', '}']) {
        rest = skip_blanks(&rest[item_length(rest)..], Within::Text);
    }
    rest.strip_prefix(')')
}

/// Whether `text` starts with such a pair, and a second `(` directly follows.
pub(super) fn starts_fold(text: &str) -> bool {
    past_names(text).is_some_and(|rest| rest.starts_with('('))
}

/// Likewise, with any blanks between the two.
pub(super) fn starts_quantifier(text: &str) -> bool {
    past_names(text).is_some_and(|rest| skip_blanks(rest, Within::Text).starts_with('('))
}

/// Whether `text` is a condition and then the word `then`, so that the `if` before it is no name.
pub(super) fn leads_to_then(text: &str, within: Within) -> bool {
    let mut depth = 0_usize;
    let mut rest = skip_blanks(text, within);
    if starts_infix(rest) {
        return false;
    }
    while let Some(first) = rest.chars().next() {
        let name = rest.strip_prefix('?').unwrap_or(rest);
        let word = &rest[..rest.len() - name.len() + symbol_length(name)];
        match (word, first) {
            ("then", _) if depth == 0 => return true,
            ("", '(' | '{') => depth += 1,
            ("", ')' | '}') if depth > 0 => depth -= 1,
            ("", '!') if rest.starts_with("!=") => {}
            ("", '.') if number_length(rest) > 0 => {}
            ("", ')' | '}' | ',' | ':' | '\n' | '\r') if depth == 0 => return false,
            ("", '.' | '!') | ("?", _) => return false,
            _ => {}
        }
        rest = skip_blanks(&rest[word.len().max(item_length(rest))..], if depth > 0 { Within::Text } else { within });
    }
    false
}

/// Whether `text` starts as `-?x` does.
pub(super) fn subtracts_variable(text: &str) -> bool {
    text.strip_prefix("-?").is_some_and(|name| symbol_length(name) > 0)
}

/// The length of what starts `text` as `1/2/2027` does, or 0. It could be a date, or two divisions.
pub(super) fn slashed_date_length(text: &str) -> usize {
    let mut length = digit_count(text);
    for _ in 0..2 {
        match text[length..].strip_prefix('/').map(digit_count) {
            Some(digits @ 1..) => length += 1 + digits,
            _ => return 0,
        }
    }
    length
}

/// Whether the word before `text` goes on as a proposition does, and as no command with these operands.
pub(super) fn continues_proposition(text: &str, operands: Operands) -> bool {
    let next = skip_blanks(text, Within::Text);
    let is_arrow = next.starts_with("v=>") || next[digit_count(next)..].starts_with("=>");
    match next.as_bytes().first() {
        _ if is_arrow || starts_infix(next) => true,
        Some(b'.' | b'!') => true,
        Some(b'?') => symbol_length(&next[1..]) == 0,
        _ => operands == Operands::Words && skip_blanks(text, Within::Line).starts_with('('),
    }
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
        || ["&=>", "=", "!=", "<", ">", "*", "+ ", "/ "].iter().any(|operator| text.starts_with(operator))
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
