//! From a path to text, and the errors that point into it.

use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::path::Path;

use encoding_rs::{Encoding, UTF_8};
use flate2::bufread::MultiGzDecoder;

use crate::diagnostic::{Code, Error, Result};
use crate::watch::Watch;

const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];

/// The file's extension in lower case, looking past a final `.gz`.
fn extension(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    name.trim_end_matches(".gz").rsplit_once('.').map_or("", |(_, extension)| extension).to_owned()
}

/// Whether the file is in Soufflé's format.
pub(super) fn is_verbatim(path: &Path) -> bool {
    extension(path) == "facts"
}

pub(super) fn is_named_for_tabs(path: &Path) -> bool {
    matches!(extension(path).as_str(), "tsv" | "tab")
}

fn unzipped(path: &Path, watch: &Watch) -> Result<Box<dyn BufRead + Send>> {
    let failed = |error| unreadable(path, &error);
    let mut reader = BufReader::new(watch.host().open(path).map_err(failed)?);
    let is_zipped = reader.fill_buf().map_err(failed)?.starts_with(&GZIP_MAGIC);
    Ok(if is_zipped { Box::new(BufReader::new(MultiGzDecoder::new(reader))) } else { Box::new(reader) })
}

/// The file's bytes, unzipped.
pub(crate) fn read_bytes(path: &Path, watch: &Watch) -> Result<Vec<u8>> {
    watch.read_all(unzipped(path, watch)?, &path.display())
}

/// The file's bytes in UTF-8: unzipped, without a byte-order mark, and recoded from what that mark or a clause says.
pub(super) fn open(path: &Path, named: Option<&'static Encoding>, watch: &Watch) -> Result<Box<dyn BufRead + Send>> {
    let (failed, mut reader) = (|error| unreadable(path, &error), unzipped(path, watch)?);
    let (encoding, mark) = Encoding::for_bom(reader.fill_buf().map_err(failed)?).unwrap_or((named.unwrap_or(UTF_8), 0));
    reader.consume(mark);
    if encoding == UTF_8 {
        return Ok(reader);
    }
    let bytes = watch.read_all(reader, &path.display())?;
    // A byte becomes three at most, and the decoder rounds its room up.
    watch.check_room(4 * bytes.len())?;
    let (text, has_errors) = encoding.decode_without_bom_handling(&bytes);
    if has_errors {
        let line = line_at(text.as_bytes(), text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0));
        return Err(Error::new(
            Code::INVALID_ENCODING,
            format!("{}: this line is not text in {}", place(path, line), encoding.name()),
        ));
    }
    Ok(Box::new(Cursor::new(text.into_owned())))
}

/// The rest of a file, with every line ending as `\n`.
pub(super) fn read_text(path: &Path, reader: impl Read, watch: &Watch) -> Result<String> {
    let mut bytes = watch.read_all(reader, &path.display())?;
    let has_quoting = !is_verbatim(path);
    // belfrog writes these marks between quotes, where they are part of a cell's text.
    let is_bare = |bytes: &[u8], mark: &[u8]| {
        let (mut counted, mut quotes) = (0, 0);
        memchr::memmem::find_iter(bytes, mark).any(|at| {
            quotes += memchr::memchr_iter(b'"', &bytes[std::mem::replace(&mut counted, at)..at]).count();
            !has_quoting || quotes % 2 == 0 || !bytes.ends_with(b"\n") || bytes.ends_with(b"\r\n")
        })
    };
    if is_bare(&bytes, b"\0") {
        as_text(&bytes).map_err(|line| malformed(path, line))?;
    }
    let is_cell_text = |bytes: &[u8]| {
        memchr::memchr2(b'\r', b'\n', bytes).is_some_and(|at| bytes[at] == b'\n') && !is_bare(bytes, b"\r")
    };
    if memchr::memchr(b'\r', &bytes).is_some() && !is_cell_text(&bytes) {
        let mut previous = 0;
        bytes.retain_mut(|byte| {
            let second_half = std::mem::replace(&mut previous, *byte) == b'\r' && *byte == b'\n';
            *byte = if *byte == b'\r' { b'\n' } else { *byte };
            !second_half
        });
    }
    let text = String::from_utf8(bytes)
        .map_err(|error| malformed(path, line_at(error.as_bytes(), error.utf8_error().valid_up_to())))?;
    // Files that were joined end to end keep their byte-order marks.
    if !is_bare(text.as_bytes(), "\n\u{feff}".as_bytes()) {
        return Ok(text);
    }
    watch.check_room(2 * text.len())?;
    Ok(text.replace("\n\u{feff}", "\n"))
}

/// The bytes as text, or the first line that is none. A zero byte is UTF-16 without its mark, or binary data.
pub(super) fn as_text(bytes: &[u8]) -> Result<&str, usize> {
    let text = str::from_utf8(bytes).map_err(|error| line_at(bytes, error.valid_up_to()))?;
    memchr::memchr(0, bytes).map_or(Ok(text), |offset| Err(line_at(bytes, offset)))
}

/// The line that holds this offset, counted from 1.
pub(super) fn line_at(bytes: &[u8], offset: usize) -> usize {
    let ends = memchr::memchr2_iter(b'\n', b'\r', &bytes[..offset]);
    1 + ends.filter(|&at| !bytes[at..].starts_with(b"\r\n")).count()
}

pub(super) fn place(path: &Path, line: usize) -> String {
    format!("{}:{line}", path.display())
}

pub(super) fn unreadable(path: &Path, error: &io::Error) -> Error {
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
