//! Reading delimited text: CSV, TSV, and `.facts` files that can't be streamed.
//!
//! `open` finds a file's separator, comments and header from a `sample` of its rows, and refuses `doubtful_rows`.
//! The result is a [`CsvFile`], whose [`CsvRows`] threads can read side by side.

mod comments;
mod decimal_mark;
mod doubtful_rows;
mod file;
mod header;
mod header_evidence;
mod open;
mod quoting;
mod record;
mod sample;
mod separator;
mod totals;

pub(in crate::data) use file::{CsvFile, CsvRows};
pub(in crate::data) use header::Header;
pub(in crate::data) use open::TextColumns;
pub(in crate::data) use sample::SAMPLE_ROWS;
pub(in crate::data) use totals::{Sum, is_total};

fn line_count(text: &str) -> usize {
    memchr::memchr_iter(b'\n', text.as_bytes()).count()
}
