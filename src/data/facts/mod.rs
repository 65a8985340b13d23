//! A data file as rows of terms, for `load-facts`.

mod date_columns;
mod file;
mod loaded;
mod numeric_columns;
mod selection;
mod stated_numbers;
mod typed_cells;

use std::io::BufRead;
use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;

use self::date_columns::Found;
use self::file::FactFile;
use self::loaded::{Distinct, Loaded};
use self::selection::Argument;
pub(crate) use self::selection::{Declared, Reading, SelectedColumn, Selection};
use super::clauses::Clauses;
use super::column_names::ColumnNames;
use super::format::Format;
use super::frame::TypedRows;
use super::read::cell_terms::{CellTerms, Collector};
use super::read::csv::{CsvFile, CsvRows, Header};
use super::read::souffle::{self, SouffleFile};
use super::read::typed::Request;
use super::read::{decode, errors};
use crate::diagnostic::{Code, Diagnostic, Error, Result};
use crate::term::spelling::symbol_length;
use crate::term::{BatchSource, FoundTerms, TermId, Terms, TextBatch, TextCache, Type, Value};
use crate::watch::Watch;

/// The rows of one file.
#[derive(Default)]
pub(crate) struct Facts {
    /// 0 only for a file with no header and no rows.
    pub arity: usize,
    /// Row after row, equal ones included. A missing cell is the symbol `""`.
    pub cells: Vec<TermId>,
    /// The header's name for each argument that is a column of the file, if there is a header.
    pub names: Vec<String>,
    /// The words in columns of numbers or of dates, in the order of their lines.
    pub strays: Vec<StrayTerm>,
    pub text_dates: Vec<TextDates>,
    /// Warnings, and a note if a title was passed over.
    pub warnings: Vec<Diagnostic>,
}

/// A word in a column of numbers or of dates, at the first row that has it there.
#[derive(Clone, Debug)]
pub(crate) struct StrayTerm {
    pub term: TermId,
    pub among: Type,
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

/// The dates of a column that stays text, in a spelling that text does not order.
pub(crate) struct TextDates {
    pub terms: Vec<TermId>,
    pub argument: usize,
    pub column: Arc<str>,
    /// How to load them as dates.
    pub cure: Arc<str>,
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

/// Where rows come from.
#[derive(Clone, Copy)]
pub(crate) enum Origin<'a> {
    File(&'a Path, &'a Clauses),
    Frame(&'a TypedRows),
}

impl Origin<'_> {
    /// What messages call it.
    pub fn name(&self) -> &Path {
        match self {
            Self::File(path, _) => path,
            Self::Frame(rows) => &rows.outline.path,
        }
    }
}

/// Reads these columns, or else all of them. Delimited text has a header if columns are named, or a clause says so.
pub(crate) fn read_facts(
    origin: Origin<'_>,
    selection: &Selection<'_>,
    terms: &mut Terms,
    watch: &Watch,
) -> Result<Facts> {
    let (path, clauses) = match origin {
        Origin::File(path, clauses) => (path, clauses),
        Origin::Frame(rows) => return of_typed_rows(rows, selection, terms, watch),
    };
    let listed: Option<Vec<_>> =
        selection.columns.map(|columns| columns.iter().filter_map(SelectedColumn::name).collect());
    let declared: Vec<_> =
        selection.declared.iter().map(|own| own.iter().map(|column| column.name).collect()).collect();
    let header = listed.as_deref().map_or(Header::IfNaming(&declared), Header::Naming);
    let texts = &|names: ColumnNames<'_>| {
        let arguments = selection.arguments(names, watch).unwrap_or_default().into_iter();
        arguments.filter(|own| own.reading == Some(Reading::Text)).filter_map(|own| own.column).collect()
    };
    if let Some(rows) = (Request { path, clauses, header, texts, watch }).read()? {
        return of_typed_rows(&rows, selection, terms, watch);
    }
    let mut reader = decode::open(path, clauses.encoding, watch)?;
    let may_have_comments = reader.fill_buf().map_err(|error| errors::unreadable(path, &error))?.starts_with(b"#");
    let is_plain = selection.columns.is_none() && *clauses == Clauses::default() && !may_have_comments;
    if is_plain && Format::to_read(path) == Format::Facts {
        let SouffleFile { arity, cells, lines } = souffle::read(path, reader, terms, watch)?;
        let arguments = selection.all(arity);
        return with_types(FactFile::Souffle(path, &lines), cells, &arguments, selection.finds_dates, terms, watch);
    }
    let file = CsvFile::open(path, reader, header, texts, clauses, watch)?;
    let arguments = selection.arguments(file.column_names(), watch)?;
    let cells = intern_cells(&file, &arguments, terms)?;
    with_types(FactFile::Csv(&file), cells, &arguments, selection.finds_dates, terms, watch)
}

fn of_typed_rows(rows: &TypedRows, selection: &Selection<'_>, terms: &mut Terms, watch: &Watch) -> Result<Facts> {
    let arguments = selection.arguments(rows.outline.column_names(), watch)?;
    let cells = typed_cells::intern(rows, &arguments, terms, watch)?;
    with_types(FactFile::Typed(&rows.outline), cells, &arguments, selection.finds_dates, terms, watch)
}

/// The cells of these arguments, with a hole for each row number.
fn intern_cells(file: &CsvFile, arguments: &[Argument<'_>], terms: &mut Terms) -> Result<CellTerms> {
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

fn look_up(mut rows: CsvRows<'_>, arguments: &[Argument<'_>], source: &BatchSource<'_>) -> Result<FoundTerms> {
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
fn push_row<'r>(batch: &mut TextBatch<'_>, arguments: &[Argument<'_>], cell: impl Fn(usize) -> &'r str) {
    for argument in arguments {
        match argument.column {
            None => batch.push_id(TermId::HOLE),
            Some(column) => batch.push(cell(column)),
        }
    }
}

fn number_rows(cells: &mut [TermId], arguments: &[Argument<'_>]) -> Result<()> {
    let too_many = || Error::new(Code::SIZE_LIMIT, "there are too many rows to number");
    for (position, argument) in arguments.iter().enumerate() {
        if argument.column.is_none() {
            for (number, row) in (1..).zip(cells.chunks_exact_mut(arguments.len())) {
                row[position] = TermId::natural(number).ok_or_else(too_many)?;
            }
        }
    }
    Ok(())
}

/// The facts, once each argument is read as its type, or else as dates or numbers if it holds them.
fn with_types(
    origin: FactFile<'_>,
    CellTerms { mut cells, numerals }: CellTerms,
    arguments: &[Argument<'_>],
    finds_dates: bool,
    terms: &mut Terms,
    watch: &Watch,
) -> Result<Facts> {
    let arity = arguments.len();
    let names = arguments.iter().filter_map(|argument| origin.names().get(argument.column?).cloned()).collect();
    let mut facts = Facts { arity, names, warnings: origin.notes().to_vec(), ..Facts::default() };
    number_rows(&mut cells, arguments)?;
    if cells.is_empty() {
        return Ok(facts);
    }
    let file: Arc<Path> = origin.path().into();
    let mut loaded = Loaded { origin, cells: &mut cells, arity, numerals: &numerals, terms, watch };
    for (&argument, counts) in arguments.iter().zip(loaded.counts()) {
        match (argument.column, argument.reading) {
            (None, _) | (_, Some(Reading::Text)) => {}
            (Some(column), Some(Reading::Number)) => {
                loaded.read_stated_numbers(argument, column, &mut facts.warnings)?
            }
            (Some(column), Some(Reading::Date(pattern))) => loaded.read_stated_dates(argument, column, pattern)?,
            (Some(column), None) => {
                let found = loaded.find_dates(argument, column, finds_dates, &mut facts.warnings)?;
                let among_numbers = match found {
                    Found::Dates(_) => Vec::new(),
                    _ => loaded.find_numbers(argument.position, column, counts, &mut facts.warnings)?,
                };
                let (among, words) = match found {
                    Found::Dates(words) => (Type::Date, words),
                    Found::Text(dates, words) if among_numbers.is_empty() => {
                        facts.text_dates.extend(dates);
                        (Type::Date, words)
                    }
                    _ => (Type::Number, among_numbers),
                };
                watch.check_memory(2 * (facts.strays.len() + words.len()) * size_of::<StrayTerm>())?;
                let name: Arc<str> = loaded.origin.name(column).into();
                // Each has its row in place of its line, until the end.
                facts.strays.extend(words.into_iter().map(|Distinct { id, first_row, .. }| StrayTerm {
                    term: id,
                    among,
                    argument: argument.position,
                    column: Arc::clone(&name),
                    file: Arc::clone(&file),
                    line: first_row,
                }));
            }
        }
        loaded.check_declared(argument)?;
    }
    facts.strays.sort_unstable_by_key(|stray| (stray.line, stray.argument));
    let lines = loaded.origin.lines_of(facts.strays.iter().map(|stray| stray.line))?;
    for (stray, line) in facts.strays.iter_mut().zip(lines) {
        stray.line = line;
    }
    Ok(Facts { cells, ..facts })
}
