//! The order of answers, with `order-by` and `limit`.

use hashbrown::HashMap;

use super::CHECKED_CELLS;
use super::instances::{Bindings, Instances, Sides, Truth};
use crate::diagnostic::Result;
use crate::term::{TermId, Terms};
use crate::watch::Watch;

/// How to order answers and how many to keep.
#[derive(Clone, Copy, Default)]
pub(crate) struct Ranking {
    pub by: Option<OrderBy>,
    pub most: Sides<Option<usize>>,
}

/// The variable that counts first.
#[derive(Clone, Copy)]
pub(crate) struct OrderBy {
    pub column: usize,
    pub is_descending: bool,
}

impl Ranking {
    pub fn apply(self, instances: &mut Instances, terms: &Terms, watch: &Watch) -> Result<()> {
        let width = instances.variables.len();
        for truth in Truth::BOTH {
            let side = &mut instances.sides[truth];
            let count = side.count.min(self.most[truth].unwrap_or(usize::MAX));
            let order = sorted(side, width, self.by, terms, watch)?;
            let mut cells = Vec::with_capacity(count * width);
            for &row in &order[..count] {
                cells.extend_from_slice(&side.cells[row * width..][..width]);
            }
            *side = Bindings { cells, count };
        }
        Ok(())
    }
}

/// The rows' numbers in the order of their terms.
fn sorted(side: &Bindings, width: usize, by: Option<OrderBy>, terms: &Terms, watch: &Watch) -> Result<Vec<usize>> {
    if side.count < 2 {
        return Ok((0..side.count).collect());
    }
    // Comparing terms is slow, so each distinct one is ranked once.
    let mut ranks: HashMap<TermId, u32> = HashMap::new();
    for cells in side.cells.chunks(CHECKED_CELLS) {
        watch.check_room(2 * ranks.allocation_size())?;
        for &id in cells {
            ranks.insert(id, 0);
        }
    }
    watch.check_room(side.count * size_of::<usize>() + 2 * size_of_val(&side.cells[..]))?;
    let mut distinct: Vec<TermId> = ranks.keys().copied().collect();
    watch.sort_by_key(&mut distinct, &|&id| terms.get(id))?;
    // By rank: a missing value comes last, in either direction.
    let is_missing: Vec<bool> = match by {
        Some(_) => distinct.iter().map(|&id| terms.get(id).leading().is_missing()).collect(),
        None => Vec::new(),
    };
    ranks.extend(distinct.into_iter().zip(0..));

    let mut keys: Vec<u32> = Vec::with_capacity(side.cells.len());
    for cells in side.cells.chunks(CHECKED_CELLS) {
        watch.check()?;
        keys.extend(cells.iter().map(|id| ranks[id]));
    }
    let mut rows: Vec<usize> = (0..side.count).collect();
    watch.sort_by_key(&mut rows, &|&row| {
        let key = &keys[row * width..][..width];
        let first = by.map(|by| {
            let rank = key[by.column];
            (is_missing[rank as usize], if by.is_descending { !rank } else { rank })
        });
        (first, key)
    })?;
    Ok(rows)
}
