//! The filter in front of a `keep-min` or `keep-max` table.

use hashbrown::HashMap;

use crate::compile::Best;
use crate::term::{TermId, Terms};

/// The best last column so far for each value of the others.
pub(super) struct Leaders {
    best: Best,
    /// Each best value, and the number of its row among all that have taken the lead.
    values: HashMap<[u32; 2], (TermId, u32)>,
    /// A number for each key of more than two columns.
    long_keys: HashMap<Vec<TermId>, u32>,
    /// This round's leading rows, end to end, and the number of the first.
    improved: Vec<TermId>,
    first: u32,
}

impl Leaders {
    pub fn new(best: Best) -> Self {
        Self { best, values: HashMap::new(), long_keys: HashMap::new(), improved: Vec::new(), first: 0 }
    }

    #[inline]
    fn packed(&mut self, key: &[TermId]) -> [u32; 2] {
        match *key {
            [] => [0, 0],
            [only] => [only.0, 0],
            [first, second] => [first.0, second.0],
            _ => {
                let next = self.long_keys.len() as u32;
                [*self.long_keys.entry_ref(key).or_insert(next), 0]
            }
        }
    }

    pub fn consider(&mut self, cells: &[TermId], width: usize, terms: &Terms) {
        for row in cells.chunks_exact(width) {
            let (key, value) = (self.packed(&row[..width - 1]), row[width - 1]);
            let next = self.first + (self.improved.len() / width) as u32;
            let (leader, number) = self.values.entry(key).or_insert((value, next));
            let order = terms.get(value).cmp(&terms.get(*leader));
            if *number != next && !if self.best == Best::Least { order.is_lt() } else { order.is_gt() } {
                continue;
            }
            *leader = value;
            match number.checked_sub(self.first).filter(|_| *number != next) {
                Some(position) => self.improved[(position as usize + 1) * width - 1] = value,
                None => {
                    *number = next;
                    self.improved.extend_from_slice(row);
                }
            }
        }
    }

    /// The rows that have taken the lead since the last call, end to end.
    pub fn take_improved(&mut self, width: usize) -> Vec<TermId> {
        self.first += (self.improved.len() / width) as u32;
        std::mem::take(&mut self.improved)
    }
}
