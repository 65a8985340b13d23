//! What loading has learned about data files that their facts alone don't show.

use std::path::PathBuf;
use std::sync::Arc;

use hashbrown::{HashMap, HashSet};

use super::key::Key;
use crate::diagnostic::{Code, Error, Site};
use crate::term::{Term, TermId};

/// Where some text stands in a column of numbers.
#[derive(Clone)]
pub(crate) struct StrayPlace {
    pub column: Arc<str>,
    /// The file and the line where it first stands.
    pub place: String,
}

impl StrayPlace {
    /// The error for a `user`, such as a procedure, that needs `word` to be a number.
    pub fn error(&self, word: Term<'_>, user: &str) -> Error {
        let Self { column, place } = self;
        let cures = "correct the cell, or empty it if its value is missing";
        Error::new(
            Code::TEXT_AMONG_NUMBERS,
            format!("{user} meets {word}, which is text in a column of numbers: {column}, at {place}"),
        )
        .with_hint(format!("{cures}; to leave such rows out, ask that the value be `Different` from {word}"))
    }
}

/// A load in which equal rows became one fact.
pub(crate) struct Merger {
    /// Those facts, in order and end to end.
    pub facts: Vec<TermId>,
    pub files: String,
    pub site: Option<Site>,
    /// What would keep the rows apart.
    pub cure: String,
}

impl Merger {
    fn has(&self, row: &[TermId]) -> bool {
        let fact = |number: usize| &self.facts[number * row.len()..][..row.len()];
        let mut low = 0;
        let mut high = self.facts.len() / row.len();
        while low < high {
            let middle = low.midpoint(high);
            if fact(middle) < row { low = middle + 1 } else { high = middle }
        }
        self.facts[low * row.len()..].starts_with(row)
    }
}

/// The facts of one predicate that stand for more than one row.
#[derive(Clone, Default)]
pub(crate) struct Merged {
    loads: Vec<Arc<Merger>>,
    /// Each one that has been retracted, and how many loads there had been by then.
    retracted: HashMap<Vec<TermId>, usize>,
}

impl Merged {
    pub fn find(&self, row: &[TermId]) -> Option<&Merger> {
        let first = self.retracted.get(row).copied().unwrap_or(0);
        self.loads[first..].iter().map(|merger| &**merger).find(|merger| merger.has(row))
    }
}

#[derive(Clone, Default)]
pub(crate) struct DataFlaws {
    pub strays: Arc<HashMap<TermId, StrayPlace>>,
    pub stray_columns: HashSet<(Key, usize)>,
    pub merged: HashMap<Key, Arc<Merged>>,
    /// The files that each predicate has rows from.
    pub files: HashMap<Key, HashSet<PathBuf>>,
}

impl DataFlaws {
    pub fn stray(&self, word: TermId) -> Option<&StrayPlace> {
        self.strays.get(&word)
    }

    pub fn has_strays(&self) -> bool {
        !self.strays.is_empty()
    }

    pub fn add_merger(&mut self, key: Key, merger: Merger) {
        Arc::make_mut(self.merged.entry(key).or_default()).loads.push(Arc::new(merger));
    }

    /// Says that these facts, end to end, are gone, and returns whether any stood for several rows.
    pub fn forget_merged(&mut self, key: Key, cells: &[TermId]) -> bool {
        let Some(merged) = self.merged.get_mut(&key) else { return false };
        let gone: Vec<_> = cells.chunks_exact(key.arity).filter(|row| merged.find(row).is_some()).collect();
        if gone.is_empty() {
            return false;
        }
        let Merged { loads, retracted } = Arc::make_mut(merged);
        retracted.extend(gone.into_iter().map(|row| (row.to_vec(), loads.len())));
        true
    }
}
