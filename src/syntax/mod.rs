//! The front end: text to statements.
//!
//! The [`lexer`] decides what is a keyword and where a statement ends. The grammar, `grammar.lalrpop`, parses
//! one statement at a time, so a file of any length takes the memory of its largest statement.

mod ast;
mod blanks_and_comments;
mod commands;
mod decode;
mod fact_runs;
mod format;
mod grammar_actions;
mod lex_errors;
mod lexer;
mod lookahead;
mod parse_errors;
mod parser;
#[cfg(feature = "cli")]
mod pieces;
mod recover;
mod single_fact;
mod sneps_commands;
#[cfg(test)]
mod tests;
mod token;
#[cfg(feature = "cli")]
mod unfinished;

lalrpop_util::lalrpop_mod!(
    #[allow(clippy::all)]
    grammar,
    "/syntax/grammar.rs"
);

use std::sync::Arc;

pub(crate) use self::ast::*;
use self::blanks_and_comments::line_length;
pub(crate) use self::blanks_and_comments::one_line;
pub(crate) use self::commands::PluginCommand;
#[cfg(feature = "cli")]
pub(crate) use self::commands::{command_usages, usage_of};
pub(crate) use self::decode::decode;
pub(crate) use self::fact_runs::{Fact, FactReader, Listener, Runs};
pub(crate) use self::format::formatted;
use self::grammar_actions::Builder;
use self::lexer::Lexer;
use self::parser::parse;
#[cfg(feature = "cli")]
pub(crate) use self::pieces::{KEYWORDS, Piece, first_piece, pieces, without_parentheses};
#[cfg(feature = "cli")]
pub(crate) use self::unfinished::{is_unfinished, outline};
use crate::diagnostic::{Code, Error, Result, Source, Span};
use crate::limits::Limits;
use crate::watch::Watch;

/// A statement that can't be parsed.
#[derive(Debug)]
pub(crate) struct Faulty {
    pub error: Error,
    /// All that is passed over, up to the next statement.
    pub span: Span,
}

impl From<Faulty> for Error {
    fn from(faulty: Faulty) -> Self {
        faulty.error
    }
}

/// Yields the statements of `source` one at a time, and an error for each faulty one. It ends after `lisp`.
pub(crate) fn statements<'s>(
    source: &'s Arc<Source>,
    plugins: &'s [PluginCommand],
    watch: &Watch,
) -> impl Iterator<Item = Result<Statement<'s>>> + use<'s> {
    read(Lexer::watched(source, plugins, watch), None).map(|statement| Ok(statement?))
}

/// The statements of a text that has been run.
pub(crate) fn reread<'s>(source: &'s Arc<Source>, plugins: &'s [PluginCommand]) -> impl Iterator<Item = Statement<'s>> {
    read(Lexer::new(source, plugins, Limits::GREATEST), None).flatten()
}

/// Like [`statements`], but a long run of plain facts comes as one [`Action::Facts`].
pub(crate) fn statements_in_bulk<'s>(
    source: &'s Arc<Source>,
    plugins: &'s [PluginCommand],
    watch: &Watch,
    runs: &'s Runs,
) -> impl Iterator<Item = Result<Statement<'s>, Faulty>> + use<'s> {
    read(Lexer::watched(source, plugins, watch), Some(runs))
}

/// Like [`statements`], for an editor, which must know what a faulty one covers.
#[cfg(feature = "cli")]
pub(crate) fn statements_as_typed<'s>(
    source: &'s Arc<Source>,
    plugins: &'s [PluginCommand],
    limits: Limits,
) -> impl Iterator<Item = Result<Statement<'s>, Faulty>> {
    read(Lexer::new(source, plugins, limits), None)
}

/// The facts in one span of an [`Action::Facts`], one at a time.
pub(crate) fn facts_within(source: &Arc<Source>, span: Span, limits: Limits) -> impl Iterator<Item = Statement<'_>> {
    let mut lexer = Lexer::new(source, &[], limits);
    lexer.skip_to(span.start);
    let mut facts = read(lexer, None);
    let mut end = span.start;
    std::iter::from_fn(move || {
        if end >= span.end {
            return None;
        }
        let fact = facts.next()?.ok()?;
        end = fact.span.end;
        Some(fact)
    })
}

fn read<'s>(mut lexer: Lexer<'s>, runs: Option<&'s Runs>) -> impl Iterator<Item = Result<Statement<'s>, Faulty>> {
    let Lexer { source, limits, .. } = lexer;
    let mut ended = false;
    let mut next_run = 0;
    std::iter::from_fn(move || {
        if ended || !lexer.begin_statement() {
            return None;
        }
        if let Some(runs) = runs
            && lexer.start >= next_run
        {
            match runs.at(FactReader::new(source, limits), lexer.start) {
                Ok(spans) => {
                    let span = Span { start: lexer.start, end: spans.last()?.end };
                    lexer.skip_to(span.end);
                    return Some(Ok(Statement { span, action: Action::Facts(spans) }));
                }
                Err(later) => next_run = later,
            }
        }
        if let Some(fact) = single_fact::fact(Builder { source, digits: limits.digits }, lexer.start) {
            lexer.skip_to(fact.span.end);
            return Some(Ok(fact));
        }
        match parse(&mut lexer) {
            Ok(statement) => {
                ended = matches!(statement.action, Action::Lisp);
                Some(Ok(statement))
            }
            Err(error) => {
                let span = Span { start: lexer.start, end: recover::next_statement(&lexer, &error) };
                lexer.skip_to(span.end);
                Some(Err(Faulty { error, span }))
            }
        }
    })
}

/// Reads exactly one formula as a question. With `?` it asks for both kinds of answer, and with `.` or no
/// terminator for the true ones.
pub(crate) fn question<'s>(source: &'s Arc<Source>, watch: &Watch) -> Result<Question<'s>> {
    let mut lexer = Lexer::watched(source, &[], watch);
    lexer.terminator_is_optional = true;
    if !lexer.begin_statement() {
        return Err(Error::new(Code::NOT_A_QUESTION, "the question is empty").at(lexer.site_ahead(0), ""));
    }
    if let Some(command) = lexer.command {
        return Err(Error::new(
            Code::NOT_A_QUESTION,
            format!("expected a question, found the command `{}`", command.word),
        )
        .at(lexer.site_ahead(command.word.len()), "")
        .with_hint("give the formula alone; a proposition of this name goes in double quotes"));
    }
    let question = match parse(&mut lexer)?.action {
        Action::Ask(question) => question,
        Action::Assert(formula) => Question::plain(formula),
        _ => {
            return Err(Error::new(Code::NOT_A_QUESTION, "a question ends with `?`, `.` or nothing")
                .at(lexer.site(lexer.latest.span), ""));
        }
    };
    if lexer.begin_statement() {
        return Err(Error::new(Code::NOT_A_QUESTION, "expected one question, found more text after it")
            .at(lexer.site_ahead(line_length(lexer.rest())), "")
            .with_hint("ask each question separately, or join them with `and`"));
    }
    Ok(question)
}
