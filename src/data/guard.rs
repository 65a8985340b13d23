//! How belfrog marks text in the files that it writes: with quotes, and with a `'` before text that a spreadsheet
//! would take for a formula or a number.
//!
//! Other programs quote a cell only where they must, or quote the header too, or every row. So the marks mean something
//! in no file but one of ours.

use std::borrow::Cow;

use super::cell::{is_numeric, is_placeholder};
use crate::term::Number;
use crate::term::spelling::number_length;

/// Whether text needs the guard. Text that looks guarded gets one more, so that it reads back as it is.
fn needs_guard(text: &str) -> bool {
    let bare = text.trim_start_matches('\'');
    let word = bare.trim();
    let is_like_number = !word.is_empty() && number_length(word) == word.len() || is_numeric(word);
    word.starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠'])
        || bare.starts_with(['\t', '\r', '\n'])
        || is_like_number && Number::from_printed(bare).is_none()
}

#[inline]
pub(super) fn guarded(text: Cow<'_, str>) -> Cow<'_, str> {
    let starts_as_word = text.as_bytes().first().is_some_and(u8::is_ascii_alphabetic);
    if !starts_as_word && needs_guard(&text) { format!("'{text}").into() } else { text }
}

/// The text in a cell that [`guarded`] has changed.
#[inline]
pub(super) fn unguarded(cell: &str) -> Option<&str> {
    cell.strip_prefix('\'').filter(|text| needs_guard(text))
}

/// Whether a cell's quotes, in a file of ours, say that it is text.
pub(super) fn is_marked_as_text(cell: &str) -> bool {
    unguarded(cell).is_some() || !cell.is_empty() && is_placeholder(cell)
}

/// Whether belfrog puts this name of a column in quotes, so that it does not pass for a datum.
pub(super) fn is_quoted_name(name: &str) -> bool {
    !name.contains(char::is_alphabetic) || is_marked_as_text(name)
}
