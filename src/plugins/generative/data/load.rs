//! From a data file to columns.

use std::sync::Arc;

use belfrog::table::{Notation, Records, Survey, Table, is_placeholder};
use belfrog::{Code, Diagnostic, Error, Number, Result, Value};
use hashbrown::{HashMap, HashSet};
use rayon::prelude::*;

use super::super::codes;
use super::super::scan::Weights;
use super::super::scan::bits::{self, Bitmap};
use super::column::{self, Codes, Column};
use super::spelling;

/// A cell of one byte is its own token, and an empty one is 0. Longer cells are numbered from here.
const FIRST_LONG: u32 = 128;
const UNSEEN: u32 = u32::MAX;
/// About how many bytes a column takes on its way, however short it is.
const ROOM_PER_COLUMN: usize = 1200;
/// The same for a cell of a [`Section`].
const ROOM_PER_CELL: usize = 32;
/// The same for one of a column's different cells, besides its text: in a [`Draft`], and then as a value.
const ROOM_PER_SPELLING: usize = 100;
const ROOM_PER_VALUE: usize = 150;

/// A file's data.
pub struct Stored {
    pub columns: Vec<(String, Arc<Column>)>,
    pub weights: Arc<Weights>,
    pub weight_column: Option<String>,
    /// The rows whose weight is not 0, unless that is all of them.
    pub weighty: Option<Bitmap>,
}

impl Stored {
    /// About how many bytes its columns take.
    pub fn bytes(&self) -> usize {
        self.columns.iter().map(|(_, column)| column.bytes()).sum()
    }
}

/// A word in a column of numbers, at the first row that has it there.
pub struct Stray {
    pub word: String,
    pub column: Arc<str>,
    pub place: String,
}

/// What a file gives.
pub struct Loaded {
    pub stored: Stored,
    pub strays: Vec<Stray>,
    /// What the user should know about it.
    pub diagnostics: Vec<Diagnostic>,
}

/// A column that has been read.
struct Finished {
    column: Column,
    /// If it is a column of numbers, each word's first row, and the word.
    words: Vec<(usize, String)>,
    warnings: Vec<Diagnostic>,
}

/// A run of rows, as a token for each cell.
#[derive(Default)]
struct Section {
    rows: usize,
    /// Column after column.
    tokens: Vec<u32>,
    long_text: String,
    long_ends: Vec<usize>,
}

impl Section {
    fn add_long(&mut self, cell: &str) -> u32 {
        self.long_text.push_str(cell);
        self.long_ends.push(self.long_text.len());
        FIRST_LONG + self.long_ends.len() as u32 - 2
    }

    fn read(records: Records<'_>, width: usize) -> Result<Self> {
        let mut section = Self { long_ends: vec![0], ..Self::default() };
        let tokens = records.map_cells(|cell| match cell.as_bytes() {
            [] => 0,
            &[byte] if byte != 0 => u32::from(byte),
            _ => section.add_long(cell),
        })?;
        section.rows = tokens.len() / width;
        section.tokens.reserve_exact(tokens.len());
        for column in 0..width {
            section.tokens.extend((0..section.rows).map(|row| tokens[row * width + column]));
        }
        Ok(section)
    }
}

/// A column being read.
struct Draft {
    short: [u32; FIRST_LONG as usize],
    spellings: HashMap<String, u32>,
    codes: Codes,
}

impl Draft {
    fn code(&mut self, text: &str) -> u32 {
        let next = self.spellings.len() as u32;
        *self.spellings.entry_ref(text).or_insert(next)
    }

    fn append(&mut self, section: &Section, column: usize, codes: &mut Vec<u32>) {
        codes.clear();
        codes.extend(section.tokens[column * section.rows..][..section.rows].iter().map(|&token| {
            match self.short.get(token as usize) {
                Some(&UNSEEN) => {
                    self.short[token as usize] = self.code(char::from(token as u8).to_string().trim_matches('\0'));
                    self.short[token as usize]
                }
                Some(&code) => code,
                None => {
                    let at = (token - FIRST_LONG) as usize;
                    self.code(&section.long_text[section.long_ends[at]..section.long_ends[at + 1]])
                }
            }
        }));
        self.codes.extend(codes, self.spellings.len());
    }

    /// The bytes that so many more rows may take at once, besides their new spellings.
    fn growth(&self, rows: usize) -> usize {
        let may_grow = self.spellings.len() + rows > self.spellings.capacity();
        let widening = if matches!(self.codes, Codes::Narrow(_)) && self.spellings.len() > 128 { 4 } else { 1 };
        usize::from(may_grow) * 2 * self.spellings.allocation_size() + widening * self.codes.size()
    }

    /// The bytes that [`Self::finish`] takes.
    fn finishing_room(&self) -> usize {
        self.spellings.keys().map(|text| ROOM_PER_VALUE + text.len()).sum::<usize>() + self.codes.size()
    }

    fn survey(texts: &[String], codes: &Codes) -> Survey {
        let survey = |rows: &dyn Fn(usize) -> usize| {
            let mut survey = Survey::default();
            texts.iter().enumerate().for_each(|(code, text)| survey.add(text, rows(code)));
            survey
        };
        let kinds = survey(&|_| 1);
        if !kinds.is_mixed() {
            return kinds;
        }
        let mut rows = vec![0; texts.len()];
        codes.for_each(|code| rows[code] += 1);
        survey(&|code| rows[code])
    }

    /// The first row of each text among the cells, and that text.
    fn words(cells: &[Option<Value>], codes: &Codes) -> Vec<(usize, String)> {
        let text = |code: usize| if let Some(Value::Text(text)) = &cells[code] { Some(text) } else { None };
        let (mut words, mut row, mut next_new) = (Vec::new(), 0, 0);
        if (0..cells.len()).any(|code| text(code).is_some()) {
            // Codes were given in the order of their first rows.
            codes.for_each(|code| {
                if code == next_new {
                    words.extend(text(code).map(|word| (row, word.clone())));
                    next_new += 1;
                }
                row += 1;
            });
        }
        words
    }

    fn finish(self, table: &Table, position: usize) -> Result<Finished> {
        let mut texts = vec![String::new(); self.spellings.len()];
        self.spellings.into_iter().for_each(|(text, code)| texts[code as usize] = text);
        spelling::unify_accents(&mut texts);
        let reading = table.reading(position, &Self::survey(&texts, &self.codes))?;
        let (notation, mut warnings) = (reading.notation, Vec::from_iter(reading.warning));
        let is_missing = |text: &str| text.is_empty() || reading.has_placeholders && is_placeholder(text);
        let value =
            |text: &str| Result::<_>::Ok(notation.number(text)?.map_or_else(|| Value::from(text), Value::Number));
        let mut cells = Vec::with_capacity(texts.len());
        for text in &texts {
            cells.push((!is_missing(text)).then(|| value(text)).transpose()?);
        }
        if !reading.is_numeric && !column::are_yes_no(cells.iter().flatten()) {
            for (cell, text) in cells.iter_mut().zip(&texts).filter(|(_, text)| !text.is_empty()) {
                cell.get_or_insert_with(|| Value::from(text));
            }
        }
        // `1` and `yes` in one column are two spellings of yes.
        let has_numbers = reading.is_numeric && !column::are_yes_no(cells.iter().flatten());
        let words = if has_numbers { Self::words(&cells, &self.codes) } else { Vec::new() };
        let spelled = cells.iter().flatten().count();
        let column = Column::new(cells, &self.codes);
        if notation != Notation::Printed && column.values.len() < spelled && column.truths.is_none() {
            let mut first = HashMap::new();
            let pair = texts.iter().find_map(|text| Some((first.insert(notation.number(text).ok()??, text)?, text)));
            warnings.extend(pair.map(|(first, second)| {
                let message = format!(
                    "in the column `{}`, `{first}` and `{second}` are read as one number",
                    table.name(position)
                );
                Diagnostic::warning(Code::LOOK_ALIKE_CELLS, message)
                    .with_hint("to keep such cells apart as text, put a letter in them")
            }));
        }
        let symbols =
            column.values.iter().map(|value| if let Value::Text(text) = value { Some(&**text) } else { None });
        warnings.extend(spelling::look_alikes(symbols).map(|(first, second)| {
            let name = table.name(position);
            let message = format!("in the column `{name}`, `{first}` and `{second}` are read as two values");
            Diagnostic::warning(Code::LOOK_ALIKE_CELLS, message).with_hint("if they are one, spell them alike")
        }));
        Ok(Finished { column, words, warnings })
    }
}

/// The drafts of all columns, and the number of rows.
fn read_cells(table: &Table) -> Result<(Vec<Draft>, usize)> {
    table.check_room(table.width() * ROOM_PER_COLUMN)?;
    let draft = |_| Draft { short: [UNSEEN; _], spellings: HashMap::new(), codes: Codes::Narrow(Vec::new()) };
    let (mut drafts, mut rows): (Vec<_>, _) = ((0..table.width()).map(draft).collect(), 0);
    for wave in table.waves(ROOM_PER_CELL) {
        let wave: Vec<_> = wave?.into_par_iter().map(|records| Section::read(records, table.width())).collect();
        let wave = wave.into_iter().collect::<Result<Vec<_>>>()?;
        let more_rows = wave.iter().map(|section| section.rows).sum();
        rows += more_rows;
        if u32::try_from(rows).is_err() {
            return Err(Error::new(Code::SIZE_LIMIT, format!("a table may have {} rows at most", u32::MAX)));
        }
        let spellings =
            wave.iter().map(|section| section.long_text.len() + section.long_ends.len() * ROOM_PER_SPELLING);
        table.check_room(drafts.iter().map(|draft| draft.growth(more_rows)).chain(spellings).sum())?;
        drafts.par_iter_mut().enumerate().for_each_init(Vec::new, |codes, (column, draft)| {
            wave.iter().for_each(|section| draft.append(section, column, codes));
        });
    }
    Ok((drafts, rows))
}

/// The file and line of a row, counted from 0.
fn place(table: &Table, row: usize) -> String {
    format!("{}:{}", table.path().display(), table.lines_of([row]).map_or(1, |lines| lines[0]))
}

fn weigh(column: &Column, rows: usize, place: impl Fn(usize) -> String) -> Result<(Weights, Option<Bitmap>)> {
    let number = |value: &Value| if let Value::Number(number) = value { Some(number.clone()) } else { None };
    let numbers: Vec<_> =
        column.values.iter().map(|value| number(value).filter(|number| *number >= Number::ZERO)).collect();
    let mut codes = Vec::with_capacity(rows);
    for row in 0..rows {
        let fault = match column.code(row) {
            Some(code) if numbers[code].is_some() => {
                codes.push(code);
                continue;
            }
            Some(code) if number(&column.values[code]).is_some() => {
                format!("the weight {} is negative", column.values[code])
            }
            Some(code) => format!("the weight {} is not a number", column.values[code]),
            None => "the weight is missing".to_owned(),
        };
        return Err(Error::new(codes::INVALID_DATUM, format!("{}: {fault}", place(row)))
            .with_hint("a weight counts a row: it is 0 or more"));
    }
    let numbers: Vec<_> = numbers.into_iter().flatten().collect();
    let weighty = (numbers[0] == Number::ZERO).then(|| bits::pack(&codes, |&code| code > 0));
    Ok((Weights::new(&numbers, codes.into_iter()), weighty))
}

/// Gives a place to each word, which comes with its row and its column.
fn placed(table: &Table, mut words: Vec<(usize, String, Arc<str>)>) -> Result<Vec<Stray>> {
    let path = table.path().display().to_string();
    table.check_room(words.len() * (3 * size_of::<Stray>() + 2 * path.len()))?;
    words.sort_by_key(|&(row, ..)| row);
    let lines = table.lines_of(words.iter().map(|&(row, ..)| row))?;
    let stray = |((_, word, column), line)| Stray { word, column, place: format!("{path}:{line}") };
    Ok(words.into_iter().zip(lines).map(stray).collect())
}

/// Reads a table's rows.
pub fn load(table: &Table, weight: Option<&str>) -> Result<Loaded> {
    let path = table.path();
    table.check_room(4 * size_of::<&String>() * table.width())?;
    let mut names = HashSet::new();
    if let Some(repeated) = table.names().iter().find(|name| !name.is_empty() && !names.insert(*name)) {
        return Err(Error::new(
            Code::COLUMN_NAME,
            format!("{}: the column name `{repeated}` is repeated in the header", path.display()),
        )
        .with_hint("give each column a name of its own"));
    }
    let weight = weight.map(|name| table.column(name)).transpose()?;
    let (drafts, rows) = if table.width() == 0 { Default::default() } else { read_cells(table)? };
    if rows == 0 {
        let header = if table.names().is_empty() { "" } else { "a header, but " };
        return Err(Error::new(Code::EMPTY_DATA, format!("{} has {header}no rows", path.display())));
    }
    table.check_room(drafts.iter().map(|draft| ROOM_PER_COLUMN + draft.finishing_room()).sum())?;
    let finished: Vec<_> = drafts.into_par_iter().enumerate().map(|(at, draft)| draft.finish(table, at)).collect();
    let (mut columns, mut diagnostics) = (Vec::new(), table.notes().to_vec());
    let (mut weights, mut weighty, mut strays) = (Weights::equal(rows), None, Vec::new());
    for (position, finished) in finished.into_iter().enumerate() {
        let (name, Finished { column, words, warnings }) = (table.name(position), finished?);
        if weight == Some(position) {
            table
                .check_room(rows * (size_of::<usize>() + size_of::<Number>()) + column.values.len() * ROOM_PER_VALUE)?;
            (weights, weighty) = weigh(&column, rows, |row| place(table, row))?;
        }
        if name.is_empty() {
            let message = format!("{}: column {} has no name, and is left out", path.display(), position + 1);
            diagnostics.push(Diagnostic::note(Code::COLUMN_NAME, message));
        } else {
            diagnostics.extend(warnings);
            let shared: Arc<str> = name.as_str().into();
            strays.extend(words.into_iter().map(|(row, word)| (row, word, Arc::clone(&shared))));
            columns.push((name, Arc::new(column)));
        }
    }
    let weight_column = weight.map(|position| table.name(position));
    let stored = Stored { columns, weights: Arc::new(weights), weight_column, weighty };
    Ok(Loaded { stored, strays: placed(table, strays)?, diagnostics })
}
