//! Dictionary encoding: from a file's rows to each column's different texts, and a code for each row.

use hashbrown::HashMap;
use rayon::prelude::*;

use super::codes::Codes;
use super::tokens::{FIRST_LONG, Tokens};
use crate::data::frame::{TypedRows, Waves};
use crate::data::read::csv::CsvFile;
use crate::diagnostic::{Code, Error, Result};
use crate::watch::Watch;

const UNSEEN: u32 = u32::MAX;
/// About how many bytes a column takes on its way, however short it is.
pub(super) const ROOM_PER_COLUMN: usize = 1200;
/// The same for a cell of a [`Tokens`].
const ROOM_PER_CELL: usize = 32;
/// The same for one of a column's different cells, besides its text.
const ROOM_PER_TEXT: usize = 100;

/// Some of the long tokens of one run, each with its code in a column.
type Recent = [(u32, u32); 32];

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
    fn code(&mut self, token: u32, run: &Tokens, recent: &mut Recent) -> u32 {
        match self.short.get(token as usize) {
            Some(&UNSEEN) => {
                let code = self.code_of_text(char::from(token as u8).to_string().trim_matches('\0'));
                self.short[token as usize] = code;
                code
            }
            Some(&code) => code,
            None => {
                let known = &mut recent[token as usize % recent.len()];
                if known.0 != token {
                    *known = (token, self.code_of_text(run.long(token)));
                }
                known.1
            }
        }
    }

    fn append(&mut self, run: &Tokens, column: usize, buffer: &mut Vec<u32>) {
        buffer.clear();
        let mut recent = Recent::default();
        buffer.extend(run.column(column).iter().map(|&token| self.code(token, run, &mut recent)));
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
        check_rows(rows)?;
        let growth: usize = dictionaries.iter().map(|dictionary| dictionary.growth(more_rows)).sum();
        let texts: usize = runs.iter().map(room_for_texts).sum();
        file.watch.check_room(growth + texts)?;
        dictionaries.par_iter_mut().enumerate().for_each_init(Vec::new, |buffer, (column, dictionary)| {
            for run in &runs {
                dictionary.append(run, column, buffer);
            }
        });
    }
    Ok((dictionaries, rows))
}

/// The dictionaries of these typed columns.
pub(super) fn encode_typed(read: &TypedRows, columns: &[usize], watch: &Watch) -> Result<Vec<Dictionary>> {
    check_rows(read.outline.rows)?;
    watch.check_room(columns.len() * ROOM_PER_COLUMN)?;
    let encode = |&column: &usize| {
        let mut dictionary = Dictionary::new();
        let mut buffer = Vec::new();
        let mut waves = Waves::in_order(read, column)?;
        while let wave @ [_, ..] = &waves.next_wave()?[..] {
            for piece in wave {
                let tokens = Tokens::of_run(&piece.run, piece.has_times);
                watch.check_room(dictionary.growth(tokens.rows) + room_for_texts(&tokens))?;
                dictionary.append(&tokens, 0, &mut buffer);
            }
        }
        Ok(dictionary)
    };
    columns.par_iter().with_max_len(1).map(encode).collect()
}

fn room_for_texts(run: &Tokens) -> usize {
    run.long_bytes + run.long_cells * ROOM_PER_TEXT
}

fn check_rows(rows: usize) -> Result<()> {
    if u32::try_from(rows).is_err() {
        return Err(Error::new(Code::SIZE_LIMIT, format!("a table may have {} rows at most", u32::MAX)));
    }
    Ok(())
}
