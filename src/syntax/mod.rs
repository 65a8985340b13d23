//! The front end: text to statements.
//!
//! The [`lexer`] decides what is a keyword and where a statement ends. The grammar, `grammar.lalrpop`, parses
//! one statement at a time, so a file of any length takes the memory of its largest statement.

mod ast;
mod builder;
mod bulk;
mod commands;
mod explain;
mod flat;
mod format;
mod lexer;
mod recover;
mod scan;
mod slips;
mod sneps;
#[cfg(test)]
mod tests;
mod token;

lalrpop_util::lalrpop_mod!(
    #[allow(clippy::all)]
    grammar,
    "/syntax/grammar.rs"
);

use std::sync::Arc;

use lalrpop_util::ParseError;

pub(crate) use self::ast::*;
use self::builder::Builder;
pub(crate) use self::bulk::{Fact, FactReader, Listener, Runs};
pub(crate) use self::commands::PluginCommand;
#[cfg(feature = "cli")]
pub(crate) use self::commands::{command_usages, usage_of};
pub(crate) use self::format::formatted;
use self::lexer::Lexer;
pub(crate) use self::scan::one_line;
use crate::diagnostic::{Code, Error, Result, Site, Source, Span};
use crate::limits::Limits;
use crate::watch::Watch;
#[cfg(feature = "cli")]
pub(crate) use scan::outline;

/// Yields the statements of `source` one at a time, and an error for each faulty one. It ends after `lisp`.
pub(crate) fn statements<'s>(
    source: &'s Arc<Source>,
    plugins: &'s [PluginCommand],
    watch: &Watch,
) -> impl Iterator<Item = Result<Statement<'s>>> + use<'s> {
    read(Lexer::watched(source, plugins, watch), None)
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
) -> impl Iterator<Item = Result<Statement<'s>>> + use<'s> {
    read(Lexer::watched(source, plugins, watch), Some(runs))
}

/// The facts in one span of an [`Action::Facts`], one at a time.
pub(crate) fn facts_within(source: &Arc<Source>, span: Span, limits: Limits) -> impl Iterator<Item = Statement<'_>> {
    let mut lexer = Lexer::new(source, &[], limits);
    lexer.skip_to(span.start);
    let (mut facts, mut end) = (read(lexer, None), span.start);
    std::iter::from_fn(move || (end < span.end).then(|| facts.next()?.ok())?.inspect(|fact| end = fact.span.end))
}

fn read<'s>(mut lexer: Lexer<'s>, runs: Option<&'s Runs>) -> impl Iterator<Item = Result<Statement<'s>>> {
    let (source, limits, mut ended, mut next_run) = (lexer.source, lexer.limits, false, 0);
    std::iter::from_fn(move || {
        if ended || !lexer.begin_statement() {
            return None;
        }
        match runs.filter(|_| lexer.start >= next_run).map(|runs| runs.at(FactReader::new(source, limits), lexer.start))
        {
            Some(Ok(spans)) => {
                let span = Span { start: lexer.start, end: spans.last()?.end };
                lexer.skip_to(span.end);
                return Some(Ok(Statement { span, action: Action::Facts(spans) }));
            }
            Some(Err(later)) => next_run = later,
            None => {}
        }
        if let Some(fact) = flat::fact(Builder(source, limits.digits), lexer.start) {
            lexer.skip_to(fact.span.end);
            return Some(Ok(fact));
        }
        let statement = parse(&mut lexer);
        match &statement {
            Ok(statement) => ended = matches!(statement.action, Action::Lisp),
            Err(error) => lexer.skip_to(recover::next_statement(&lexer, error)),
        }
        Some(statement)
    })
}

/// Whether `text` stops inside a statement that another line could complete.
#[cfg(feature = "cli")]
pub(crate) fn is_unfinished(text: &str, plugins: &[PluginCommand]) -> bool {
    use self::commands::Operands;
    use crate::term::spelling::quoted_length;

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
        token::Token::EndOfText => {
            lexer.count > 2 || lexer.command_word().and_then(|word| commands::nearest(word, plugins)).is_none()
        }
        // A command that reached the end of the text had its line continued.
        token::Token::End => lexer.latest.span.start == lexer.latest.span.end && scan::ends_in_continuation(text),
        _ => false,
    }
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
            .at(lexer.site_ahead(scan::line_length(lexer.rest())), "")
            .with_hint("ask each question separately, or join them with `and`"));
    }
    Ok(question)
}

fn parse<'s>(lexer: &mut Lexer<'s>) -> Result<Statement<'s>> {
    let builder = Builder(lexer.source, lexer.limits.digits);
    let tokens = std::iter::from_fn(|| match lexer.check_memory() {
        Ok(()) => lexer.next(),
        Err(error) => Some(Err(error)),
    });
    match grammar::StatementParser::new().parse(builder, tokens) {
        Ok(action) => Ok(Statement { span: Span { start: lexer.start, end: lexer.latest.span.end }, action: *action }),
        Err(error) => Err(refused(lexer, error)),
    }
}

fn refused(lexer: &Lexer<'_>, error: ParseError<usize, token::Token, Error>) -> Error {
    match error {
        ParseError::User { error } => error,
        _ => explain::refusal(lexer, &expected(lexer)),
    }
}

/// The tokens that could stand in place of the latest. The parser's own list is too short if it made reductions
/// before it refused that one, so it is run again with a token that no rule has.
fn expected(lexer: &Lexer<'_>) -> Vec<String> {
    let Span { start, end } = lexer.latest.span;
    let tokens = lexer.restarted().take(lexer.count - 1).chain([Ok((start, token::Token::EndOfText, end))]);
    match grammar::StatementParser::new().parse(Builder(lexer.source, lexer.limits.digits), tokens) {
        Err(ParseError::UnrecognizedToken { expected, .. }) => expected,
        _ => Vec::new(),
    }
}

/// Turns a file's bytes into text whose lines all end in `\n`. They are UTF-8, unless a byte order mark says UTF-16.
pub(crate) fn decode(name: &str, bytes: &[u8]) -> Result<Arc<Source>> {
    let (text, encoding, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    let source = Source::decoded(name, text, bytes);
    if is_malformed && let Some(start) = source.text.find(char::REPLACEMENT_CHARACTER) {
        let span = Span { start, end: start + char::REPLACEMENT_CHARACTER.len_utf8() };
        return Err(Error::new(Code::INVALID_ENCODING, format!("this file is not valid {}", encoding.name()))
            .at(Site::new(&source, span), "")
            .with_hint("save it as UTF-8"));
    }
    Ok(source)
}
