//! Where the quoted cells are, in quoting as people type it.
//!
//! [`QuotedCells`] alone decides that. The csv crate accepts any quoting: it reads an unclosed quote to the end of the
//! file, and misses one that follows a space. So it only gets text that [`make_strict`] has rewritten.

use std::borrow::Cow;
use std::ops::Range;

/// A cell that starts with a quote, perhaps after spaces.
pub(super) struct QuotedCell {
    /// All that lies between its separators.
    whole: Range<usize>,
    /// From the opening quote to just past the closing one.
    quoted: Range<usize>,
    /// Whether text follows the closing quote. Then the quotes are text too, as in `"Heroes" (live)`.
    is_literal: bool,
}

impl QuotedCell {
    /// What lies between the quotes, in which any quote is still doubled.
    pub fn contents<'t>(&self, text: &'t str) -> &'t str {
        &text[self.quoted.start + 1..self.quoted.end - 1]
    }
}

/// A quote that opens a cell, and that none closes at a cell's end.
pub(super) struct Unclosed {
    pub offset: usize,
}

/// The quoted cells of text that starts with a row, up to the first unclosed one.
pub(super) struct QuotedCells<'t> {
    text: &'t str,
    /// It is ASCII.
    separator: u8,
    position: usize,
}

impl<'t> QuotedCells<'t> {
    pub fn new(text: &'t str, separator: u8) -> Self {
        Self { text, separator, position: 0 }
    }

    #[inline]
    fn is_boundary(&self, byte: u8) -> bool {
        byte == self.separator || byte == b'\n'
    }

    #[inline]
    fn next_quote(&self, from: usize) -> Option<usize> {
        memchr::memchr(b'"', &self.text.as_bytes()[from..]).map(|offset| from + offset)
    }

    #[inline]
    fn cell_end(&self, from: usize) -> usize {
        let rest = &self.text.as_bytes()[from..];
        from + rest.iter().position(|&byte| self.is_boundary(byte)).unwrap_or(rest.len())
    }

    /// The start of the cell that this quote opens, or `None` if it is in the middle of one.
    #[inline]
    fn cell_start(&self, quote: usize) -> Option<usize> {
        let starts_cell = |at: usize| at == 0 || self.is_boundary(self.text.as_bytes()[at - 1]);
        if starts_cell(quote) {
            return Some(quote);
        }
        let is_padding = |c: char| c.is_whitespace() && c != char::from(self.separator) && c != '\n';
        let start = self.text[..quote].trim_end_matches(is_padding).len();
        starts_cell(start).then_some(start)
    }

    #[inline]
    fn cell(&self, start: usize, open: usize) -> Option<QuotedCell> {
        let mut close = self.next_quote(open + 1)?;
        while self.text.as_bytes().get(close + 1) == Some(&b'"') {
            close = self.next_quote(close + 2)?;
        }
        let end = self.cell_end(close + 1);
        let is_literal = end > close + 1 && !self.text[close + 1..end].trim().is_empty();
        if is_literal && self.cell_end(open) != end {
            return None;
        }
        Some(QuotedCell { whole: start..end, quoted: open..close + 1, is_literal })
    }
}

impl Iterator for QuotedCells<'_> {
    type Item = Result<QuotedCell, Unclosed>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        loop {
            let quote = self.next_quote(self.position)?;
            let Some(start) = self.cell_start(quote) else {
                self.position = self.cell_end(quote);
                continue;
            };
            let cell = self.cell(start, quote);
            self.position = cell.as_ref().map_or(self.text.len(), |cell| cell.whole.end);
            return Some(cell.ok_or(Unclosed { offset: quote }));
        }
    }
}

/// The text with strict quoting, and with every line in its place.
pub(super) fn make_strict(text: &str, separator: u8) -> Result<Cow<'_, str>, Unclosed> {
    let mut strict = String::new();
    let mut copied = 0;
    for cell in QuotedCells::new(text, separator) {
        let QuotedCell { whole, quoted, is_literal } = cell?;
        if whole == quoted {
            continue;
        }
        if copied == 0 {
            strict.reserve(text.len() + text.len() / 8);
        }
        strict.push_str(&text[copied..whole.start]);
        if is_literal {
            let literal = text[quoted.start..whole.end].trim_end();
            strict.extend(["\"", &literal.replace('"', "\"\""), "\""]);
        } else {
            strict.push_str(&text[quoted]);
        }
        copied = whole.end;
    }
    Ok(if copied == 0 { text.into() } else { (strict + &text[copied..]).into() })
}

/// The offset past the first line ending at or after `offset`.
pub(super) fn line_end(text: &str, offset: usize) -> usize {
    let rest = text.as_bytes().get(offset..).unwrap_or_default();
    memchr::memchr(b'\n', rest).map_or(text.len(), |at| offset + at + 1)
}

/// Like [`line_end`], but it passes over line endings in quoted cells.
pub(super) fn row_end(text: &str, separator: u8, offset: usize) -> usize {
    let mut start = 0;
    let mut end = line_end(text, offset);
    // The search stops at `end`, so that a file with few quotes is not read to its end for each call.
    while let Some(Unclosed { offset }) = QuotedCells::new(&text[start..end], separator).find_map(Result::err) {
        let open = start + offset;
        let Some(Ok(cell)) = QuotedCells::new(&text[open..], separator).next() else { return text.len() };
        start = open + cell.whole.end;
        end = line_end(text, start);
    }
    end
}

/// One line, taken as a row by itself.
pub(super) struct LineShape {
    pub cells: usize,
    /// Whether a quote opens a cell that the line does not close. Such a quote counts as text.
    pub is_open: bool,
}

impl LineShape {
    pub fn of(line: &str, separator: u8, has_quoting: bool) -> Self {
        let separators = |text: &str| memchr::memchr_iter(separator, text.as_bytes()).count();
        let mut shape = Self { cells: 1 + separators(line), is_open: false };
        if has_quoting {
            for cell in QuotedCells::new(line, separator) {
                match cell {
                    Ok(cell) => shape.cells -= separators(cell.contents(line)),
                    Err(Unclosed { .. }) => shape.is_open = true,
                }
            }
        }
        shape
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rows_end_where_the_csv_crate_ends_them_in_strict_text() {
        let mut random = fastrand::Rng::with_seed(3);
        let pieces = ["x", " ", ",", ",", "\"", "\"", "\n", "\"a\n,\"\"\n\""];
        let mut long_rows = 0;
        for _ in 0..3000 {
            let typed: String = (0..random.u8(..12)).map(|_| random.choice(pieces).unwrap()).collect();
            let Ok(text) = make_strict(&typed, b',') else { continue };
            assert!(matches!(make_strict(&text, b','), Ok(Cow::Borrowed(_))), "{typed:?}");
            let mut reader = csv::ReaderBuilder::new().has_headers(false).flexible(true).from_reader(text.as_bytes());
            let mut record = csv::StringRecord::new();
            let mut start = 0;
            while reader.read_record(&mut record).unwrap() {
                let end = reader.position().byte() as usize;
                let row = text[start..end].trim_start_matches('\n');
                for offset in end - row.len()..end {
                    assert_eq!(row_end(&text, b',', offset), end, "{text:?} at {offset}");
                }
                assert_eq!(LineShape::of(row, b',', true).cells, record.len(), "{row:?}");
                long_rows += usize::from(row.trim_end().contains('\n'));
                start = end;
            }
        }
        assert!(long_rows > 100);
    }
}
