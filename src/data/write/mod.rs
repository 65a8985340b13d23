//! Writing rows as a data file, so that they load again as they are.

mod csv;
mod souffle;

use std::io::{self, Write};

pub(crate) use self::csv::write_text_row;
use super::format::Format;
use crate::term::Term;

/// One cell to write.
pub(crate) struct Field {
    text: String,
    is_number: bool,
}

impl Field {
    /// Text, which must not load as a number or as a missing cell.
    pub fn text(text: String) -> Self {
        Self { text, is_number: false }
    }
}

impl From<Term<'_>> for Field {
    fn from(term: Term<'_>) -> Self {
        match (term.as_number(), term.as_symbol()) {
            (Some(number), _) => Self { text: number.to_string(), is_number: true },
            (_, Some(text)) => Self::text(text.to_owned()),
            _ => Self::text(term.to_string()),
        }
    }
}

/// Writes the rows, each of which has a field for each name, under a header unless the format has none.
/// It is an error if the format can't hold them so that they load again as they are.
pub(crate) fn write_rows(
    names: &[&str],
    rows: impl Iterator<Item = Vec<Field>> + Clone,
    format: Format,
    out: impl Write,
) -> io::Result<()> {
    let mut writer = io::BufWriter::new(out);
    match format {
        Format::Csv | Format::Tsv => csv::write(names, rows, format.separator(), &mut writer)?,
        Format::Facts => souffle::write(names.len(), rows, &mut writer)?,
    }
    writer.flush()
}
