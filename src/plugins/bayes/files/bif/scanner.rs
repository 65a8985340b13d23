//! The words and marks of a BIF file.

use std::ops::Range;

use smallvec::SmallVec;

use crate::plugins::bayes::files::fault::Fault;
use crate::plugins::bayes::files::parsed::Word;

#[derive(Clone)]
pub struct Scanner<'t> {
    text: &'t str,
    at: usize,
}

impl<'t> Scanner<'t> {
    pub fn new(text: &'t str) -> Self {
        Self { text, at: 0 }
    }

    pub fn rest(&self) -> &'t str {
        &self.text[self.at..]
    }

    /// The word at this range of [`Self::rest`], whatever it holds.
    pub fn word_at(&self, range: Range<usize>) -> Word<'t> {
        Word::new(&self.rest()[range.clone()], self.at + range.start)
    }

    pub fn advance(&mut self, bytes: usize) {
        self.at += bytes;
    }

    /// Skips spaces and comments, and gives the place of what follows.
    #[inline]
    pub fn skip(&mut self) -> Result<usize, Fault> {
        let bytes = self.text.as_bytes();
        while bytes.get(self.at).is_some_and(u8::is_ascii_whitespace) {
            self.at += 1;
        }
        match bytes.get(self.at) {
            Some(&byte) if byte.is_ascii_graphic() && byte != b'/' => Ok(self.at),
            _ => self.skip_comments(),
        }
    }

    #[cold]
    fn skip_comments(&mut self) -> Result<usize, Fault> {
        loop {
            let rest = self.rest();
            if rest.starts_with(char::is_whitespace) {
                self.at = self.text.len() - rest.trim_start().len();
            } else if rest.starts_with("//") {
                self.at += rest.find(['\n', '\r']).unwrap_or(rest.len());
            } else if let Some(comment) = rest.strip_prefix("/*") {
                self.at += 4 + comment.find("*/").ok_or_else(|| Fault::new(self.at, "this comment is never closed"))?;
            } else {
                return Ok(self.at);
            }
        }
    }

    pub fn is_done(&mut self) -> Result<bool, Fault> {
        Ok(self.skip()? == self.text.len())
    }

    /// Takes the mark if it is next.
    #[inline]
    pub fn take(&mut self, mark: char) -> Result<bool, Fault> {
        self.skip()?;
        let is_next = self.text.as_bytes().get(self.at).is_some_and(|&byte| char::from(byte) == mark);
        self.at += usize::from(is_next);
        Ok(is_next)
    }

    pub fn expect(&mut self, mark: char) -> Result<(), Fault> {
        if self.take(mark)? { Ok(()) } else { Err(self.unexpected(&format!("`{mark}`"))) }
    }

    /// The fault of finding what is next in place of `expected`.
    pub fn unexpected(&self, expected: &str) -> Fault {
        Fault::unexpected(self.text, self.at, expected)
    }

    /// Takes a word if one is next.
    pub fn word(&mut self) -> Result<Option<Word<'t>>, Fault> {
        let at = self.skip()?;
        let rest = self.rest();
        if let Some(quoted) = rest.strip_prefix('"') {
            let end = quoted.find(['"', '\n', '\r']).filter(|&end| quoted[end..].starts_with('"'));
            let end = end.ok_or_else(|| Fault::new(at, "this quote is never closed"))?;
            self.at += end + 2;
            return Ok(Some(Word { text: &quoted[..end], at, is_quoted: true }));
        }
        let ends_word = |&(offset, c): &(usize, char)| match c {
            '{' | '}' | '(' | ')' | '[' | ']' | ',' | ';' | '|' | '"' => true,
            '/' => rest[offset + 1..].starts_with(['/', '*']),
            _ => c.is_whitespace(),
        };
        let plain =
            rest.bytes().take_while(|&byte| byte.is_ascii_alphanumeric() || matches!(byte, b'.' | b'_')).count();
        let mut others = rest[plain..].char_indices().map(|(offset, c)| (plain + offset, c));
        let end = match rest.as_bytes().get(plain) {
            Some(b',' | b';' | b')' | b' ') => plain,
            _ => others.find(ends_word).map_or(rest.len(), |(offset, _)| offset),
        };
        self.at += end;
        Ok((end > 0).then(|| Word::new(&rest[..end], at)))
    }

    /// Takes one of these keywords, in any case.
    pub fn keyword(&mut self, keywords: &[&'static str], expected: &str) -> Result<&'static str, Fault> {
        let start = self.skip()?;
        let word = self.word()?;
        let keyword = word.and_then(|word| keywords.iter().find(|keyword| keyword.eq_ignore_ascii_case(word.text)));
        keyword.copied().ok_or_else(|| {
            self.at = start;
            self.unexpected(expected)
        })
    }

    /// Like [`Self::word`], but it takes brackets that close on their line too, as in `dose(mg)` and `(0.5, 3]`.
    fn name(&mut self) -> Result<Option<Word<'t>>, Fault> {
        let at = self.skip()?;
        let first = self.word()?;
        if first.is_some_and(|word| word.is_quoted) {
            return Ok(first);
        }
        while let Some(length) = bracketed(self.rest()) {
            self.at += length;
            if self.rest().starts_with(|c: char| !c.is_whitespace() && !matches!(c, '"' | '/')) {
                self.word()?;
            }
        }
        Ok((self.at > at).then(|| Word::new(&self.text[at..self.at], at)))
    }

    /// Takes names. Commas part them, and so do spaces, unless the names that have those spaces in them `fit`.
    pub fn names(&mut self, fit: impl FnOnce(&[Word<'t>]) -> bool) -> Result<Vec<Word<'t>>, Fault> {
        let mut words = Vec::new();
        let mut phrases = SmallVec::<[Word<'t>; 8]>::new();
        let mut is_parted = true;
        while let Some(word) = self.name()? {
            words.push(word);
            match phrases.last_mut().filter(|phrase| !is_parted && !phrase.is_quoted && !word.is_quoted) {
                Some(phrase) => phrase.text = &self.text[phrase.at..word.at + word.text.len()],
                None => phrases.push(word),
            }
            is_parted = self.take(',')?;
        }
        let is_phrase = |phrase: &Word<'_>| !phrase.text.contains(['\n', '\r']);
        let are_phrases = phrases.len() < words.len() && fit(&phrases) && phrases.iter().all(is_phrase);
        Ok(if are_phrases { phrases.into_vec() } else { words })
    }

    /// Takes the free text of a property, through its `;`.
    pub fn property(&mut self) -> Result<Word<'t>, Fault> {
        let rest = self.rest();
        let mut from = 0;
        let mut depth = 0;
        while let Some(at) = rest[from..].find([';', '"', '{', '}']).map(|offset| from + offset) {
            from = at + 1;
            match rest.as_bytes()[at] {
                b';' => {
                    let property = self.word_at(0..at);
                    self.at += from;
                    return Ok(property);
                }
                // Straight after a digit, it stands for inches.
                b'"' if rest[..at].ends_with(|c: char| c.is_ascii_digit()) => {}
                b'"' => from += rest[from..].find('"').map_or(0, |length| length + 1),
                b'{' => depth += 1,
                _ if depth > 0 => depth -= 1,
                _ => break,
            }
        }
        Err(Fault::new(self.at, "this property has no `;` at its end"))
    }
}

/// The length of the brackets that the text starts with, of which a round one may match a square one.
fn bracketed(text: &str) -> Option<usize> {
    let mut depth = 0;
    for (at, byte) in text.bytes().enumerate() {
        match byte {
            b'(' | b'[' => depth += 1,
            _ if depth == 0 => break,
            b')' | b']' if depth == 1 => return Some(at + 1),
            b')' | b']' => depth -= 1,
            b'\n' | b'\r' | b'{' | b'}' | b'"' | b';' => break,
            _ => {}
        }
    }
    None
}
