//! Taking rows out of sorted batches.
//!
//! The rows after a gap must move up. So a batch that keeps losing rows is cut into pieces, each a batch of its own,
//! and then only a part of one piece moves.

use super::directory::LazyDirectory;
use super::merge::take_out;
use super::row::Row;

/// An index is cut at this removal. Earlier ones cost less than cutting it and merging it again would.
const CUTTING_REMOVAL: usize = 8;

/// Each search visits every piece, and a visit costs about as much as moving the square of this many rows.
const PIECE_FACTOR: usize = 24;

/// Counts an index's removals, to say when its batches should be cut.
#[derive(Default)]
pub(super) struct Removals(usize);

impl Removals {
    /// Notes a removal from an index of `len` rows, and returns the length for its pieces, if it is to have any.
    pub fn note(&mut self, len: usize) -> Option<usize> {
        self.0 += 1;
        (self.0 >= CUTTING_REMOVAL).then(|| PIECE_FACTOR * len.isqrt().max(PIECE_FACTOR))
    }
}

/// Whether so many pieces have shrunk that they should be merged, and cut afresh.
pub(super) fn is_fragmented(pieces: usize, piece_rows: usize, len: usize) -> bool {
    pieces > 4 * len.div_ceil(piece_rows)
}

/// Cuts each batch that is over twice as long as a piece, and returns whether there was any. All pieces join `sealed`.
pub(super) fn cut<R>(sealed: &mut Vec<Vec<R>>, stable: &mut Vec<Vec<R>>, piece_rows: usize) -> bool {
    let is_long = |batch: &mut Vec<R>| batch.len() > 2 * piece_rows;
    let long: Vec<Vec<R>> = sealed.extract_if(.., is_long).chain(stable.extract_if(.., is_long)).collect();
    let is_any = !long.is_empty();
    for mut batch in long {
        while batch.len() > piece_rows {
            sealed.push(batch.split_off(batch.len() - piece_rows));
            batch.shrink_to_fit();
        }
        sealed.push(batch);
    }
    is_any
}

/// Removes the sorted `unwanted` rows from the batches that have them. Those lose their directories.
pub(super) fn remove_from<'a, R: Row>(
    batches: impl Iterator<Item = &'a mut Vec<R>>,
    directories: &mut [LazyDirectory],
    unwanted: &[R],
) {
    for (batch, directory) in batches.zip(directories) {
        let (Some(first), Some(last)) = (batch.first(), batch.last()) else { continue };
        let spanned = unwanted.partition_point(|row| row < first)..unwanted.partition_point(|row| row <= last);
        if !spanned.is_empty() && take_out(batch, &unwanted[spanned]) {
            *directory = LazyDirectory::default();
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use crate::eval::storage::Table;
    use crate::term::{TermId, Terms};

    #[test]
    fn a_table_that_is_cut_into_pieces_agrees_with_a_set() {
        let terms = Terms::default();
        let mut random = fastrand::Rng::with_seed(5);
        let mut draw = || [TermId(random.u32(..400)), TermId(random.u32(..400))];
        let mut rows: BTreeSet<[TermId; 2]> = (0..40_000).map(|_| draw()).collect();
        let mut table = Table::new(2);
        let by_second = table.index_on(&[1]);
        let add = |table: &mut Table, cells: &[TermId]| {
            table.offer(cells, &terms);
            table.take_new_rows();
            table.take_new_rows();
        };
        add(&mut table, &Vec::from_iter(rows.iter().flatten().copied()));
        let mut doomed = Vec::from_iter(rows.clone());
        fastrand::Rng::with_seed(6).shuffle(&mut doomed);
        let mut most_batches = 0;
        for (number, row) in doomed.into_iter().enumerate() {
            table.remove(&row, &terms);
            rows.remove(&row);
            assert!(!table.contains(&row));
            if number % 16 == 0 {
                let fresh = draw();
                add(&mut table, &fresh);
                rows.insert(fresh);
            }
            if number % 1000 == 0 {
                let mut cells = Vec::new();
                table.index(by_second).collect(&row[1..], &mut cells);
                let firsts = BTreeSet::from_iter(cells.chunks(2).map(|found| found[1]));
                assert!(firsts.iter().eq(rows.iter().filter(|other| other[1] == row[1]).map(|other| &other[0])));
                assert_eq!(table.all_rows().len(), 2 * rows.len());
            }
            most_batches = most_batches.max(table.index(0).batches());
        }
        assert_eq!(BTreeSet::from_iter(table.all_rows().as_chunks::<2>().0.iter().copied()), rows);
        assert!((8..40).contains(&most_batches), "{most_batches} batches");
    }
}
