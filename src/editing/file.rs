//! One rule file as it is at one time, and the places in it as editors count them.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use line_index::{LineIndex, TextSize, WideEncoding, WideLineCol};

use super::index::{Grammar, Index, Occurrence};
use super::thinning::{self, Thinned};
use crate::diagnostic::{Source, Span};
use crate::syntax::{self, Piece};
use crate::term::spelling::is_wff;

/// Where a file's text comes from.
#[derive(Clone, PartialEq, Eq)]
pub(crate) enum Home {
    /// The editor has it open, under this name.
    Buffer {
        name: String,
        version: i32,
    },
    Disk,
    /// It is the rules of a `load NAME`.
    Library,
}

pub(crate) struct File {
    pub home: Home,
    /// The path that its own paths start from.
    pub path: PathBuf,
    /// The one name that all paths to it share.
    pub key: PathBuf,
    pub source: Arc<Source>,
    pub(super) grammar: Arc<Grammar>,
    lines: OnceLock<LineIndex>,
    index: OnceLock<Index>,
    thinned: OnceLock<Option<(Arc<File>, Vec<String>)>>,
}

#[derive(Clone)]
pub(crate) struct Place {
    pub file: Arc<File>,
    pub span: Span,
}

/// New text for a span. Its lines end as the file's do.
#[derive(Clone)]
pub(crate) struct Edit {
    pub span: Span,
    pub text: String,
}

/// The edits of one file, in the order of its text.
pub(crate) type FileEdits = (Arc<File>, Vec<Edit>);

impl File {
    pub(super) fn new(
        home: Home,
        path: PathBuf,
        key: PathBuf,
        source: Arc<Source>,
        grammar: &Arc<Grammar>,
    ) -> Arc<Self> {
        let (lines, index, thinned) = Default::default();
        Arc::new(Self { home, path, key, source, grammar: Arc::clone(grammar), lines, index, thinned })
    }

    /// The same file with other text.
    pub(super) fn with_text(&self, text: String) -> Arc<Self> {
        let source = Source::new(&self.source.name, text);
        Self::new(self.home.clone(), self.path.clone(), self.key.clone(), source, &self.grammar)
    }

    pub fn text(&self) -> &str {
        &self.source.text
    }

    pub(super) fn index(&self) -> &Index {
        self.index.get_or_init(|| Index::of(&self.source, &self.grammar))
    }

    /// The name at an offset, or just before it.
    pub(super) fn name_at(&self, offset: usize) -> Option<&Occurrence> {
        let names = &self.index().names;
        let before = names.partition_point(|name| name.span.start <= offset);
        names[..before].last().filter(|name| offset <= name.span.end)
    }

    /// A quick test, which is true of each file that has this name, however it is spelled.
    pub(super) fn may_mention(&self, name: &str) -> bool {
        self.text().contains(name) || self.text().contains('\\')
    }

    /// Whether it names a formula as `wffN`.
    pub(super) fn has_labels(&self) -> bool {
        let text = self.text();
        let mut pieces = syntax::pieces(text, Span { start: 0, end: text.len() });
        text.contains("wff") && pieces.any(|(piece, span)| piece == Piece::Word && is_wff(span.of(text)))
    }

    /// The file without the bulk of its facts, and the predicates that have lost some. An open file stays whole.
    pub(super) fn thinned(self: &Arc<Self>) -> (&Arc<Self>, &[String]) {
        let thin = || {
            let Thinned { text, predicates } = thinning::thin(&self.source, &self.grammar)?;
            Some((self.with_text(text), predicates))
        };
        match self.thinned.get_or_init(|| if self.home == Home::Disk { thin() } else { None }) {
            Some((file, predicates)) => (file, predicates),
            None => (self, &[]),
        }
    }

    fn lines(&self) -> &LineIndex {
        self.lines.get_or_init(|| LineIndex::new(self.text()))
    }

    /// The line of an offset and its column in UTF-16, both from 0.
    pub fn position(&self, offset: usize) -> (u32, u32) {
        let place = TextSize::try_from(offset).ok().and_then(|offset| self.lines().try_line_col(offset));
        let wide = place.and_then(|place| self.lines().to_wide(WideEncoding::Utf16, place));
        wide.map_or((0, 0), |wide| (wide.line, wide.col))
    }

    /// The reverse. A position past the end of its line, or of the text, means that end.
    pub fn offset(&self, line: u32, column: u32) -> usize {
        let text = self.text();
        let Some(range) = self.lines().line(line) else { return text.len() };
        let start = usize::from(range.start());
        let length = text[range].trim_end_matches('\n').len();
        let wide = WideLineCol { line, col: column.min(u32::try_from(length).unwrap_or(u32::MAX)) };
        let bytes = self.lines().to_utf8(WideEncoding::Utf16, wide).map_or(length, |place| place.col as usize);
        text.floor_char_boundary(start + bytes.min(length))
    }

    /// The text as the editor has it, with other text in a span.
    pub fn changed(&self, span: Span, text: &str) -> String {
        let text = Source::typed("", text).text.clone();
        edited(self.text(), &[Edit { span, text }]).replace('\n', self.source.line_end())
    }

    /// Where a line of the file is, for a message.
    pub(super) fn cite(&self, offset: usize) -> String {
        match self.home {
            Home::Library => self.source.name.clone(),
            _ => format!("{}:{}", self.path.file_name().unwrap_or_default().display(), self.position(offset).0 + 1),
        }
    }
}

impl Place {
    pub(super) fn new(file: &Arc<File>, span: Span) -> Self {
        Self { file: Arc::clone(file), span }
    }
}

/// A text with these edits, which are in order and don't overlap.
pub(super) fn edited(text: &str, edits: &[Edit]) -> String {
    let mut new = String::with_capacity(text.len());
    let mut end = 0;
    for edit in edits {
        new.push_str(&text[end..edit.span.start]);
        new.push_str(&edit.text);
        end = edit.span.end;
    }
    new + &text[end..]
}
