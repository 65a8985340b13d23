//! What the word at the cursor could become.

mod cursor;

use std::collections::BTreeMap;
use std::sync::Arc;

use self::cursor::{Cursor, Spot};
use super::disk;
use super::file::{Edit, File};
use super::fixes::loading;
use super::hover::{self, Block};
use super::index::{EntryKind, Role, Use};
use super::program::{Found, Program, beside};
use super::workspace::Workspace;
use crate::diagnostic::Span;
use crate::syntax;
use crate::term::{Fold, Type, Value};

/// Where there are more predicates, they come without their statements, which would make the list slow to send.
const MOST_DESCRIBED: usize = 200;

/// In the order in which they are listed.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum OfferKind {
    Column,
    Variable,
    Predicate,
    Statement,
    Procedure,
    Keyword,
    Library,
    File,
}

pub(crate) struct Offer {
    pub label: String,
    pub kind: OfferKind,
    /// One line: columns, modes or a usage.
    pub detail: Option<String>,
    pub documentation: Option<Block>,
    /// The `load` that it needs.
    pub load: Option<Edit>,
}

impl Offer {
    fn new(label: impl ToString, kind: OfferKind) -> Self {
        Self { label: label.to_string(), kind, detail: None, documentation: None, load: None }
    }

    /// What takes the place of the word.
    pub fn text(&self) -> String {
        if self.kind == OfferKind::Column { format!("{}: ", self.label) } else { self.label.clone() }
    }
}

/// The start of the word up to an offset, and what could stand there. The editor picks those that fit the word.
pub(crate) fn completions(file: &Arc<File>, offset: usize, workspace: &Workspace) -> (Span, Vec<Offer>) {
    let cursor = Cursor::at(file, offset);
    let program = Program::around(file, workspace);
    let registry = workspace.registry();
    let offers = match cursor.spot {
        Spot::Nowhere => Vec::new(),
        Spot::Path { .. } if !workspace.may_use_files() => Vec::new(),
        Spot::Path { folder } => {
            let names = disk::listing(&beside(&file.path, folder.of(file.text())).join("."));
            let shown =
                names.into_iter().filter(|name| !name.starts_with('.') && !name.contains(['"', '\\', '\n', '\r']));
            shown.map(|name| Offer::new(name, OfferKind::File)).collect()
        }
        Spot::Library => registry.libraries().map(|library| Offer::new(&library.name, OfferKind::Library)).collect(),
        Spot::Type => Type::ALL.iter().map(|kind| Offer::new(kind.name(), OfferKind::Keyword)).collect(),
        Spot::Variable => variables(file, &cursor).filter(|offer| offer.label.starts_with('?')).collect(),
        Spot::PredicateName => predicates(&cursor, file, &program),
        Spot::Start | Spot::Formula { .. } => {
            let mut offers = predicates(&cursor, file, &program);
            offers.extend(procedures(file, cursor.word.start, &program));
            offers.extend(keywords());
            match cursor.spot {
                Spot::Formula { columns_of } => {
                    offers.extend(columns_of.map(|head| columns(head, file, &cursor, &program)).unwrap_or_default());
                    offers.extend(variables(file, &cursor));
                }
                _ => offers.extend(statements(&program)),
            }
            offers
        }
    };
    (cursor.word, offers)
}

fn statements(program: &Program<'_>) -> Vec<Offer> {
    let registry = program.workspace.registry();
    let commands = registry.command_syntax();
    let usages: BTreeMap<&str, &str> = syntax::command_usages(&commands).collect();
    let offer = |(word, usage): (&str, &str)| Offer {
        detail: Some(format!("{word} {usage}").trim_end().to_owned()),
        documentation: hover::on_command(word, registry).map(Block::plain),
        ..Offer::new(word, OfferKind::Statement)
    };
    usages.into_iter().map(offer).collect()
}

fn keywords() -> impl Iterator<Item = Offer> {
    let words = syntax::KEYWORDS.map(|word| word.trim_end_matches(['(', '{', ' ']));
    words.into_iter().chain(Fold::ALL.map(Fold::name)).map(|word| Offer::new(word, OfferKind::Keyword))
}

fn procedures(file: &File, offset: usize, program: &Program<'_>) -> Vec<Offer> {
    let mut offers = Vec::new();
    let mut loads = BTreeMap::new();
    for (signature, lacking) in program.procedures() {
        let edit = |library| loading(library, &file.source, offset, &file.grammar.commands);
        let load = lacking.map(|library| loads.entry(library).or_insert_with(|| edit(library)).clone());
        // Two edits at one place have no order.
        if load.as_ref().is_some_and(|load| load.span.start >= offset) {
            continue;
        }
        offers.push(Offer {
            detail: Some(signature.describe_modes()),
            documentation: Some(hover::on_procedure(signature, lacking)),
            load,
            ..Offer::new(Value::from(&signature.name), OfferKind::Procedure)
        });
    }
    offers
}

/// Those that something defines, and the heads of terms.
fn predicates(cursor: &Cursor, file: &File, program: &Program<'_>) -> Vec<Offer> {
    let mut by_name: BTreeMap<_, Vec<Found<'_>>> = BTreeMap::new();
    for found in program.names() {
        let is_being_typed = found.file.key == file.key && found.at.span.start == cursor.word.start;
        if matches!(found.at.role, Role::Predicate(_, Use::Stated | Use::Described | Use::Argument)) && !is_being_typed
        {
            by_name.entry(found.name()).or_default().push(found);
        }
    }
    let is_described = by_name.len() <= MOST_DESCRIBED;
    let mut offers = Vec::new();
    for (name, mut places) in by_name {
        places.sort_by_key(|found| (found.statement_kind() != EntryKind::Declaration, !found.at.is_definition()));
        let mut arities: Vec<_> = places.iter().filter_map(|&found| Program::arity(found, &[])).map(Some).collect();
        arities.sort_unstable();
        arities.dedup();
        for arity in if arities.is_empty() { vec![None] } else { arities } {
            let fits = |&&found: &&Found<'_>| Program::may_have_arity(found, &[], arity);
            let Some(&first) = places.iter().find(fits) else { continue };
            let documentation = is_described.then(|| Block::of_rules(hover::with_comment(first)));
            let detail = Some(hover::heading(&name, arity, &[first]));
            offers.push(Offer { detail, documentation, ..Offer::new(Value::from(&*name), OfferKind::Predicate) });
        }
    }
    for (name, arity) in program.workspace.given() {
        offers.push(Offer {
            detail: Some(hover::heading(name, *arity, &[])),
            ..Offer::new(Value::from(name), OfferKind::Predicate)
        });
    }
    offers
}

/// The columns of the predicate at `head` that its atom has not named yet.
fn columns(head: Span, file: &File, cursor: &Cursor, program: &Program<'_>) -> Vec<Offer> {
    let Some(predicate) = file.name_at(head.start).map(|at| at.name(file.text())) else { return Vec::new() };
    let mut offers: Vec<Offer> = Vec::new();
    for naming in program.namings(&predicate) {
        for column in naming.columns() {
            let label = Value::from(&*column.name()).to_string();
            let is_named = cursor.named.iter().any(|span| span.of(file.text()) == label);
            if !is_named && !offers.iter().any(|offer| offer.label == label) {
                let detail = Some(hover::heading(&predicate, None, &[naming]));
                offers.push(Offer { detail, ..Offer::new(label, OfferKind::Column) });
            }
        }
    }
    offers
}

fn variables(file: &File, cursor: &Cursor) -> impl Iterator<Item = Offer> {
    let index = file.index();
    let statement = index.statement_from(cursor.word.start);
    let names = statement.into_iter().flat_map(|statement| index.names_in(statement));
    let others = names.filter(|name| matches!(name.role, Role::Variable(_)) && name.span.start != cursor.word.start);
    let spans = others.map(|name| name.span).chain(cursor.quantified.iter().copied());
    let mut written: Vec<&str> =
        spans.filter(|span| span.start >= cursor.start).map(|span| span.of(file.text())).collect();
    written.sort_unstable();
    written.dedup();
    written.into_iter().map(|name| Offer::new(name, OfferKind::Variable))
}
