//! Answers as a table: for a data file, or for a program's data frame.

use std::io;

use super::{Answer, AnswerData, Answers};
use crate::data::{Datum, Field, Format, Rows, write_rows};
use crate::term::{Type, Value};

/// One of a question's variables, as a column.
pub(crate) struct AnswerColumn {
    pub source: ColumnSource,
    /// The type that `declare` gives it.
    pub declared: Option<Type>,
}

pub(crate) enum ColumnSource {
    /// The position of a variable that the answers bind.
    Variable(usize),
    /// The name and the value of one that was given.
    Given(String, Value),
}

/// The true answers, or the false ones if only they were asked for, with a column for each variable. One that was
/// given a value has that in each row. A question without variables has its instance under `wff`.
///
/// ```
/// use belfrog::table::Datum;
///
/// let mut kb = belfrog::KnowledgeBase::new();
/// kb.tell("Born(fay, 1970-01-02).")?;
/// let answers = kb.ask_with("Born(?who, ?day)", [("who", "fay")])?;
/// let table = answers.table();
/// assert_eq!(table.names(), ["who", "day"]);
/// assert_eq!(Vec::from_iter(table.column(1)), [Datum::Date(1)]);
/// # Ok::<(), belfrog::Error>(())
/// ```
pub struct AnswerTable<'a> {
    data: &'a AnswerData,
    rows: std::ops::Range<usize>,
}

impl Answers {
    /// The answers as a table of typed cells.
    pub fn table(&self) -> AnswerTable<'_> {
        AnswerTable { data: &self.0, rows: self.wanted().rows }
    }

    /// Writes their [table](Self::table) as CSV, under a header of the variables' names.
    ///
    /// Text that a spreadsheet would take for a formula or a number gets a `'` in front.
    ///
    /// # Errors
    /// Writing fails.
    pub fn write_csv(&self, out: impl io::Write) -> io::Result<()> {
        self.write_as(Format::Csv, out)
    }

    /// Likewise, in any format of data files.
    pub(crate) fn write_as(&self, format: Format, out: impl io::Write) -> io::Result<()> {
        write_rows(&self.table(), format, &self.0.writer, out)
    }
}

impl Answer {
    /// The name and the typed value of each variable, those that were given included.
    pub fn cells(&self) -> impl ExactSizeIterator<Item = (&str, Datum<'_>)> {
        let data = &*self.data;
        data.columns
            .iter()
            .map(move |column| (data.name(column), data.field(self.row, column).into_datum(column.declared)))
    }
}

impl AnswerData {
    fn name<'a>(&'a self, column: &'a AnswerColumn) -> &'a str {
        match &column.source {
            ColumnSource::Variable(position) => &self.variables[*position].0,
            ColumnSource::Given(name, _) => name,
        }
    }

    #[inline]
    fn field<'a>(&'a self, row: usize, column: &'a AnswerColumn) -> Field<'a> {
        match &column.source {
            ColumnSource::Variable(position) => {
                self.terms.get(self.cells[row * self.variables.len() + position]).into()
            }
            ColumnSource::Given(_, value) => value.into(),
        }
    }
}

impl AnswerTable<'_> {
    /// The names of the columns, in the order of the question.
    pub fn names(&self) -> Vec<&str> {
        let names = self.data.columns.iter().map(|column| self.data.name(column));
        if self.data.columns.is_empty() { vec!["wff"] } else { names.collect() }
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.rows.len()
    }

    /// The cells of the column at a position. A number is a number, an ISO date is a date, `""` is missing and any
    /// other term is its text. Under a variable that is declared as `text`, all but a missing cell are text.
    pub fn column(&self, position: usize) -> impl ExactSizeIterator<Item = Datum<'_>> {
        let rows = if position < self.data.columns.len().max(1) { self.rows() } else { 0 };
        (0..rows).map(move |row| self.datum(row, position))
    }

    /// The table in Arrow's arrays. A column of whole numbers is `Int64` and one of dates `Date32`. One of other numbers
    /// is `Decimal128`, or with `floats` `Float64`. Any that no such type holds exactly is `LargeUtf8`.
    ///
    /// # Errors
    /// Arrow refuses the arrays.
    #[cfg(feature = "arrow")]
    pub fn to_arrow(&self, floats: bool) -> Result<arrow_array::RecordBatch, arrow_schema::ArrowError> {
        crate::data::Batches::new(self, floats, &self.data.writer).batch(0..self.rows())
    }
}

impl Rows for AnswerTable<'_> {
    fn names(&self) -> Vec<&str> {
        self.names()
    }

    fn count(&self) -> usize {
        self.rows.len()
    }

    #[inline]
    fn field(&self, row: usize, column: usize) -> Field<'_> {
        let row = self.rows.start + row;
        match self.data.columns.get(column) {
            Some(column) => self.data.field(row, column),
            None => Field::Text(self.data.instance(row).to_string().into()),
        }
    }

    #[inline]
    fn declared(&self, column: usize) -> Option<Type> {
        self.data.columns.get(column)?.declared
    }
}
