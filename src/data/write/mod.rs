//! Writing rows as a data file, so that they load again as they are.

mod blocks;
mod csv;
mod souffle;

use std::borrow::Cow;
use std::io::{self, Write};

pub(crate) use self::blocks::BlockWriter;
pub(crate) use self::csv::write_text_row;
use super::format::Format;
use crate::term::{Number, Term};

/// One cell to write.
pub(crate) enum Field<'a> {
    Number(Number),
    /// It must not load as a number or as a missing cell.
    Text(Cow<'a, str>),
}

impl<'a> Field<'a> {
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

/// Rows to write, each of which has a field for each name.
pub(crate) trait Rows: Sync {
    fn names(&self) -> Vec<&str>;

    fn count(&self) -> usize;

    fn field(&self, row: usize, column: usize) -> Field<'_>;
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
    }
    out.flush()
}
