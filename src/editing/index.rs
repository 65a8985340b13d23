//! A file's statements, and each name in them with the part that it plays. It needs no other file.

mod walk;

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use hashbrown::HashMap;

use crate::diagnostic::{Source, Span};
use crate::limits::Limits;
use crate::syntax::{self, PluginCommand};
use crate::term::spelling::unescape;

/// What it takes to parse a file.
pub(super) struct Grammar {
    pub commands: Vec<PluginCommand>,
    pub limits: Limits,
}

#[derive(Default)]
pub(super) struct Index {
    pub statements: Vec<Entry>,
    /// In the order of the text.
    pub names: Vec<Occurrence>,
    /// Whether a variable stands for a predicate, as in `?r(a,b)`.
    pub has_variable_predicate: bool,
    /// Whether one stands for a whole proposition.
    pub has_variable_proposition: bool,
    /// The positions in `names` of the files and the libraries that it loads, and of its commands' quoted operands.
    pub links: Vec<usize>,
    /// For the offset of each predicate that has named columns, their positions in `names`.
    columns: HashMap<usize, Vec<usize>>,
}

pub(super) struct Entry {
    pub span: Span,
    pub kind: EntryKind,
    /// Its positions in [`Index::names`].
    pub names: Range<usize>,
    /// The rules in it that are matched against other rules, as those in `retract` and in an antecedent are.
    pub quoted_rules: Vec<Span>,
    pub has_draw: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum EntryKind {
    Fact,
    /// Or a connective.
    Rule,
    Question,
    Lookup,
    Why,
    Expectation,
    /// `declare`, `load-facts`, `keep-min` or `keep-max`.
    Declaration,
    /// `load` or `demo`.
    Load,
    /// A plugin's command, or `restore`.
    Command,
    /// `set-order`.
    Ranking,
    Other,
    /// It can't be parsed, so its names are guesses.
    Faulty,
}

#[derive(Clone, Copy)]
pub(super) struct Occurrence {
    /// With its quotes or its `?`.
    pub span: Span,
    pub role: Role,
    /// Its position in [`Index::statements`].
    pub statement: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    /// It may be a procedure, or the head of a term.
    Predicate(Arity, Use),
    /// An applied name in an expression, with so many arguments.
    Call(usize),
    Constant,
    /// A name after a plugin's command, which may mean anything.
    Operand,
    /// With the position in [`Index::names`] of its place in a quantifier's list, if one has it.
    Variable(Option<usize>),
    /// With the position of its predicate's name.
    Column(usize),
    RuleFile,
    DataFile,
    /// What follows `into`.
    Output,
    Library,
    Context,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Arity {
    Exactly(usize),
    /// That of the declaration which has the columns that it names.
    Declared,
    Any,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Use {
    /// A fact, a rule or a data file gives it instances outright.
    Stated,
    /// It is declared, or is a member of a choice. That takes no procedure's name over.
    Described,
    Asked,
    Argument,
    /// `keep-min` or `keep-max` names it.
    Kept,
}

impl Index {
    pub fn of(source: &Arc<Source>, grammar: &Grammar) -> Self {
        let mut index = Self::default();
        for statement in syntax::statements_as_typed(source, &grammar.commands, grammar.limits) {
            match statement {
                Ok(statement) => walk::add_statement(&statement, &source.text, grammar, &mut index),
                Err(faulty) => walk::add_faulty(faulty.span, &source.text, grammar, &mut index),
            }
        }
        index
    }

    pub fn statement_of(&self, name: &Occurrence) -> &Entry {
        &self.statements[name.statement]
    }

    pub fn names_in(&self, statement: &Entry) -> &[Occurrence] {
        &self.names[statement.names.clone()]
    }

    /// The last statement that starts at an offset or before it.
    pub fn statement_from(&self, offset: usize) -> Option<&Entry> {
        self.statements[..self.statements.partition_point(|statement| statement.span.start <= offset)].last()
    }

    /// The columns that are named for a predicate's occurrence.
    pub fn columns_of(&self, predicate: &Occurrence) -> impl Iterator<Item = &Occurrence> {
        self.columns.get(&predicate.span.start).into_iter().flatten().map(|&position| &self.names[position])
    }
}

impl Occurrence {
    /// What it stands for, without quotes, escapes or a `?`.
    pub fn name<'t>(&self, text: &'t str) -> Cow<'t, str> {
        let written = self.span.of(text);
        match written.strip_prefix('"') {
            Some(inside) => {
                let inside = inside.strip_suffix('"').unwrap_or(inside);
                unescape(inside).unwrap_or(Cow::Borrowed(inside))
            }
            None => Cow::Borrowed(written.strip_prefix('?').unwrap_or(written)),
        }
    }

    pub fn is_definition(&self) -> bool {
        matches!(self.role, Role::Predicate(_, Use::Stated | Use::Described))
    }

    pub fn is_stated(&self) -> bool {
        matches!(self.role, Role::Predicate(_, Use::Stated))
    }
}
