//! What is known of the name or the command under the pointer.

use std::sync::Arc;

use super::file::File;
use super::fixes::comment_start;
use super::index::{EntryKind, Role, Use};
use super::program::{Found, Program};
use super::symbols::Symbol;
use super::workspace::Workspace;
use crate::diagnostic::Span;
use crate::procedure::{Registry, Signature};
use crate::script::help;
use crate::syntax;
use crate::term::Value;
use crate::term::spelling::symbol_length;

const MOST_RULES: usize = 20;
const MOST_FACTS: usize = 3;
/// Of one statement, with its comment.
const MOST_BYTES: usize = 2000;

/// A paragraph. It is plain text, which may hold anything.
pub(crate) struct Block {
    pub text: String,
    pub is_rule_text: bool,
}

impl Block {
    pub fn of_rules(text: String) -> Self {
        Self { text, is_rule_text: true }
    }

    pub fn plain(text: String) -> Self {
        Self { text, is_rule_text: false }
    }
}

/// The word at an offset, and what there is to say of it.
pub(crate) fn hover(file: &Arc<File>, offset: usize, workspace: &Workspace) -> Option<(Span, Vec<Block>)> {
    let Some(at) = file.name_at(offset) else {
        let start = file.index().statement_from(offset)?.span.start;
        let word = Span { start, end: start + symbol_length(&file.text()[start..]) };
        let help = on_command(word.of(file.text()), workspace.registry()).filter(|_| offset <= word.end)?;
        return Some((word, vec![Block::plain(help)]));
    };
    let program = Program::around(file, workspace);
    let symbol = Symbol::of(Found { file, at }, &program);
    let blocks = match &symbol {
        Symbol::Procedure { name, arity } => vec![on_procedure(program.procedure(name, *arity)?, None)],
        Symbol::Predicate { name, arity } => on_predicate(&symbol, name, *arity, Found { file, at }, &program),
        Symbol::Column { .. } => vec![Block::of_rules(listed(&symbol.definitions(file, &program), MOST_RULES))],
        Symbol::Variable(_) => vec![Block::plain(on_variable(&symbol.places(file, &program)))],
        Symbol::Other { name, role: Role::Library } => vec![Block::plain(on_library(name, workspace.registry())?)],
        Symbol::Other { .. } => return None,
    };
    let blocks: Vec<Block> = blocks.into_iter().filter(|block| !block.text.is_empty()).collect();
    (!blocks.is_empty()).then_some((at.span, blocks))
}

pub(super) fn on_command(word: &str, registry: &Registry) -> Option<String> {
    syntax::usage_of(word, &registry.command_syntax())?;
    let (_, effect) = help::command_groups(registry).into_iter().find(|(words, _)| words.contains(&word))?;
    Some(help::on_commands(&[word], effect, registry))
}

pub(super) fn on_procedure(signature: &Signature, lacking: Option<&str>) -> Block {
    let need = lacking.map(|library| format!("\n\nIt needs `load {library}`.")).unwrap_or_default();
    Block::plain(help::on_procedures(&[signature]) + &need)
}

fn on_library(name: &str, registry: &Registry) -> Option<String> {
    let library = registry.library(name).ok()?;
    let procedures = library.procedures.iter().map(|attached| &*attached.signature.name);
    let mut names: Vec<&str> = procedures.chain(library.predicates.iter().map(|(name, _)| &**name)).collect();
    names.sort_unstable();
    names.dedup();
    (!names.is_empty()).then(|| format!("The library {name} has {}.", names.join(", ")))
}

fn on_variable(places: &[Found<'_>]) -> String {
    let Some(first) = places.first() else { return String::new() };
    let count = if places.len() == 1 { "one place".to_owned() } else { format!("{} places", places.len()) };
    format!("{} is a variable, in {count} of this statement", first.at.span.of(first.file.text()))
}

fn on_predicate(
    symbol: &Symbol,
    name: &str,
    arity: Option<usize>,
    here: Found<'_>,
    program: &Program<'_>,
) -> Vec<Block> {
    let mut statements = symbol.definitions(here.file, program);
    if statements.is_empty() {
        let wanted = if let Role::Call(given) = here.at.role { Some(given + 1) } else { arity };
        let named = program.procedures().filter(|(signature, _)| signature.name == name);
        if let Some((signature, lacking)) = named.min_by_key(|(signature, _)| Some(signature.arity()) != wanted) {
            return vec![on_procedure(signature, lacking)];
        }
    }
    statements.extend(program.called(name).filter(|found| matches!(found.at.role, Role::Predicate(_, Use::Kept))));
    let of_kind = |is_wanted: fn(EntryKind) -> bool, most| {
        let wanted: Vec<_> = statements.iter().copied().filter(|found| is_wanted(found.statement_kind())).collect();
        Block::of_rules(listed(&wanted, most))
    };
    vec![
        Block::of_rules(heading(name, arity, &statements)),
        of_kind(|kind| kind == EntryKind::Declaration, MOST_RULES),
        of_kind(|kind| matches!(kind, EntryKind::Rule | EntryKind::Other), MOST_RULES),
        of_kind(|kind| kind == EntryKind::Fact, MOST_FACTS),
    ]
}

/// The predicate with its columns, if one of its definitions names them, and else with its arity.
pub(super) fn heading(name: &str, arity: Option<usize>, definitions: &[Found<'_>]) -> String {
    let name = Value::from(name);
    if let Some(naming) = definitions.iter().find(|found| found.is_naming()) {
        let (text, index) = (naming.file.text(), naming.file.index());
        let statement = index.statement_of(naming.at);
        let path = index.names_in(statement).last().filter(|last| last.role == Role::DataFile);
        let columns = &text[naming.at.span.end..path.map_or(statement.span.end, |path| path.span.start)];
        return format!("{name}{}", syntax::one_line(columns).trim_matches([' ', '.']));
    }
    match arity.or_else(|| definitions.iter().find_map(|&found| Program::arity(found, &[]))) {
        Some(arity) => format!("{name}/{arity}"),
        None => name.to_string(),
    }
}

/// The statements of these places, each with the comment above it.
fn listed(places: &[Found<'_>], most: usize) -> String {
    let statements =
        places.chunk_by(|one, other| (&one.file.key, one.at.statement) == (&other.file.key, other.at.statement));
    let mut lines: Vec<String> = statements.take(most + 1).map(|own| with_comment(own[0])).collect();
    if lines.len() > most {
        lines[most] = "; and more".to_owned();
    }
    lines.join("\n")
}

pub(super) fn with_comment(found: Found<'_>) -> String {
    let (text, statements) = (found.file.text(), &found.file.index().statements);
    let span = statements[found.at.statement].span;
    let before = statements[..found.at.statement].last().map_or(0, |before| before.span.end);
    let whole = &text[comment_start(text, Span { start: before, end: span.start })..span.end];
    if whole.len() <= MOST_BYTES {
        whole.to_owned()
    } else {
        format!("{} ...", &whole[..whole.floor_char_boundary(MOST_BYTES)])
    }
}
