//! What can keep a predicate from being renamed.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use super::Refusal;
use crate::data::{self, Clauses, Table};
use crate::diagnostic::Result;
use crate::editing::disk;
use crate::editing::index::{EntryKind, Role, Use};
use crate::editing::program::{Found, Program};
use crate::editing::symbols::constants_name_predicates;
use crate::procedure::{Law, Signature};
use crate::script::RANKING_PREDICATES;
use crate::term::spelling::{number_length, quoted_length, reads_bare, symbol_length, unescape, write_quoted};
use crate::watch::Watch;

pub(super) fn parse(typed: &str) -> Result<String, Refusal> {
    let is_quoted = typed.starts_with('"') && quoted_length(typed) == Some(typed.len());
    let name = match is_quoted {
        true => unescape(&typed[1..typed.len() - 1]).ok(),
        false => (symbol_length(typed) == typed.len() && reads_bare(typed, true)).then_some(typed.into()),
    };
    match name.filter(|name| number_length(name) < name.len()) {
        Some(name) => Ok(name.into_owned()),
        None => {
            Err(format!("`{typed}` is no name for a predicate; a keyword, or a name with other marks, needs quotes"))
        }
    }
}

pub(super) fn spelled(name: &str, before: &str) -> String {
    if reads_bare(name, true) && !before.starts_with('"') {
        return name.to_owned();
    }
    let mut quoted = String::new();
    _ = write_quoted(name, &mut quoted);
    quoted
}

pub(super) fn check(places: &[Found<'_>], old: &str, new: &str, program: &Program<'_>) -> Result<(), Refusal> {
    if let Some(obstacle) = &program.obstacle {
        return Err(format!("a loaded file may use `{old}`, but {}", obstacle.diagnostic().message));
    }
    check_free(places, old, new, program)?;
    for name in [old, new] {
        check_meaningless(name, program)?;
    }
    check_shadowing(places, old, program)?;

    let comes_from_values = constants_name_predicates(old, program);
    // A command or a table's procedure is given the name as it is written.
    let may_be_built = program.has_variable_predicate()
        || places.iter().any(|&place| place.at.role == Role::Constant || Program::arity(place, &[]) == Some(0));
    let may_be_value = comes_from_values && may_be_built;
    let text_procedure = program.procedures_in_use().into_iter().find(|own| works_on_text(own));
    if let Some(signature) = text_procedure.filter(|_| may_be_value) {
        return Err(format!("`{old}` is also a value here, so `{}` may make it or take it apart", signature.name));
    }
    let fact_files = if may_be_value { &program.fact_files[..] } else { &[] };
    check_data(fact_files, [old, new], Case::Kept, program)?;
    check_tables(places, [old, new], program)
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Case {
    Kept,
    Ignored,
}

impl Case {
    fn fold(self, text: &str) -> Cow<'_, str> {
        if self == Self::Kept { text.into() } else { text.to_lowercase().into() }
    }
}

/// A term or an event finds its column of a table in any letter case.
fn check_tables(places: &[Found<'_>], names: [&str; 2], program: &Program<'_>) -> Result<(), Refusal> {
    let is_term = |place: &Found<'_>| matches!(place.at.role, Role::Constant | Role::Predicate(_, Use::Argument));
    if !places.iter().any(is_term) && !program.procedures_concerned().iter().any(|signature| signature.grounds) {
        return check_data(&program.command_files, names, Case::Kept, program);
    }
    let operands = || program.names().filter(|found| found.at.role == Role::Operand);
    for name in names.into_iter().filter(|&name| !operands().any(|operand| operand.name() == name)) {
        if let Some(alike) = operands().find(|operand| operand.name().to_lowercase() == name.to_lowercase()) {
            return Err(format!("`{name}` may mean the column `{}` at {}", alike.name(), alike.cite()));
        }
    }
    check_data(&program.command_files, names, Case::Ignored, program)
}

fn check_data(paths: &[PathBuf], names: [&str; 2], case: Case, program: &Program<'_>) -> Result<(), Refusal> {
    let watch = program.workspace.watch(program.workspace.limits());
    let _call = watch.begin();
    for path in paths.iter().filter(|path| disk::stamp(path).is_some()) {
        let file = path.file_name().unwrap_or_default().display();
        match mentioned(path, names, case, &watch) {
            Ok(None) => {}
            Ok(Some(name)) => {
                return Err(format!("the data in {file} have `{name}` too, and a rename changes no data"));
            }
            Err(error) => {
                return Err(format!("{file} may have `{}` too, but {}", names[0], error.diagnostic().message));
            }
        }
    }
    Ok(())
}

/// Fails if the new name is in use.
fn check_free(places: &[Found<'_>], old: &str, new: &str, program: &Program<'_>) -> Result<(), Refusal> {
    let minds_constants = constants_name_predicates(old, program) || constants_name_predicates(new, program);
    let is_taken = |found: &Found<'_>| match found.at.role {
        Role::Predicate(..) | Role::Call(_) => true,
        Role::Constant | Role::Operand => minds_constants,
        _ => false,
    };
    if let Some(taken) = program.called(new).find(is_taken) {
        return Err(format!("`{new}` is in use already, at {}", taken.cite()));
    }
    let clashes = |signature: &&Signature| {
        let has_arity = |&place| Program::arity(place, &[]).is_none_or(|own| signature.arity().wrapping_sub(own) <= 1);
        signature.name == new && places.iter().any(has_arity)
    };
    match program.usable_procedures().find(clashes) {
        Some(_) => Err(format!("`{new}` is the name of a procedure")),
        None => Ok(()),
    }
}

/// Fails if something outside the rule files gives the name a meaning.
fn check_meaningless(name: &str, program: &Program<'_>) -> Result<(), Refusal> {
    if program.workspace.given().iter().any(|(given, _)| given == name) {
        return Err(format!("`{name}` has facts or rules that are in no rule file"));
    }
    if program.has_statement(EntryKind::Ranking) && RANKING_PREDICATES.contains(&name) {
        return Err(format!("`{name}` has a meaning for `set-order`"));
    }
    let is_numbered = name.strip_prefix('c').is_some_and(|digits| digits.parse::<usize>().is_ok());
    if is_numbered && !program.command_files.is_empty() {
        return Err(format!("`{name}` may name a column of a table that has no header"));
    }
    let minds = |signature: &&Signature| {
        signature.reads.iter().map(|(read, _)| read).chain(&signature.interpreted).any(|own| own == name)
    };
    match program.procedures_concerned().into_iter().find(minds) {
        Some(signature) => Err(format!("`{name}` has a meaning for the procedure `{}`", signature.name)),
        None => Ok(()),
    }
}

/// A predicate that takes a procedure's name leaves it to the procedure in terms, and in earlier questions.
fn check_shadowing(places: &[Found<'_>], old: &str, program: &Program<'_>) -> Result<(), Refusal> {
    if !program.usable_procedures().any(|signature| signature.name == old) {
        return Ok(());
    }
    if program.has_variable_proposition() || program.has_variable_predicate() {
        return Err(format!("a variable may come to stand for the procedure `{old}`"));
    }
    let definitions: Vec<_> = places.iter().filter(|place| place.at.is_stated()).collect();
    for &place in places.iter().filter(|place| !place.at.is_stated()) {
        let Some(arity) = Program::arity(place, &[]).filter(|&arity| program.procedure(old, arity).is_some()) else {
            continue;
        };
        let is_in_rule = matches!(place.statement_kind(), EntryKind::Rule | EntryKind::Declaration);
        let shadows = |&&definition: &&Found<'_>| {
            let is_earlier = definition.file.key != place.file.key || definition.at.statement < place.at.statement;
            Program::arity(definition, &[]).is_none_or(|own| own == arity) && (is_in_rule || is_earlier)
        };
        if matches!(place.at.role, Role::Predicate(_, Use::Argument)) || !definitions.iter().any(shadows) {
            return Err(format!("`{old}` may mean the procedure of that name at {}", place.cite()));
        }
    }
    Ok(())
}

/// Whether a procedure's answers may depend on how a symbol is spelled, other than by its order.
fn works_on_text(signature: &Signature) -> bool {
    let makes_symbols = signature.modes.iter().any(|mode| mode.spelling.contains('-') && !mode.gives_numbers);
    let is_known = signature.takes_formulas() || signature.law == Some(Law::Equality) || !signature.numeric.is_empty();
    !signature.textual.is_empty() || makes_symbols && !is_known && signature.dates.is_empty()
}

/// The first of these names that a data file has as a word.
fn mentioned<'n>(path: &Path, names: [&'n str; 2], case: Case, watch: &Watch) -> Result<Option<&'n str>> {
    if data::is_typed(path) {
        let table = Table::open_watched(path, &Clauses::default(), watch)?;
        let cells = table.columns.iter().flat_map(|column| &column.cells).map(|cell| &cell.text);
        let texts = table.columns.iter().map(|column| &column.name).chain(cells);
        return Ok(names.into_iter().find(|name| texts.clone().any(|text| case.fold(text) == case.fold(name))));
    }
    let bytes = data::read_bytes(path, watch)?;
    let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
    let text = case.fold(&text);
    let continues = |c: char| c.is_alphanumeric() || c == '_';
    let is_word = |(start, name): (usize, &str)| {
        !text[..start].ends_with(continues) && !text[start + name.len()..].starts_with(continues)
    };
    Ok(names.into_iter().find(|name| text.match_indices(&*case.fold(name)).any(is_word)))
}
