//! A sort that can be stopped.

use super::Watch;
use crate::diagnostic::Result;

/// This many items are sorted without a check.
const UNCHECKED_ITEMS: usize = 1 << 20;
/// Up to this many are not worth another thread.
const UNSHARED_ITEMS: usize = 1 << 12;

impl Watch {
    /// Sorts on all threads. Long lists are split at their middle item first, with a check for each part.
    #[inline]
    pub fn sort_by_key<T: Send, K: Ord>(&self, items: &mut [T], key: &(impl Fn(&T) -> K + Sync)) -> Result<()> {
        if items.len() <= UNSHARED_ITEMS {
            items.sort_unstable_by_key(key);
            return Ok(());
        }
        let share = items.len() / rayon::current_num_threads();
        self.sort_in_parts(items, share.clamp(UNSHARED_ITEMS, UNCHECKED_ITEMS), key)
    }

    fn sort_in_parts<T: Send, K: Ord>(
        &self,
        items: &mut [T],
        part_items: usize,
        key: &(impl Fn(&T) -> K + Sync),
    ) -> Result<()> {
        if items.len() <= part_items {
            items.sort_unstable_by_key(key);
            return Ok(());
        }
        if items.is_sorted_by_key(key) {
            return Ok(());
        }
        let (low, _, high) = items.select_nth_unstable_by_key(items.len() / 2, key);
        let sort = |part| self.check().and_then(|()| self.sort_in_parts(part, part_items, key));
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
