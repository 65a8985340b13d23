//! Answers as the rows and cells of a data file.

use std::io::{self, Write};
use std::path::Path;

use super::guard::{guarded, unguarded};
use crate::kb::Answers;
use crate::term::Term;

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

/// Writes the bindings of the answers that were asked for, under a header of the variables' names.
pub(crate) fn write_answers(answers: &Answers, format: Format, out: impl Write) -> io::Result<()> {
    let mut writer = io::BufWriter::new(out);
    let mut write = |cells: Vec<String>| write_row(&mut writer, format.separator(), &cells);
    let is_ground = answers.variables().len() == 0;
    write(if is_ground {
        vec!["wff".to_owned()]
    } else {
        answers.variables().map(|name| guarded(name.to_owned())).collect()
    })?;
    for answer in answers.wanted() {
        write(if is_ground {
            vec![guarded(answer.to_string())]
        } else {
            answer.bindings().map(|(_, value)| cell(value)).collect()
        })?;
    }
    writer.flush()
}

/// Writes one row of CSV whose cells are all text.
pub(crate) fn write_text_row(out: &mut impl Write, cells: impl IntoIterator<Item = String>) -> io::Result<()> {
    let cells: Vec<String> = cells.into_iter().map(guarded).collect();
    write_row(out, b',', &cells)
}

/// The csv crate quotes only for its own separator. Spreadsheets also cut at the others, which could lay a formula
/// bare, and they and belfrog trim a cell that has no quotes.
fn write_row(out: &mut impl Write, separator: u8, cells: &[String]) -> io::Result<()> {
    for (column, cell) in cells.iter().enumerate() {
        if column > 0 {
            out.write_all(&[separator])?;
        }
        // A row of empty cells would pass for a blank line.
        let is_blank = column == 0 && cells.iter().all(String::is_empty);
        let has_marks = cell.contains([',', ';', '\t', '|', '"', '\r', '\n']);
        if is_blank || has_marks || cell.trim().len() < cell.len() || unguarded(cell).is_some() {
            write!(out, "\"{}\"", cell.replace('"', "\"\""))?;
        } else {
            out.write_all(cell.as_bytes())?;
        }
    }
    out.write_all(b"\n")
}

fn cell(value: Term<'_>) -> String {
    match (value.as_number(), value.as_symbol()) {
        (Some(number), _) => number.to_string(),
        (_, Some(text)) => guarded(text.to_owned()),
        _ => guarded(value.to_string()),
    }
}
