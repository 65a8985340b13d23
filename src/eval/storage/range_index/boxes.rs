//! A tree with the bounding box of each block of rows, so that a search skips the blocks that lie outside its own box.

use std::ops::{ControlFlow, Range};

use super::scale::Places;

/// A node has two to the power of this many children.
const FAN_BITS: usize = 4;
const FAN: usize = 1 << FAN_BITS;

/// A place for each child of a node.
type Node = [u32; FAN];

/// One column's places, and for each level above them the least and the greatest in each child.
struct Column {
    leaves: Vec<Node>,
    levels: Vec<(Vec<Node>, Vec<Node>)>,
}

impl Column {
    fn new(places: &[u32]) -> Self {
        let mut column = Self { leaves: nodes(places), levels: Vec::new() };
        loop {
            let (least, greatest) = column.level(column.levels.len());
            if least.len() <= 1 {
                return column;
            }
            let least: Vec<u32> = least.iter().map(|node| node.iter().copied().fold(u32::MAX, u32::min)).collect();
            let greatest: Vec<u32> = greatest.iter().map(|node| node.iter().copied().fold(0, u32::max)).collect();
            column.levels.push((nodes(&least), nodes(&greatest)));
        }
    }

    #[inline]
    fn level(&self, level: usize) -> (&[Node], &[Node]) {
        match level.checked_sub(1) {
            Some(above) => (&self.levels[above].0, &self.levels[above].1),
            None => (&self.leaves, &self.leaves),
        }
    }
}

/// The last node is filled up with a place that it has.
fn nodes(places: &[u32]) -> Vec<Node> {
    places.chunks(FAN).map(|chunk| std::array::from_fn(|child| *chunk.get(child).unwrap_or(&chunk[0]))).collect()
}

/// A bit for each child whose place in `lower` is not below the range, and whose place in `upper` is not above it.
#[inline]
fn within(lower: &Node, upper: &Node, places: &Places) -> u32 {
    let mask = |node: &Node, end: u32| {
        let mut mask = 0;
        for (child, &place) in node.iter().enumerate() {
            mask |= u32::from(place < end) << child;
        }
        mask
    };
    let too_low = if places.start == 0 { 0 } else { mask(lower, places.start) };
    let low_enough = if places.end == u32::MAX { u32::MAX } else { mask(upper, places.end) };
    low_enough & !too_low
}

pub(super) struct Boxes(Vec<Column>);

/// One search of the tree.
pub(super) struct Search<'s> {
    pub rows: Range<usize>,
    /// What it allows in each column.
    pub places: &'s [Places],
    /// Whether to look for whole blocks that lie inside. That pays only where a block costs less than its rows.
    pub takes_blocks: bool,
}

impl Boxes {
    /// The tree for these places, a list for each column.
    pub fn new(columns: impl Iterator<Item = Vec<u32>>) -> Self {
        Self(columns.map(|places| Column::new(&places)).collect())
    }

    /// Calls `found` with the spans of the search's rows, of which it must have some, that lie in its box.
    #[inline]
    pub fn search<B>(
        &self,
        search: &Search<'_>,
        found: &mut impl FnMut(Range<usize>) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        if self.0.is_empty() {
            return found(search.rows.clone());
        }
        let level = (search.rows.start ^ (search.rows.end - 1)).checked_ilog2().unwrap_or(0) as usize / FAN_BITS;
        self.visit(level, search.rows.start >> (FAN_BITS * (level + 1)), search, found)
    }

    fn visit<B>(
        &self,
        level: usize,
        node: usize,
        search: &Search<'_>,
        found: &mut impl FnMut(Range<usize>) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        let Range { start, end } = search.rows;
        let shift = FAN_BITS * level;
        let first = node * FAN;
        let skipped = (start >> shift).saturating_sub(first);
        let last = (((end - 1) >> shift) - first).min(FAN - 1);
        let mut touched = (2_u32 << last) - (1 << skipped);
        let mut inside = if level == 0 || search.takes_blocks { touched } else { 0 };
        for (column, places) in self.0.iter().zip(search.places) {
            let (least, greatest) = column.level(level);
            touched &= within(&greatest[node], &least[node], places);
            if level > 0 && inside != 0 {
                inside &= within(&least[node], &greatest[node], places);
            }
        }
        inside &= touched;
        while touched != 0 {
            let offset = touched.trailing_zeros();
            let child = first + offset as usize;
            let whole = (inside >> offset).trailing_ones();
            if whole == 0 {
                self.visit(level - 1, child, search, found)?;
            } else {
                found(start.max(child << shift)..end.min((child + whole as usize) << shift))?;
            }
            touched &= u32::MAX << (offset + whole.max(1));
        }
        ControlFlow::Continue(())
    }
}

/// Orders some rows as the leaves of a k-d tree, which splits them by each column in turn at the border of a block.
/// `first` is the position that they start at.
pub(super) fn arrange(rows: &mut [u32], first: usize, columns: &[Vec<u32>], depth: usize) {
    if rows.len() <= FAN {
        return;
    }
    let last = first + rows.len() - 1;
    let bit = (first ^ last).ilog2();
    let middle = (last >> bit << bit) - first;
    let places = &columns[depth % columns.len()];
    rows.select_nth_unstable_by_key(middle, |&row| places[row as usize]);
    let (low, high) = rows.split_at_mut(middle);
    arrange(low, first, columns, depth + 1);
    arrange(high, first + middle, columns, depth + 1);
}
