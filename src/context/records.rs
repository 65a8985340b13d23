//! What a context knows besides its hypotheses, and must know again when it is loaded from a saved file.

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::Context;
use super::contents::{RowOrder, in_order};
use super::environment::Environment;
use crate::compile::{Flaw, Key, Merger, Name, StrayPlace};
use crate::diagnostic::{Result, Site};
use crate::term::{TermId, Terms};

/// A longer list is cut into several records, since a statement must fit in memory as a tree.
const MOST_ITEMS: usize = 10_000;

pub(crate) enum Record {
    /// A procedure's name that the user has taken. It stays theirs when its last fact is gone.
    OwnName(Key),
    /// A predicate that a data file with no rows was loaded for.
    NoRows(String),
    /// A data file that a predicate has rows from, by its canonical path.
    File(Key, PathBuf),
    /// The position of a column that has text with this flaw.
    WordColumn(Flaw, Key, usize),
    /// That text.
    Words(Flaw, Vec<(TermId, StrayPlace)>),
    /// Facts, end to end, that each stand for several rows of a file.
    EqualRows { key: Key, files: String, cure: String, cells: Vec<TermId> },
    /// Results of `!`.
    Inferred(Vec<TermId>),
}

impl Context {
    /// The records, in an order that depends only on what they say. The latest facts must have been committed.
    pub fn records(&self, terms: &Terms) -> Vec<Record> {
        let predicates = &self.program.predicates;
        let flaws = &predicates.flaws;
        let is_taken = |&key: &Key| {
            matches!(key.name, Name::User(name) if predicates.callable(name, key.arity).is_some())
                && !key.negated
                && predicates.procedure(key).is_none()
        };
        let taken = in_order(predicates.ids().map(|id| predicates[id].key).filter(is_taken), terms);
        let mut records: Vec<Record> = taken.into_iter().map(Record::OwnName).collect();
        records.extend(self.source_map.rowless().map(|name| Record::NoRows(name.to_owned())));

        for key in in_order(flaws.files.keys().copied(), terms) {
            let mut paths = Vec::from_iter(&flaws.files[&key]);
            paths.sort_unstable();
            records.extend(paths.into_iter().map(|path| Record::File(key, path.clone())));
        }
        for flaw in Flaw::ALL {
            let strays = flaws.strays(flaw);
            for key in in_order(strays.columns.iter().map(|&(key, _)| key), terms) {
                let positions = (0..key.arity).filter(|&position| strays.columns.contains(&(key, position)));
                records.extend(positions.map(|position| Record::WordColumn(flaw, key, position)));
            }
            let mut words: Vec<_> = strays.words.iter().map(|(&word, place)| (word, place.clone())).collect();
            words.sort_unstable_by_key(|&(word, _)| terms.get(word));
            records.extend(words.chunks(MOST_ITEMS).map(|words| Record::Words(flaw, words.to_vec())));
        }
        for key in in_order(flaws.merged.keys().copied(), terms) {
            records.extend(self.equal_rows(key, terms));
        }

        let mut inferred = self.inferred.clone();
        // As an argument of a record, an expression would be another term.
        inferred.retain(|&belief| !terms.has_expressions(belief) && terms.get(belief).is_ground());
        inferred.sort_unstable_by_key(|&belief| terms.get(belief));
        inferred.dedup();
        records.extend(inferred.chunks(MOST_ITEMS).map(|beliefs| Record::Inferred(beliefs.to_vec())));
        records
    }

    fn equal_rows(&self, key: Key, terms: &Terms) -> Vec<Record> {
        let merged = &self.program.predicates.flaws.merged[&key];
        let cells = self.program.predicates.find(key).map(|id| self.fact_cells(id)).unwrap_or_default();
        let mut by_load: BTreeMap<_, Vec<&[TermId]>> = BTreeMap::new();
        for row in cells.chunks_exact(key.arity) {
            if let Some(Merger { files, cure, .. }) = merged.find(row) {
                by_load.entry((files, cure)).or_default().push(row);
            }
        }
        let mut records = Vec::new();
        for ((files, cure), mut rows) in by_load {
            rows.sort_unstable_by_key(|&cells| RowOrder { cells, terms });
            for rows in rows.chunks(MOST_ITEMS) {
                records.push(Record::EqualRows { key, files: files.clone(), cure: cure.clone(), cells: rows.concat() });
            }
        }
        records
    }

    pub fn restore(&mut self, record: Record, site: &Site, env: &mut Environment) -> Result<()> {
        match record {
            Record::OwnName(key) if self.program.predicates.procedure(key).is_some() => {
                self.program.add_facts(key, None, &mut env.terms, |_| {})?;
                // The user was told when they took the name.
                self.take_notes();
            }
            Record::OwnName(_) => {}
            Record::NoRows(predicate) => self.source_map.add_rowless(&predicate),
            Record::File(key, path) => {
                self.protect_file(&path, env);
                self.program.add_file(key, path);
            }
            Record::WordColumn(flaw, key, position) => {
                self.program.predicates.flaws.strays_mut(flaw).columns.insert((key, position));
            }
            Record::Words(flaw, words) => self.program.add_stray_words(flaw, words.into_iter()),
            Record::EqualRows { key, files, cure, cells } => {
                let mut rows: Vec<_> = cells.chunks_exact(key.arity).collect();
                rows.sort_unstable();
                self.program.add_merger(key, Merger { facts: rows.concat(), files, site: Some(site.clone()), cure });
            }
            Record::Inferred(beliefs) => self.remember_inferred(&beliefs),
        }
        Ok(())
    }
}
