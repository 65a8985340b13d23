//! Finds where a faulty statement ends, so that one pass can report every fault once.

use super::blanks_and_comments::{Within, blank_length, item_length};
use super::lexer::Lexer;
use super::lookahead::starts_infix;
use crate::diagnostic::Error;

/// The place after the statement that `error` is about: its terminator, or a line that looks like a new start.
pub(super) fn next_statement(lexer: &Lexer<'_>, error: &Error) -> usize {
    let text = lexer.source.text.as_str();
    let fault = error.diagnostic().sites.first().map_or(lexer.start, |(site, _)| site.span.start);
    let mut position = lexer.start;
    let mut depth = 0_usize;
    let mut margin = None;
    while position < text.len() {
        let item = &text[position..][..item_length(&text[position..])];
        let end = position + item.len();
        let blank = &text[end..][..blank_length(&text[end..], Within::Text)];
        position = end + blank.len();
        match item {
            "(" | "{" => depth += 1,
            ")" | "}" => depth = depth.saturating_sub(1),
            _ => {}
        }
        if position < fault || blank.is_empty() {
            continue;
        }
        let next_line = blank.rsplit_once('\n').map(|(_, indent)| indent.len());
        let is_terminator = matches!(item, "." | "?" | "!") && end > fault && (depth == 0 || next_line.is_some());
        let could_end =
            !item.ends_with(['(', '{', ',', ':', '>', '~', '-', '<', '=', '+', '*', '/']) && !blank.contains('\\');
        let starts_anew = could_end
            && next_line.is_some_and(|indent| indent <= *margin.get_or_insert_with(|| indentation(text, lexer.start)))
            && could_start(&text[position..]);
        let ends_command = lexer.command.is_some() && depth == 0 && next_line.is_some() && !blank.contains('\\');
        if is_terminator || starts_anew || ends_command {
            break;
        }
    }
    position
}

/// How far the line that holds `position` is indented.
fn indentation(text: &str, position: usize) -> usize {
    let line = &text[text[..position].rfind('\n').map_or(0, |line_break| line_break + 1)..position];
    line.len() - line.trim_start().len()
}

fn could_start(text: &str) -> bool {
    !text.starts_with([')', '}', ',', ':', '.']) && !starts_infix(text) && !text.starts_with("v=>")
}
