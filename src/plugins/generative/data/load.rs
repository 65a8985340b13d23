//! From a data file to columns.

use std::path::Path;
use std::sync::Arc;

use hashbrown::{HashMap, HashSet};
use rayon::prelude::*;

use super::super::scan::Weights;
use super::super::scan::bits::{self, Bitmap};
use super::column::{self, Codes, Column};
use super::spelling;
use crate::table::{Notation, Records, Table, is_placeholder};
use crate::{Diagnostic, Error, Number, Result, Severity, Value};

const SECTIONS_PER_THREAD: usize = 4;
/// A cell of one byte is its own token, and an empty one is 0. Longer cells are numbered from here.
const FIRST_LONG: u32 = 128;
const UNSEEN: u32 = u32::MAX;
const NUMBER_HINT: &str = "if that is not meant, save the numbers with a decimal point and no mark for thousands";

/// A file's data.
pub struct Stored {
    pub columns: Vec<(String, Arc<Column>)>,
    pub weights: Arc<Weights>,
    pub weight_column: Option<String>,
    /// The rows whose weight is not 0, unless that is all of them.
    pub weighty: Option<Bitmap>,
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
            &[byte] => u32::from(byte),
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

    fn finish(self, table: &Table, position: usize) -> Result<(Column, Vec<Diagnostic>)> {
        let mut texts = vec![String::new(); self.spellings.len()];
        self.spellings.into_iter().for_each(|(text, code)| texts[code as usize] = text);
        spelling::unify_accents(&mut texts);
        let (notation, warning) =
            table.notation(position, texts.iter().filter(|text| !is_placeholder(text))).map_err(|error| {
                error.with_hint("save the numbers with one kind of decimal mark, and none for thousands")
            })?;
        let mut warnings: Vec<_> = warning.into_iter().map(|warning| warning.with_hint(NUMBER_HINT)).collect();
        if notation == Notation::Printed {
            let unread =
                table.unread_numbers(position, texts.iter().map(|text| &**text).filter(|text| !is_placeholder(text)));
            warnings.extend(
                unread.map(|warning| warning.with_hint("if they are numbers, save nothing else in their column")),
            );
        }
        let value = |text: &str| Ok(notation.number(text)?.map_or_else(|| Value::from(text), Value::Number));
        let mut cells: Vec<_> =
            texts.iter().map(|text| (!is_placeholder(text)).then(|| value(text)).transpose()).collect::<Result<_>>()?;
        let is_numeric = cells.iter().flatten().all(|cell| matches!(cell, Value::Number(_)));
        if !is_numeric && !column::are_yes_no(cells.iter().flatten()) {
            for (cell, text) in cells.iter_mut().zip(&texts).filter(|(_, text)| !text.is_empty()) {
                cell.get_or_insert_with(|| Value::from(text));
            }
        }
        let spelled = cells.iter().flatten().count();
        let column = Column::new(cells, &self.codes);
        if notation != Notation::Printed && column.values.len() < spelled && column.truths.is_none() {
            let mut first = HashMap::new();
            let pair = texts.iter().find_map(|text| Some((first.insert(notation.number(text).ok()??, text)?, text)));
            warnings.extend(pair.map(|(first, second)| {
                let message = format!(
                    "in the column `{}`, `{first}` and `{second}` are read as one number",
                    table.names()[position]
                );
                Diagnostic::new(Severity::Warning, message)
                    .with_hint("to keep such cells apart as text, put a letter in them")
            }));
        }
        let symbols =
            column.values.iter().map(|value| if let Value::Text(text) = value { Some(&**text) } else { None });
        warnings.extend(spelling::look_alikes(symbols).map(|(first, second)| {
            let name = &table.names()[position];
            let message = format!("in the column `{name}`, `{first}` and `{second}` are read as two values");
            Diagnostic::new(Severity::Warning, message).with_hint("if they are one, spell them alike")
        }));
        Ok((column, warnings))
    }
}

/// The drafts of all columns, and the number of rows.
fn read_cells(table: &Table) -> Result<(Vec<Draft>, usize)> {
    let draft = |_| Draft { short: [UNSEEN; _], spellings: HashMap::new(), codes: Codes::Narrow(Vec::new()) };
    let (mut drafts, mut rows): (Vec<_>, _) = ((0..table.width()).map(draft).collect(), 0);
    let mut sections = table.sections();
    loop {
        let wave: Vec<_> = sections.by_ref().take(SECTIONS_PER_THREAD * rayon::current_num_threads()).collect();
        if wave.is_empty() {
            return Ok((drafts, rows));
        }
        let wave: Vec<_> = wave.into_par_iter().map(|records| Section::read(records, table.width())).collect();
        let wave = wave.into_iter().collect::<Result<Vec<_>>>()?;
        rows += wave.iter().map(|section| section.rows).sum::<usize>();
        if u32::try_from(rows).is_err() {
            return Err(Error::limit(format!("a table may have {} rows at most", u32::MAX)));
        }
        drafts.par_iter_mut().enumerate().for_each_init(Vec::new, |codes, (column, draft)| {
            wave.iter().for_each(|section| draft.append(section, column, codes));
        });
    }
}

/// The file and line of a row, counted from 0.
fn place(table: &Table, path: &Path, row: usize) -> String {
    let mut records = table.records();
    let line = (0..=row).map_while(|_| Some(records.read().ok()??.line())).last();
    format!("{}:{}", path.display(), line.unwrap_or(1))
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
        return Err(
            Error::input(format!("{}: {fault}", place(row))).with_hint("a weight counts a row: it is 0 or more")
        );
    }
    let numbers: Vec<_> = numbers.into_iter().flatten().collect();
    let weighty = (numbers[0] == Number::ZERO).then(|| bits::pack(&codes, |&code| code > 0));
    Ok((Weights::new(&numbers, codes.into_iter()), weighty))
}

/// A row that is counted as a datum but seems to be none, and what it looks like.
fn doubtful_row(columns: &[(String, Arc<Column>)], rows: usize) -> Option<(usize, &'static str)> {
    let cell = |column: &'_ Column, row| column.code(row).map(|code| column.values[code].clone());
    let says_total = |(_, column): &(String, Arc<Column>)| {
        let Some(Value::Text(text)) = cell(column, rows - 1) else { return false };
        matches!(&*text.trim_end_matches(':').to_lowercase(), "total" | "totals" | "grand total" | "sum")
            && column.code(rows - 1).is_some_and(|code| column.rows_with(code).len() == 1)
    };
    let is_alone = |row: usize| columns.len() > 1 && columns[1..].iter().all(|(_, column)| column.code(row).is_none());
    let is_footnote = is_alone(rows - 1)
        && matches!(cell(&columns[0].1, rows - 1), Some(Value::Text(text)) if text.contains([' ', ':']))
        && !(0..rows - 1).any(is_alone);
    let headings: Option<Vec<_>> = columns.iter().map(|(name, column)| column.find(&name.into())).collect();
    let repeat = headings.filter(|codes| codes.len() > 1).and_then(|codes| {
        let is_header =
            |&row: &usize| columns.iter().zip(&codes).all(|((_, column), &code)| column.code(row) == Some(code));
        columns[0].1.rows_with(codes[0]).iter().map(|&row| row as usize).find(is_header)
    });
    repeat
        .map(|row| (row, "the header"))
        .or_else(|| columns.iter().any(says_total).then_some((rows - 1, "a total")))
        .or_else(|| is_footnote.then_some((rows - 1, "a footnote")))
}

/// Reads a file with a header, and says what the user should know about it.
pub fn load(table: &Table, weight: Option<&str>) -> Result<(Stored, Vec<Diagnostic>)> {
    let path = table.path();
    let mut names = HashSet::new();
    if let Some(repeated) = table.names().iter().find(|name| !name.is_empty() && !names.insert(*name)) {
        return Err(Error::input(format!(
            "{}: the column name `{repeated}` is repeated in the header",
            path.display()
        ))
        .with_hint("give each column a name of its own"));
    }
    let weight = weight.map(|name| table.column(name)).transpose()?;
    let (drafts, rows) = read_cells(table)?;
    if rows == 0 {
        return Err(Error::input(format!("{} has a header, but no rows", path.display())));
    }
    let finished: Vec<_> = drafts.into_par_iter().enumerate().map(|(at, draft)| draft.finish(table, at)).collect();
    let (mut columns, mut diagnostics) = (Vec::new(), table.notes().to_vec());
    let (mut weights, mut weighty) = (Weights::equal(rows), None);
    for (position, (name, finished)) in table.names().iter().zip(finished).enumerate() {
        let (column, warnings) = finished?;
        if weight == Some(position) {
            (weights, weighty) = weigh(&column, rows, |row| place(table, path, row))?;
        }
        if name.is_empty() {
            let message = format!("{}: column {} has no name, and is left out", path.display(), position + 1);
            diagnostics.push(Diagnostic::new(Severity::Note, message));
        } else {
            diagnostics.extend(warnings);
            columns.push((name.clone(), Arc::new(column)));
        }
    }
    diagnostics.extend(doubtful_row(&columns, rows).map(|(row, likeness)| {
        let message = format!("{}: this row looks like {likeness}, but counts as a datum", place(table, path, row));
        Diagnostic::new(Severity::Warning, message).with_hint("remove it if it is not data")
    }));
    let weight_column = weight.map(|position| table.names()[position].clone());
    Ok((Stored { columns, weights: Arc::new(weights), weight_column, weighty }, diagnostics))
}
