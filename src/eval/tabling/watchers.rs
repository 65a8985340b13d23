//! The calls that have read a value, or wait for it, by the value's key.

use crate::term::TermId;

const NONE: u32 = u32::MAX;

/// One run of a call that read a value, or is still `awaiting` it.
#[derive(Clone, Copy)]
pub(crate) struct Watcher {
    pub call: u32,
    pub run: u32,
    pub awaiting: bool,
}

struct Entry {
    key: u32,
    next: u32,
    watcher: Watcher,
}

/// A chained hash table. Batches go through their terms in order, and a key of one term is its own
/// hash, so neighbours share cache lines. Keys that collide only make a call run once more.
#[derive(Default)]
pub(crate) struct Watchers {
    heads: Vec<u32>,
    entries: Vec<Entry>,
}

fn hash(key: impl Iterator<Item = TermId>) -> u32 {
    key.fold(0, |hash, id| hash.wrapping_mul(0x9E37_79B1).rotate_left(15) ^ id.0)
}

impl Watchers {
    /// An odd number of chains, since ids often lie a power of two apart.
    fn chain(&self, key: u32) -> usize {
        (key % self.heads.len() as u32) as usize
    }

    pub fn add(&mut self, key: impl Iterator<Item = TermId>, watcher: Watcher) {
        self.entries.push(Entry { key: hash(key), next: NONE, watcher });
        let mut first_unlinked = self.entries.len() - 1;
        if self.entries.len() > self.heads.len() {
            self.heads = vec![NONE; (3 * self.entries.len() + 64) | 1];
            first_unlinked = 0;
        }
        for position in first_unlinked..self.entries.len() {
            let chain = self.chain(self.entries[position].key);
            self.entries[position].next = std::mem::replace(&mut self.heads[chain], position as u32);
        }
    }

    pub fn visit(&mut self, key: impl Iterator<Item = TermId>, mut visit: impl FnMut(&mut Watcher)) {
        if self.entries.is_empty() {
            return;
        }
        let key = hash(key);
        let mut position = self.heads[self.chain(key)];
        while let Some(entry) = self.entries.get_mut(position as usize) {
            if entry.key == key {
                visit(&mut entry.watcher);
            }
            position = entry.next;
        }
    }
}
