//! Collecting a file's cells as terms, before the types of its columns are known.

use hashbrown::HashSet;

use crate::data::cell::is_numeral;
use crate::diagnostic::Result;
use crate::term::{BatchSource, BulkInterner, FoundTerms, TermId, Terms, TextCache};
use crate::watch::Watch;

/// Each cell as the term that its text means between quotes.
pub(in crate::data) struct CellTerms {
    /// Row after row.
    pub cells: Vec<TermId>,
    /// The symbols among them that spell a number, as `9.50` does, or nearly do, as `$2` and `<0.5` do.
    pub numerals: HashSet<TermId>,
}

pub(in crate::data) struct Collector<'a> {
    interner: BulkInterner<'a>,
    numerals: HashSet<TermId>,
    watch: &'a Watch,
}

impl<'a> Collector<'a> {
    /// The cache must be new.
    pub fn new(cache: &'a mut TextCache, terms: &'a mut Terms, watch: &'a Watch) -> Self {
        Self { interner: BulkInterner::new(cache, terms, watch), numerals: HashSet::new(), watch }
    }

    /// Takes the `earlier` batches, in the file's order, while `scan` fills the next ones.
    pub fn append_and_scan<T: Send>(
        &mut self,
        earlier: Vec<FoundTerms>,
        scan: impl FnOnce(&BatchSource<'_>) -> T + Send,
    ) -> Result<T> {
        self.watch.check_memory(2 * self.numerals.allocation_size())?;
        self.interner.append_and_scan(earlier, noting(&mut self.numerals), scan)
    }

    pub fn finish(mut self, last: Vec<FoundTerms>) -> Result<CellTerms> {
        self.watch.check_memory(2 * self.numerals.allocation_size())?;
        self.interner.append_all(last, &mut noting(&mut self.numerals))?;
        Ok(CellTerms { cells: std::mem::take(&mut self.interner.cells), numerals: self.numerals })
    }
}

fn noting(numerals: &mut HashSet<TermId>) -> impl FnMut(TermId, &str) {
    |id, text| {
        if is_numeral(text) {
            numerals.insert(id);
        }
    }
}
