//! The statement `load-facts`.

use std::path::Path;
use std::sync::Arc;

use crate::compile::{Declaration, DeclaredColumn};
use crate::context::{Context, Environment, FactFile};
use crate::data::{Clauses, DatePattern, Origin, Reading, SelectedColumn, written};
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
    let select = |columns| selected(columns, site);
    let columns = load.columns.as_deref().map(select).transpose()?;
    let clauses = Clauses::parse(load.clauses.iter().map(|word| &*word.text))?;
    let path = folder.join(&*load.path.text);
    let file = FactFile {
        predicate: &load.predicate.text,
        origin: Origin::File(&path, &clauses),
        columns: columns.as_deref(),
        site: Some(site),
        with_row_numbers: &|arity, names| with_row_numbers(load, arity, names),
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

fn selected<'a>(columns: &'a [syntax::Column<'_>], site: &Site) -> Result<Vec<SelectedColumn<'a>>> {
    let select = |column: &'a syntax::Column<'_>| {
        let syntax::Column::Named { name, kind, pattern } = column else { return Ok(SelectedColumn::RowNumber) };
        let reading = match pattern {
            Some(pattern) => Some(Reading::Date(
                DatePattern::parse(&pattern.text)
                    .map_err(|error| error.at(Site::new(&site.source, pattern.span), ""))?,
            )),
            None => kind.map(Reading::of),
        };
        Ok(SelectedColumn::Named { name: &name.text, reading })
    };
    columns.iter().map(select).collect()
}

/// The statement that loads the same `arity` columns after `#row`, so that equal rows stay apart.
fn with_row_numbers(load: &LoadFacts<'_>, arity: usize, names: &[String]) -> String {
    let mut clauses: Vec<_> = load.clauses.iter().map(|word| written(&word.text)).collect();
    let has_clause = clauses.iter().any(|word| word == "header" || word == "no-header");
    let columns: Vec<_> = match &load.columns {
        Some(columns) => columns.iter().map(written_column).collect(),
        None if names.len() == arity && !has_clause => names.iter().map(|name| written(name)).collect(),
        None => (1..=arity).map(|number| format!("c{number}")).collect(),
    };
    if load.columns.is_none() && names.is_empty() && !has_clause {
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
        syntax::Column::Named { name, kind, pattern } => {
            let kind = kind.map(|kind| format!(":{}", kind.name())).unwrap_or_default();
            let pattern = pattern.as_ref().map(|pattern| format!("({})", written(&pattern.text))).unwrap_or_default();
            written(&name.text) + &kind + &pattern
        }
    }
}
