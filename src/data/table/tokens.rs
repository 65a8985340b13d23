//! A run of a file's rows, as a token for each cell. Cells with one token have one text.

use crate::data::frame::{Cell, Run};
use crate::data::read::csv::CsvRows;
use crate::diagnostic::Result;
use crate::term::{Number, TermId};

/// A cell of one byte is its own token, and an empty one is 0. Longer cells are numbered from here.
pub(super) const FIRST_LONG: u32 = 128;
/// A column of categories repeats a few words, so two to this power are remembered.
const REMEMBERED_BITS: u32 = 9;

/// All of a text of 2 to 16 bytes, in a form that is quick to compare: its two ends, which may overlap, and its length.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Word {
    ends: [u64; 2],
    length: u32,
}

impl Word {
    #[inline]
    fn of(bytes: &[u8]) -> Option<Self> {
        let ends = match bytes.len() {
            ..4 => [bytes.first_chunk()?, bytes.last_chunk()?].map(|end| u64::from(u16::from_le_bytes(*end))),
            4..=8 => [bytes.first_chunk()?, bytes.last_chunk()?].map(|end| u64::from(u32::from_le_bytes(*end))),
            9..=16 => [bytes.first_chunk()?, bytes.last_chunk()?].map(|end| u64::from_le_bytes(*end)),
            _ => return None,
        };
        Some(Self { ends, length: bytes.len() as u32 })
    }

    #[inline]
    fn place(self) -> usize {
        let mixed = (self.ends[0] ^ self.ends[1].rotate_left(29)).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        (mixed >> (u64::BITS - REMEMBERED_BITS)) as usize
    }
}

#[derive(Default)]
pub(super) struct Tokens {
    pub rows: usize,
    /// How many cells are long, and their bytes.
    pub long_cells: usize,
    pub long_bytes: usize,
    /// Column after column.
    tokens: Vec<u32>,
    long_text: String,
    /// Where the text of each long token starts, and where the last ends.
    long_bounds: Vec<usize>,
}

/// Some words, each with its token.
type Remembered = [(Word, u32); 1 << REMEMBERED_BITS];

impl Tokens {
    pub fn read(mut rows: CsvRows<'_>, width: usize) -> Result<Self> {
        let mut run = Self { long_bounds: vec![0], ..Self::default() };
        let mut words: Remembered = [Default::default(); _];
        let mut by_row = Vec::new();
        if !rows.visit_plain_rows(|row| by_row.extend(row.iter().map(|cell| run.token(cell, &mut words)))) {
            by_row.clear();
            while let Some(row) = rows.read()? {
                by_row.extend(row.cells().map(|cell| run.token(cell, &mut words)));
            }
        }
        run.rows = by_row.len() / width;
        run.tokens.reserve_exact(by_row.len());
        for column in 0..width {
            run.tokens.extend((0..run.rows).map(|row| by_row[row * width + column]));
        }
        Ok(run)
    }

    /// The tokens of one typed column. A number has the text that it prints as.
    pub fn of_run(cells: &Run, has_times: bool) -> Self {
        let mut run = Self { rows: cells.rows(), long_bounds: vec![0], ..Self::default() };
        let mut words: Remembered = [Default::default(); _];
        let mut numbers = [(TermId::HOLE, 0); 1 << REMEMBERED_BITS];
        let mut tokens = Vec::with_capacity(cells.cell_count());
        let mut printed = Vec::new();
        let mut print = |number: &Number, run: &mut Self, words: &mut Remembered| {
            printed.clear();
            number.push_to(&mut printed);
            run.token(str::from_utf8(&printed).unwrap_or_default(), words)
        };
        cells.for_each(has_times, |cell| {
            tokens.push(match cell {
                Cell::Text(text) => run.token(text, &mut words),
                Cell::LongNumber(number) => print(number, &mut run, &mut words),
                Cell::Inline(id) => {
                    let known = &mut numbers[(id.to_bits() as usize >> 1) % (1 << REMEMBERED_BITS)];
                    if known.0 != id {
                        *known = (id, print(&id.inline_value().unwrap_or_default().into(), &mut run, &mut words));
                    }
                    known.1
                }
            });
        });
        if let Some(codes) = &cells.codes {
            tokens = codes.iter().map(|&code| tokens[code as usize]).collect();
        }
        Self { tokens, ..run }
    }

    #[inline(always)]
    fn token(&mut self, cell: &str, words: &mut Remembered) -> u32 {
        match cell.as_bytes() {
            [] => 0,
            &[byte] if byte != 0 => u32::from(byte),
            bytes => {
                self.long_cells += 1;
                self.long_bytes += bytes.len();
                let Some(word) = Word::of(bytes) else { return self.add_long(cell) };
                let known = &mut words[word.place()];
                if known.0 != word {
                    *known = (word, self.add_long(cell));
                }
                known.1
            }
        }
    }

    fn add_long(&mut self, cell: &str) -> u32 {
        self.long_text.push_str(cell);
        self.long_bounds.push(self.long_text.len());
        FIRST_LONG + self.long_bounds.len() as u32 - 2
    }

    pub fn column(&self, column: usize) -> &[u32] {
        &self.tokens[column * self.rows..][..self.rows]
    }

    pub fn long(&self, token: u32) -> &str {
        let index = (token - FIRST_LONG) as usize;
        &self.long_text[self.long_bounds[index]..self.long_bounds[index + 1]]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_token_has_its_cell_s_text() {
        let mut run = Tokens { long_bounds: vec![0], ..Tokens::default() };
        let mut words: Remembered = [Default::default(); _];
        let mut rng = fastrand::Rng::with_seed(0);
        for _ in 0..50_000 {
            // Texts that differ in one byte, or only in their length.
            let mut cell = "a".repeat(rng.usize(2..20));
            let at = rng.usize(..cell.len());
            cell.replace_range(at..=at, ["a", "b", "\0"][rng.usize(..3)]);
            let token = run.token(&cell, &mut words);
            assert_eq!(run.long(token), cell);
        }
        assert!(run.long_bounds.len() < 35_000, "few words were remembered");
    }
}
