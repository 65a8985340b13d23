//! Answers as CSV that a spreadsheet can open safely.

use std::io;

use super::{Answer, Answers};
use crate::data::{Field, Format, write_rows};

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
        let names: Vec<&str> = self.variables().collect();
        if names.is_empty() {
            let instance = |answer: Answer| vec![Field::text(answer.to_string())];
            return write_rows(&["wff"], self.wanted().map(instance), format, out);
        }
        let bindings = |answer: Answer| answer.bindings().map(|(_, value)| value.into()).collect();
        write_rows(&names, self.wanted().map(bindings), format, out)
    }
}
