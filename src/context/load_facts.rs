//! Asserting the rows of a data file, and recording the flaws in them that only some questions mind.

use std::cmp::Reverse;
use std::path::Path;
use std::sync::Arc;

use super::Context;
use super::environment::Environment;
use super::equal_rows;
use super::facts::user_key;
use crate::compile::{Declarations, Flaw, Key, Merger, StrayPlace};
use crate::data::{
    Clauses, Declared, Facts, Origin, SelectedColumn, Selection, StrayTerm, TextDates, TypedRows, read_facts,
};
use crate::diagnostic::{Error, Result, Site};
use crate::term::{TermId, Type, row_width};

/// A data file, and how to take facts from it.
pub(crate) struct FactFile<'a> {
    pub predicate: &'a str,
    pub origin: Origin<'a>,
    pub columns: Option<&'a [SelectedColumn<'a>]>,
    /// The statement that loads it, if one does.
    pub site: Option<&'a Site>,
    /// How to load this many columns, which a header may name, with their rows' numbers, for a hint.
    pub with_row_numbers: &'a (dyn Fn(usize, &[String]) -> String + Sync),
}

impl<'a> FactFile<'a> {
    /// All the columns of a file that no statement names.
    pub fn whole(predicate: &'a str, path: &'a Path, clauses: &'a Clauses) -> Self {
        let with_row_numbers = &|_, _: &[String]| "`#row` as a column of `load-facts`".to_owned();
        Self { predicate, origin: Origin::File(path, clauses), columns: None, site: None, with_row_numbers }
    }

    /// All the columns of a frame.
    pub fn frame(predicate: &'a str, rows: &'a TypedRows) -> Self {
        let with_row_numbers = &|_, _: &[String]| "a column of row numbers in the frame".to_owned();
        Self { predicate, origin: Origin::Frame(rows), columns: None, site: None, with_row_numbers }
    }
}

impl Context {
    pub fn load_facts(&mut self, file: &FactFile<'_>, env: &mut Environment) -> Result<()> {
        let started = env.watch.now();
        let read = |env: &mut Environment| {
            let selection = Selection {
                columns: file.columns,
                declared: declared(file.predicate, &env.declarations),
                finds_dates: env.registry.library("dates").is_ok_and(|dates| env.registry.is_loaded(&dates)),
            };
            read_facts(file.origin, &selection, &mut env.terms, &env.watch)
        };
        let Facts { arity, cells, names, strays, text_dates, warnings } = env.making_terms(|env| env.on_pool(read))?;
        env.report(warnings);
        if let Origin::File(path, _) = file.origin {
            self.source_map.add_file(path, env.watch.host());
        }
        let time = env.watch.since(started);
        if let (Some(profiler), Some(site)) = (env.profiler(), file.site) {
            profiler.statement_ran(site, cells.len() / row_width(arity), time);
        }
        if cells.is_empty() {
            self.source_map.add_rowless(file.predicate);
            return Ok(());
        }
        let key = user_key(file.predicate, arity, &mut env.terms)?;
        self.store_file_rows(key, cells, &names, file, env)?;
        self.record_strays(key, strays, text_dates, file.origin.name());
        Ok(())
    }

    fn record_strays(&mut self, key: Key, strays: Vec<StrayTerm>, text_dates: Vec<TextDates>, path: &Path) {
        let (mut no_numbers, mut no_dates) = (Vec::new(), Vec::new());
        for stray in strays {
            let place = StrayPlace { place: stray.place().into(), column: stray.column, cure: None };
            let alike = if stray.among == Type::Date { &mut no_dates } else { &mut no_numbers };
            alike.push((stray.term, stray.argument, place));
        }
        for TextDates { terms, argument, column, cure } in text_dates {
            let place = StrayPlace { column, place: Arc::from(path.display().to_string()), cure: Some(cure) };
            no_dates.extend(terms.into_iter().map(|term| (term, argument, place.clone())));
        }
        self.program.add_strays(key, Flaw::NoNumber, no_numbers);
        self.program.add_strays(key, Flaw::NoDate, no_dates);
    }

    /// Asserts a file's rows, and records those that merge: with each other, or with another file's.
    fn store_file_rows(
        &mut self,
        key: Key,
        cells: Vec<TermId>,
        names: &[String],
        file: &FactFile<'_>,
        env: &mut Environment,
    ) -> Result<()> {
        let id = self.program.predicates.id(key);
        self.commit(env)?;
        let mut across = Vec::new();
        if let Origin::File(path, _) = file.origin
            && self.program.add_file(key, env.watch.host().canonicalize(path).unwrap_or_else(|_| path.to_owned()))
        {
            across = env
                .drive(&mut self.evaluator, |evaluator, _| equal_rows::known(&cells, key.arity, evaluator.stored(id)));
        }
        let expected = self.evaluator.fact_count(id) + cells.len() / key.arity;
        self.queue_typed_rows(key, cells, file.site, env)?;
        // Storing the rows shows for free whether any are equal, and mostly none are.
        let within = env.drive(&mut self.evaluator, |evaluator, env| {
            let cells = evaluator.take_changes_returning(Some(id), &mut self.program, &mut env.terms)?;
            let has_equal_rows = evaluator.fact_count(id) < expected;
            Ok::<_, Error>(if has_equal_rows { equal_rows::repeated(&cells, key.arity) } else { Vec::new() })
        })?;
        self.program.add_merger(key, merger_within(file, key.arity, names, within));
        self.program.add_merger(key, merger_across(file, across));
        Ok(())
    }
}

/// The columns of each `declare` of a predicate, the widest first.
fn declared<'a>(predicate: &str, declarations: &'a Declarations) -> Vec<Vec<Declared<'a>>> {
    let mut declared: Vec<Vec<_>> = Vec::new();
    for declaration in declarations.of(predicate).iter().filter(|declaration| declaration.is_explicit) {
        declared.push(
            declaration.columns.iter().map(|column| Declared { name: &column.name, kind: column.kind }).collect(),
        );
    }
    declared.sort_by_key(|columns| Reverse(columns.len()));
    declared
}

fn merger_within(file: &FactFile<'_>, arity: usize, names: &[String], facts: Vec<TermId>) -> Merger {
    let numbered = (file.with_row_numbers)(arity, names);
    let distinct = "for the distinct rows alone, do that too, and derive a predicate that lacks the numbers";
    let cure = format!("keep the rows apart by their numbers, with\n  {numbered}\n{distinct}");
    Merger { facts, files: file.origin.name().display().to_string(), site: file.site.cloned(), cure }
}

fn merger_across(file: &FactFile<'_>, facts: Vec<TermId>) -> Merger {
    let files = format!("{} and an earlier file", file.origin.name().display());
    let cure = "load each file under a name of its own, with `#row`, and derive one predicate that tells them apart";
    Merger { facts, files, site: file.site.cloned(), cure: cure.to_owned() }
}
