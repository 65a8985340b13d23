//! The errors that every reader of data files gives.

use std::io;
use std::path::Path;

use crate::diagnostic::{Code, Error};

/// As in `pay.csv:3`.
pub(in crate::data) fn place(path: &Path, line: usize) -> String {
    format!("{}:{line}", path.display())
}

pub(in crate::data) fn unreadable(path: &Path, error: &io::Error) -> Error {
    let message = format!("can't read {}: {error}", path.display());
    if error.kind() == io::ErrorKind::OutOfMemory {
        Error::new(Code::MEMORY_LIMIT, message)
    } else {
        Error::new(Code::UNREADABLE_FILE, message)
    }
}

pub(super) fn malformed(path: &Path, line: usize) -> Error {
    Error::new(
        Code::INVALID_ENCODING,
        format!("{}: this line is not text in UTF-8, or in UTF-16 with a byte-order mark", place(path, line)),
    )
    .with_hint(
        "save the file as UTF-8, or name its encoding after the file's name; \
             spreadsheets in Western Europe and the Americas need `encoding windows-1252`",
    )
}

/// `model` is the row that set the width: "the header" or "the first row".
pub(super) fn ragged(path: &Path, line: usize, found: usize, model: &str, width: usize) -> Error {
    let cells = if found == 1 { "cell" } else { "cells" };
    Error::new(
        Code::MALFORMED_ROW,
        format!("{}: this row has {found} {cells}, but {model} has {width}", place(path, line)),
    )
}
