//! Answers as CSV that a spreadsheet can open safely.

use std::io;

use super::Answers;
use crate::data::{Format, write_answers};

impl Answers {
    /// Writes the bindings of the true answers under a header of the variables' names, or those of
    /// the false ones if only they were asked for. A question without variables has its instance under `wff`.
    ///
    /// Text that a spreadsheet would take for a formula or a number gets a `'` in front.
    ///
    /// # Errors
    /// Writing fails.
    pub fn write_csv(&self, out: impl io::Write) -> io::Result<()> {
        write_answers(self, Format::Csv, out)
    }
}
