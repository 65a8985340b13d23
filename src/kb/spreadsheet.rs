//! Answers as CSV that a spreadsheet can open safely.

use std::io;

use super::Answers;
use crate::term::Term;

impl Answers {
    /// Writes the bindings of the true answers under a header of the variables' names, or those of
    /// the false ones if only they were asked for. A question without variables has its instance under `wff`.
    ///
    /// Text that a spreadsheet would run as a formula gets a `'` in front.
    ///
    /// # Errors
    /// Writing fails.
    pub fn write_csv(&self, out: impl io::Write) -> io::Result<()> {
        let mut writer = csv::Writer::from_writer(out);
        let mut write = |cells: Vec<String>| {
            writer.write_record(cells).map_err(|error| match error.into_kind() {
                csv::ErrorKind::Io(error) => error,
                other => io::Error::other(format!("{other:?}")),
            })
        };
        let is_ground = self.variables().len() == 0;
        write(if is_ground {
            vec!["wff".to_owned()]
        } else {
            self.variables().map(|name| as_text(name.to_owned())).collect()
        })?;
        for answer in self.wanted() {
            write(if is_ground {
                vec![as_text(answer.to_string())]
            } else {
                answer.bindings().map(|(_, value)| cell(value)).collect()
            })?;
        }
        writer.flush()
    }
}

fn cell(value: Term<'_>) -> String {
    match (value.as_number(), value.as_symbol()) {
        (Some(number), _) => number.to_string(),
        (_, Some(text)) => as_text(text.to_owned()),
        _ => as_text(value.to_string()),
    }
}

fn as_text(text: String) -> String {
    let is_formula = text.trim_start().starts_with(['=', '+', '-', '@']) || text.starts_with(['\t', '\r', '\n']);
    if is_formula { format!("'{text}") } else { text }
}
