//! Errors, warnings and notes as plain data, with the places in rule files that they point at.

mod code;
mod codes;

use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::{Arc, OnceLock};

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

pub use code::{Code, ErrorKind};

/// The text of one rule file or statement, under the name that messages use for it.
#[derive(Debug)]
pub(crate) struct Source {
    pub name: String,
    pub text: String,
    /// Where each line ends, once a line number has been asked for.
    line_ends: OnceLock<Vec<usize>>,
}

impl Source {
    pub fn new(name: impl Into<String>, text: impl Into<String>) -> Arc<Self> {
        Arc::new(Self { name: name.into(), text: text.into(), line_ends: OnceLock::new() })
    }
}

/// A range of bytes in a [`Source`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Span {
    pub start: usize,
    pub end: usize,
}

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
        let ends =
            self.source.line_ends.get_or_init(|| memchr::memchr_iter(b'\n', self.source.text.as_bytes()).collect());
        ends.partition_point(|&end| end < self.span.start) + 1
    }

    /// The column in characters, counted from 1.
    pub fn column(&self) -> usize {
        self.source.text[..self.span.start].chars().rev().take_while(|&c| c != '\n').count() + 1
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

/// How much a [`Diagnostic`] matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    /// Something worth knowing about an answer or a statement.
    Note,
    /// Something that is allowed but probably not meant.
    Warning,
    /// Something that stopped a statement.
    Error,
}

/// A message for the user. `Display` shows it with its source lines, and `{:#}` adds a terminal's colours.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Diagnostic {
    /// How much it matters.
    pub severity: Severity,
    /// The kind of cause, under a stable name.
    pub code: Code,
    /// What happened, in one sentence.
    pub message: String,
    /// The places concerned, the main one first, each with a label that may be empty.
    pub sites: Vec<(Site, String)>,
    /// What to do about it.
    pub hint: Option<String>,
}

impl Diagnostic {
    /// A plugin's message with no code of its own.
    pub fn new(severity: Severity, message: impl Into<String>) -> Self {
        Self::coded(severity, Code::PLUGIN_MESSAGE, message)
    }

    /// A note that points nowhere yet.
    pub fn note(code: Code, message: impl Into<String>) -> Self {
        Self::coded(Severity::Note, code, message)
    }

    /// A warning that points nowhere yet.
    pub fn warning(code: Code, message: impl Into<String>) -> Self {
        Self::coded(Severity::Warning, code, message)
    }

    fn coded(severity: Severity, code: Code, message: impl Into<String>) -> Self {
        Self { severity, code, message: message.into(), sites: Vec::new(), hint: None }
    }

    /// Points at one more place.
    pub fn at(mut self, site: Site, label: impl Into<String>) -> Self {
        self.sites.push((site, label.into()));
        self
    }

    /// Says what to do about it.
    pub fn with_hint(mut self, hint: impl Into<String>) -> Self {
        self.hint = Some(hint.into());
        self
    }
}

/// The renderer takes many times the memory of its text, so the quote of a huge statement ends here.
const MOST_QUOTED_BYTES: usize = 64 << 10;

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let level = match self.severity {
            Severity::Note => Level::NOTE,
            Severity::Warning => Level::WARNING,
            Severity::Error => Level::ERROR,
        };
        let mut group = Group::with_title(level.primary_title(&self.message));
        for (site, label) in &self.sites {
            // The renderer indexes all of the text that it is given, so it gets only the lines concerned.
            let (text, Span { start, end }) = (&site.source.text, site.span);
            let text = &text[..text.floor_char_boundary(start + MOST_QUOTED_BYTES)];
            let end = end.min(text.len());
            let first = text[..start].rfind('\n').map_or(0, |line_break| line_break + 1);
            let last = text[end..].find('\n').map_or(text.len(), |line_break| end + line_break + 1);
            let mark =
                AnnotationKind::Primary.span(start - first..end - first).label((!label.is_empty()).then_some(label));
            let lines = Snippet::source(&text[first..last]).line_start(site.line());
            group = group.element(lines.path(site.file()).annotation(mark));
        }
        if let Some(hint) = &self.hint {
            group = group.element(Level::HELP.with_name("hint").message(hint));
        }
        let renderer = if f.alternate() { Renderer::styled() } else { Renderer::plain() };
        f.write_str(&renderer.render(&[group]))
    }
}

/// Why a statement or a library call failed. The knowledge base stays usable after it.
#[derive(Clone, thiserror::Error)]
#[error("{diagnostic}")]
pub struct Error {
    is_shortage: bool,
    diagnostic: Box<Diagnostic>,
}

/// The result of a library call.
pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    /// An error that points nowhere yet. Its [kind](Self::kind) is that of the code.
    pub fn new(code: Code, message: impl Into<String>) -> Self {
        Self { is_shortage: false, diagnostic: Box::new(Diagnostic::coded(Severity::Error, code, message)) }
    }

    /// A fault in a plugin's input, with no code of its own.
    pub fn input(message: impl Into<String>) -> Self {
        Self::new(Code::PLUGIN_ERROR, message)
    }

    /// A limit that a plugin reached, with no code of its own.
    pub fn limit(message: impl Into<String>) -> Self {
        Self::new(Code::PLUGIN_LIMIT, message)
    }

    /// A lack of memory. Unlike the other limits, it says nothing about whether the work has an end.
    pub(crate) fn shortage(message: impl Into<String>) -> Self {
        Self { is_shortage: true, ..Self::new(Code::MEMORY_LIMIT, message) }
    }

    pub(crate) fn is_shortage(&self) -> bool {
        self.is_shortage
    }

    pub(crate) fn cancelled() -> Self {
        Self::new(Code::CANCELLED, "the work was cancelled")
    }

    /// Points at one more place.
    pub fn at(mut self, site: Site, label: impl Into<String>) -> Self {
        self.diagnostic.sites.push((site, label.into()));
        self
    }

    /// Points at `site` if the error has no place yet.
    pub(crate) fn or_at(self, site: &Site) -> Self {
        if self.diagnostic.sites.is_empty() { self.at(site.clone(), "") } else { self }
    }

    /// Puts what was being done before the message.
    pub(crate) fn prefixed(mut self, context: impl fmt::Display) -> Self {
        self.diagnostic.message.insert_str(0, &format!("{context}: "));
        self
    }

    /// Says what to do about it.
    pub fn with_hint(mut self, hint: impl Into<String>) -> Self {
        self.diagnostic.hint = Some(hint.into());
        self
    }

    /// Whether the input was at fault or a limit was reached.
    pub fn kind(&self) -> ErrorKind {
        self.code().kind()
    }

    /// The kind of cause, under a stable name.
    pub fn code(&self) -> Code {
        self.diagnostic.code
    }

    /// The message, its places and its hint.
    pub fn diagnostic(&self) -> &Diagnostic {
        &self.diagnostic
    }
}

// `main` returning `Err` and `unwrap` both print `Debug`, and should show the source line too.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{self}")
    }
}
