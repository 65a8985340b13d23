//! From a path to text: gzip, encodings, byte-order marks and line endings.

use std::io::{BufRead, BufReader, Cursor, ErrorKind, Read};
use std::path::Path;

use encoding_rs::{Encoding, UTF_8, UTF_16LE};
use flate2::bufread::MultiGzDecoder;

use super::errors::{malformed, place, unreadable};
use crate::data::format::Format;
use crate::diagnostic::{Code, Error, Result};
use crate::watch::Watch;

const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];

fn open_raw(path: &Path, watch: &Watch) -> Result<Box<dyn Read + Send>> {
    watch.host().open(path).map_err(|error| match error.kind() {
        // An editor's host opens no pipe, which is no fault of the text.
        ErrorKind::Unsupported if watch.is_skimming => Error::skimmed(),
        _ => unreadable(path, &error),
    })
}

/// Fails before a file is read whole, unless this is a run. The error says if even a run could not open it.
pub(super) fn refuse_skimming(path: &Path, watch: &Watch) -> Result<()> {
    if watch.is_skimming {
        open_raw(path, watch)?;
    }
    watch.check_running()
}

/// The whole lines from which a run would tell a file's layout and more, or fewer if they are long. Comments come on top.
fn first_lines(reader: impl BufRead, path: &Path) -> Result<Vec<u8>> {
    const ENOUGH_ROWS: usize = 400;
    const ENOUGH_BYTES: usize = 128 << 10;
    const MOST_BYTES: u64 = 1 << 20;

    let mut reader = reader.take(MOST_BYTES);
    let mut bytes = Vec::new();
    let (mut rows, mut row_bytes) = (0, 0);
    while rows < ENOUGH_ROWS && row_bytes < ENOUGH_BYTES {
        let start = bytes.len();
        if reader.read_until(b'\n', &mut bytes).map_err(|error| unreadable(path, &error))? == 0 {
            break;
        }
        if bytes[start] != b'#' {
            rows += 1;
            row_bytes += bytes.len() - start;
        }
    }
    if reader.limit() == 0 { Err(Error::skimmed()) } else { Ok(bytes) }
}

/// Whether a file that starts with these bytes is unzipped as it is read.
pub(crate) fn is_gzip(start: &[u8]) -> bool {
    start.starts_with(&GZIP_MAGIC)
}

fn unzipped(path: &Path, watch: &Watch) -> Result<Box<dyn BufRead + Send>> {
    let mut reader = BufReader::new(open_raw(path, watch)?);
    let is_zipped = is_gzip(reader.fill_buf().map_err(|error| unreadable(path, &error))?);
    Ok(if is_zipped { Box::new(BufReader::new(MultiGzDecoder::new(reader))) } else { Box::new(reader) })
}

/// The file's bytes, unzipped.
pub(crate) fn read_bytes(path: &Path, watch: &Watch) -> Result<Vec<u8>> {
    watch.read_all(unzipped(path, watch)?, &path.display())
}

/// Likewise, for a file of data, which is skimmed only if it is small.
pub(crate) fn read_data(path: &Path, watch: &Watch) -> Result<Vec<u8>> {
    const MOST_SKIMMED_BYTES: usize = 128 << 10;

    if !watch.is_skimming {
        return read_bytes(path, watch);
    }
    let bytes = watch.read_all(unzipped(path, watch)?.take(MOST_SKIMMED_BYTES as u64 + 1), &path.display())?;
    if bytes.len() > MOST_SKIMMED_BYTES { Err(Error::skimmed()) } else { Ok(bytes) }
}

/// The file's bytes in UTF-8: unzipped, without a byte-order mark, and recoded from what that mark or a clause says.
pub(in crate::data) fn open(
    path: &Path,
    named: Option<&'static Encoding>,
    watch: &Watch,
) -> Result<Box<dyn BufRead + Send>> {
    let mut reader = unzipped(path, watch)?;
    let start = reader.fill_buf().map_err(|error| unreadable(path, &error))?;
    let (encoding, mark) = Encoding::for_bom(start).unwrap_or((named.unwrap_or(UTF_8), 0));
    reader.consume(mark);
    if watch.is_skimming {
        let mut lines = first_lines(reader, path)?;
        if encoding == UTF_16LE {
            // The last line break has only the first of its two bytes.
            lines.truncate(lines.len() / 2 * 2);
        }
        reader = Box::new(Cursor::new(lines));
    }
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
    let has_quoting = Format::to_read(path) != Format::Facts;
    // One pass shows that most files have none of the three marks below.
    let may_have_marks = memchr::memchr3(0, b'\r', "\u{feff}".as_bytes()[0], &bytes).is_some();
    let is_bare = |bytes: &[u8], mark: &[u8]| may_have_marks && is_outside_own_quotes(bytes, mark, has_quoting);
    if is_bare(&bytes, b"\0") {
        as_text(&bytes).map_err(|line| malformed(path, line))?;
    }
    if may_have_marks && let Some(first) = memchr::memchr(b'\r', &bytes) {
        let is_cell_text = memchr::memchr(b'\n', &bytes[..first]).is_some() && !is_bare(&bytes, b"\r");
        if !is_cell_text {
            unify_line_endings(&mut bytes);
        }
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

/// Whether `mark` is anywhere but between quotes as belfrog writes them, where it is part of a cell's text.
/// The separator is not known yet, but in belfrog's own files every quote is one of a pair.
fn is_outside_own_quotes(bytes: &[u8], mark: &[u8], has_quoting: bool) -> bool {
    let may_be_own = has_quoting && bytes.ends_with(b"\n") && !bytes.ends_with(b"\r\n");
    let mut quotes = 0;
    let mut counted = 0;
    for at in memchr::memmem::find_iter(bytes, mark) {
        quotes += memchr::memchr_iter(b'"', &bytes[counted..at]).count();
        counted = at;
        if !may_be_own || quotes % 2 == 0 {
            return true;
        }
    }
    false
}

fn unify_line_endings(bytes: &mut Vec<u8>) {
    let mut kept = 0;
    let mut start = 0;
    while let Some(length) = memchr::memchr(b'\r', &bytes[start..]) {
        let ending = if bytes.get(start + length + 1) == Some(&b'\n') { 2 } else { 1 };
        bytes.copy_within(start..start + length, kept);
        bytes[kept + length] = b'\n';
        kept += length + 1;
        start += length + ending;
    }
    bytes.drain(kept..start);
}

/// The bytes as text, or the first line that is none. A zero byte is UTF-16 without its mark, or binary data.
pub(super) fn as_text(bytes: &[u8]) -> Result<&str, usize> {
    let text = str::from_utf8(bytes).map_err(|error| line_at(bytes, error.valid_up_to()))?;
    memchr::memchr(0, bytes).map_or(Ok(text), |offset| Err(line_at(bytes, offset)))
}

/// The line that holds this offset, counted from 1.
fn line_at(bytes: &[u8], offset: usize) -> usize {
    let ends = memchr::memchr2_iter(b'\n', b'\r', &bytes[..offset]);
    1 + ends.filter(|&at| !bytes[at..].starts_with(b"\r\n")).count()
}
