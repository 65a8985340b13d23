//! A context's hypotheses, for saving. Its facts stay rows, in an order that depends only on what they say.

use std::cmp::Ordering;

use super::Context;
use super::environment::Environment;
use crate::compile::Key;
use crate::diagnostic::Result;
use crate::term::{TermId, Terms, row_width};

pub(crate) struct Contents {
    /// The hypotheses that are more than one plain fact.
    pub statements: Vec<TermId>,
    /// The predicates that may have plain facts.
    pub predicates: Vec<Key>,
}

/// One predicate's plain facts.
pub(crate) struct FactRows {
    cells: Vec<TermId>,
    width: usize,
    /// The numbers of the rows, in the order of their terms.
    order: Vec<usize>,
}

impl FactRows {
    pub fn iter(&self) -> impl Iterator<Item = &[TermId]> {
        self.order.iter().map(|&number| &self.cells[number * self.width..][..self.width])
    }
}

impl Context {
    pub fn contents(&mut self, env: &mut Environment) -> Result<Contents> {
        self.restate_sets(env)?;
        self.commit(env)?;
        let statements = self.program.statements.formulas().collect();
        let predicates = &self.program.predicates;
        Ok(Contents { statements, predicates: in_order(predicates.defined().map(|id| predicates[id].key), &env.terms) })
    }

    pub fn fact_rows(&self, key: Key, env: &mut Environment) -> Result<FactRows> {
        let width = row_width(key.arity);
        let predicate = self.program.predicates.find(key);
        let count = predicate.map_or(0, |id| self.evaluator.fact_count(id));
        env.watch.check_room(count * (width * size_of::<TermId>() + size_of::<usize>()))?;
        let cells = predicate.map(|id| self.fact_cells(id)).unwrap_or_default();
        let mut order: Vec<usize> = (0..cells.len() / width).collect();
        env.on_pool(|env| {
            let row = |&number: &usize| RowOrder { cells: &cells[number * width..][..key.arity], terms: &env.terms };
            env.watch.sort_by_key(&mut order, &row)
        })?;
        Ok(FactRows { cells, width, order })
    }
}

/// The distinct keys of the user's predicates, by name, arity and sign.
pub(super) fn in_order(keys: impl Iterator<Item = Key>, terms: &Terms) -> Vec<Key> {
    let mut keys: Vec<Key> = keys.collect();
    keys.sort_unstable_by_key(|key| (key.name.of_user().map(|name| terms.get(name)), key.arity, key.negated));
    keys.dedup();
    keys
}

/// Compares rows of one width by their terms.
pub(super) struct RowOrder<'a> {
    pub cells: &'a [TermId],
    pub terms: &'a Terms,
}

impl Ord for RowOrder<'_> {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        self.terms.compare_rows(self.cells, other.cells)
    }
}

impl PartialOrd for RowOrder<'_> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for RowOrder<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.cells == other.cells
    }
}

impl Eq for RowOrder<'_> {}
