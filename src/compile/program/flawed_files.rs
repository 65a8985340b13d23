//! Recording the flaws that loading finds in data files.

use std::path::PathBuf;
use std::sync::Arc;

use super::Program;
use crate::compile::ir::{Flaw, Key, Merger, PredicateId, StrayPlace};
use crate::term::TermId;

impl Program {
    /// Records the text in a predicate's columns that has this flaw, each with its argument's position.
    pub fn add_strays(&mut self, key: Key, flaw: Flaw, strays: Vec<(TermId, usize, StrayPlace)>) {
        if strays.is_empty() {
            return;
        }
        self.predicates.flaws.strays_mut(flaw).columns.extend(strays.iter().map(|&(_, position, _)| (key, position)));
        self.add_stray_words(flaw, strays.into_iter().map(|(word, _, stray)| (word, stray)));
    }

    /// Records text that has this flaw, wherever it is kept.
    pub fn add_stray_words(&mut self, flaw: Flaw, strays: impl Iterator<Item = (TermId, StrayPlace)>) {
        let known = Arc::make_mut(&mut self.predicates.flaws.strays_mut(flaw).words);
        for (word, stray) in strays {
            known.entry(word).or_insert(stray);
        }
        // A rule that takes its values from whoever asks may meet this text too.
        self.redefine(self.predicates.ids());
    }

    /// Records that a predicate gets rows from a file. Returns whether that is a new one beside others.
    pub fn add_file(&mut self, key: Key, path: PathBuf) -> bool {
        let files = self.predicates.flaws.files.entry(key).or_default();
        files.insert(path) && files.len() > 1
    }

    pub fn add_merger(&mut self, key: Key, merger: Merger) {
        if !merger.facts.is_empty() {
            self.predicates.flaws.add_merger(key, merger);
            let id = self.predicates.id(key);
            self.redefine([id]);
        }
    }

    /// Says that these facts, end to end, are gone. One that is asserted again stands for itself alone.
    pub fn forget_merged(&mut self, id: PredicateId, cells: &[TermId]) {
        let key = self.predicates[id].key;
        if self.predicates.flaws.forget_merged(key, cells) {
            self.redefine([id]);
        }
    }
}
