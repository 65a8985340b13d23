//! From a data file's typed table to the columns and weights that the plugin counts over.

use std::sync::Arc;

use belfrog::table::{self, Codes, Meaning, Table};
use belfrog::{Code, Diagnostic, Error, Invocation, Number, Result, Value};
use hashbrown::HashMap;
use rayon::prelude::*;

use super::super::codes;
use super::super::scan::Weights;
use super::super::scan::bits::{self, Bitmap};
use super::column::{self, Column};
use super::near_spellings;

/// About how many bytes one of a column's different cells takes as a value, besides its text.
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

/// A column with its values in order.
struct Converted {
    name: String,
    column: Column,
    /// If it is a column of numbers, each word's first row, and the word.
    words: Vec<(usize, String)>,
    warnings: Vec<Diagnostic>,
}

/// A word among numbers, before its line is known.
struct Word {
    row: usize,
    text: String,
    column: Arc<str>,
}

/// The bytes that [`convert`] takes.
fn room_to_convert(column: &table::Column) -> usize {
    column.cells.iter().map(|cell| ROOM_PER_VALUE + cell.text.len()).sum::<usize>() + column.codes.size()
}

fn convert(table::Column { name, cells, codes, mut warnings, .. }: table::Column) -> Converted {
    let (mut texts, meanings): (Vec<_>, Vec<_>) = cells.into_iter().map(|cell| (cell.text, cell.meaning)).unzip();
    near_spellings::unify_accents(&mut texts);
    let value = |(text, meaning): (&String, &Meaning)| match meaning {
        Meaning::Missing | Meaning::Placeholder => None,
        Meaning::Number(number) => Some(Value::Number(number.clone())),
        _ => Some(Value::from(text)),
    };
    let mut values: Vec<_> = texts.iter().zip(&meanings).map(value).collect();
    let mut words = Vec::new();
    // In a yes/no column `NA` is missing, and `1` and `yes` are two spellings of yes.
    if !column::are_yes_no(values.iter().flatten()) {
        for (code, meaning) in meanings.iter().enumerate() {
            if let Meaning::Placeholder = meaning {
                values[code] = Some(Value::from(&texts[code]));
            }
        }
        words = stray_words(&texts, &meanings, &codes);
    }
    let spelled = values.iter().flatten().count();
    let column = Column::new(values, &codes);
    if column.values.len() < spelled
        && column.truths.is_none()
        && let Some((first, second)) = spellings_of_one_number(&texts, &meanings)
    {
        let message = format!("in the column `{name}`, `{first}` and `{second}` are read as one number");
        let hint = "to keep such cells apart as text, put a letter in them";
        warnings.push(Diagnostic::warning(Code::LOOK_ALIKE_CELLS, message).with_hint(hint));
    }
    let symbols = column.values.iter().map(|value| if let Value::Text(text) = value { Some(&**text) } else { None });
    if let Some((first, second)) = near_spellings::look_alikes(symbols) {
        let message = format!("in the column `{name}`, `{first}` and `{second}` are read as two values");
        let hint = "if they are one, spell them alike";
        warnings.push(Diagnostic::warning(Code::LOOK_ALIKE_CELLS, message).with_hint(hint));
    }
    Converted { name, column, words, warnings }
}

/// The first row of each word among numbers, and that word.
fn stray_words(texts: &[String], meanings: &[Meaning], codes: &Codes) -> Vec<(usize, String)> {
    let mut words = Vec::new();
    if !meanings.contains(&Meaning::Stray) {
        return words;
    }
    let mut row = 0;
    // Codes are in the order of their first rows.
    let mut next_new = 0;
    codes.for_each(|code| {
        if code == next_new {
            if let Meaning::Stray = meanings[code] {
                words.push((row, texts[code].clone()));
            }
            next_new += 1;
        }
        row += 1;
    });
    words
}

fn spellings_of_one_number<'t>(texts: &'t [String], meanings: &[Meaning]) -> Option<(&'t str, &'t str)> {
    let mut spellings = HashMap::new();
    for (text, meaning) in texts.iter().zip(meanings) {
        if let Meaning::Number(number) = meaning
            && let Some(first) = spellings.insert(number, text)
        {
            return Some((first, text));
        }
    }
    None
}

fn weigh(column: &Column, table: &Table) -> Result<(Weights, Option<Bitmap>)> {
    let weight = |value: &Value| match value {
        Value::Number(number) if *number >= Number::ZERO => Some(number.clone()),
        _ => None,
    };
    let weights: Vec<_> = column.values.iter().map(weight).collect();
    let mut codes = Vec::with_capacity(table.rows());
    for row in 0..table.rows() {
        match column.code(row) {
            Some(code) if weights[code].is_some() => codes.push(code),
            code => return Err(bad_weight(code.map(|code| &column.values[code]), row, table)),
        }
    }
    let weights: Vec<_> = weights.into_iter().flatten().collect();
    let weighty = (weights[0] == Number::ZERO).then(|| bits::pack(&codes, |&code| code > 0));
    Ok((Weights::new(&weights, codes.into_iter()), weighty))
}

fn bad_weight(cell: Option<&Value>, row: usize, table: &Table) -> Error {
    let fault = match cell {
        Some(number @ Value::Number(_)) => format!("the weight {number} is negative"),
        Some(other) => format!("the weight {other} is not a number"),
        None => "the weight is missing".to_owned(),
    };
    let line = table.lines_of([row]).map_or(1, |lines| lines[0]);
    Error::new(codes::INVALID_DATUM, format!("{}:{line}: {fault}", table.path().display()))
        .with_hint("a weight counts a row: it is 0 or more")
}

/// Gives each word its place in the file.
fn placed(mut words: Vec<Word>, table: &Table, invocation: &Invocation<'_>) -> Result<Vec<Stray>> {
    let path = table.path().display().to_string();
    invocation.check_memory(words.len() * (3 * size_of::<Stray>() + 2 * path.len()))?;
    words.sort_by_key(|word| word.row);
    let lines = table.lines_of(words.iter().map(|word| word.row))?;
    let stray = |(Word { text, column, .. }, line)| Stray { word: text, column, place: format!("{path}:{line}") };
    Ok(words.into_iter().zip(lines).map(stray).collect())
}

/// `weight` names the column that counts the rows.
pub fn load(mut table: Table, weight: Option<&str>, invocation: &Invocation<'_>) -> Result<Loaded> {
    let path = table.path().display().to_string();
    let weight = weight.map(|name| table.position(name)).transpose()?;
    let rows = table.rows();
    if rows == 0 {
        let header = if table.has_header() { "a header, but " } else { "" };
        return Err(Error::new(Code::EMPTY_DATA, format!("{path} has {header}no rows")));
    }
    invocation.check_memory(table.columns.iter().map(room_to_convert).sum())?;
    let converted: Vec<_> = std::mem::take(&mut table.columns).into_par_iter().map(convert).collect();
    let mut stored =
        Stored { columns: Vec::new(), weights: Arc::new(Weights::equal(rows)), weight_column: None, weighty: None };
    let mut diagnostics = table.notes().to_vec();
    let mut strays = Vec::new();
    for (position, Converted { name, column, words, warnings }) in converted.into_iter().enumerate() {
        if weight == Some(position) {
            let row_bytes = size_of::<usize>() + size_of::<Number>();
            invocation.check_memory(rows * row_bytes + column.values.len() * ROOM_PER_VALUE)?;
            let (weights, weighty) = weigh(&column, &table)?;
            stored.weights = Arc::new(weights);
            stored.weighty = weighty;
            stored.weight_column = Some(name.clone());
        }
        if name.is_empty() {
            let message = format!("{path}: column {} has no name, and is left out", position + 1);
            diagnostics.push(Diagnostic::note(Code::COLUMN_NAME, message));
            continue;
        }
        diagnostics.extend(warnings);
        let shared: Arc<str> = name.as_str().into();
        strays.extend(words.into_iter().map(|(row, text)| Word { row, text, column: Arc::clone(&shared) }));
        stored.columns.push((name, Arc::new(column)));
    }
    Ok(Loaded { stored, strays: placed(strays, &table, invocation)?, diagnostics })
}
