//! A data file as typed columns: the public [`Table`], which `load-data` reads.

mod codes;
mod dictionary;
mod tokens;

use std::path::Path;

use hashbrown::HashSet;
use rayon::prelude::*;

pub use self::codes::Codes;
use self::dictionary::{Dictionary, ROOM_PER_COLUMN};
use super::clauses::Clauses;
use super::column_names::ColumnNames;
use super::column_type::{ColumnSurvey, Meaning};
use super::frame::{Outline, TypedRows};
use super::read::csv::{CsvFile, Header};
use super::read::decode;
use super::read::typed::Request;
use crate::diagnostic::{Code, Diagnostic, Error, Result};
use crate::watch::Watch;

/// A data file with a header, read by the rules of `load-data`.
///
/// ```
/// use belfrog::table::{Clauses, Codes, Meaning, Table};
/// # let folder = tempfile::tempdir().unwrap();
/// # let path = folder.path().join("prices.csv");
/// std::fs::write(&path, "Item;Price\ntea;1,50\ncake;NA\nbun;1,50\n").unwrap();
///
/// let table = Table::open(&path, &Clauses::default())?;
/// let prices = &table.columns[table.position("price")?];
/// assert_eq!(prices.cells[0].meaning, Meaning::Number(belfrog::Number::parse("1.5")?.unwrap()));
/// assert_eq!(prices.cells[1].meaning, Meaning::Missing);
/// assert!(matches!(&prices.codes, Codes::Narrow(codes) if codes == &[0, 1, 0]));
/// # Ok::<(), belfrog::Error>(())
/// ```
pub struct Table {
    /// The columns, in the file's order.
    pub columns: Vec<Column>,
    rows: usize,
    source: Source,
}

enum Source {
    Csv(Box<CsvFile>),
    Typed(Outline),
}

impl Source {
    fn names(&self) -> ColumnNames<'_> {
        match self {
            Self::Csv(file) => file.column_names(),
            Self::Typed(outline) => outline.column_names(),
        }
    }
}

/// One column of a [`Table`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Column {
    /// It is empty where the header gives none. With `no-header`, the names are `c1`, `c2` and so on.
    pub name: String,
    /// Its different cells, in the order of their first rows.
    pub cells: Vec<Cell>,
    /// Which of those each row has.
    pub codes: Codes,
    /// What the user should hear about how its numbers were read.
    pub warnings: Vec<Diagnostic>,
}

/// One of the different cells of a [`Column`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Cell {
    /// As it was typed, without its quotes or the spaces around it.
    pub text: String,
    /// What that stands for.
    pub meaning: Meaning,
}

impl Table {
    /// Reads a file. A command uses [`Invocation::table`](crate::Invocation::table), which keeps to the limits.
    ///
    /// # Errors
    /// The file can't be read, is malformed, repeats a column's name, or can be read in two ways that no clause settles.
    pub fn open(path: &Path, clauses: &Clauses) -> Result<Self> {
        Self::open_watched(path, clauses, &Watch::default())
    }

    pub(crate) fn open_watched(path: &Path, clauses: &Clauses, watch: &Watch) -> Result<Self> {
        let (header, texts) = (Header::Naming(&[]), &|_: ColumnNames<'_>| Vec::new());
        if let Some(rows) = (Request { path, clauses, header, texts, watch }).read()? {
            return Self::of_typed_rows(&rows, watch);
        }
        let file = CsvFile::open(path, decode::open(path, clauses.encoding, watch)?, header, texts, clauses, watch)?;
        check_names(file.column_names(), watch)?;
        let (dictionaries, rows) = dictionary::encode(&file)?;
        Self::of_dictionaries(dictionaries, rows, Source::Csv(Box::new(file)), watch)
    }

    /// A column of lists or the like is left out, since a table has no way to choose its columns.
    pub(crate) fn of_typed_rows(read: &TypedRows, watch: &Watch) -> Result<Self> {
        let mut outline = Outline { names: Vec::new(), ..read.outline.clone() };
        let mut columns = Vec::new();
        for (position, series) in read.columns.iter().enumerate() {
            if let Some(unfit) = series.unfit.as_ref().filter(|_| series.is_of_unfit_type()) {
                let (path, name) = (outline.path.display(), read.outline.column_names().name(position));
                let message = format!("{path}: the column `{name}` has {}, and is left out", unfit.what);
                outline.notes.push(Diagnostic::warning(Code::UNFIT_VALUE, message));
            } else {
                columns.push(position);
                outline.names.extend(read.outline.names.get(position).cloned());
            }
        }
        outline.width = columns.len();
        check_names(outline.column_names(), watch)?;
        let dictionaries = dictionary::encode_typed(read, &columns, watch)?;
        Self::of_dictionaries(dictionaries, outline.rows, Source::Typed(outline), watch)
    }

    fn of_dictionaries(dictionaries: Vec<Dictionary>, rows: usize, source: Source, watch: &Watch) -> Result<Self> {
        let cells: usize = dictionaries.iter().map(Dictionary::len).sum();
        watch.check_room(dictionaries.len() * ROOM_PER_COLUMN + cells * (size_of::<String>() + size_of::<Cell>()))?;
        let typed = |(position, dictionary)| typed_column(&source, position, dictionary, watch.limits.digits);
        let columns: Vec<_> = dictionaries.into_par_iter().enumerate().map(typed).collect();
        Ok(Self { columns: columns.into_iter().collect::<Result<_>>()?, rows, source })
    }

    /// The file's path.
    pub fn path(&self) -> &Path {
        self.source.names().path
    }

    /// The number of rows of data.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// Whether the columns' names come from the file.
    pub fn has_header(&self) -> bool {
        !self.source.names().names.is_empty()
    }

    /// What the user should hear about how the file was read, as that a title was passed over.
    pub fn notes(&self) -> &[Diagnostic] {
        match &self.source {
            Source::Csv(file) => &file.notes,
            Source::Typed(outline) => &outline.notes,
        }
    }

    /// The position of the column with this name, or else of the one that has it in another letter case.
    ///
    /// # Errors
    /// No column has the name, or several do.
    pub fn position(&self, name: &str) -> Result<usize> {
        self.source.names().column(name)
    }

    /// The lines of the file on which these rows start. They count from 0, and must be in rising order. Where a
    /// file has no lines, these are the numbers of the rows from 1.
    ///
    /// # Errors
    /// A limit is reached.
    pub fn lines_of(&self, rows: impl IntoIterator<Item = usize>) -> Result<Vec<usize>> {
        match &self.source {
            Source::Csv(file) => file.lines_of(rows),
            Source::Typed(outline) => Ok(rows.into_iter().map(|row| outline.line(row)).collect()),
        }
    }
}

fn check_names(file: ColumnNames<'_>, watch: &Watch) -> Result<()> {
    watch.check_room(4 * size_of::<&String>() * file.width)?;
    let mut names = HashSet::new();
    for name in file.names {
        if !name.is_empty() && !names.insert(name) {
            let message = format!("{}: the column name `{name}` is repeated in the header", file.path.display());
            return Err(Error::new(Code::COLUMN_NAME, message).with_hint("give each column a name of its own"));
        }
    }
    Ok(())
}

fn typed_column(source: &Source, position: usize, dictionary: Dictionary, digits: usize) -> Result<Column> {
    let (texts, codes) = dictionary.finish();
    let mut warnings = Vec::new();
    let survey = survey(&texts, &codes);
    let column_type = match source {
        Source::Csv(file) => file.column_type(position, &survey, &mut warnings)?,
        Source::Typed(_) => survey.own_type(),
    };
    let mut cells = Vec::with_capacity(texts.len());
    for text in texts {
        cells.push(Cell { meaning: column_type.meaning(&text, digits)?, text });
    }
    Ok(Column { name: source.names().name(position), cells, codes, warnings })
}

fn survey(texts: &[String], codes: &Codes) -> ColumnSurvey {
    let mut kinds = ColumnSurvey::default();
    for text in texts {
        kinds.add(text, 1);
    }
    if !kinds.is_mixed() {
        return kinds;
    }
    let mut rows = vec![0; texts.len()];
    codes.for_each(|code| rows[code] += 1);
    let mut weighed = ColumnSurvey::default();
    for (text, rows) in texts.iter().zip(rows) {
        weighed.add(text, rows);
    }
    weighed
}
