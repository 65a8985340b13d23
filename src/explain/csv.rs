//! Proofs as CSV that a spreadsheet can open safely.

use std::io::{self, Write};

use super::proof::Proof;
use crate::data::write_text_row;

impl Proof {
    /// Writes a row for each step, with the numbers of its premises. Text is kept as by [`Answers::write_csv`](crate::Answers::write_csv).
    ///
    /// # Errors
    /// Writing fails.
    pub fn write_csv(&self, out: impl io::Write) -> io::Result<()> {
        let mut writer = io::BufWriter::new(out);
        write_text_row(&mut writer, &["step", "wff", "reason", "place", "premises"].map(String::from))?;
        for step in self.steps() {
            let place = step.site().map(|site| format!("{}:{}", site.file(), site.line())).unwrap_or_default();
            let premises: Vec<String> = step.premises().map(|premise| premise.number().to_string()).collect();
            let cells = [
                step.number().to_string(),
                step.wff().to_string(),
                step.reason().to_string(),
                place,
                premises.join(" "),
            ];
            write_text_row(&mut writer, &cells)?;
        }
        writer.flush()
    }
}
