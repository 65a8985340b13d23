//! A sort that can be stopped.

use rayon::prelude::*;

use super::Watch;
use crate::diagnostic::Result;

/// This many items are sorted without a check.
const UNCHECKED_ITEMS: usize = 1 << 20;

impl Watch {
    /// Sorts on all threads. Long lists are split at their middle item first, with a check for each part.
    pub fn sort_by_key<T: Send, K: Ord>(&self, items: &mut [T], key: &(impl Fn(&T) -> K + Sync)) -> Result<()> {
        if items.len() <= UNCHECKED_ITEMS {
            items.par_sort_unstable_by_key(key);
            return Ok(());
        }
        if items.is_sorted_by_key(key) {
            return Ok(());
        }
        let (low, _, high) = items.select_nth_unstable_by_key(items.len() / 2, key);
        let sort = |part| self.check().and_then(|()| self.sort_by_key(part, key));
        let (low, high) = rayon::join(|| sort(low), || sort(high));
        low.and(high)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_sort_sorts_or_stops() {
        let shuffled: Vec<u32> = (0..=UNCHECKED_ITEMS as u32).map(|item| item ^ 1).collect();
        let (watch, mut items) = (Watch::default(), shuffled.clone());
        watch.sort_by_key(&mut items, &|&item| item).unwrap();
        assert!(items.is_sorted());
        watch.handle.cancel();
        assert!(watch.sort_by_key(&mut shuffled.clone(), &|&item| item).is_err());
    }
}
