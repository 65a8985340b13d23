//! The words and marks of a BIF file.

use smallvec::SmallVec;

use super::Fault;

/// A name or a number, without its quotes.
#[derive(Clone, Copy, Debug)]
pub(super) struct Word<'t> {
    pub text: &'t str,
    pub at: usize,
    is_quoted: bool,
}

pub(super) struct Scanner<'t> {
    text: &'t str,
    at: usize,
}

impl<'t> Scanner<'t> {
    pub fn new(text: &'t str) -> Self {
        Self { text, at: 0 }
    }

    fn rest(&self) -> &'t str {
        &self.text[self.at..]
    }

    /// Skips spaces and comments, and gives the place of what follows.
    #[inline]
    pub fn skip(&mut self) -> Result<usize, Fault> {
        loop {
            self.at = self.text.len() - self.rest().trim_ascii_start().len();
            let rest = self.rest();
            if rest.as_bytes().first().is_none_or(|&byte| byte.is_ascii_graphic() && byte != b'/') {
                return Ok(self.at);
            } else if rest.starts_with(char::is_whitespace) {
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
        let is_next = self.rest().starts_with(mark);
        self.at += usize::from(is_next);
        Ok(is_next)
    }

    pub fn expect(&mut self, mark: char) -> Result<(), Fault> {
        if self.take(mark)? { Ok(()) } else { Err(self.unexpected(&format!("`{mark}`"))) }
    }

    /// The fault of finding what is next in place of `expected`.
    pub fn unexpected(&self, expected: &str) -> Fault {
        match self.rest().split_whitespace().next() {
            Some(found) => {
                let found: String = found.chars().take(30).collect();
                Fault::new(self.at, format!("expected {expected}, but found `{}`", found.escape_debug()))
            }
            None => Fault::new(self.text.trim_end().len(), format!("expected {expected}, but the file ends")),
        }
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
        let end = others.find(ends_word).map_or(rest.len(), |(offset, _)| offset);
        self.at += end;
        Ok((end > 0).then(|| Word { text: &rest[..end], at, is_quoted: false }))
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

    /// Takes names. Commas part them, and so do spaces, unless that makes other than `expected` names:
    /// then a name may have spaces in it.
    pub fn names(&mut self, expected: Option<usize>) -> Result<Vec<Word<'t>>, Fault> {
        let (mut words, mut phrases): (Vec<Word<'t>>, SmallVec<[Word<'t>; 8]>) = Default::default();
        let mut is_parted = true;
        while let Some(word) = self.word()? {
            words.push(word);
            match phrases.last_mut().filter(|phrase| !is_parted && !phrase.is_quoted && !word.is_quoted) {
                Some(phrase) => phrase.text = &self.text[phrase.at..word.at + word.text.len()],
                None => phrases.push(word),
            }
            is_parted = self.take(',')?;
        }
        let is_phrase = |phrase: &Word<'_>| !phrase.text.contains(['\n', '\r']);
        let are_phrases =
            phrases.len() < words.len() && expected == Some(phrases.len()) && phrases.iter().all(is_phrase);
        Ok(if are_phrases { phrases.into_vec() } else { words })
    }

    /// Skips the free text of a property, through its `;`.
    pub fn skip_property(&mut self) -> Result<(), Fault> {
        let mut is_quoted = false;
        let end = self.rest().find(|c| {
            is_quoted ^= c == '"';
            c == ';' && !is_quoted
        });
        self.at += 1 + end.ok_or_else(|| Fault::new(self.at, "this property has no `;` at its end"))?;
        Ok(())
    }
}
