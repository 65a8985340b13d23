//! What loading has learned about data files that their facts alone don't show.

use std::path::PathBuf;
use std::sync::Arc;

use hashbrown::{HashMap, HashSet};

use super::key::Key;
use crate::diagnostic::{Code, Error, Site};
use crate::term::{Number, Term, TermId};

/// The ways in which loaded text can pass for what it is not. Each is followed through the rules on its own.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Flaw {
    /// It stands among numbers, and is none.
    NoNumber,
    /// It stands for a date or among dates, and is no ISO date.
    NoDate,
}

impl Flaw {
    pub const ALL: [Self; 2] = [Self::NoNumber, Self::NoDate];
}

/// Where some such text stands.
#[derive(Clone)]
pub(crate) struct StrayPlace {
    pub column: Arc<str>,
    /// The file, and for a word the line where it first stands.
    pub place: Arc<str>,
    /// For a date that was left as text, how to load it as one.
    pub cure: Option<Arc<str>>,
}

impl StrayPlace {
    /// The error for a `user`, such as a procedure, that needs `word` to be a number or a date.
    pub fn error(&self, flaw: Flaw, word: Term<'_>, user: &str) -> Error {
        let Self { column, place, cure } = self;
        if let Some(cure) = cure {
            let message = format!("{user} meets {word}, a date that was loaded as text: {column}, in {place}");
            return Error::new(Code::TEXT_AS_DATE, message).with_hint(&**cure);
        }
        let (code, others, typing) = match flaw {
            Flaw::NoNumber => (Code::TEXT_AMONG_NUMBERS, "numbers", ""),
            Flaw::NoDate => (Code::TEXT_AS_DATE, "dates", ", as `:date` does for `NA` and its like"),
        };
        let mut cures = format!("correct the cell, or empty it if its value is missing{typing}");
        if flaw == Flaw::NoNumber && word.as_symbol().is_some_and(|text| matches!(Number::parse(text), Ok(Some(_)))) {
            cures.push_str("; to read such text as a number, give the column the type `number`");
        }
        Error::new(code, format!("{user} meets {word}, which is text in a column of {others}: {column}, at {place}"))
            .with_hint(format!("{cures}; to leave such rows out, ask that the value be `Different` from {word}"))
    }
}

/// All the text that has one flaw.
#[derive(Clone, Default)]
pub(crate) struct Strays {
    pub words: Arc<HashMap<TermId, StrayPlace>>,
    /// The arguments that it was loaded into.
    pub columns: HashSet<(Key, usize)>,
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
    strays: [Strays; Flaw::ALL.len()],
    pub merged: HashMap<Key, Arc<Merged>>,
    /// The files that each predicate has rows from.
    pub files: HashMap<Key, HashSet<PathBuf>>,
}

impl DataFlaws {
    pub fn strays(&self, flaw: Flaw) -> &Strays {
        &self.strays[flaw as usize]
    }

    pub fn strays_mut(&mut self, flaw: Flaw) -> &mut Strays {
        &mut self.strays[flaw as usize]
    }

    /// The flaws that some loaded text has.
    pub fn present(&self) -> impl Iterator<Item = Flaw> {
        Flaw::ALL.into_iter().filter(|&flaw| !self.strays(flaw).words.is_empty())
    }

    pub fn has_strays(&self) -> bool {
        self.present().next().is_some()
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
