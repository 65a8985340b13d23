//! What each word of a file is, for an editor to colour it by.

use std::borrow::Cow;
use std::sync::Arc;

use hashbrown::HashSet;

use super::file::File;
use super::index::{Arity, Occurrence, Role};
use super::program::{Found, Program};
use super::workspace::Workspace;
use crate::diagnostic::Span;
use crate::syntax::{self, Piece};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Colour {
    Predicate,
    Procedure,
    Variable,
    Column,
    Constant,
    /// Of a library or a context.
    Name,
    Keyword,
    Operator,
    Number,
    Text,
    Comment,
}

pub(crate) struct Coloured {
    pub span: Span,
    pub colour: Colour,
    pub is_definition: bool,
}

/// The coloured words of the statements that reach into a span, in order.
pub(crate) fn colours(file: &Arc<File>, within: Span, workspace: &Workspace) -> Vec<Coloured> {
    let program = Program::around(file, workspace);
    let procedures = Procedures::of(&program);
    let (text, index) = (file.text(), file.index());
    let mut at = index.statement_from(within.start).map_or(0, |statement| statement.span.start);
    let mut next = index.names.partition_point(|name| name.span.start < at);
    let mut coloured = Vec::new();
    while at < within.end {
        let name = index.names.get(next);
        if let Some(name) = name.filter(|name| name.span.start <= at) {
            let colour = colour_of(name, text, &procedures);
            let is_definition =
                name.is_definition() && colour != Colour::Procedure || name.role == Role::Variable(Some(next));
            coloured.push(Coloured { span: name.span, colour, is_definition });
            at = name.span.end;
            next += 1;
            continue;
        }
        let Some((piece, length)) = syntax::first_piece(&text[at..name.map_or(text.len(), |name| name.span.start)])
        else {
            break;
        };
        let span = Span { start: at, end: at + length };
        at = span.end;
        let colour = match piece {
            Piece::Comment => Colour::Comment,
            Piece::Quoted => Colour::Text,
            Piece::Number => Colour::Number,
            Piece::Operator => Colour::Operator,
            Piece::Word | Piece::Variable if span.of(text).ends_with('_') => Colour::Variable,
            // What follows `lisp` is in no statement.
            Piece::Word if index.statements.last().is_some_and(|last| span.start < last.span.end) => Colour::Keyword,
            _ => continue,
        };
        coloured.push(Coloured { span, colour, is_definition: false });
    }
    coloured.retain(|word| word.span.end > within.start);
    coloured
}

fn colour_of(name: &Occurrence, text: &str, procedures: &Procedures<'_>) -> Colour {
    match name.role {
        Role::Predicate(Arity::Exactly(arity), _) if procedures.has(name.name(text), arity) => Colour::Procedure,
        Role::Call(given) if procedures.usable.contains(&(name.name(text), given + 1)) => Colour::Procedure,
        Role::Predicate(..) | Role::Call(_) => Colour::Predicate,
        Role::Variable(_) => Colour::Variable,
        Role::Column(_) => Colour::Column,
        _ if name.span.of(text).starts_with('"') => Colour::Text,
        Role::Constant | Role::Operand => Colour::Constant,
        Role::RuleFile | Role::DataFile | Role::Output => Colour::Text,
        Role::Library | Role::Context => Colour::Name,
    }
}

struct Procedures<'p> {
    usable: HashSet<(Cow<'p, str>, usize)>,
    /// The names and arities that the program defines itself.
    own: HashSet<(Cow<'p, str>, Option<usize>)>,
}

impl<'p> Procedures<'p> {
    fn of(program: &'p Program<'_>) -> Self {
        let key = |found: Found<'p>| (found.name(), Program::arity(found, &[]));
        Self {
            usable: program
                .usable_procedures()
                .map(|signature| (Cow::from(&signature.name), signature.arity()))
                .collect(),
            own: program.names().filter(|found| found.at.is_stated()).map(key).collect(),
        }
    }

    fn has(&self, name: Cow<'p, str>, arity: usize) -> bool {
        self.usable.contains(&(name.clone(), arity))
            && !self.own.contains(&(name.clone(), Some(arity)))
            && !self.own.contains(&(name, None))
    }
}
