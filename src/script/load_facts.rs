//! The statement `load-facts`.

use std::path::Path;
use std::sync::Arc;

use crate::compile::{Declaration, DeclaredColumn};
use crate::context::{Context, Environment, FactFile};
use crate::data::{Clauses, SelectedColumn, written};
use crate::diagnostic::{Result, Site};
use crate::syntax::{self, LoadFacts};

/// Runs a `load-facts` of a rule file that lies in `folder`.
pub(super) fn execute(
    load: &LoadFacts<'_>,
    folder: &Path,
    site: &Site,
    context: &mut Context,
    env: &mut Environment,
) -> Result<()> {
    let columns: Option<Vec<_>> = load.columns.as_ref().map(|columns| columns.iter().map(column).collect());
    let file = FactFile {
        predicate: &load.predicate.text,
        path: &folder.join(&*load.path.text),
        columns: columns.as_deref(),
        clauses: &Clauses::parse(load.clauses.iter().map(|word| &*word.text))?,
        site: Some(site),
        with_row_numbers: &|arity| with_row_numbers(load, arity),
    };
    // The names come first, so that a check goes on with them if the file can't be read.
    if let Some(columns) = &load.columns {
        let columns = columns.iter().map(declared_column).collect();
        let predicate = load.predicate.text.to_string();
        env.declarations.add(&Arc::new(Declaration { predicate, columns, site: site.clone(), is_explicit: false }));
    }
    context.load_facts(&file, env)
}

fn declared_column(column: &syntax::Column<'_>) -> DeclaredColumn {
    let name = match column {
        syntax::Column::RowNumber => "#row",
        syntax::Column::Named { name, .. } => &name.text,
    };
    DeclaredColumn { name: name.to_owned(), kind: None }
}

fn column<'a>(column: &'a syntax::Column<'_>) -> SelectedColumn<'a> {
    match column {
        syntax::Column::RowNumber => SelectedColumn::RowNumber,
        syntax::Column::Named { name, as_text } => SelectedColumn::Named { name: &name.text, as_text: *as_text },
    }
}

/// The statement that loads the same `arity` columns after `#row`, so that equal rows stay apart.
fn with_row_numbers(load: &LoadFacts<'_>, arity: usize) -> String {
    let mut clauses: Vec<_> = load.clauses.iter().map(|word| written(&word.text)).collect();
    let columns: Vec<_> = match &load.columns {
        Some(columns) => columns.iter().map(written_column).collect(),
        None => (1..=arity).map(|number| format!("c{number}")).collect(),
    };
    if load.columns.is_none() && !clauses.iter().any(|word| word == "header" || word == "no-header") {
        clauses.push("no-header".to_owned());
    }
    let predicate = written(&load.predicate.text);
    let mut path = written(&load.path.text);
    if !path.starts_with('"') {
        path = format!("\"{path}\"");
    }
    format!("load-facts {predicate}(#row, {}) {path} {}", columns.join(", "), clauses.join(" ")).trim_end().to_owned()
}

fn written_column(column: &syntax::Column<'_>) -> String {
    match column {
        syntax::Column::RowNumber => "#row".to_owned(),
        syntax::Column::Named { name, as_text: true } => written(&name.text) + ":text",
        syntax::Column::Named { name, as_text: false } => written(&name.text),
    }
}
