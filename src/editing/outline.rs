//! A file's outline: each predicate that it defines, where that first happens, and its questions and loads.

use hashbrown::HashMap;

use super::file::File;
use super::index::{Arity, EntryKind, Role};
use crate::diagnostic::Span;
use crate::syntax;
use crate::term::spelling::excerpt;

pub(crate) struct Heading {
    pub name: String,
    pub kind: HeadingKind,
    /// A predicate's name with its arity, if that is known.
    pub detail: Option<String>,
    /// For a predicate, its first run of statements.
    pub span: Span,
    pub name_span: Span,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum HeadingKind {
    /// A predicate with no rule in this file.
    Stated,
    Derived,
    Question,
    Load,
}

pub(crate) fn outline(file: &File) -> Vec<Heading> {
    let (text, index) = (file.text(), file.index());
    let mut headings: Vec<Heading> = Vec::new();
    // For each name, the arity of each of its headings, the heading's position, and the statement that its span ends with.
    let mut known: HashMap<_, Vec<(Option<usize>, usize, usize)>> = HashMap::new();
    for (number, statement) in index.statements.iter().enumerate() {
        let span = statement.span;
        let kind = match statement.kind {
            EntryKind::Question | EntryKind::Lookup | EntryKind::Why | EntryKind::Expectation => {
                Some(HeadingKind::Question)
            }
            EntryKind::Load | EntryKind::Command => Some(HeadingKind::Load),
            _ => None,
        };
        if let Some(kind) = kind {
            let name = excerpt(&syntax::one_line(span.of(text)));
            headings.push(Heading { name, kind, detail: None, span, name_span: span });
        }
        for name in index.names_in(statement).iter().filter(|name| name.is_definition()) {
            let arity = if let Role::Predicate(Arity::Exactly(arity), _) = name.role { Some(arity) } else { None };
            let alike = known.entry(name.name(text)).or_default();
            let fits = |&(own, ..): &(Option<usize>, _, _)| own == arity || own.is_none() || arity.is_none();
            let position = alike.iter().position(fits).unwrap_or(alike.len());
            if position == alike.len() {
                let written = name.span.of(text).to_owned();
                let detail = arity.map(|arity| format!("{written}/{arity}"));
                alike.push((arity, headings.len(), number));
                headings.push(Heading { name: written, kind: HeadingKind::Stated, detail, span, name_span: name.span });
            }
            let (_, heading, last) = &mut alike[position];
            if *last + 1 == number {
                *last = number;
                headings[*heading].span.end = span.end;
            }
            if statement.kind == EntryKind::Rule {
                headings[*heading].kind = HeadingKind::Derived;
            }
        }
    }
    headings
}
