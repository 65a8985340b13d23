//! The `'` before text that a spreadsheet would take for a formula or a number.
//!
//! belfrog writes a guarded cell in quotes, below a header that has none. Other programs quote a cell only where they
//! must, or quote the header too, so the guard comes off in no file but one of ours.

use super::notation::is_numeric;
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

pub(crate) fn guarded(text: String) -> String {
    if needs_guard(&text) { format!("'{text}") } else { text }
}

/// The text in a cell that [`guarded`] has changed.
#[inline]
pub(crate) fn unguarded(cell: &str) -> Option<&str> {
    cell.strip_prefix('\'').filter(|text| needs_guard(text))
}

/// Whether a file has cells that may be guarded, and starts as ours do.
pub(super) fn may_have_guards(text: &str) -> bool {
    let (header, rows) = text.split_once('\n').unwrap_or_default();
    !header.contains(['"', ' ', ';', '|']) && rows.contains("\"'")
}
