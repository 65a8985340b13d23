//! The one tuple type that datafrog is given, since its types are fixed before any rule is read.

use std::cmp::Ordering;

use datafrog::Relation;

use crate::term::TermId;

const NARROW: usize = 3;

/// The rows of one relation all have the same width, which the plan knows.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Row {
    /// Padded with zeros.
    Narrow([TermId; NARROW]),
    /// Boxed twice, so that a narrow row takes just two words.
    Wide(Box<Box<[TermId]>>),
}

impl Row {
    #[inline]
    pub fn new(columns: impl IntoIterator<Item = TermId, IntoIter: ExactSizeIterator>) -> Self {
        let mut columns = columns.into_iter();
        if columns.len() <= NARROW {
            Self::Narrow(std::array::from_fn(|_| columns.next().unwrap_or_default()))
        } else {
            Self::Wide(Box::new(columns.collect()))
        }
    }

    pub fn copied(columns: &[TermId]) -> Self {
        Self::new(columns.iter().copied())
    }

    /// The columns, and then any padding.
    #[inline]
    pub fn columns(&self) -> &[TermId] {
        match self {
            Self::Narrow(columns) => columns,
            Self::Wide(columns) => columns,
        }
    }
}

impl Ord for Row {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        // Sorting is most of datafrog's work, and one comparison of numbers spares a branch for each column.
        let number = |[a, b, c]: &[TermId; NARROW]| u128::from(a.0) << 64 | u128::from(b.0) << 32 | u128::from(c.0);
        match (self, other) {
            (Self::Narrow(own), Self::Narrow(other)) => number(own).cmp(&number(other)),
            _ => self.columns().cmp(other.columns()),
        }
    }
}

impl PartialOrd for Row {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// The relation of rows that lie end to end.
pub(super) fn pack(cells: &[TermId], width: usize) -> Relation<Row> {
    cells.chunks_exact(width).map(Row::copied).collect()
}

/// The rows end to end.
pub(super) fn unpack(rows: &[Row], width: usize) -> Vec<TermId> {
    let mut cells = Vec::with_capacity(rows.len() * width);
    for row in rows {
        cells.extend_from_slice(&row.columns()[..width]);
    }
    cells
}
