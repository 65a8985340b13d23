//! Some rows of a range index: by key, and within a key by the values of the columns that have limits.

use std::ops::{ControlFlow, Range};

use smallvec::{SmallVec, smallvec};

use super::RangeOrder;
use super::boxes::{Boxes, Search, arrange};
use super::scale::{ALL_PLACES, Places, Scale};
use super::sorted::Sorted;
use super::totals::{Total, Totals};
use crate::compile::{Limit, Side};
use crate::diagnostic::Result;
use crate::term::{Fold, TermId, Terms};
use crate::watch::Watch;

pub(crate) struct Run {
    width: usize,
    cells: Vec<TermId>,
    /// The distinct keys, end to end, and where the rows of each begin. One more position ends the last.
    keys: Vec<TermId>,
    starts: Vec<u32>,
    /// One for each column that has limits.
    scales: Vec<Scale>,
    /// The places in the first of those, if the rows are sorted by it. The boxes have the others.
    sorted: Option<Sorted>,
    boxes: Boxes,
    /// For each column in which a value is left out, the positions in the order of its ids.
    by_id: Vec<Vec<u32>>,
    totals: Totals,
    /// The positions of the rows that have been taken out, in order.
    holes: Vec<u32>,
}

/// What some limits leave of a run.
pub(crate) struct Region<'r> {
    rows: Range<usize>,
    places: SmallVec<[Places; 4]>,
    /// Lists of positions to step around, each in order.
    skipped: SmallVec<[&'r [u32]; 2]>,
}

impl Run {
    /// About how many bytes it takes to make a run of this many rows.
    pub(super) fn bytes(order: &RangeOrder, width: usize, rows: usize) -> usize {
        rows * size_of::<TermId>() * (2 * width + 6 * order.columns.len() + order.excepted.len() + 7)
    }

    pub(super) fn new(
        mut cells: Vec<TermId>,
        width: usize,
        order: &RangeOrder,
        terms: &Terms,
        watch: &Watch,
    ) -> Result<Self> {
        if let Some(fold) = order.fold
            && !cells.chunks_exact(width).all(|row| is_folded(row, fold, order, terms))
        {
            cells =
                cells.chunks_exact(width).filter(|row| is_folded(row, fold, order, terms)).flatten().copied().collect();
        }
        let mut scales = Vec::new();
        let mut places = Vec::new();
        for &column in &order.columns {
            let (scale, own) = Scale::new(cells.chunks_exact(width).map(|row| row[column]), terms, watch)?;
            scales.push(scale);
            places.push(own);
        }

        let key = |&row: &u32| &cells[row as usize * width..][..order.key_width];
        let mut rows: Vec<u32> = (0..(cells.len() / width) as u32).collect();
        if order.key_width > 0 {
            watch.sort_by_key(&mut rows, &key)?;
        }
        let mut keys = Vec::new();
        let mut starts = vec![0];
        let mut start = 0;
        for group in rows.chunk_by_mut(|left, right| key(left).iter().eq(key(right))) {
            match places.first() {
                Some(first) if order.is_sorted => sort_by_place(group, first, watch)?,
                Some(_) => arrange(group, start, &places, 0),
                None => {}
            }
            start += group.len();
            keys.extend(key(&group[0]));
            starts.push(start as u32);
        }
        watch.check()?;

        let mut arranged = Vec::with_capacity(cells.len());
        for &row in &rows {
            for &cell in &cells[row as usize * width..][..width] {
                arranged.push(cell);
            }
        }
        let cells = arranged;
        let mut places = places.into_iter().map(|own| rows.iter().map(|&row| own[row as usize]).collect());
        let sorted = if order.is_sorted { places.next().map(|first| Sorted::new(first, &starts)) } else { None };
        let mut by_id = Vec::new();
        for &column in &order.excepted {
            let mut positions: Vec<u32> = (0..rows.len() as u32).collect();
            watch.sort_by_key(&mut positions, &|&position| (cells[position as usize * width + column], position))?;
            by_id.push(positions);
        }
        let totals = Totals::new(order.fold, cells.chunks_exact(width).map(|row| row[width - 1]), terms, watch)?;
        let boxes = Boxes::new(places);
        Ok(Self { width, cells, keys, starts, scales, sorted, boxes, by_id, totals, holes: Vec::new() })
    }

    /// How many rows it was made of.
    pub(super) fn len(&self) -> usize {
        self.cells.len() / self.width
    }

    #[inline]
    fn row(&self, position: usize) -> &[TermId] {
        &self.cells[position * self.width..][..self.width]
    }

    pub(super) fn append_rows(&self, cells: &mut Vec<TermId>) {
        let _ = around::<()>(0..self.len(), &[&self.holes], &mut |span| {
            cells.extend(&self.cells[span.start * self.width..span.end * self.width]);
            ControlFlow::Continue(())
        });
    }

    /// Whether stepping around the holes costs more than making it anew.
    pub(super) fn is_worn(&self) -> bool {
        self.holes.len() > 2 * self.len().isqrt()
    }

    /// Takes out a row, and returns whether it had it.
    pub(super) fn remove(&mut self, row: &[TermId], order: &RangeOrder, terms: &Terms) -> bool {
        let ends = |&column: &usize| {
            [Side::AtLeast, Side::AtMost].map(|side| Limit { column, side, value: row[column], is_comparison: false })
        };
        let region = self.region(order, &row[..order.key_width], order.columns.iter().flat_map(ends), terms);
        let found = region.and_then(|region| {
            let find = &mut |mut span: Range<usize>| {
                span.find(|&position| self.row(position) == row).map_or(ControlFlow::Continue(()), ControlFlow::Break)
            };
            self.each_span(&region, false, find).break_value()
        });
        let Some(position) = found else { return false };
        self.holes.insert(self.holes.partition_point(|&hole| (hole as usize) < position), position as u32);
        true
    }

    /// Where the rows with this key lie within the limits, unless there plainly are none.
    #[inline]
    pub fn region(
        &self,
        order: &RangeOrder,
        key: &[TermId],
        limits: impl Iterator<Item = Limit<TermId>>,
        terms: &Terms,
    ) -> Option<Region<'_>> {
        let mut region =
            Region { rows: self.rows_of(key)?, places: smallvec![ALL_PLACES; self.scales.len()], skipped: smallvec![] };
        if !self.holes.is_empty() {
            region.skipped.push(&self.holes);
        }
        for Limit { column, side, value, is_comparison } in limits {
            if side == Side::Apart {
                let positions = &self.by_id[order.excepted.iter().position(|&own| own == column)?];
                let id = |position: &u32| self.row(*position as usize)[column];
                let rest = &positions[positions.partition_point(|position| id(position) < value)..];
                region.skipped.push(&rest[..rest.partition_point(|position| id(position) == value)]);
            } else {
                let number = order.columns.iter().position(|&own| own == column)?;
                self.scales[number].narrow(&mut region.places[number], side, value, is_comparison, terms);
            }
        }
        if region.places.iter().any(Range::is_empty) {
            return None;
        }
        if let Some(sorted) = &self.sorted {
            let Range { start, end } = region.places[0];
            region.rows = sorted.first_from(&region.rows, start)..sorted.first_from(&region.rows, end);
        }
        (!region.rows.is_empty()).then_some(region)
    }

    #[inline]
    fn rows_of(&self, key: &[TermId]) -> Option<Range<usize>> {
        let mut groups = 0..self.starts.len() - 1;
        while !groups.is_empty() {
            let middle = groups.start.midpoint(groups.end);
            match self.keys[middle * key.len()..][..key.len()].iter().cmp(key) {
                std::cmp::Ordering::Less => groups.start = middle + 1,
                std::cmp::Ordering::Greater => groups.end = middle,
                std::cmp::Ordering::Equal => {
                    return Some(self.starts[middle] as usize..self.starts[middle + 1] as usize);
                }
            }
        }
        None
    }

    /// Calls `found` with each of a region's rows, until it breaks.
    #[inline]
    pub fn each_row<B>(
        &self,
        region: &Region<'_>,
        mut found: impl FnMut(&[TermId]) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        self.each_span(region, false, &mut |mut span| span.try_for_each(|position| found(self.row(position))))
    }

    /// Adds a region's rows to a fold.
    #[inline]
    pub fn fold(&self, region: &Region<'_>, total: &mut Total, terms: &Terms) {
        let _ = self.each_span::<()>(region, true, &mut |span| {
            self.totals.add(span, total, terms);
            ControlFlow::Continue(())
        });
    }

    #[inline]
    fn each_span<B>(
        &self,
        region: &Region<'_>,
        takes_blocks: bool,
        found: &mut impl FnMut(Range<usize>) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        let places = &region.places[usize::from(self.sorted.is_some())..];
        let search = Search { rows: region.rows.clone(), places, takes_blocks };
        if region.skipped.is_empty() {
            self.boxes.search(&search, found)
        } else {
            self.boxes.search(&search, &mut |span| around(span, &region.skipped, found))
        }
    }
}

/// Whether a fold could take a row. Nothing compares with a negated term, though it has a place in the order.
#[inline]
fn is_folded(row: &[TermId], fold: Fold, order: &RangeOrder, terms: &Terms) -> bool {
    let value = terms.get(row[row.len() - 1]);
    let value = if matches!(fold, Fold::Min | Fold::Max) { value.leading() } else { value };
    !value.is_missing() && !order.columns.iter().any(|&column| row[column].is_negated())
}

fn sort_by_place(rows: &mut [u32], places: &[u32], watch: &Watch) -> Result<()> {
    let mut packed: Vec<u64> = rows.iter().map(|&row| u64::from(places[row as usize]) << 32 | u64::from(row)).collect();
    watch.sort_by_key(&mut packed, &|&both| both)?;
    for (row, both) in rows.iter_mut().zip(packed) {
        *row = both as u32;
    }
    Ok(())
}

/// Calls `found` with the parts of `span` that lie between the `skipped` positions.
fn around<B>(
    mut span: Range<usize>,
    skipped: &[&[u32]],
    found: &mut impl FnMut(Range<usize>) -> ControlFlow<B>,
) -> ControlFlow<B> {
    if span.is_empty() {
        return ControlFlow::Continue(());
    }
    let [positions, others @ ..] = skipped else { return found(span) };
    let first = positions.partition_point(|&position| (position as usize) < span.start);
    for position in
        positions[first..].iter().map(|&position| position as usize).take_while(|&position| position < span.end)
    {
        around(span.start..position, others, found)?;
        span.start = position + 1;
    }
    around(span, others, found)
}
