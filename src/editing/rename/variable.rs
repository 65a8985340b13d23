//! What can keep a variable from being renamed.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::Refusal;
use crate::editing::disk::canonical;
use crate::editing::file::File;
use crate::editing::index::{Entry, Role};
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
    let own = Outline::of(statement, first.file);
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
    variables.remove(&*first.name());
    variables.insert(new.to_owned());
    let is_operand = |part: &str| variables.contains(part) || number_length(part) == part.len();
    let names = first.file.index().names_in(statement).iter().map(|name| name.name(first.file.text()));
    let mut names = names.filter(|name| *name != first.name()).chain([new.into()]);
    let is_subtraction =
        |name: &str| name.split('-').all(is_operand) && name.split('-').any(|part| variables.contains(part));
    if let Some(name) = names.find(|name| name.contains('-') && is_subtraction(name)) {
        return Err(format!("`{name}` would look like a subtraction"));
    }
    for file in &program.files {
        for other in file.index().statements.iter().filter(|&other| !std::ptr::eq(other, statement)) {
            if !(statement.quotes_rule || other.quotes_rule || statement.has_draw && other.has_draw) {
                continue;
            }
            let outline = Outline::of(other, file);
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
    predicates: BTreeSet<String>,
    quotes_rule: bool,
    /// Its words and marks, if it has a draw. A draw that is stated twice counts once.
    draw: Option<Vec<String>>,
}

impl Outline {
    fn of(statement: &Entry, file: &Arc<File>) -> Self {
        let names = |is_wanted: fn(Role) -> bool| {
            let wanted = file.index().names_in(statement).iter().filter(|name| is_wanted(name.role));
            wanted.map(|name| name.name(file.text()).into_owned()).collect()
        };
        let words = || {
            let is_blank = |piece| matches!(piece, Piece::Space | Piece::LineBreak | Piece::Comment | Piece::Mark(_));
            let pieces = syntax::pieces(file.text(), statement.span).filter(|&(piece, _)| !is_blank(piece));
            pieces.map(|(_, span)| span.of(file.text()).trim_start_matches('?').to_owned()).collect()
        };
        Self {
            variables: names(|role| matches!(role, Role::Variable(_))),
            predicates: names(|role| matches!(role, Role::Predicate(..))),
            quotes_rule: statement.quotes_rule,
            draw: statement.has_draw.then(words),
        }
    }

    fn renamed(&self, old: &str, new: &str) -> Self {
        let rename = |name: &String| if name == old { new.to_owned() } else { name.clone() };
        let draw = self.draw.as_ref().map(|words| words.iter().map(rename).collect());
        Self { variables: self.variables.iter().map(rename).collect(), draw, ..self.clone() }
    }

    /// Whether a rule with this variable may be in both.
    fn may_be(&self, other: &Self, variable: &str) -> bool {
        let sorted = |words: &Vec<String>| words.iter().cloned().collect::<BTreeSet<_>>();
        let is_same_draw = self.draw.is_some() && self.draw.as_ref().map(sorted) == other.draw.as_ref().map(sorted);
        let quotes = |one: &Self, other: &Self| {
            one.quotes_rule
                && (other.quotes_rule && !one.predicates.is_disjoint(&other.predicates)
                    || one.predicates.intersection(&other.predicates).count() >= other.predicates.len().min(2))
        };
        other.variables.contains(variable) && (is_same_draw || quotes(self, other) || quotes(other, self))
    }
}
