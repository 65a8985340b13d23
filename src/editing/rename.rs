//! Renaming a predicate or a variable. It is refused wherever an answer could change in more than the name.

mod predicate;
mod variable;

use std::sync::Arc;

use super::disk;
use super::file::{Edit, File, FileEdits, Home, edited};
use super::index::{EntryKind, Occurrence, Role};
use super::program::{Found, Program};
use super::symbols::{Symbol, widest_program};
use super::workspace::Workspace;
use crate::diagnostic::Span;
use crate::script::is_as_saved;

/// Why there is no rename, in a sentence for the user.
type Refusal = String;

/// The place of the name at an offset, if it is of a kind that can be renamed.
pub(crate) fn renamable(file: &Arc<File>, offset: usize, workspace: &Workspace) -> Result<Span, Refusal> {
    let found = name_at(file, offset)?;
    check_kind(&Symbol::of(found, &Program::around(file, workspace)))?;
    Ok(found.at.span)
}

/// The edits for each file that has any. `typed` is the new name, with or without its `?` or its quotes.
pub(crate) fn rename(
    file: &Arc<File>,
    offset: usize,
    typed: &str,
    workspace: &Workspace,
) -> Result<Vec<FileEdits>, Refusal> {
    let found = name_at(file, offset)?;
    let old = found.name();
    let is_variable = matches!(found.at.role, Role::Variable(_));
    let new = if is_variable { variable::parse(typed.trim())? } else { predicate::parse(typed.trim())? };
    let (program, is_whole) = widest_program((!is_variable).then_some(&old), file, workspace);
    if !is_whole && !is_variable {
        return Err(format!(
            "the workspace has over {} files and folders, too many to find each use; open a smaller folder",
            disk::MOST_ENTRIES
        ));
    }
    let program = if is_variable { program } else { program.whole(&[&old, &new]) };
    let symbol = Symbol::of(found, &program);
    check_kind(&symbol)?;
    if new == old {
        return Ok(Vec::new());
    }
    let places = symbol.places(file, &program);
    // In a faulty statement, a predicate may have been taken for a constant.
    let suspects = if is_variable { places.clone() } else { program.called(&old).collect() };
    if let Some(faulty) = suspects.iter().find(|place| place.statement_kind() == EntryKind::Faulty) {
        return Err(format!(
            "the statement at {} has a syntax error, and may use `{old}`; mend it first",
            faulty.cite()
        ));
    }
    if let Some(fixed) = places.iter().find(|place| place.file.home == Home::Library) {
        return Err(format!("`{old}` belongs to the rules of {}", fixed.cite()));
    }
    let mut firsts = places.chunk_by(is_same_file).map(|own| own[0]);
    if let Some(saved) = firsts.clone().find(|place| is_as_saved(place.file.text())) {
        return Err(format!(
            "`{old}` is used at {}, and `save` would not replace that file once it is edited",
            saved.cite()
        ));
    }
    if let Some(zipped) = firsts.find(|place| place.file.home == Home::Disk && disk::is_zipped(&place.file.path)) {
        return Err(format!("`{old}` is used at {}, in a compressed file", zipped.cite()));
    }
    if is_variable {
        variable::check(&places, &new, &program)?;
    } else {
        predicate::check(&places, &old, &new, &program)?;
    }

    let mut all = Vec::new();
    for own in places.chunk_by(is_same_file) {
        let spell = if is_variable { variable::spelled } else { predicate::spelled };
        let file = own[0].file;
        let edit = |place: &Found<'_>| Edit { span: place.at.span, text: spell(&new, place.at.span.of(file.text())) };
        let edits: Vec<Edit> = own.iter().map(edit).collect();
        check_reading(file, &edits, &new)?;
        all.push((Arc::clone(file), edits));
    }
    Ok(all)
}

fn is_same_file(one: &Found<'_>, other: &Found<'_>) -> bool {
    Arc::ptr_eq(one.file, other.file)
}

fn name_at(file: &Arc<File>, offset: usize) -> Result<Found<'_>, Refusal> {
    let at = file.name_at(offset).ok_or("there is no predicate or variable here")?;
    Ok(Found { file, at })
}

fn check_kind(symbol: &Symbol) -> Result<(), Refusal> {
    match symbol {
        Symbol::Variable(_) | Symbol::Predicate { .. } => Ok(()),
        Symbol::Procedure { name, .. } => Err(format!("`{name}` is a procedure, which no rule file defines")),
        Symbol::Column { name, .. } | Symbol::Other { name, .. } => {
            Err(format!("`{name}` is no predicate and no variable, and only those can be renamed"))
        }
    }
}

/// Fails unless each name plays the same part after the edits. The new one might be a keyword, or fall to a quantifier.
fn check_reading(file: &File, edits: &[Edit], new: &str) -> Result<(), Refusal> {
    let after = file.with_text(edited(file.text(), edits));
    let (old_index, new_index) = (file.index(), after.index());
    for (position, statement) in old_index.statements.iter().enumerate() {
        let roles = |names: &[Occurrence]| names.iter().map(|name| name.role).collect::<Vec<_>>();
        let is_same = new_index.statements.get(position).is_some_and(|other| {
            other.kind == statement.kind && roles(new_index.names_in(other)) == roles(old_index.names_in(statement))
        });
        if !is_same {
            return Err(format!("`{new}` would mean something else at {}", file.cite(statement.span.start)));
        }
    }
    Ok(())
}
