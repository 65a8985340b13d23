//! Standard output and standard error, in colour where that is wanted.

use std::fmt::Display;
use std::io::{self, Write};

use anstream::{AutoStream, ColorChoice};
use anstyle::{AnsiColor, Style};

use super::{Status, progress};
use crate::{Diagnostic, Error, Result};

/// The most errors that are shown in full, and the most warnings.
pub(super) const MOST_SHOWN: usize = 500;

/// The styles of standard output. They are all plain in a pipe, or with `NO_COLOR`.
#[derive(Clone, Copy, Default)]
pub(super) struct Palette {
    pub strong: Style,
    pub faint: Style,
    pub denied: Style,
    pub prompt: Style,
}

impl Palette {
    pub fn of_stdout() -> Self {
        if AutoStream::choice(&io::stdout()) == ColorChoice::Never {
            return Self::default();
        }
        Self {
            strong: Style::new().bold(),
            faint: Style::new().dimmed(),
            denied: AnsiColor::Red.on_default(),
            prompt: AnsiColor::Green.on_default().bold(),
        }
    }
}

/// Shows a note, a warning or an error.
pub(super) fn report(diagnostic: &Diagnostic) {
    if AutoStream::choice(&io::stderr()) == ColorChoice::Never {
        remark(diagnostic);
    } else {
        remark(format_args!("{diagnostic:#}"));
    }
}

/// Shows the first of many diagnostics, and counts the others.
pub(super) fn report_all(diagnostics: &[Diagnostic]) {
    diagnostics.iter().take(MOST_SHOWN).for_each(report);
    report_unshown(diagnostics.len());
}

pub(super) fn report_unshown(warnings: usize) {
    if warnings > MOST_SHOWN {
        remark(format_args!("and {}", counted(warnings - MOST_SHOWN, "more warning")));
    }
}

/// Writes a line on standard error.
pub(super) fn remark(line: impl Display) {
    let _hidden = progress::hide();
    // With standard error closed, there is nowhere left to complain.
    _ = io::stderr().write_all(format!("{line}\n").as_bytes());
}

/// Writes a command's whole output.
pub(super) fn print(output: impl AsRef<[u8]>) -> Result<Status> {
    let (_hidden, mut out) = (progress::hide(), io::stdout().lock());
    after_writing(out.write_all(output.as_ref()).and_then(|()| out.flush()))
}

/// It is no fault if the reader has seen enough, as with `| head`.
pub(super) fn after_writing(written: io::Result<()>) -> Result<Status> {
    match written {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(Error::of_writing(&"the output", error)),
        _ => Ok(Status::Done),
    }
}

/// A count and its noun, as in "1 error" and "12,000 errors".
pub(super) fn counted(count: usize, noun: &str) -> String {
    let mut digits = count.to_string();
    (1..digits.len()).rev().skip(2).step_by(3).for_each(|at| digits.insert(at, ','));
    format!("{digits} {noun}{}", if count == 1 { "" } else { "s" })
}
