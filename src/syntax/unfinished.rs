//! Whether the prompt should wait for another line.

use super::blanks_and_comments::{Within, continuation_length, item_length, skip_blanks};
use super::commands::{self, Operands, PluginCommand};
use super::lexer::Lexer;
use super::parser::parse;
use super::token::Token;
use crate::diagnostic::Source;
use crate::limits::Limits;
use crate::term::spelling::quoted_length;

/// Whether `text` stops inside a statement that another line could complete.
pub(crate) fn is_unfinished(text: &str, plugins: &[PluginCommand]) -> bool {
    let source = Source::new("", text);
    let mut lexer = Lexer::new(&source, plugins, Limits::DEFAULT);
    let mut fault = None;
    while fault.is_none() && lexer.begin_statement() {
        fault = parse(&mut lexer).err();
    }
    let place = fault.as_ref().and_then(|fault| fault.diagnostic().sites.first());
    let rest = place.map_or("", |(site, _)| &text[site.span.start..]);
    let is_skipped = lexer.count == 1 && lexer.command.is_some_and(|command| command.operands == Operands::Text);
    let is_continued = rest.starts_with('"') && quoted_length(&format!("{rest}\n\"")) > Some(rest.len());
    if is_continued || is_skipped && rest.starts_with(['(', '{', '[']) {
        return true;
    }
    match lexer.latest.token {
        // A word alone that is nearly a command is better refused at once.
        Token::EndOfText => {
            lexer.count > 2 || lexer.command_word().and_then(|word| commands::nearest(word, plugins)).is_none()
        }
        // A command that reached the end of the text had its line continued.
        Token::End => lexer.latest.span.start == lexer.latest.span.end && ends_in_continuation(text),
        _ => false,
    }
}

/// Whether the last line of `text` ends in a `\` that continues it.
fn ends_in_continuation(text: &str) -> bool {
    let mut rest = text.lines().last().unwrap_or_default();
    while !rest.is_empty() && !rest.starts_with(';') && continuation_length(rest).is_none() {
        rest = &rest[item_length(rest)..];
    }
    rest.starts_with('\\')
}

/// How many more brackets a line opens than it closes, and whether it ends as a statement may.
pub(crate) fn outline(line: &str) -> (isize, bool) {
    let mut rest = skip_blanks(line, Within::Text);
    let mut opened = 0;
    let mut is_ended = false;
    while !rest.is_empty() {
        opened += isize::from(rest.starts_with(['(', '{'])) - isize::from(rest.starts_with([')', '}']));
        is_ended = rest.starts_with(['.', '?', '!']);
        rest = skip_blanks(&rest[item_length(rest)..], Within::Text);
    }
    (opened, is_ended)
}
