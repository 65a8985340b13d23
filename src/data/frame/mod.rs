//! Columns whose cells have types: from a typed file, or from a program's data frame.
#![cfg_attr(
    not(all(feature = "json", feature = "parquet", feature = "sqlite", feature = "workbook")),
    allow(dead_code, unused_imports, reason = "each reader needs only some of this")
)]

#[cfg(feature = "arrow")]
pub(super) mod arrow;
#[cfg(feature = "arrow")]
pub(super) mod pandas_index;
mod run;
mod series;
mod waves;

use std::path::{Path, PathBuf};

pub(super) use self::run::{Cell, Run};
pub(super) use self::series::{Batches, Chunk, RUN_CELLS, Series, SeriesBuilder};
pub(super) use self::waves::{Piece, Waves};
use super::column_names::ColumnNames;
use super::datum::Datum;
use crate::diagnostic::{Code, Diagnostic, Error, Result};
use crate::watch::Watch;

/// What messages call a frame, in place of a file's name.
pub(crate) const FRAME_NAME: &str = "<frame>";

/// Rows in memory, under the names of their columns. They are read as a typed file's are.
///
/// ```
/// use belfrog::table::{Datum, Frame};
///
/// let names = vec![Datum::Text("pump".into()), Datum::Text("valve".into())];
/// let prices = vec![Datum::Float(12.5), Datum::Missing];
/// let mut kb = belfrog::KnowledgeBase::new();
/// kb.add_frame("Price", Frame::from_columns([("item".into(), names), ("price".into(), prices)]))?;
/// assert_eq!(kb.ask("Price(pump, ?p)")?.to_string(), "Price(pump,12.5)\n");
/// # Ok::<(), belfrog::Error>(())
/// ```
pub struct Frame<'a>(Contents<'a>);

enum Contents<'a> {
    Columns(Vec<(String, Vec<Datum<'a>>)>),
    #[cfg(feature = "arrow")]
    Arrow(Box<dyn arrow_array::RecordBatchReader + Send + 'a>),
}

impl<'a> Frame<'a> {
    /// A frame of these columns, which must be equally long.
    pub fn from_columns(columns: impl IntoIterator<Item = (String, Vec<Datum<'a>>)>) -> Self {
        Self(Contents::Columns(columns.into_iter().collect()))
    }

    /// A frame of Arrow's record batches. A field of a struct is a column with a dotted name.
    #[cfg(feature = "arrow")]
    pub fn from_arrow(batches: impl arrow_array::RecordBatchReader + Send + 'a) -> Self {
        Self(Contents::Arrow(Box::new(batches)))
    }

    pub(crate) fn read(self, watch: &Watch) -> Result<TypedRows> {
        let columns = match self.0 {
            Contents::Columns(columns) => {
                let mut built = Vec::new();
                for (name, cells) in columns {
                    let mut series = SeriesBuilder::new(watch);
                    cells.into_iter().try_for_each(|cell| series.push(cell))?;
                    built.push((name, series.finish()));
                }
                built
            }
            #[cfg(feature = "arrow")]
            Contents::Arrow(batches) => arrow::read_batches(batches, watch)?,
        };
        let rows = columns.first().map_or(0, |(_, series)| series.len());
        if let Some((name, series)) = columns.iter().find(|(_, series)| series.len() != rows) {
            let message = format!("the column `{name}` has {} cells, but the first has {rows}", series.len());
            return Err(Error::new(Code::MALFORMED_ROW, message));
        }
        Ok(TypedRows::new(Path::new(FRAME_NAME), columns, rows))
    }
}

/// The rows of a typed file or a frame, once they are read.
pub(crate) struct TypedRows {
    pub(super) outline: Outline,
    /// One that the load does not want may be empty.
    pub(super) columns: Vec<Series>,
}

/// All that is known of typed rows besides their cells.
#[derive(Clone)]
pub(super) struct Outline {
    pub path: PathBuf,
    /// There are none if a sheet has no header.
    pub names: Vec<String>,
    pub width: usize,
    pub rows: usize,
    /// The line of each row, if the file has lines. Otherwise a row's place is its number from 1.
    pub lines: Vec<usize>,
    pub header_line: Option<usize>,
    /// Whether `c1`, `c2` and so on name the columns too.
    pub are_numbered: bool,
    /// Whether a clause says that a comma in a number's text marks thousands.
    pub has_decimal_point: bool,
    pub notes: Vec<Diagnostic>,
}

impl Outline {
    pub fn column_names(&self) -> ColumnNames<'_> {
        let Self { path, names, width, header_line, are_numbered, .. } = self;
        ColumnNames { path, names, width: *width, header_line: *header_line, are_numbered: *are_numbered }
    }

    pub fn line(&self, row: usize) -> usize {
        self.lines.get(row).copied().unwrap_or(row + 1)
    }

    /// Fails if a column's cells from this row on have a value that no cell can hold.
    fn check_fit(&self, cells: &Series, column: usize, first_row: usize) -> Result<()> {
        let Some(unfit) = &cells.unfit else { return Ok(()) };
        let (path, line) = (self.path.display(), self.line(first_row + unfit.row));
        let name = self.column_names().name(column);
        let message = format!("{path}:{line}: the column `{name}` has {}, which no cell can hold", unfit.what);
        Err(Error::new(Code::UNFIT_VALUE, message).with_hint(unfit.cure))
    }
}

impl TypedRows {
    pub(super) fn new(path: &Path, columns: Vec<(String, Series)>, rows: usize) -> Self {
        let (names, columns): (Vec<_>, Vec<_>) = columns.into_iter().unzip();
        let outline = Outline {
            path: path.to_owned(),
            names,
            width: columns.len(),
            rows,
            lines: Vec::new(),
            header_line: None,
            are_numbered: false,
            has_decimal_point: false,
            notes: Vec::new(),
        };
        Self { outline, columns }
    }
}
