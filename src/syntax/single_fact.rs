//! A short cut past the grammar for facts such as `Edge(a, 2, "c").`, of which large files are made.

use super::blanks_and_comments::{Within, blank_length};
use super::grammar_actions::Builder;
use super::{Action, Asking, Formula, Kind, Question, Statement};
use crate::diagnostic::Span;
use crate::term::spelling::{number_length, quoted_length, reads_bare, symbol_length};
use crate::watch::UNCHECKED_STEPS;

/// The statement at `start`, if it asserts or asks a name applied to constants. All else, faults too, is the grammar's.
pub(super) fn fact(build: Builder<'_>, start: usize) -> Option<Statement<'_>> {
    let text = build.source.text.as_str();
    let mut end = start + symbol_length(&text[start..]);
    if !text[end..].starts_with('(') || !reads_bare(&text[start..end], true) {
        return None;
    }
    let head = Formula { span: Span { start, end }, kind: Kind::Name(&text[start..end]) };
    let mut arguments = Vec::new();
    while arguments.is_empty() || text[end..].starts_with(',') {
        // The grammar's way checks the memory.
        if arguments.len() == UNCHECKED_STEPS {
            return None;
        }
        let argument = constant(build, end + 1 + blank_length(&text[end + 1..], Within::Text))?;
        end = argument.span.end;
        arguments.push(argument);
    }
    let is_question = text[end..].starts_with(")?\n");
    if !is_question && !text[end..].starts_with(").") {
        return None;
    }
    let formula = Formula { span: Span { start, end: end + 1 }, kind: Kind::Apply(Box::new(head), arguments) };
    let action = if is_question {
        Action::Ask(Question { kind: Asking::Both, ..Question::plain(formula) })
    } else {
        Action::Assert(formula)
    };
    Some(Statement { span: Span { start, end: end + 2 }, action })
}

fn constant(build: Builder<'_>, start: usize) -> Option<Formula<'_>> {
    let rest = &build.source.text[start..];
    let first = |length| Span { start, end: start + length };
    let (length, kind) = match (symbol_length(rest), number_length(rest)) {
        (0, 0) if rest.starts_with('"') => {
            let length = quoted_length(rest)?;
            (length, Kind::Quoted(build.quoted_word(first(length)).ok()?.text))
        }
        (symbol, number @ 1..) if number >= symbol => (number, Kind::Number(build.number(first(number)).ok()?)),
        (symbol, _) if reads_bare(&rest[..symbol], false) => (symbol, Kind::Name(&rest[..symbol])),
        _ => return None,
    };
    Some(Formula { span: first(length), kind })
}
