//! The filter in front of a `keep-min` or `keep-max` table.

use hashbrown::HashMap;
use smallvec::SmallVec;

use crate::compile::Best;
use crate::term::{TermId, Terms};

type Key = SmallVec<[TermId; 4]>;

/// The best last column so far for each value of the others.
pub(super) struct Leaders {
    best: Best,
    /// Each value, and whether it is still to be passed on.
    values: HashMap<Key, (TermId, bool)>,
    improved: Vec<Key>,
}

impl Leaders {
    pub fn new(best: Best) -> Self {
        Self { best, values: HashMap::new(), improved: Vec::new() }
    }

    pub fn consider(&mut self, cells: &[TermId], width: usize, terms: &Terms) {
        for row in cells.chunks_exact(width) {
            let (key, value) = (&row[..width - 1], row[width - 1]);
            let Some((leader, is_waiting)) = self.values.get_mut(key) else {
                self.values.insert(key.into(), (value, true));
                self.improved.push(key.into());
                continue;
            };
            let order = terms.get(value).cmp(&terms.get(*leader));
            if if self.best == Best::Least { order.is_lt() } else { order.is_gt() } {
                *leader = value;
                if !std::mem::replace(is_waiting, true) {
                    self.improved.push(key.into());
                }
            }
        }
    }

    /// The rows that have taken the lead since the last call, end to end.
    pub fn take_improved(&mut self) -> Vec<TermId> {
        let mut cells = Vec::new();
        for key in self.improved.drain(..) {
            if let Some((leader, is_waiting)) = self.values.get_mut(&key) {
                *is_waiting = false;
                cells.extend(key.iter().chain([&*leader]));
            }
        }
        cells
    }
}
