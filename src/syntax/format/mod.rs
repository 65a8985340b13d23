//! Lays a rule file out in one style. Only blanks change: every token and comment stays as it was written.

mod line_breaks;
mod spacing;

use std::sync::Arc;

use super::blanks_and_comments::line_length;
use super::lexer::Lexer;
use super::token::{Lexeme, Token};
use super::{PluginCommand, statements};
use crate::diagnostic::{Code, Error, Result, Site, Source, Span};
use crate::watch::Watch;

/// What stands between two tokens, other than spaces.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Blank<'s> {
    /// A comment after a token on its line.
    Remark(&'s str),
    /// A comment on a line of its own.
    Comment(&'s str),
    EmptyLine,
}

fn blanks(gap: &str) -> impl Iterator<Item = Blank<'_>> {
    gap.split_inclusive('\n').enumerate().filter_map(|(number, line)| match line.find(';') {
        Some(start) if number == 0 => Some(Blank::Remark(line[start..].trim_end())),
        Some(start) => Some(Blank::Comment(line[start..].trim_end())),
        None => (number > 0 && line.ends_with('\n')).then_some(Blank::EmptyLine),
    })
}

/// The text of `source` in the standard layout.
pub(crate) fn formatted(source: &Arc<Source>, plugins: &[PluginCommand], watch: &Watch) -> Result<String> {
    for statement in statements(source, plugins, watch) {
        statement?;
    }
    let lexer = |source| Lexer::watched(source, plugins, watch);
    let after = Source::new("", laid_out(lexer(source))?);
    match first_change(lexer(source), lexer(&after))? {
        Some(span) => {
            Err(Error::new(Code::UNFORMATTABLE, "the standard layout would change what this statement means")
                .at(Site::new(source, span), "")
                .with_hint("put its comments before it"))
        }
        None => Ok(after.text.clone()),
    }
}

fn laid_out(mut lexer: Lexer<'_>) -> Result<String> {
    let text = lexer.source.text.as_str();
    let mut out = String::with_capacity(text.len());
    let mut end = 0;
    while lexer.begin_statement() {
        let tokens = tokens(&mut lexer)?;
        between_statements(&text[end..lexer.start], &mut out);
        out.push_str(&spacing::laid_out(text, &tokens, lexer.command));
        end = lexer.latest.span.end;
        // What follows `lisp` need not be in this language.
        if tokens[0].token == Token::Lisp {
            let (line, rest) = text[end..].split_at(line_length(&text[end..]));
            return Ok(out + line.trim_end() + rest.trim_end() + "\n");
        }
    }
    between_statements(&text[end..], &mut out);
    out.truncate(out.trim_end().len());
    Ok(if out.is_empty() { out } else { out + "\n" })
}

fn tokens(lexer: &mut Lexer<'_>) -> Result<Vec<Lexeme>> {
    lexer.map(|token| token.map(|(start, token, end)| Lexeme { token, span: Span { start, end } })).collect()
}

/// Ends the last statement's line, and writes the comments before the next, with no two empty lines together.
fn between_statements(gap: &str, out: &mut String) {
    let mut is_line_open = !out.is_empty();
    for blank in blanks(gap) {
        match blank {
            Blank::Remark(_) if is_line_open => out.push_str("  "),
            _ if is_line_open => out.push('\n'),
            _ => {}
        }
        is_line_open = false;
        match blank {
            Blank::Remark(comment) | Blank::Comment(comment) => out.extend([comment, "\n"]),
            Blank::EmptyLine if out.is_empty() || out.ends_with("\n\n") => {}
            Blank::EmptyLine => out.push('\n'),
        }
    }
    if is_line_open {
        out.push('\n');
    }
}

/// The first statement that has lost its tokens. What a word means can depend on the blanks around it.
fn first_change(mut before: Lexer<'_>, mut after: Lexer<'_>) -> Result<Option<Span>> {
    let old_text = &before.source.text;
    let new_text = &after.source.text;
    let is_same = |(old, new): (&Lexeme, &Lexeme)| {
        old.token == new.token && old_text[old.span.start..old.span.end] == new_text[new.span.start..new.span.end]
    };
    while before.begin_statement() {
        let old = tokens(&mut before)?;
        let is_kept = after.begin_statement()
            && tokens(&mut after).is_ok_and(|new| new.len() == old.len() && old.iter().zip(&new).all(is_same));
        if !is_kept {
            return Ok(Some(Span { start: before.start, end: before.latest.span.end }));
        }
        if old[0].token == Token::Lisp {
            break;
        }
    }
    Ok(None)
}
