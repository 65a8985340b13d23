//! A data file as rows of terms, for `load-facts`.

mod file;
mod numeric_columns;

use std::io::BufRead;
use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;

use self::file::FactFile;
use self::numeric_columns::NumericColumns;
use super::clauses::Clauses;
use super::format::Format;
use super::read::cell_terms::{CellTerms, Collector};
use super::read::csv::{CsvFile, CsvRows, Header};
use super::read::souffle::{self, SouffleFile};
use super::read::{decode, errors};
use crate::diagnostic::{Code, Diagnostic, Error, Result};
use crate::term::spelling::symbol_length;
use crate::term::{BatchSource, FoundTerms, TermId, Terms, TextBatch, TextCache, Value};
use crate::watch::Watch;

/// An argument to take from a file.
#[derive(Clone, Copy)]
pub(crate) enum SelectedColumn<'a> {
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
    pub strays: Vec<StrayTerm>,
    /// Warnings, and a note if a title was passed over.
    pub warnings: Vec<Diagnostic>,
}

/// A word in a column of numbers, at the first row that has it there.
#[derive(Clone, Debug)]
pub(crate) struct StrayTerm {
    pub term: TermId,
    /// The position among the fact's arguments, counted from 0.
    pub argument: usize,
    pub column: Arc<str>,
    pub file: Arc<Path>,
    pub line: usize,
}

impl StrayTerm {
    /// As in `pay.csv:3`.
    pub fn place(&self) -> String {
        errors::place(&self.file, self.line)
    }
}

/// Where in the file one argument of the facts comes from.
#[derive(Clone, Copy)]
enum ArgumentSource {
    RowNumber,
    /// A column whose cells stay as they were typed.
    Text(usize),
    /// A column that may hold numbers.
    Typed(usize),
}

/// A name as a `load-facts` statement writes it. There, no word is a keyword or a number.
pub(crate) fn written(name: &str) -> String {
    let printed = Value::from(name).to_string();
    if symbol_length(&printed) == printed.len() || printed.starts_with('"') {
        printed
    } else {
        format!("\"{printed}\"")
    }
}

/// Reads these columns of a file, or else all of them. The file has a header if columns are named, or a clause says so.
pub(crate) fn read_facts(
    path: &Path,
    columns: Option<&[SelectedColumn<'_>]>,
    clauses: &Clauses,
    terms: &mut Terms,
    watch: &Watch,
) -> Result<Facts> {
    let mut reader = decode::open(path, clauses.encoding, watch)?;
    let may_have_comments = reader.fill_buf().map_err(|error| errors::unreadable(path, &error))?.starts_with(b"#");
    let is_plain = columns.is_none() && *clauses == Clauses::default() && !may_have_comments;
    match Format::to_read(path) {
        Format::Facts if is_plain => {
            let SouffleFile { arity, cells, lines } = souffle::read(path, reader, terms, watch)?;
            let arguments: Vec<_> = (0..arity).map(ArgumentSource::Typed).collect();
            with_numbers(FactFile::Souffle(path, &lines), cells, &arguments, terms, watch)
        }
        Format::Csv | Format::Tsv | Format::Facts => read_csv(path, reader, columns, clauses, terms, watch),
    }
}

fn read_csv(
    path: &Path,
    reader: impl BufRead,
    columns: Option<&[SelectedColumn<'_>]>,
    clauses: &Clauses,
    terms: &mut Terms,
    watch: &Watch,
) -> Result<Facts> {
    let mut names = Vec::new();
    let mut texts = Vec::new();
    for column in columns.unwrap_or_default() {
        if let SelectedColumn::Named { name, as_text } = *column {
            names.push(name);
            if as_text {
                texts.push(name);
            }
        }
    }
    let header = if columns.is_some() { Header::Naming(&names) } else { Header::Absent };
    let file = CsvFile::open(path, reader, header, &texts, clauses, watch)?;
    let arguments = arguments(&file, columns)?;
    let mut cells = intern_cells(&file, &arguments, terms)?;
    number_rows(&mut cells.cells, &arguments)?;
    let mut facts = with_numbers(FactFile::Csv(&file), cells, &arguments, terms, watch)?;
    facts.warnings.splice(..0, file.notes);
    Ok(facts)
}

fn arguments(file: &CsvFile, columns: Option<&[SelectedColumn<'_>]>) -> Result<Vec<ArgumentSource>> {
    let Some(columns) = columns else {
        file.watch.check_room(file.width() * size_of::<ArgumentSource>())?;
        return Ok((0..file.width()).map(ArgumentSource::Typed).collect());
    };
    let argument = |column: &SelectedColumn<'_>| match *column {
        SelectedColumn::RowNumber => Ok(ArgumentSource::RowNumber),
        SelectedColumn::Named { name, as_text: true } => file.column(name).map(ArgumentSource::Text),
        SelectedColumn::Named { name, as_text: false } => file.column(name).map(ArgumentSource::Typed),
    };
    columns.iter().map(argument).collect()
}

/// The cells of these arguments, with a hole for each row number.
fn intern_cells(file: &CsvFile, arguments: &[ArgumentSource], terms: &mut Terms) -> Result<CellTerms> {
    let mut cache = TextCache::new()?;
    let mut collector = Collector::new(&mut cache, terms, &file.watch);
    let mut found = Vec::new();
    for wave in file.waves(TextBatch::ROOM_PER_TEXT) {
        let wave = wave?;
        let batches: Vec<_> = collector.append_and_scan(found, |source| {
            let look_up = |rows| look_up(rows, arguments, source);
            match wave.len() {
                1 => wave.into_iter().map(look_up).collect(),
                _ => wave.into_par_iter().map(look_up).collect(),
            }
        })?;
        found = batches.into_iter().collect::<Result<_>>()?;
    }
    collector.finish(found)
}

fn look_up(mut rows: CsvRows<'_>, arguments: &[ArgumentSource], source: &BatchSource<'_>) -> Result<FoundTerms> {
    let mut batch = source.batch();
    if !rows.visit_plain_rows(|row| push_row(&mut batch, arguments, |column| row[column])) {
        batch = source.batch();
        while let Some(row) = rows.read()? {
            push_row(&mut batch, arguments, |column| row.cell(column));
        }
    }
    Ok(batch.finish())
}

#[inline]
fn push_row<'r>(batch: &mut TextBatch<'_>, arguments: &[ArgumentSource], cell: impl Fn(usize) -> &'r str) {
    for &argument in arguments {
        match argument {
            ArgumentSource::RowNumber => batch.push_id(TermId::HOLE),
            ArgumentSource::Text(column) | ArgumentSource::Typed(column) => batch.push(cell(column)),
        }
    }
}

fn number_rows(cells: &mut [TermId], arguments: &[ArgumentSource]) -> Result<()> {
    let too_many = || Error::new(Code::SIZE_LIMIT, "there are too many rows to number");
    for (position, argument) in arguments.iter().enumerate() {
        if let ArgumentSource::RowNumber = argument {
            for (number, row) in (1..).zip(cells.chunks_exact_mut(arguments.len())) {
                row[position] = TermId::natural(number).ok_or_else(too_many)?;
            }
        }
    }
    Ok(())
}

/// The facts, once each typed argument is read as numbers if it holds them.
fn with_numbers(
    origin: FactFile<'_>,
    CellTerms { cells, numerals }: CellTerms,
    arguments: &[ArgumentSource],
    terms: &mut Terms,
    watch: &Watch,
) -> Result<Facts> {
    let arity = arguments.len();
    let mut facts = Facts { arity, cells, strays: Vec::new(), warnings: Vec::new() };
    if !facts.cells.is_empty() {
        let mut columns = NumericColumns { origin, cells: &mut facts.cells, arity, numerals: &numerals, terms, watch };
        facts.strays = columns.read(arguments, &mut facts.warnings)?;
    }
    Ok(facts)
}
