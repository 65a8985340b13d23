//! The rows that answer a query, where they lie in the tables.

use std::sync::Arc;

use super::Evaluator;
use crate::diagnostic::Error;
use crate::eval::lookup::Lookup;
use crate::eval::storage::Table;
use crate::term::TermId;

pub(crate) struct Found<'a> {
    pub(super) evaluator: &'a Evaluator,
    pub(super) lookup: Arc<Lookup>,
    pub(super) arguments: Vec<TermId>,
    /// Whether the work stopped short of the fixpoint.
    pub is_partial: bool,
}

impl Found<'_> {
    pub fn count(&self) -> usize {
        self.lookup.count(&self.arguments, &self.evaluator.fixpoint.tables)
    }

    /// The rows end to end. A predicate with no arguments has one zero for a row.
    pub fn rows(&self) -> Result<Vec<TermId>, Error> {
        if self.arguments.iter().all(|&argument| argument == TermId::HOLE) {
            // The caller makes a copy too.
            self.evaluator.watch().check_room(3 * self.table().bytes(self.table().len()))?;
        }
        Ok(self.rows_for(&self.arguments))
    }

    /// The rows for one of several requests.
    pub fn rows_for(&self, request: &[TermId]) -> Vec<TermId> {
        let mut cells = Vec::new();
        self.lookup.rows(request, &self.evaluator.fixpoint.tables, &mut cells);
        cells
    }

    pub(super) fn table(&self) -> &Table {
        &self.evaluator.fixpoint.tables[self.lookup.answers]
    }
}
