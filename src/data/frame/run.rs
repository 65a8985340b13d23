//! Consecutive cells of one typed column, packed for a thread to take at once.

use crate::data::datum::Timestamp;
use crate::term::{Number, TermId};
use crate::watch::TableEntry;

/// These stand for the next text, the next long number and the next timestamp. None is a number's id.
const TEXT: TermId = TermId::HOLE;
const LONG_NUMBER: TermId = TermId(TermId::HOLE.0 ^ 1);
const TIMESTAMP: TermId = TermId(TermId::HOLE.0 ^ 2);

#[derive(Default)]
pub(in crate::data) struct Run {
    /// An inline number, or the mark of one of the lists below.
    cells: Vec<TermId>,
    text: String,
    text_ends: Vec<usize>,
    long_numbers: Vec<Number>,
    timestamps: Vec<Timestamp>,
    /// For each row, the position of its cell. Without them, the rows have the cells in turn.
    pub codes: Option<Vec<u32>>,
    /// Its bytes in the ledger, where the limit on memory counts one knowledge base.
    pub(super) entry: Option<TableEntry>,
}

/// A cell as a run gives it back. A missing one is empty text.
pub(in crate::data) enum Cell<'a> {
    Inline(TermId),
    LongNumber(&'a Number),
    Text(&'a str),
}

impl Run {
    /// An empty run with room for as much as this one has.
    pub(super) fn successor(&self) -> Self {
        Self {
            cells: Vec::with_capacity(self.cells.len()),
            text: String::with_capacity(self.text.len()),
            text_ends: Vec::with_capacity(self.text_ends.len()),
            long_numbers: Vec::with_capacity(self.long_numbers.len()),
            timestamps: Vec::with_capacity(self.timestamps.len()),
            ..Self::default()
        }
    }

    pub fn rows(&self) -> usize {
        self.codes.as_ref().map_or(self.cells.len(), Vec::len)
    }

    #[inline]
    pub fn cell_count(&self) -> usize {
        self.cells.len()
    }

    #[inline]
    pub fn text_bytes(&self) -> usize {
        self.text.len()
    }

    pub(super) fn bytes(&self) -> usize {
        let long_cells = size_of_val(&self.long_numbers[..]) + size_of_val(&self.timestamps[..]);
        self.rows() * size_of::<TermId>() + self.text.len() + size_of_val(&self.text_ends[..]) + long_cells
    }

    /// Its cells, if all are inline numbers.
    pub fn inline_cells(&self) -> Option<&[TermId]> {
        let are_inline = self.text_ends.is_empty() && self.long_numbers.is_empty() && self.timestamps.is_empty();
        are_inline.then_some(&self.cells)
    }

    /// Visits the cells, whatever the codes say. `has_times` is the column's.
    #[inline]
    pub fn for_each(&self, has_times: bool, mut visit: impl FnMut(Cell<'_>)) {
        let mut text_ends = self.text_ends.iter();
        let mut long_numbers = self.long_numbers.iter();
        let mut timestamps = self.timestamps.iter();
        let mut start = 0;
        let mut written = Vec::new();
        for &cell in &self.cells {
            if cell.is_number() {
                visit(Cell::Inline(cell));
            } else if cell == TEXT
                && let Some(&end) = text_ends.next()
            {
                visit(Cell::Text(&self.text[start..end]));
                start = end;
            } else if cell == LONG_NUMBER
                && let Some(number) = long_numbers.next()
            {
                visit(Cell::LongNumber(number));
            } else if let Some(timestamp) = timestamps.next() {
                written.clear();
                timestamp.push_to(has_times, &mut written);
                visit(Cell::Text(str::from_utf8(&written).unwrap_or_default()));
            }
        }
    }

    pub(super) fn texts(&self) -> impl Iterator<Item = &str> {
        let starts = std::iter::once(&0).chain(&self.text_ends);
        starts.zip(&self.text_ends).map(|(&start, &end)| &self.text[start..end])
    }

    /// Keeps only so many bytes of each text that has them.
    pub(super) fn cut_texts(&mut self, bytes: usize) {
        let mut kept = String::new();
        let mut ends = Vec::with_capacity(self.text_ends.len());
        for text in self.texts() {
            kept.push_str(text.get(..bytes).unwrap_or(text));
            ends.push(kept.len());
        }
        self.text = kept;
        self.text_ends = ends;
    }

    #[inline]
    pub(super) fn push_text(&mut self, text: &str) {
        self.cells.push(TEXT);
        self.text.push_str(text);
        self.text_ends.push(self.text.len());
    }

    #[inline(always)]
    pub(super) fn push_whole(&mut self, whole: i64) {
        match u64::try_from(whole).ok().and_then(TermId::natural) {
            Some(id) => self.cells.push(id),
            None => self.push_number(whole.into()),
        }
    }

    pub(super) fn push_number(&mut self, number: Number) {
        match number.to_decimal().and_then(TermId::inline) {
            Some(id) => self.cells.push(id),
            None => {
                self.cells.push(LONG_NUMBER);
                self.long_numbers.push(number);
            }
        }
    }

    pub(super) fn push_timestamp(&mut self, timestamp: Timestamp) {
        self.cells.push(TIMESTAMP);
        self.timestamps.push(timestamp);
    }
}
