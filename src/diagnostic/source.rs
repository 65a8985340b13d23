//! The text of a rule file, and the way from an offset in it to a line or to a byte of the file as it was saved.

use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

use encoding_rs::{Encoding, UTF_8};

/// The text of one rule file or statement, under the name that messages use for it.
#[derive(Debug)]
pub(crate) struct Source {
    pub name: String,
    pub text: String,
    saved: Saved,
    /// Where each line ends, once a line number has been asked for.
    line_ends: OnceLock<Vec<usize>>,
}

/// How the bytes that the user gave differ from the text.
#[derive(Debug, Default)]
struct Saved {
    length: usize,
    mark_length: usize,
    is_utf16: bool,
    /// The offset in the text of each `\n` that was `\r\n`.
    crlf_ends: Vec<usize>,
}

/// A range of bytes in a [`Source`]'s text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Span {
    pub start: usize,
    pub end: usize,
}

impl Span {
    /// What it covers of a text.
    #[cfg(feature = "cli")]
    pub fn of(self, text: &str) -> &str {
        &text[self.start..self.end]
    }
}

impl Source {
    /// A source of exactly this text.
    pub fn new(name: impl Into<String>, text: impl Into<String>) -> Arc<Self> {
        let text = text.into();
        let saved = Saved { length: text.len(), ..Saved::default() };
        Arc::new(Self { name: name.into(), text, saved, line_ends: OnceLock::new() })
    }

    /// A source of the `text` that `bytes` decode to, with every line ending as `\n`. The bytes are UTF-8, unless a
    /// byte-order mark says UTF-16.
    pub fn decoded(name: &str, text: Cow<'_, str>, bytes: &[u8]) -> Arc<Self> {
        let (encoding, mark_length) = Encoding::for_bom(bytes).unwrap_or((UTF_8, 0));
        let (text, crlf_ends) = unify_line_ends(text);
        let saved = Saved { length: bytes.len(), mark_length, is_utf16: encoding != UTF_8, crlf_ends };
        Arc::new(Self { name: name.to_owned(), text, saved, line_ends: OnceLock::new() })
    }

    /// A source of this text, with every line ending as `\n`.
    #[cfg(feature = "cli")]
    pub fn typed(name: &str, text: &str) -> Arc<Self> {
        // A byte-order mark stays in the text, and so takes no bytes before it.
        let (unified, crlf_ends) = unify_line_ends(text.into());
        let saved = Saved { length: text.len(), crlf_ends, ..Saved::default() };
        Arc::new(Self { name: name.to_owned(), text: unified, saved, line_ends: OnceLock::new() })
    }

    /// What ends the lines of the file as it was saved.
    #[cfg(feature = "cli")]
    pub fn line_end(&self) -> &'static str {
        if self.saved.crlf_ends.is_empty() { "\n" } else { "\r\n" }
    }

    /// The line that holds an offset, counted from 1.
    pub(super) fn line(&self, offset: usize) -> usize {
        let ends = self.line_ends.get_or_init(|| memchr::memchr_iter(b'\n', self.text.as_bytes()).collect());
        ends.partition_point(|&end| end < offset) + 1
    }

    /// The column of an offset in characters, counted from 1.
    pub(super) fn column(&self, offset: usize) -> usize {
        self.text[..offset].chars().rev().take_while(|&c| c != '\n').count() + 1
    }

    /// Where an offset in the text lies in the bytes that the user gave.
    pub(super) fn saved_offset(&self, offset: usize) -> usize {
        let Saved { length, mark_length, is_utf16, crlf_ends } = &self.saved;
        let returns = crlf_ends.partition_point(|&end| end < offset);
        let bytes =
            if *is_utf16 { 2 * (self.text[..offset].encode_utf16().count() + returns) } else { offset + returns };
        // The character that stands for bytes which are no text may be longer than they are.
        (mark_length + bytes).min(*length)
    }
}

/// Turns `\r\n` and a lone `\r` into `\n`, and lists the offsets in the result of the former.
fn unify_line_ends(text: Cow<'_, str>) -> (String, Vec<usize>) {
    if !text.contains('\r') {
        return (text.into_owned(), Vec::new());
    }
    let mut unified = String::with_capacity(text.len());
    let mut crlf_ends = Vec::new();
    for (number, piece) in text.split('\r').enumerate() {
        match (number, piece.starts_with('\n')) {
            (0, _) => {}
            (_, true) => crlf_ends.push(unified.len()),
            (_, false) => unified.push('\n'),
        }
        unified.push_str(piece);
    }
    (unified, crlf_ends)
}
