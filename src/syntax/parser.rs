//! Runs the grammar on one statement's tokens.

use lalrpop_util::ParseError;

use super::ast::Statement;
use super::grammar_actions::Builder;
use super::lexer::Lexer;
use super::{grammar, parse_errors, token};
use crate::diagnostic::{Error, Result, Span};

pub(super) fn parse<'s>(lexer: &mut Lexer<'s>) -> Result<Statement<'s>> {
    let builder = Builder { source: lexer.source, digits: lexer.limits.digits };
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
        _ => parse_errors::refusal(lexer, &expected(lexer)),
    }
}

/// The tokens that could stand in place of the latest. The parser's own list is too short if it made reductions
/// before it refused that one, so it is run again with a token that no rule has.
fn expected(lexer: &Lexer<'_>) -> Vec<String> {
    let Span { start, end } = lexer.latest.span;
    let tokens = lexer.restarted().take(lexer.count - 1).chain([Ok((start, token::Token::EndOfText, end))]);
    match grammar::StatementParser::new().parse(Builder { source: lexer.source, digits: lexer.limits.digits }, tokens) {
        Err(ParseError::UnrecognizedToken { expected, .. }) => expected,
        _ => Vec::new(),
    }
}
