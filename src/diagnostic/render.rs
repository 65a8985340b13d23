//! Showing a diagnostic as text, with the lines that it points at.

use std::fmt;

use annotate_snippets::{Annotation, AnnotationKind, Group, Level, Renderer, Snippet};

use super::message::{Diagnostic, Severity};
use super::site::Site;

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
            group = group.element(quote(site, label));
        }
        if let Some(hint) = &self.hint {
            group = group.element(Level::HELP.with_name("hint").message(hint));
        }
        let renderer = if f.alternate() { Renderer::styled() } else { Renderer::plain() };
        f.write_str(&renderer.render(&[group]))
    }
}

/// The renderer indexes all of the text that it is given, so it gets only the lines concerned.
fn quote<'a>(site: &'a Site, label: &'a str) -> Snippet<'a, Annotation<'a>> {
    let start = site.span.start;
    let text = &site.source.text;
    let text = &text[..text.floor_char_boundary(start + MOST_QUOTED_BYTES)];
    let end = site.span.end.min(text.len());
    let first = text[..start].rfind('\n').map_or(0, |line_break| line_break + 1);
    let last = text[end..].find('\n').map_or(text.len(), |line_break| end + line_break + 1);
    let mark = AnnotationKind::Primary.span(start - first..end - first).label((!label.is_empty()).then_some(label));
    Snippet::source(&text[first..last]).line_start(site.line()).path(site.file()).annotation(mark)
}
