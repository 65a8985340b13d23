//! The account of the bytes that one knowledge base holds, which the owners of those bytes keep up to date.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

#[derive(Default)]
pub(crate) struct Ledger {
    terms: AtomicUsize,
    plugin_states: AtomicUsize,
    /// The sum of the [`TableEntry`]s, of which each context has one.
    tables: AtomicUsize,
}

impl Ledger {
    pub fn total(&self) -> usize {
        let own = self.terms.load(Ordering::Relaxed) + self.tables.load(Ordering::Relaxed);
        own.saturating_add(self.plugin_states.load(Ordering::Relaxed))
    }

    pub fn set_terms(&self, bytes: usize) {
        self.terms.store(bytes, Ordering::Relaxed);
    }

    pub fn set_plugin_states(&self, bytes: usize) {
        self.plugin_states.store(bytes, Ordering::Relaxed);
    }

    /// Counts the bytes of some tables for as long as the entry lives.
    pub fn enter_tables(self: &Arc<Self>, bytes: usize) -> TableEntry {
        self.tables.fetch_add(bytes, Ordering::Relaxed);
        TableEntry { ledger: Arc::clone(self), bytes }
    }
}

pub(crate) struct TableEntry {
    ledger: Arc<Ledger>,
    bytes: usize,
}

impl Drop for TableEntry {
    fn drop(&mut self) {
        self.ledger.tables.fetch_sub(self.bytes, Ordering::Relaxed);
    }
}
