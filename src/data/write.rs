//! Answers as the rows and cells of a data file.

use std::io::{self, Write};
use std::path::Path;

use hashbrown::HashMap;

use super::cell::{is_numeric, is_placeholder};
use super::dialect::SAMPLE_ROWS;
use super::doubts::may_pass_for_units;
use super::guard::{guarded, is_marked_as_text, is_quoted_name};
use super::totals::{Sum, is_total};
use super::{Notation, Survey};
use crate::answers::{Answer, Answers};
use crate::term::{Number, Term, Value};

/// A kind of data file that `into` writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Format {
    Csv,
    Tsv,
    Facts,
}

impl Format {
    /// The extensions that [`Self::of`] knows, for messages.
    pub const EXTENSIONS: &str = ".csv, .tsv, .txt or .facts";

    /// The format that a file's extension stands for, if it is that of a data file.
    pub fn of(path: &Path) -> Option<Self> {
        match path.extension()?.to_ascii_lowercase().to_str()? {
            "csv" | "txt" => Some(Self::Csv),
            "tsv" => Some(Self::Tsv),
            "facts" => Some(Self::Facts),
            _ => None,
        }
    }

    fn separator(self) -> u8 {
        match self {
            Self::Csv => b',',
            Self::Tsv | Self::Facts => b'\t',
        }
    }
}

/// Writes the bindings of the answers that were asked for, under a header of the variables' names unless the format
/// has none. They load again as they are, and it is an error if the format can't hold them so.
pub(crate) fn write_answers(answers: &Answers, format: Format, out: impl Write) -> io::Result<()> {
    let mut writer = io::BufWriter::new(out);
    match format {
        Format::Csv | Format::Tsv => write_quoted(answers, format.separator(), &mut writer)?,
        Format::Facts => write_verbatim(answers, &mut writer)?,
    }
    writer.flush()
}

/// An answer's cells: its bindings, or else its instance. `mark` is applied to all but numbers.
fn cells(answer: &Answer, mark: fn(String) -> String) -> Vec<String> {
    let cell = |value: Term<'_>| match (value.as_number(), value.as_symbol()) {
        (Some(number), _) => number.to_string(),
        (_, Some(text)) => mark(text.to_owned()),
        _ => mark(value.to_string()),
    };
    let cells: Vec<_> = answer.bindings().map(|(_, value)| cell(value)).collect();
    if cells.is_empty() { vec![mark(answer.to_string())] } else { cells }
}

fn write_quoted(answers: &Answers, separator: u8, out: &mut impl Write) -> io::Result<()> {
    let mut names: Vec<_> = answers.variables().map(|name| guarded(name.to_owned())).collect();
    names.extend(names.is_empty().then(|| "wff".to_owned()));
    write_row(out, separator, &names, |column| is_quoted_name(&names[column]))?;
    let has_numbers = |column: usize| {
        let is_number =
            |answer: Answer| answer.bindings().nth(column).is_some_and(|(_, value)| value.as_number().is_some());
        answers.wanted().take(SAMPLE_ROWS).any(is_number)
    };
    let (mut rows, mut sums) = (answers.wanted().enumerate().peekable(), vec![Sum::default(); names.len()]);
    while let Some((row, answer)) = rows.next() {
        let cells = cells(&answer, guarded);
        // Quotes around every cell say that a row is data, where the reader would doubt it.
        let is_doubtful = rows.peek().is_none() && is_total(cells.iter().map(String::as_str), &sums)
            || cells.iter().any(|cell| cell.contains('\n'));
        // In the first row, quotes around the words say so.
        let is_like_units = row == 0 && may_pass_for_units(&cells, has_numbers);
        let is_doubtful_word = |column: usize| is_like_units && !is_numeric(&cells[column]);
        // A cell that repeats its column's name would make the header pass for a row.
        let repeats_name = |column: usize| cells[column] == names[column] && !is_quoted_name(&names[column]);
        write_row(out, separator, &cells, |column| is_doubtful || is_doubtful_word(column) || repeats_name(column))?;
        sums.iter_mut().zip(&cells).for_each(|(sum, cell)| sum.add(cell));
    }
    Ok(())
}

/// Writes one row of CSV whose cells are all text.
pub(crate) fn write_text_row(out: &mut impl Write, cells: impl IntoIterator<Item = String>) -> io::Result<()> {
    let cells: Vec<String> = cells.into_iter().map(guarded).collect();
    write_row(out, b',', &cells, |_| false)
}

/// The csv crate quotes only for its own separator. Spreadsheets also cut at the others, which could lay a formula
/// bare, and they and belfrog trim a cell that has no quotes.
fn write_row(
    out: &mut impl Write,
    separator: u8,
    cells: &[String],
    is_quoted: impl Fn(usize) -> bool,
) -> io::Result<()> {
    for (column, cell) in cells.iter().enumerate() {
        if column > 0 {
            out.write_all(&[separator])?;
        }
        // A row of empty cells would pass for a blank line.
        let is_blank = column == 0 && cells.iter().all(String::is_empty);
        let has_marks = cell.starts_with('\u{feff}')
            || cell.bytes().any(|byte| matches!(byte, b',' | b';' | b'\t' | b'|' | b'"' | b'\r' | b'\n' | 0));
        if is_blank || has_marks || cell.trim().len() < cell.len() || is_marked_as_text(cell) || is_quoted(column) {
            write!(out, "\"{}\"", cell.replace('"', "\"\""))?;
        } else {
            out.write_all(cell.as_bytes())?;
        }
    }
    out.write_all(b"\n")
}

/// Soufflé's format has no header, and no way to mark a cell as text.
fn write_verbatim(answers: &Answers, out: &mut impl Write) -> io::Result<()> {
    let mut is_checked = vec![false; answers.variables().len().max(1)];
    for answer in answers.wanted() {
        let cells = cells(&answer, |text| text);
        for (column, cell) in cells.iter().enumerate() {
            if cell.contains(['\t', '\r', '\n', '\0']) || column == 0 && cell.starts_with('\u{feff}') {
                return Err(unfit(cell, "has a character that needs quotes"));
            }
            if cell.is_empty() && cells.len() == 1 {
                return Err(unfit(cell, "would be an empty line"));
            }
            let may_change =
                !cell.is_empty() && is_placeholder(cell) || is_numeric(cell) && Number::from_printed(cell).is_none();
            if may_change && !std::mem::replace(&mut is_checked[column], true) {
                check_column(answers, column)?;
            }
        }
        writeln!(out, "{}", cells.join("\t"))?;
    }
    Ok(())
}

/// Fails if a symbol in this column of a `.facts` file would load as a number, or as a missing one.
fn check_column(answers: &Answers, column: usize) -> io::Result<()> {
    let (mut counts, mut survey) = (HashMap::<String, usize>::new(), Survey::default());
    answers
        .wanted()
        .for_each(|answer| *counts.entry(cells(&answer, |text| text).swap_remove(column)).or_default() += 1);
    counts.iter().for_each(|(cell, &rows)| survey.add(cell, rows));
    let reading = survey.verbatim_reading();
    let changes = |cell: &&String| {
        reading.is_numeric && !cell.is_empty() && is_placeholder(cell)
            || reading.notation != Notation::Printed && is_numeric(cell) && Number::from_printed(cell).is_none()
    };
    counts.keys().filter(changes).min().map_or(Ok(()), |cell| Err(unfit(cell, "would not load as text among numbers")))
}

fn unfit(cell: &str, why: &str) -> io::Error {
    let message = format!("{} {why}, and a .facts file has no quotes; write a .csv or .tsv file", Value::from(cell));
    io::Error::new(io::ErrorKind::InvalidData, message)
}
