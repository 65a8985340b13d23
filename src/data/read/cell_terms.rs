//! Collecting a file's cells as terms, before the types of its columns are known.

use hashbrown::HashSet;

use crate::data::cell::is_numeral;
use crate::diagnostic::Result;
use crate::term::{BulkInterner, FoundTerms, TermId, Terms, TextBatch, TextCache};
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

    /// A batch for one thread to fill with consecutive cells.
    pub fn batch(&self) -> TextBatch<'_> {
        self.interner.batch()
    }

    /// Takes the finished batches, in the file's order.
    pub fn append(&mut self, found: FoundTerms) -> Result<()> {
        self.watch.check_memory(2 * self.numerals.allocation_size())?;
        self.interner.append_noting(found, |id, text| {
            if is_numeral(text) {
                self.numerals.insert(id);
            }
        })
    }

    pub fn finish(mut self) -> CellTerms {
        CellTerms { cells: std::mem::take(&mut self.interner.cells), numerals: self.numerals }
    }
}
