//! How symbols and numbers are written. The lexer and the printer both follow this, so they agree.

use std::borrow::Cow;
use std::fmt;
use std::ops::Range;

/// The characters that have a short escape, each with the letter that follows the backslash.
const ESCAPES: [(char, char); 5] = [('"', '"'), ('\\', '\\'), ('\n', 'n'), ('\r', 'r'), ('\t', 't')];

/// Whether `text` reads back as this symbol without quotes. `is_head` says that a `(` follows.
pub(crate) fn reads_bare(text: &str, is_head: bool) -> bool {
    !is_reserved(text, is_head) && symbol_length(text) == text.len() && number_length(text) != text.len()
}

/// Whether a bare word is a keyword, a `wffN`, or otherwise no symbol.
#[inline]
pub(crate) fn is_reserved(word: &str, is_head: bool) -> bool {
    matches!(word, "and" | "or" | "_")
        || is_head && matches!(word, "all" | "andor" | "thresh" | "nexists")
        // `1-(...)` subtracts.
        || is_head && word.strip_suffix('-').is_some_and(|number| number_length(number) == number.len())
        || is_wff(word)
}

/// Whether `word` has the form `wffN`.
#[inline]
pub(crate) fn is_wff(word: &str) -> bool {
    word.strip_prefix("wff").is_some_and(|digits| !digits.is_empty() && digit_count(digits) == digits.len())
}

/// The length in bytes of the bare word that starts `text`, or 0.
#[inline]
pub(crate) fn symbol_length(text: &str) -> usize {
    if text.starts_with(|c: char| c.is_alphanumeric() || c == '_') { tail_length(text) } else { 0 }
}

/// How many bytes of `text` would continue a word that came just before it.
#[inline]
pub(crate) fn tail_length(text: &str) -> usize {
    let continues = |c: char| c.is_alphanumeric() || unicode_ident::is_xid_continue(c);
    let bytes = text.as_bytes();
    let mut length = 0;
    loop {
        length += match bytes.get(length) {
            Some(b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_') => 1,
            // `a->b` is a slip for `a => b`, and should be reported as one.
            Some(b'-') if bytes.get(length + 1) != Some(&b'>') => 1,
            Some(b'.') if text[length + 1..].starts_with(continues) => 1,
            Some(0x80..) => match text[length..].chars().next() {
                Some(c) if continues(c) => c.len_utf8(),
                _ => return length,
            },
            _ => return length,
        };
    }
}

#[inline]
pub(crate) fn digit_count(text: &str) -> usize {
    text.bytes().take_while(u8::is_ascii_digit).count()
}

/// The length of the decimal that starts `text`, or 0. A `.` with no digit after it is no part of one.
#[inline]
pub(crate) fn number_length(text: &str) -> usize {
    let sign_length = |text: &str| usize::from(text.starts_with(['-', '+']));
    let sign = sign_length(text);
    let mut length = sign + digit_count(&text[sign..]);
    if let Some(digits @ 1..) = text[length..].strip_prefix('.').map(digit_count) {
        length += 1 + digits;
    }
    if length == sign {
        return 0;
    }
    if let Some(exponent) = text[length..].strip_prefix(['e', 'E'])
        && let digits @ 1.. = digit_count(&exponent[sign_length(exponent)..])
    {
        length += 1 + sign_length(exponent) + digits;
    }
    length
}

/// The length of the quoted text that starts `text`, with both quotes. `None` if its line ends first.
pub(crate) fn quoted_length(text: &str) -> Option<usize> {
    let bytes = text.as_bytes();
    let mut length = 1;
    loop {
        length += match bytes.get(length..)? {
            [b'"', ..] => return Some(length + 1),
            [] | [b'\n' | b'\r', ..] => return None,
            [b'\\', b'\r', b'\n', ..] => 3,
            [b'\\', ..] => 2,
            _ => 1,
        };
    }
}

/// Whether `c` could break a line, move the cursor, reorder the text around it or go unseen.
pub(crate) fn is_unprintable(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{ad}' | '\u{61c}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{feff}')
        || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2060}'..='\u{206f}')
}

/// Enough of `text` to recognise it by, on one line.
pub(crate) fn excerpt(text: &str) -> String {
    const MOST_CHARACTERS: usize = 60;
    for (count, (end, c)) in text.char_indices().enumerate() {
        if count == MOST_CHARACTERS || c != '\t' && is_unprintable(c) {
            return format!("{}...", text[..end].trim_end());
        }
    }
    text.to_owned()
}

/// Writes `text` between quotes, on one line.
pub(crate) fn write_quoted(text: &str, out: &mut impl fmt::Write) -> fmt::Result {
    out.write_char('"')?;
    for c in text.chars() {
        match ESCAPES.iter().find(|&&(escaped, _)| escaped == c) {
            Some((_, letter)) => write!(out, "\\{letter}")?,
            None if is_unprintable(c) => write!(out, "{}", c.escape_unicode())?,
            None => out.write_char(c)?,
        }
    }
    out.write_char('"')
}

/// What the text between two quotes stands for, or the place of a `\u{..}` that names no character.
///
/// A backslash that starts no escape stands for itself, as in `"data\edges.csv"`.
pub(crate) fn unescape(written: &str) -> Result<Cow<'_, str>, Range<usize>> {
    if !written.contains('\\') {
        return Ok(Cow::Borrowed(written));
    }
    let mut text = String::with_capacity(written.len());
    let mut rest = written;
    while let Some((before, after)) = rest.split_once('\\') {
        text.push_str(before);
        rest = if let Some(&(c, _)) = ESCAPES.iter().find(|&&(_, letter)| after.starts_with(letter)) {
            text.push(c);
            &after[1..]
        } else if let Some(next_line) = after.strip_prefix("\r\n").or_else(|| after.strip_prefix(['\n', '\r'])) {
            next_line
        } else if let Some(code) = after.strip_prefix("u{") {
            let start = written.len() - after.len() - 1;
            let (digits, after) = code.split_once('}').ok_or(start..start + 3)?;
            let c = u32::from_str_radix(digits, 16).ok().and_then(char::from_u32);
            text.push(c.ok_or(start..written.len() - after.len())?);
            after
        } else {
            text.push('\\');
            after
        };
    }
    text.push_str(rest);
    Ok(Cow::Owned(text))
}
