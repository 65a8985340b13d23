//! Answers as CSV that a spreadsheet can open safely.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use super::{Answers, KnowledgeBase};
use crate::diagnostic::{Error, Result};
use crate::explain::Proof;
use crate::table::{Format, write_answers, write_text_row};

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

impl Proof {
    /// Writes a row for each step, with the numbers of its premises. Text is kept as by [`Answers::write_csv`].
    ///
    /// # Errors
    /// Writing fails.
    pub fn write_csv(&self, out: impl io::Write) -> io::Result<()> {
        let mut writer = io::BufWriter::new(out);
        write_text_row(&mut writer, ["step", "wff", "reason", "place", "premises"].map(String::from))?;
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
            write_text_row(&mut writer, cells)?;
        }
        writer.flush()
    }
}

impl KnowledgeBase {
    /// Writes answers to a file, as `into` does.
    pub(super) fn write_into(&self, answers: &Answers, path: &Path) -> Result<()> {
        let format = self.format_for(path)?;
        let failed = |error| Error::of_writing(&path.display(), error);
        let file = File::create(path).map_err(failed)?;
        write_answers(answers, format, self.watch.timed(&file)).map_err(|error| {
            // Some of the rows would pass for all of them.
            _ = file.set_len(0);
            failed(error)
        })
    }

    /// The format for a file, if `into` may write it.
    pub(super) fn format_for(&self, path: &Path) -> Result<Format> {
        let format = match (Format::of(path), path.extension()) {
            (Some(format), _) => format,
            (None, None) => Format::Csv,
            (None, Some(other)) => {
                return Err(Error::input(format!("`into` can't write a .{} file", other.display()))
                    .with_hint(format!("name a {} file", Format::EXTENSIONS)));
            }
        };
        if self
            .contexts
            .others
            .values()
            .map(|context| &context.provenance)
            .chain([&self.provenance])
            .any(|read| read.has_read(path))
        {
            return Err(Error::input(format!("{} was loaded, and writing it would lose its contents", path.display()))
                .with_hint("write the answers to another file"));
        }
        if let Some(folder) = path.parent().filter(|folder| !folder.as_os_str().is_empty() && !folder.is_dir()) {
            return Err(Error::input(format!(
                "can't write {}: there is no folder {}",
                path.display(),
                folder.display()
            )));
        }
        Ok(format)
    }
}
