//! Facts in bulk, from Rust values and from files.

use std::path::Path;
use std::sync::Arc;

use super::KnowledgeBase;
use crate::compile::{Key, Name, Stray};
use crate::data::{self, Clauses, Column, Facts, read_facts, written};
use crate::diagnostic::{Code, Error, Result, Site};
use crate::syntax::{self, LoadFacts};
use crate::term::{TermId, Value};

/// The watch is checked after this many rows.
const CHECKED_ROWS: usize = 4096;

/// The arguments of one fact: a tuple, an array or a `Vec` of anything that converts to a [`Value`].
pub trait IntoRow {
    /// The arguments, in order.
    fn into_values(self) -> impl Iterator<Item = Value>;
}

impl<T: Into<Value>, const N: usize> IntoRow for [T; N] {
    fn into_values(self) -> impl Iterator<Item = Value> {
        self.into_iter().map(Into::into)
    }
}

impl<T: Into<Value>> IntoRow for Vec<T> {
    fn into_values(self) -> impl Iterator<Item = Value> {
        self.into_iter().map(Into::into)
    }
}

macro_rules! tuple_rows {
    () => {};
    ($first:ident $($rest:ident)*) => {
        impl<$first: Into<Value>, $($rest: Into<Value>),*> IntoRow for ($first, $($rest),*) {
            #[expect(non_snake_case, reason = "each value is named after its type")]
            fn into_values(self) -> impl Iterator<Item = Value> {
                let ($first, $($rest),*) = self;
                [$first.into(), $($rest.into()),*].into_iter()
            }
        }
        tuple_rows!($($rest)*);
    };
}

tuple_rows!(A B C D E F G H I J K L);

fn column<'a>(column: &'a syntax::Column<'_>) -> Column<'a> {
    match column {
        syntax::Column::RowNumber => Column::RowNumber,
        syntax::Column::Named { name, as_text } => Column::Named { name: &name.text, as_text: *as_text },
    }
}

/// The statement that loads the same `arity` columns after `#row`, so that equal rows stay apart.
fn with_row_numbers(load: &LoadFacts<'_>, arity: usize) -> String {
    let named = |column: &syntax::Column<'_>| match column {
        syntax::Column::RowNumber => "#row".to_owned(),
        syntax::Column::Named { name, as_text } => written(&name.text) + if *as_text { ":text" } else { "" },
    };
    let mut clauses: Vec<_> = load.clauses.iter().map(|word| written(&word.text)).collect();
    let columns: Vec<_> = match &load.columns {
        Some(columns) => columns.iter().map(named).collect(),
        None => (1..=arity).map(|number| format!("c{number}")).collect(),
    };
    if load.columns.is_none() && !clauses.iter().any(|word| word == "header" || word == "no-header") {
        clauses.push("no-header".to_owned());
    }
    let (predicate, path) = (written(&load.predicate.text), written(&load.path.text));
    let path = if path.starts_with('"') { path } else { format!("\"{path}\"") };
    format!("load-facts {predicate}(#row, {}) {path} {}", columns.join(", "), clauses.join(" ")).trim_end().to_owned()
}

impl KnowledgeBase {
    /// Asserts a fact for each row. Nothing is parsed, so any text is safe as a value.
    ///
    /// # Errors
    /// The rows differ in length, a value holds a set, or a limit is reached. No row is added then.
    pub fn add_facts(&mut self, predicate: &str, rows: impl IntoIterator<Item = impl IntoRow>) -> Result<()> {
        self.limited(|kb| kb.add_rows(predicate, rows))
    }

    fn add_rows(&mut self, predicate: &str, rows: impl IntoIterator<Item = impl IntoRow>) -> Result<()> {
        let (mut cells, mut arity) = (Vec::new(), None);
        for (number, row) in (1usize..).zip(rows) {
            if number.is_multiple_of(CHECKED_ROWS) {
                self.watch.check_room(self.terms.growth() + size_of_val(&cells[..]))?;
            }
            let start = cells.len();
            for value in row.into_values() {
                cells.push(self.terms.value(&value)?);
            }
            let (length, expected) = (cells.len() - start, *arity.get_or_insert(cells.len() - start));
            if length != expected {
                return Err(Error::new(
                    Code::MALFORMED_ROW,
                    format!("row {number} for {predicate} has {length} values, but the first has {expected}"),
                ));
            }
            if cells[start..].iter().any(|&value| self.terms.has_sets(value)) {
                return Err(Error::new(Code::MALFORMED_ROW, format!("row {number} for {predicate} holds a set"))
                    .with_hint("add a row for each member, or assert the fact with `tell`"));
            }
        }
        match arity {
            Some(0) => self.store_rows(predicate, 0, vec![TermId::default()], None),
            Some(arity) => self.store_rows(predicate, arity, cells, None),
            None => Ok(()),
        }
    }

    /// Asserts a fact for each row of a file with no header, as `load-facts` does.
    ///
    /// # Errors
    /// The file can't be read, or is not a table. No row is added then.
    pub fn load_facts(&mut self, predicate: &str, path: impl AsRef<Path>) -> Result<()> {
        self.load_facts_with(predicate, path, &Clauses::default())
    }

    /// Like [`Self::load_facts`], with the clauses that would follow the file's name.
    ///
    /// # Errors
    /// As for `load_facts`.
    pub fn load_facts_with(&mut self, predicate: &str, path: impl AsRef<Path>, clauses: &Clauses) -> Result<()> {
        self.limited(|kb| kb.load_table(predicate, path.as_ref(), None, clauses, None))
    }

    /// Runs a `load-facts` of a rule file that lies in `folder`.
    pub(super) fn run_load_facts(&mut self, load: &LoadFacts<'_>, folder: &Path, site: &Site) -> Result<()> {
        let columns: Option<Vec<_>> = load.columns.as_ref().map(|columns| columns.iter().map(column).collect());
        let clauses = Clauses::parse(load.clauses.iter().map(|word| &*word.text))?;
        self.load_table(
            &load.predicate.text,
            &folder.join(&*load.path.text),
            columns.as_deref(),
            &clauses,
            Some((load, site)),
        )
    }

    fn load_table(
        &mut self,
        predicate: &str,
        path: &Path,
        columns: Option<&[Column<'_>]>,
        clauses: &Clauses,
        statement: Option<(&LoadFacts<'_>, &Site)>,
    ) -> Result<()> {
        let (started, (load, site)) = (self.watch.now(), statement.unzip());
        let Facts { arity, cells, strays, warnings } =
            self.on_pool(|kb| read_facts(path, columns, clauses, &mut kb.terms, &kb.watch))?;
        self.report(warnings);
        self.provenance.read(path, self.watch.host());
        if let (Some(profiler), Some(site)) = (self.evaluator.profiler(), site) {
            profiler.statement_ran(site, cells.len() / arity.max(1), self.watch.since(started));
        }
        if cells.is_empty() {
            self.provenance.rowless.insert(predicate.to_owned());
            return Ok(());
        }
        let key = Key::positive(Name::User(self.terms.text(predicate)?), arity);
        let numbered =
            load.map_or_else(|| "`#row` as a column of `load-facts`".to_owned(), |load| with_row_numbers(load, arity));
        self.store_file_rows(key, cells, path, &numbered, site)?;
        let placed =
            |stray: data::Stray| (stray.term, stray.argument, Stray { place: stray.place(), column: stray.column });
        self.program.add_strays(key, strays.into_iter().map(placed).collect());
        Ok(())
    }

    /// Records the words that a command found among numbers, each with its column and its place.
    pub(super) fn add_strays_of_command(&mut self, found: Vec<(String, Arc<str>, String)>) -> Result<()> {
        if found.is_empty() {
            return Ok(());
        }
        self.watch.check_room(4 * size_of_val(&found[..]) + self.terms.growth())?;
        let mut strays = Vec::with_capacity(found.len());
        for (word, column, place) in found {
            strays.push((self.terms.text(&word)?, Stray { column, place }));
        }
        self.in_every_context(|kb| {
            kb.program.add_stray_words(strays.iter().cloned());
            Ok(())
        })
    }

    /// Asserts the rows in `cells`, which are positions in `values`.
    pub(super) fn add_coded_rows(
        &mut self,
        predicate: &str,
        arity: usize,
        pieces: &[crate::procedure::Piece],
        cells: &[u32],
        site: &Site,
    ) -> Result<()> {
        let mut ids: Vec<TermId> = Vec::with_capacity(pieces.len());
        for piece in pieces {
            ids.push(match piece {
                crate::procedure::Piece::Value(value) => self.terms.value(value)?,
                crate::procedure::Piece::Compound(form, parts) => {
                    let parts: Option<Vec<_>> = parts.iter().map(|&part| ids.get(part as usize).copied()).collect();
                    let unknown = || {
                        Error::new(
                            Code::PROCEDURE_CONTRACT,
                            format!("a piece for {predicate} names one that is not before it"),
                        )
                    };
                    self.terms.compound(*form, &parts.ok_or_else(unknown)?)?
                }
            });
        }
        let decode = |&cell: &u32| ids.get(cell as usize).copied().filter(|&id| !self.terms.has_sets(id));
        match cells.iter().map(decode).collect::<Option<Vec<_>>>() {
            Some(cells) if cells.is_empty() => Ok(()),
            Some(cells) if cells.len().is_multiple_of(arity) => self.store_rows(predicate, arity, cells, Some(site)),
            _ => Err(Error::new(
                Code::PROCEDURE_CONTRACT,
                format!("the rows for {predicate} must each name {arity} of the values, and no set"),
            )),
        }
    }

    fn store_rows(&mut self, predicate: &str, arity: usize, cells: Vec<TermId>, site: Option<&Site>) -> Result<()> {
        let key = Key::positive(Name::User(self.terms.text(predicate)?), arity);
        self.queue_rows(key, cells, site)?;
        if site.is_none() { self.commit() } else { Ok(()) }
    }

    /// Leaves rows for the evaluator to collect.
    pub(super) fn queue_rows(&mut self, key: Key, mut cells: Vec<TermId>, site: Option<&Site>) -> Result<()> {
        // Sorting the rows into their table takes two copies, and can't be stopped.
        self.watch.check_room(2 * size_of_val(&cells[..]))?;
        let fill = |rows: &mut Vec<TermId>| if rows.is_empty() { *rows = cells } else { rows.append(&mut cells) };
        let predicate = self.program.add_facts(key, site, &mut self.terms, fill)?;
        self.provenance.in_bulk(predicate, site);
        let notes = std::mem::take(&mut self.program.notes);
        self.report(notes);
        Ok(())
    }
}
