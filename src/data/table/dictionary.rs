//! Dictionary encoding: from a file's rows to each column's different texts, and a code for each row.

use hashbrown::HashMap;
use rayon::prelude::*;

use super::codes::Codes;
use crate::data::read::csv::{CsvFile, CsvRows};
use crate::diagnostic::{Code, Error, Result};

/// A cell of one byte is its own token, and an empty one is 0. Longer cells are numbered from here.
const FIRST_LONG: u32 = 128;
const UNSEEN: u32 = u32::MAX;
/// About how many bytes a column takes on its way, however short it is.
pub(super) const ROOM_PER_COLUMN: usize = 1200;
/// The same for a cell of a [`Tokens`].
const ROOM_PER_CELL: usize = 32;
/// The same for one of a column's different cells, besides its text.
const ROOM_PER_TEXT: usize = 100;

/// A run of rows, as a token for each cell.
struct Tokens {
    rows: usize,
    /// Column after column.
    tokens: Vec<u32>,
    long_text: String,
    /// Where each long cell starts, and where the last ends.
    long_bounds: Vec<usize>,
}

impl Tokens {
    fn read(mut rows: CsvRows<'_>, width: usize) -> Result<Self> {
        let mut run = Self { rows: 0, tokens: Vec::new(), long_text: String::new(), long_bounds: vec![0] };
        let mut by_row = Vec::new();
        if !rows.visit_plain_rows(|row| by_row.extend(row.iter().map(|cell| run.token(cell)))) {
            by_row.clear();
            while let Some(row) = rows.read()? {
                by_row.extend(row.cells().map(|cell| run.token(cell)));
            }
        }
        run.rows = by_row.len() / width;
        run.tokens.reserve_exact(by_row.len());
        for column in 0..width {
            run.tokens.extend((0..run.rows).map(|row| by_row[row * width + column]));
        }
        Ok(run)
    }

    #[inline]
    fn token(&mut self, cell: &str) -> u32 {
        match cell.as_bytes() {
            [] => 0,
            &[byte] if byte != 0 => u32::from(byte),
            _ => self.add_long(cell),
        }
    }

    fn add_long(&mut self, cell: &str) -> u32 {
        self.long_text.push_str(cell);
        self.long_bounds.push(self.long_text.len());
        FIRST_LONG + self.long_bounds.len() as u32 - 2
    }

    fn long(&self, token: u32) -> &str {
        let index = (token - FIRST_LONG) as usize;
        &self.long_text[self.long_bounds[index]..self.long_bounds[index + 1]]
    }

    /// The bytes that its cells take in dictionaries, if all are new.
    fn room(&self) -> usize {
        self.long_text.len() + self.long_bounds.len() * ROOM_PER_TEXT
    }
}

/// One column. Codes are given in the order of their first rows.
pub(super) struct Dictionary {
    /// The code of each short token.
    short: [u32; FIRST_LONG as usize],
    texts: HashMap<String, u32>,
    codes: Codes,
}

impl Dictionary {
    fn new() -> Self {
        Self { short: [UNSEEN; _], texts: HashMap::new(), codes: Codes::Narrow(Vec::new()) }
    }

    fn code_of_text(&mut self, text: &str) -> u32 {
        let next = self.texts.len() as u32;
        *self.texts.entry_ref(text).or_insert(next)
    }

    #[inline]
    fn code(&mut self, token: u32, run: &Tokens) -> u32 {
        match self.short.get(token as usize) {
            Some(&UNSEEN) => {
                let code = self.code_of_text(char::from(token as u8).to_string().trim_matches('\0'));
                self.short[token as usize] = code;
                code
            }
            Some(&code) => code,
            None => self.code_of_text(run.long(token)),
        }
    }

    fn append(&mut self, run: &Tokens, column: usize, buffer: &mut Vec<u32>) {
        buffer.clear();
        buffer.extend(run.tokens[column * run.rows..][..run.rows].iter().map(|&token| self.code(token, run)));
        self.codes.extend(buffer, self.texts.len());
    }

    /// The bytes that so many more rows may take at once, besides their new texts.
    fn growth(&self, rows: usize) -> usize {
        let may_grow = self.texts.len() + rows > self.texts.capacity();
        let widening = if matches!(self.codes, Codes::Narrow(_)) && self.texts.len() > 128 { 4 } else { 1 };
        usize::from(may_grow) * 2 * self.texts.allocation_size() + widening * self.codes.size()
    }

    /// How many different cells there are.
    pub fn len(&self) -> usize {
        self.texts.len()
    }

    /// The text of each code, and the code of each row.
    pub fn finish(self) -> (Vec<String>, Codes) {
        let mut texts = vec![String::new(); self.texts.len()];
        for (text, code) in self.texts {
            texts[code as usize] = text;
        }
        (texts, self.codes)
    }
}

/// The dictionaries of all columns, and the number of rows.
pub(super) fn encode(file: &CsvFile) -> Result<(Vec<Dictionary>, usize)> {
    let width = file.width();
    if width == 0 {
        return Ok((Vec::new(), 0));
    }
    file.watch.check_room(width * ROOM_PER_COLUMN)?;
    let mut dictionaries: Vec<_> = (0..width).map(|_| Dictionary::new()).collect();
    let mut rows = 0;
    for wave in file.waves(ROOM_PER_CELL) {
        // All are read before any error is taken, so that it is the first in the file.
        let runs: Vec<_> = wave?.into_par_iter().map(|rows| Tokens::read(rows, width)).collect();
        let runs = runs.into_iter().collect::<Result<Vec<_>>>()?;
        let more_rows = runs.iter().map(|run| run.rows).sum();
        rows += more_rows;
        if u32::try_from(rows).is_err() {
            return Err(Error::new(Code::SIZE_LIMIT, format!("a table may have {} rows at most", u32::MAX)));
        }
        let growth: usize = dictionaries.iter().map(|dictionary| dictionary.growth(more_rows)).sum();
        file.watch.check_room(growth + runs.iter().map(Tokens::room).sum::<usize>())?;
        dictionaries.par_iter_mut().enumerate().for_each_init(Vec::new, |buffer, (column, dictionary)| {
            for run in &runs {
                dictionary.append(run, column, buffer);
            }
        });
    }
    Ok((dictionaries, rows))
}
