//! A place in a rule file: its lines, its columns and its range of bytes.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::Range;
use std::sync::Arc;

use super::source::{Source, Span};

/// A place in a rule file.
#[derive(Clone)]
pub struct Site {
    pub(crate) source: Arc<Source>,
    pub(crate) span: Span,
}

impl Site {
    pub(crate) fn new(source: &Arc<Source>, span: Span) -> Self {
        Self { source: Arc::clone(source), span }
    }

    /// The file's name, as the user gave it.
    pub fn file(&self) -> &str {
        &self.source.name
    }

    /// The line, counted from 1.
    pub fn line(&self) -> usize {
        self.source.line(self.span.start)
    }

    /// The column in characters, counted from 1.
    pub fn column(&self) -> usize {
        self.source.column(self.span.start)
    }

    /// The line of the position just after this place.
    pub fn end_line(&self) -> usize {
        self.source.line(self.span.end)
    }

    /// The column of the position just after this place.
    pub fn end_column(&self) -> usize {
        self.source.column(self.span.end)
    }

    /// The bytes of this place in the file as it was saved, or in the text or the bytes that the program passed.
    ///
    /// They count a byte-order mark, both bytes of a `\r\n`, and two or four for a character in UTF-16. In a gzipped
    /// file they count the unzipped bytes.
    pub fn range(&self) -> Range<usize> {
        self.source.saved_offset(self.span.start)..self.source.saved_offset(self.span.end)
    }

    /// The text at this place.
    pub fn text(&self) -> &str {
        &self.source.text[self.span.start..self.span.end]
    }
}

impl PartialEq for Site {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.source, &other.source) && self.span == other.span
    }
}

impl Eq for Site {}

impl Hash for Site {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (Arc::as_ptr(&self.source), self.span).hash(state);
    }
}

impl fmt::Display for Site {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.file(), self.line(), self.column())
    }
}

impl fmt::Debug for Site {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
