//! Estimates for the planner, from a sample of a table's rows.

use super::table::Table;
use crate::term::TermId;

/// With this many times the square root of the rows, a sample has a few equal pairs for each match.
const SAMPLE_FACTOR: usize = 6;

/// About how many rows agree with a random row in the `key` columns. Counting equal pairs in a
/// sample weighs a hub by its size, as a join does.
pub(super) fn fan_out(table: &Table, key: &[usize]) -> usize {
    let rows = table.len();
    if key.is_empty() || rows < 2 {
        return rows;
    }
    if key.len() == table.width() {
        return 1;
    }
    let mut picks: Vec<usize> =
        (0..SAMPLE_FACTOR * rows.isqrt()).map(|draw| scrambled(draw as u64) as usize % rows).collect();
    picks.sort_unstable();
    picks.dedup();
    let index = table.index(0);
    let mut cells = Vec::new();
    let mut batch = 0;
    let mut first = 0;
    for &pick in &picks {
        while pick >= first + index.batch_len(batch) {
            first += index.batch_len(batch);
            batch += 1;
        }
        index.unpack(batch, pick - first..pick - first + 1, &mut cells);
    }
    let hash = |row: &[TermId]| key.iter().fold(0, |hash, &column| scrambled(hash ^ u64::from(row[column].0)));
    let mut keys: Vec<u64> = cells.chunks_exact(table.width()).map(hash).collect();
    keys.sort_unstable();
    let equal_pairs: usize = keys.chunk_by(PartialEq::eq).map(|group| group.len() * (group.len() - 1)).sum();
    1 + ((rows - 1) as f64 * equal_pairs as f64 / (picks.len() * (picks.len() - 1)).max(1) as f64).round() as usize
}

/// A fixed mixing of bits, so that plans are the same on every run.
fn scrambled(value: u64) -> u64 {
    let product = u128::from(value ^ 0xA076_1D64_78BD_642F) * 0x9E37_79B9_7F4A_7C15;
    let folded = u128::from((product >> 64) as u64 ^ product as u64) * 0xE703_7ED1_A0B4_28DB;
    (folded >> 64) as u64 ^ folded as u64
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::term::Terms;

    #[test]
    fn a_hub_counts_by_its_size() {
        let mut table = Table::new(2);
        let cells: Vec<TermId> =
            (0..40_000).flat_map(|child| [TermId(child), TermId(if child < 4_000 { 0 } else { child })]).collect();
        table.offer(&cells, &Terms::default());
        table.take_new_rows();
        assert_eq!((fan_out(&table, &[]), fan_out(&table, &[0])), (40_000, 1));
        assert!((250..600).contains(&fan_out(&table, &[1])), "a tenth of the rows have 4,000 matches each");
    }
}
