//! Answers as CSV that a spreadsheet can open safely.

use std::io;
use std::ops::Range;

use super::{AnswerData, Answers};
use crate::data::{Field, Format, Rows, write_rows};

impl Answers {
    /// Writes the bindings of the true answers under a header of the variables' names, or those of
    /// the false ones if only they were asked for. A question without variables has its instance under `wff`.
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
        write_rows(&WantedRows { data: &self.0, rows: self.wanted().rows }, format, &self.0.writer, out)
    }
}

struct WantedRows<'a> {
    data: &'a AnswerData,
    rows: Range<usize>,
}

impl Rows for WantedRows<'_> {
    fn names(&self) -> Vec<&str> {
        let names = self.data.variables.iter().map(|(name, _)| name.as_str());
        if self.data.variables.is_empty() { vec!["wff"] } else { names.collect() }
    }

    fn count(&self) -> usize {
        self.rows.len()
    }

    #[inline]
    fn field(&self, row: usize, column: usize) -> Field<'_> {
        let row = self.rows.start + row;
        match self.data.row(row).get(column) {
            Some(&cell) => self.data.terms.get(cell).into(),
            None => Field::Text(self.data.instance(row).to_string().into()),
        }
    }
}
