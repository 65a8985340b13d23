//! What can keep a variable from being renamed.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::Refusal;
use crate::editing::disk::canonical;
use crate::editing::file::File;
use crate::editing::index::{Entry, EntryKind, Occurrence, Role};
use crate::editing::program::{Found, Program, beside};
use crate::syntax::{self, Piece};
use crate::term::spelling::{number_length, symbol_length};

pub(super) fn parse(typed: &str) -> Result<String, Refusal> {
    let name = typed.strip_prefix('?').unwrap_or(typed);
    if name.is_empty() || name == "_" || symbol_length(name) < name.len() || name.ends_with('-') {
        return Err(format!("`{typed}` is no name for a variable, which has letters, digits, `_` and `-`"));
    }
    Ok(name.to_owned())
}

pub(super) fn spelled(name: &str, before: &str) -> String {
    if before.starts_with('?') { format!("?{name}") } else { name.to_owned() }
}

pub(super) fn check(places: &[Found<'_>], new: &str, program: &Program<'_>) -> Result<(), Refusal> {
    let Some(&first) = places.first() else { return Ok(()) };
    let statement = first.file.index().statement_of(first.at);
    // Two statements that become one, or one that becomes two, would shift the later labels.
    let has_labels = program.files.iter().any(|file| file.has_labels());
    let own = Outline::of(statement, first.file, has_labels);
    if own.variables.contains(new) {
        return Err(format!("this statement has a variable `{new}` already"));
    }
    let output = first.file.index().names_in(statement).iter().find(|name| name.role == Role::Output);
    if let Some(name) = output.map(|output| output.name(first.file.text())) {
        let written = canonical(&beside(&first.file.path, &name));
        if program.fact_files.iter().chain(&program.command_files).any(|loaded| canonical(loaded) == written) {
            return Err(format!("the variable names a column of {name}, which is loaded again"));
        }
    }
    let mut variables = own.variables.clone();
    variables.insert(new.to_owned());
    let is_call = |part: &str| program.usable_procedures().any(|signature| signature.name == part);
    let is_operand = |part: &str| variables.contains(part) || number_length(part) == part.len() || is_call(part);
    let names = first.file.index().names_in(statement).iter().map(|name| name.name(first.file.text()));
    let mut names = names.filter(|name| *name != first.name()).chain([new.into()]);
    let is_subtraction =
        |name: &str| name.split('-').all(is_operand) && name.split('-').any(|part| variables.contains(part));
    if let Some(name) = names.find(|name| name.contains('-') && is_subtraction(name)) {
        return Err(format!("`{name}` looks like a subtraction; a minus needs spaces around it"));
    }
    for file in &program.files {
        for other in file.index().statements.iter().filter(|&other| !std::ptr::eq(other, statement)) {
            let has_quotes = !statement.quoted_rules.is_empty() || !other.quoted_rules.is_empty();
            if !(has_quotes || has_labels || statement.has_draw && other.has_draw) {
                continue;
            }
            let outline = Outline::of(other, file, has_labels);
            if own.may_be(&outline, &first.name()) || own.renamed(&first.name(), new).may_be(&outline, new) {
                return Err(format!(
                    "the statement at {} may mean the same rule, and rules match by their variables' names",
                    file.cite(other.span.start)
                ));
            }
        }
    }
    Ok(())
}

/// Enough of a statement to tell whether another may have one of its rules.
#[derive(Clone)]
struct Outline {
    variables: BTreeSet<String>,
    /// Those in a rule that is matched against other rules.
    quoted_variables: BTreeSet<String>,
    predicates: BTreeSet<String>,
    is_assertion: bool,
    /// All its words, if it matters whether it is stated twice, as it does for a draw.
    words: Option<BTreeSet<String>>,
}

impl Outline {
    fn of(statement: &Entry, file: &Arc<File>, has_labels: bool) -> Self {
        let names = |is_wanted: &dyn Fn(&Occurrence) -> bool| {
            let wanted = file.index().names_in(statement).iter().filter(|name| is_wanted(name));
            wanted.map(|name| name.name(file.text()).into_owned()).collect()
        };
        let words = || {
            let is_blank = |piece| matches!(piece, Piece::Space | Piece::LineBreak | Piece::Comment | Piece::Mark(_));
            let pieces = syntax::pieces(file.text(), statement.span).filter(|&(piece, _)| !is_blank(piece));
            pieces.map(|(_, span)| span.of(file.text()).trim_start_matches('?').to_owned()).collect()
        };
        let is_variable = |name: &Occurrence| matches!(name.role, Role::Variable(_));
        let is_quoted = |name: &Occurrence| {
            statement.quoted_rules.iter().any(|rule| (rule.start..rule.end).contains(&name.span.start))
        };
        let is_assertion = matches!(statement.kind, EntryKind::Fact | EntryKind::Rule | EntryKind::Other);
        Self {
            variables: names(&is_variable),
            quoted_variables: names(&|name| is_variable(name) && is_quoted(name)),
            predicates: names(&|name| matches!(name.role, Role::Predicate(..))),
            is_assertion,
            words: (is_assertion && (statement.has_draw || has_labels)).then(words),
        }
    }

    fn renamed(&self, old: &str, new: &str) -> Self {
        let rename = |names: &BTreeSet<String>| {
            names.iter().map(|name| if name == old { new.to_owned() } else { name.clone() }).collect()
        };
        Self {
            variables: rename(&self.variables),
            quoted_variables: rename(&self.quoted_variables),
            words: self.words.as_ref().map(rename),
            ..self.clone()
        }
    }

    /// Whether a rule with this variable may be in both.
    fn may_be(&self, other: &Self, variable: &str) -> bool {
        let is_twin = self.words.is_some() && self.words == other.words;
        other.variables.contains(variable) && (is_twin || self.quotes(other, variable) || other.quotes(self, variable))
    }

    fn quotes(&self, other: &Self, variable: &str) -> bool {
        if !self.quoted_variables.contains(variable) {
            return false;
        }
        let shared = self.predicates.intersection(&other.predicates).count();
        if other.quoted_variables.contains(variable) {
            return shared > 0;
        }
        other.is_assertion && shared >= other.predicates.len().min(2)
    }
}
