//! The words, strings and marks of a NET file.

use crate::plugins::bayes::files::fault::Fault;
use crate::plugins::bayes::files::parsed::{Texts, Word};

const LINE_ENDS: [char; 2] = ['\n', '\r'];

/// How far the end of a line is sought. A file may have none.
const LONGEST_LINE: usize = 1 << 16;

#[derive(Clone)]
pub struct Scanner<'t> {
    text: &'t str,
    at: usize,
    texts: &'t Texts,
}

impl<'t> Scanner<'t> {
    pub fn new(text: &'t str, texts: &'t Texts) -> Self {
        Self { text, at: 0, texts }
    }

    pub fn rest(&self) -> &'t str {
        &self.text[self.at..]
    }

    /// What is left of this line.
    pub fn line(&self) -> &'t str {
        let rest = self.rest();
        let near = &rest[..rest.floor_char_boundary(LONGEST_LINE)];
        &near[..memchr::memchr2(b'\n', b'\r', near.as_bytes()).unwrap_or(near.len())]
    }

    /// Takes this many bytes as a word, whatever they hold.
    pub fn take_bytes(&mut self, length: usize) -> Word<'t> {
        let word = Word::new(&self.rest()[..length], self.at);
        self.at += length;
        word
    }

    /// Skips spaces and comments, and gives the place of what follows.
    pub fn skip(&mut self) -> usize {
        loop {
            let rest = self.rest().trim_start();
            self.at = self.text.len() - rest.len();
            if !rest.starts_with('%') {
                return self.at;
            }
            self.at += rest.find(LINE_ENDS).unwrap_or(rest.len());
        }
    }

    pub fn is_done(&mut self) -> bool {
        self.skip() == self.text.len()
    }

    pub fn is_next(&mut self, mark: char) -> bool {
        self.skip();
        self.rest().starts_with(mark)
    }

    /// Takes the mark if it is next.
    pub fn take(&mut self, mark: char) -> bool {
        let is_next = self.is_next(mark);
        self.at += usize::from(is_next);
        is_next
    }

    pub fn expect(&mut self, mark: char) -> Result<(), Fault> {
        if self.take(mark) { Ok(()) } else { Err(self.unexpected(&format!("`{mark}`"))) }
    }

    pub fn unexpected(&mut self, expected: &str) -> Fault {
        Fault::unexpected(self.text, self.skip(), expected)
    }

    /// Takes a name, a number or a string if one is next.
    pub fn word(&mut self) -> Result<Option<Word<'t>>, Fault> {
        if self.is_next('"') {
            return self.string().map(Some);
        }
        let ends_word =
            |c: char| c.is_whitespace() || matches!(c, '(' | ')' | '{' | '}' | '|' | '=' | ';' | ',' | '%' | '"');
        let length = self.rest().find(ends_word).unwrap_or(self.rest().len());
        Ok((length > 0).then(|| self.take_bytes(length)))
    }

    pub fn expect_word(&mut self, expected: &str) -> Result<Word<'t>, Fault> {
        self.word()?.ok_or_else(|| self.unexpected(expected))
    }

    fn string(&mut self) -> Result<Word<'t>, Fault> {
        let at = self.at;
        let quoted = &self.rest()[1..];
        let mut length = 0;
        loop {
            length += match quoted.as_bytes()[length..] {
                [] => return Err(Fault::new(at, "this quote is never closed")),
                [b'"', ..] => break,
                [b'\\', b'"' | b'\\', ..] => 2,
                _ => 1,
            };
        }
        self.at += length + 2;
        let written = &quoted[..length];
        let text = if written.contains('\\') { self.texts.alloc(unescaped(written)) } else { written };
        Ok(Word { text, at, is_quoted: true })
    }

    /// Takes an attribute's value through its `;`, and hands on each word. Parentheses need only match.
    pub fn value(&mut self, mut each: impl FnMut(Word<'t>)) -> Result<(), Fault> {
        let mut depth = 0usize;
        loop {
            if let Some(word) = self.word()? {
                each(word);
            } else if self.take('(') {
                depth += 1;
            } else if depth > 0 && self.take(')') {
                depth -= 1;
            } else if depth == 0 && self.take(';') {
                return Ok(());
            } else if !self.take(',') {
                return Err(self.unexpected(if depth > 0 { "`)`" } else { "`;`" }));
            }
        }
    }

    /// Takes a value that has no quotes and ends its line, through its `;`. pgmpy writes any text so.
    pub fn bare_value(&mut self) -> Option<Word<'t>> {
        self.skip();
        let text = self.line().trim_end().strip_suffix(';').filter(|text| !text.contains([';', '"']))?;
        let value = self.take_bytes(text.trim_end().len());
        self.take(';');
        Some(value)
    }

    /// Skips the value of an attribute that means nothing here, through its `;`. It may be an expression.
    pub fn skip_value(&mut self) -> Result<(), Fault> {
        if self.bare_value().is_some() {
            return Ok(());
        }
        let mut braces = 0usize;
        while !self.take(';') {
            if self.take('{') {
                braces += 1;
            } else if braces > 0 && self.take('}') {
                braces -= 1;
            } else if self.is_done() || self.is_next('}') {
                return Err(self.unexpected("`;`"));
            } else if self.word()?.is_none() {
                self.at += 1;
            }
        }
        Ok(())
    }
}

/// A backslash that stands before neither a quote nor another stands for itself.
fn unescaped(written: &str) -> String {
    written.split("\\\\").map(|part| part.replace("\\\"", "\"")).collect::<Vec<_>>().join("\\")
}
