//! Data files as rows of terms.

use std::io::BufRead;
use std::path::Path;

use rayon::prelude::*;

use super::intern::{Interned, Interner, ROOM_PER_CELL, Seen};
use super::numbers::{Numbers, Origin};
use super::{Clauses, Header, Records, Stray, Table, decode, errors, extension, souffle};
use crate::diagnostic::{Code, Diagnostic, Error, Result};
use crate::term::spelling::symbol_length;
use crate::term::{TermId, Terms, Value};
use crate::watch::Watch;

/// An argument to take from a file.
#[derive(Clone, Copy)]
pub(crate) enum Column<'a> {
    /// `#row`, which counts the loaded rows from 1.
    RowNumber,
    /// `as_text` keeps spellings such as `1.10` and `NA` as symbols.
    Named { name: &'a str, as_text: bool },
}

/// The rows of one file.
pub(crate) struct Facts {
    /// 0 only for a file with no header and no rows.
    pub arity: usize,
    /// Row after row, equal ones included. A missing cell is the symbol `""`.
    pub cells: Vec<TermId>,
    /// The words in columns of numbers, in the order of their lines.
    pub strays: Vec<Stray>,
    /// Warnings, and a note if a title was passed over.
    pub warnings: Vec<Diagnostic>,
}

/// A name as a `load-facts` statement writes it. There, no word is a keyword or a number.
pub(crate) fn written(name: &str) -> String {
    let printed = Value::from(name).to_string();
    match symbol_length(&printed) {
        length if length == printed.len() || printed.starts_with('"') => printed,
        _ => format!("\"{printed}\""),
    }
}

/// Reads these columns of a file, or else all of them. The file has a header if columns are named, or a clause says so.
pub(crate) fn read_facts(
    path: &Path,
    columns: Option<&[Column<'_>]>,
    clauses: &Clauses,
    terms: &mut Terms,
    watch: &Watch,
) -> Result<Facts> {
    let mut reader = decode::open(path, clauses.encoding, watch)?;
    let may_have_comments = reader.fill_buf().map_err(|error| errors::unreadable(path, &error))?.starts_with(b"#");
    if extension::is_verbatim(path) && columns.is_none() && *clauses == Clauses::default() && !may_have_comments {
        let souffle::Rows { arity, interned, gaps } = souffle::read(path, reader, terms, watch)?;
        let numeric: Vec<_> = (0..arity).map(Some).collect();
        return with_numbers(Origin::Stream(path, &gaps), interned, &numeric, terms, watch);
    }
    let names: Vec<_> = (columns.unwrap_or_default().iter())
        .filter_map(|column| if let Column::Named { name, .. } = *column { Some(name) } else { None })
        .collect();
    let header = if columns.is_some() { Header::Naming(&names) } else { Header::Absent };
    let texts: Vec<_> = (columns.unwrap_or_default().iter())
        .filter_map(|column| if let Column::Named { name, as_text: true } = *column { Some(name) } else { None })
        .collect();
    let table = Table::read(path, reader, header, &texts, clauses, watch)?;
    // For each argument, the file's column, and the same if it may hold numbers.
    let (mut positions, mut numeric) = (Vec::new(), Vec::new());
    for column in columns.unwrap_or_default() {
        let (position, as_text) = match *column {
            Column::RowNumber => (None, true),
            Column::Named { name, as_text } => (Some(table.column(name)?), as_text),
        };
        positions.push(position);
        numeric.push(position.filter(|_| !as_text));
    }
    if columns.is_none() {
        watch.check_room(2 * table.width() * size_of::<Option<usize>>())?;
        positions = (0..table.width()).map(Some).collect();
        numeric.clone_from(&positions);
    }
    let mut interned = intern_cells(&table, &positions, terms)?;
    for argument in (0..positions.len()).filter(|&argument| positions[argument].is_none()) {
        for (number, id) in (1..).zip(interned.cells.iter_mut().skip(argument).step_by(positions.len())) {
            *id = TermId::natural(number)
                .ok_or_else(|| Error::new(Code::SIZE_LIMIT, "there are too many rows to number"))?;
        }
    }
    let mut facts = with_numbers(Origin::Table(&table), interned, &numeric, terms, watch)?;
    facts.warnings.splice(..0, table.notes().iter().cloned());
    Ok(facts)
}

/// The cells of these columns, with a 0 where there is `None`.
fn intern_cells(table: &Table, positions: &[Option<usize>], terms: &mut Terms) -> Result<Interned> {
    let mut seen = Seen::new()?;
    let mut interner = Interner::new(&mut seen, terms, &table.watch);
    for wave in table.waves(ROOM_PER_CELL) {
        let read = |mut records: Records<'_>| {
            let mut batch = interner.batch();
            while let Some(record) = records.read()? {
                positions.iter().for_each(|position| batch.push(position.map_or("0", |column| record.cell(column))));
            }
            Ok(batch.finish())
        };
        let wave = wave?;
        let batches: Vec<Result<_>> = match wave.len() {
            1 => wave.into_iter().map(read).collect(),
            _ => wave.into_par_iter().map(read).collect(),
        };
        for batch in batches {
            interner.append(batch?)?;
        }
    }
    Ok(interner.finish())
}

/// The facts, once the arguments for which `numeric` has a column are read as numbers where they hold them.
fn with_numbers(
    origin: Origin<'_>,
    Interned { mut cells, numerals }: Interned,
    numeric: &[Option<usize>],
    terms: &mut Terms,
    watch: &Watch,
) -> Result<Facts> {
    let arity = numeric.len();
    let (mut strays, mut warnings) = (Vec::new(), Vec::new());
    if !cells.is_empty() {
        let mut numbers = Numbers { origin, cells: &mut cells, arity, numerals: &numerals, terms, watch };
        strays = numbers.read(numeric, &mut warnings)?;
    }
    Ok(Facts { arity, cells, strays, warnings })
}
