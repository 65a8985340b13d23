//! Writing to standard output and standard error.

use std::fmt::Display;
use std::io::{self, Stdout, Write};

use anstream::{AutoStream, ColorChoice};

use super::colour::adapted;
use super::counts::counted;
use super::{Status, progress};
use crate::host::system::unless_closed;
use crate::{Diagnostic, Error, Result};

/// The most errors that are shown in full, and the most warnings.
pub(super) const MOST_SHOWN: usize = 500;

pub(super) type Output = AutoStream<Stdout>;

pub(super) fn output() -> Output {
    adapted(io::stdout())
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
    for diagnostic in diagnostics.iter().take(MOST_SHOWN) {
        report(diagnostic);
    }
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
    _ = adapted(io::stderr()).write_all(format!("{line}\n").as_bytes());
}

/// Writes a command's whole output.
pub(super) fn print(text: impl AsRef<[u8]>) -> Result<Status> {
    let _hidden = progress::hide();
    let mut out = output();
    unless_closed(out.write_all(text.as_ref()).and_then(|()| out.flush())).map_err(unwritten)?;
    Ok(Status::Done)
}

/// The error for a failure to write standard output.
pub(super) fn unwritten(error: io::Error) -> Error {
    crate::host::write_error(&"the output", error)
}
