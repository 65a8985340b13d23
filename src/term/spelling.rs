//! How symbols are written: which need quotes, and the escapes inside quotes.

use std::fmt;

/// Whether `text` reads back as this symbol without quotes. `is_head` says that a `(` follows.
pub(crate) fn reads_bare(text: &str, is_head: bool) -> bool {
    let keyword =
        matches!(text, "and" | "or" | "_") || is_head && matches!(text, "all" | "andor" | "thresh" | "nexists");
    !keyword
        && text.starts_with(char::is_alphabetic)
        && text.chars().all(|c| c.is_alphanumeric() || matches!(c, '-' | '_'))
}

/// Writes `text` between quotes.
pub(crate) fn write_quoted(text: &str, out: &mut impl fmt::Write) -> fmt::Result {
    write!(out, "\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n"))
}
