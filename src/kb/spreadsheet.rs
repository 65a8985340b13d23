//! Answers as CSV that a spreadsheet can open safely.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use super::{Answers, KnowledgeBase};
use crate::diagnostic::{Error, Result};
use crate::explain::Proof;
use crate::table::{guarded, unguarded};
use crate::term::Term;

impl Answers {
    /// Writes the bindings of the true answers under a header of the variables' names, or those of
    /// the false ones if only they were asked for. A question without variables has its instance under `wff`.
    ///
    /// Text that a spreadsheet would take for a formula or a number gets a `'` in front.
    ///
    /// # Errors
    /// Writing fails.
    pub fn write_csv(&self, out: impl io::Write) -> io::Result<()> {
        self.write_table(b',', out)
    }

    fn write_table(&self, separator: u8, out: impl io::Write) -> io::Result<()> {
        let mut writer = io::BufWriter::new(out);
        let mut write = |cells: Vec<String>| write_row(&mut writer, separator, &cells);
        let is_ground = self.variables().len() == 0;
        write(if is_ground {
            vec!["wff".to_owned()]
        } else {
            self.variables().map(|name| guarded(name.to_owned())).collect()
        })?;
        for answer in self.wanted() {
            write(if is_ground {
                vec![guarded(answer.to_string())]
            } else {
                answer.bindings().map(|(_, value)| cell(value)).collect()
            })?;
        }
        writer.flush()
    }
}

impl Proof {
    /// Writes a row for each step, with the numbers of its premises. Text is kept as by [`Answers::write_csv`].
    ///
    /// # Errors
    /// Writing fails.
    pub fn write_csv(&self, out: impl io::Write) -> io::Result<()> {
        let mut writer = io::BufWriter::new(out);
        write_row(&mut writer, b',', &["step", "wff", "reason", "place", "premises"].map(String::from))?;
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
            write_row(&mut writer, b',', &cells.map(guarded))?;
        }
        writer.flush()
    }
}

/// The csv crate quotes only for its own separator. Spreadsheets also cut at the others, which could lay a formula
/// bare, and they and belfrog trim a cell that has no quotes.
fn write_row(out: &mut impl Write, separator: u8, cells: &[String]) -> io::Result<()> {
    for (column, cell) in cells.iter().enumerate() {
        if column > 0 {
            out.write_all(&[separator])?;
        }
        // A row of empty cells would pass for a blank line.
        let is_blank = column == 0 && cells.iter().all(String::is_empty);
        let has_marks = cell.contains([',', ';', '\t', '|', '"', '\r', '\n']);
        if is_blank || has_marks || cell.trim().len() < cell.len() || unguarded(cell).is_some() {
            write!(out, "\"{}\"", cell.replace('"', "\"\""))?;
        } else {
            out.write_all(cell.as_bytes())?;
        }
    }
    out.write_all(b"\n")
}

impl KnowledgeBase {
    /// Writes answers to a file, as `into` does.
    pub(super) fn write_into(&self, answers: &Answers, path: &Path) -> Result<()> {
        let separator = self.separator_for(path)?;
        let failed = |error| Error::of_writing(&path.display(), error);
        let file = File::create(path).map_err(failed)?;
        answers.write_table(separator, self.watch.timed(&file)).map_err(|error| {
            // Some of the rows would pass for all of them.
            _ = file.set_len(0);
            failed(error)
        })
    }

    /// The separator for a file, if `into` may write it.
    pub(super) fn separator_for(&self, path: &Path) -> Result<u8> {
        let separator = match path.extension().map(|extension| extension.to_string_lossy().to_lowercase()).as_deref() {
            Some("tsv" | "tab") => b'\t',
            Some("csv" | "txt") | None => b',',
            Some(other) => {
                return Err(
                    Error::input(format!("`into` can't write a .{other} file")).with_hint("name a .csv or a .tsv file")
                );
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
        Ok(separator)
    }
}

fn cell(value: Term<'_>) -> String {
    match (value.as_number(), value.as_symbol()) {
        (Some(number), _) => number.to_string(),
        (_, Some(text)) => guarded(text.to_owned()),
        _ => guarded(value.to_string()),
    }
}
