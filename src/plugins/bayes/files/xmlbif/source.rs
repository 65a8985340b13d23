//! From a file's bytes to text that is XML.

use std::borrow::Cow;

use encoding_rs::Encoding;
use quick_xml::Reader;
use quick_xml::escape::{partial_escape, unescape};
use quick_xml::events::Event;

/// The encoding that the file's XML declaration names, if it has one.
pub fn declared_encoding(bytes: &[u8]) -> Option<&'static Encoding> {
    if !bytes.starts_with(b"<?xml") {
        return None;
    }
    let declaration = str::from_utf8(&bytes[..=memchr::memchr(b'>', bytes)?]).ok()?;
    let Ok(Event::Decl(declaration)) = Reader::from_str(declaration).read_event() else { return None };
    let encoding = Encoding::for_label_no_replacement(declaration.encoding()?.ok()?.as_bytes())?;
    // Weka declares ASCII whatever it writes, and a file that could be read this far is not UTF-16.
    let is_overruled =
        encoding.output_encoding() != encoding || str::from_utf8(bytes).is_ok() && encoding.is_single_byte();
    (!is_overruled).then_some(encoding)
}

/// pyAgrum writes `<` and `&` as they are, as in `<OUTCOME><5</OUTCOME>`. It gives each such element a line.
pub fn with_marks_escaped(text: &str) -> Cow<'_, str> {
    if !text.contains("<PROPERTY>software aGrUM") {
        return Cow::Borrowed(text);
    }
    let mut escaped = String::with_capacity(text.len());
    for line in text.split_inclusive('\n') {
        match raw_content(line) {
            Some((start, content, end)) => escaped.extend([start, &partial_escape(content), end]),
            None => escaped.push_str(line),
        }
    }
    Cow::Owned(escaped)
}

/// The content of a line's one element, with what stands before and after it, if that is no XML.
fn raw_content(line: &str) -> Option<(&str, &str, &str)> {
    let (start, rest) = line.split_at(line.find('>')? + 1);
    let name = start.trim_start().strip_prefix('<')?.strip_suffix('>')?;
    if !matches!(name, "NAME" | "OUTCOME" | "PROPERTY" | "FOR" | "GIVEN") {
        return None;
    }
    let (content, end) = rest.split_at(rest.find(&format!("</{name}>"))?);
    let is_raw = content.contains('<') && !content.contains("<!") || unescape(content).is_err();
    is_raw.then_some((start, content, end))
}
