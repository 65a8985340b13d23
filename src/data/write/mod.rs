//! Writing rows as a data file, so that they load again as they are.

#[cfg(feature = "arrow")]
pub(crate) mod arrow;
mod blocks;
mod csv;
#[cfg(feature = "json")]
mod json_lines;
#[cfg(feature = "parquet")]
mod parquet;
mod souffle;

use std::borrow::Cow;
use std::io::{self, Write};

pub(crate) use self::blocks::BlockWriter;
pub(crate) use self::csv::write_text_row;
use super::datum::Datum;
use super::format::Format;
use crate::term::{Number, Term, Type, Value};

/// One cell to write.
pub(crate) enum Field<'a> {
    Number(Number),
    /// It must not load as a number or as a missing cell.
    Text(Cow<'a, str>),
}

impl<'a> Field<'a> {
    /// Its typed cell, in a column that may have a declared type.
    #[inline]
    pub fn into_datum(self, declared: Option<Type>) -> Datum<'a> {
        match self {
            Self::Number(number) if declared == Some(Type::Text) => Datum::Text(number.to_string().into()),
            Self::Number(number) => Datum::Number(number),
            Self::Text(text) => Datum::of_text(text, declared),
        }
    }

    fn into_text(self) -> Cow<'a, str> {
        match self {
            Self::Number(number) => number.to_string().into(),
            Self::Text(text) => text,
        }
    }
}

impl<'a> From<Term<'a>> for Field<'a> {
    #[inline]
    fn from(term: Term<'a>) -> Self {
        if let Some(text) = term.as_symbol() {
            return Self::Text(text.into());
        }
        match term.as_number() {
            Some(number) => Self::Number(number),
            None => Self::Text(term.to_string().into()),
        }
    }
}

impl<'a> From<&'a Value> for Field<'a> {
    fn from(value: &'a Value) -> Self {
        match value {
            Value::Number(number) => Self::Number(number.clone()),
            Value::Text(text) => Number::from_printed(text).map_or(Self::Text(text.into()), Self::Number),
            compound => Self::Text(compound.to_string().into()),
        }
    }
}

/// Rows to write, each of which has a field for each name.
pub(crate) trait Rows: Sync {
    fn names(&self) -> Vec<&str>;

    fn count(&self) -> usize;

    fn field(&self, row: usize, column: usize) -> Field<'_>;

    /// The type that `declare` gives a column.
    fn declared(&self, _column: usize) -> Option<Type> {
        None
    }

    /// A field with its type, for the formats that have types.
    #[inline]
    fn datum(&self, row: usize, column: usize) -> Datum<'_> {
        self.field(row, column).into_datum(self.declared(column))
    }
}

/// Writes the rows, under a header unless the format has none.
/// It is an error if the format can't hold them so that they load again as they are.
pub(crate) fn write_rows(
    rows: &impl Rows,
    format: Format,
    writer: &BlockWriter,
    mut out: impl Write,
) -> io::Result<()> {
    match format {
        Format::Csv | Format::Tsv => csv::write(rows, format.separator(), writer, &mut out)?,
        Format::Facts => souffle::write(rows, writer, &mut out)?,
        #[cfg(feature = "json")]
        Format::JsonLines => json_lines::write(rows, writer, &mut out)?,
        #[cfg(feature = "parquet")]
        Format::Parquet => parquet::write(rows, writer, &mut out)?,
    }
    out.flush()
}
