//! From a rule file's bytes to its text.

use std::sync::Arc;

use crate::diagnostic::{Code, Error, Result, Site, Source, Span};

/// Turns a file's bytes into text whose lines all end in `\n`. They are UTF-8, unless a byte order mark says UTF-16.
pub(crate) fn decode(name: &str, bytes: &[u8]) -> Result<Arc<Source>> {
    let (text, encoding, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    let source = Source::decoded(name, text, bytes);
    if is_malformed && let Some(start) = source.text.find(char::REPLACEMENT_CHARACTER) {
        let span = Span { start, end: start + char::REPLACEMENT_CHARACTER.len_utf8() };
        return Err(Error::new(Code::INVALID_ENCODING, format!("this file is not valid {}", encoding.name()))
            .at(Site::new(&source, span), "")
            .with_hint("save it as UTF-8"));
    }
    Ok(source)
}
