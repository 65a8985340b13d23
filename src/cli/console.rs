//! Standard output and standard error, in colour where that is wanted.

use std::fmt::Display;
use std::io::{self, Stdout, Write};

use anstream::stream::RawStream;
use anstream::{AutoStream, ColorChoice};
use anstyle::{AnsiColor, Style};

use super::{Status, progress};
use crate::host::system::unless_closed;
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

pub(super) type Output = AutoStream<Stdout>;

pub(super) fn output() -> Output {
    adapted(io::stdout())
}

/// Makes styles work on a Windows console. Where they are not wanted none are written, so nothing is stripped,
/// which would also change the users' own text.
pub(super) fn adapted<S: RawStream>(stream: S) -> AutoStream<S> {
    match AutoStream::choice(&stream) {
        ColorChoice::Never => AutoStream::always_ansi(stream),
        choice => AutoStream::new(stream, choice),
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
    _ = adapted(io::stderr()).write_all(format!("{line}\n").as_bytes());
}

/// Writes a command's whole output.
pub(super) fn print(text: impl AsRef<[u8]>) -> Result<Status> {
    let (_hidden, mut out) = (progress::hide(), output());
    unless_closed(out.write_all(text.as_ref()).and_then(|()| out.flush())).map_err(unwritten)?;
    Ok(Status::Done)
}

/// The error for a failure to write standard output.
pub(super) fn unwritten(error: io::Error) -> Error {
    crate::host::write_error(&"the output", error)
}

/// A count and its noun, as in "1 error" and "12,000 errors".
pub(super) fn counted(count: usize, noun: &str) -> String {
    let mut digits = count.to_string();
    (1..digits.len()).rev().skip(2).step_by(3).for_each(|at| digits.insert(at, ','));
    format!("{digits} {noun}{}", if count == 1 { "" } else { "s" })
}
