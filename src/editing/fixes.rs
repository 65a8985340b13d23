//! A diagnostic's fixes, as edits of its file.

use std::sync::Arc;

use super::file::Edit;
use crate::diagnostic::{Diagnostic, Site, Source, Span, Target};
use crate::limits::Limits;
use crate::syntax::{self, Action, PluginCommand};

pub(crate) struct Cure {
    pub title: String,
    /// In the order of the text.
    pub edits: Vec<Edit>,
}

/// Each way to cure a diagnostic, in the file of its main place. The likeliest comes first.
pub(crate) fn cures(diagnostic: &Diagnostic, commands: &[PluginCommand]) -> Vec<Cure> {
    let Some(site) = diagnostic.site() else { return Vec::new() };
    let mut cures = Vec::new();
    for fix in &diagnostic.fixes {
        let spans = spans_of(&fix.target, site);
        let Some(&span) = spans.first() else { continue };
        let title = match (&fix.replacement, &fix.library) {
            (Some(text), None) if span.start == span.end => format!("Add `{text}`"),
            (Some(text), None) => format!("Change to `{}`", text.trim_end()),
            (Some(text), Some(library)) => format!("Change to `{text}`, and add `load {library}`"),
            (None, Some(library)) => format!("Add `load {library}`"),
            (None, None) => continue,
        };
        let mut edits = Vec::new();
        edits.extend(fix.library.as_ref().map(|library| loading(library, &site.source, span.start, commands)));
        edits.extend(spans.into_iter().filter_map(|span| Some(Edit { span, text: fix.replacement.clone()? })));
        cures.push(Cure { title, edits });
    }
    cures
}

fn spans_of(target: &Target, site: &Site) -> Vec<Span> {
    let text = &site.source.text;
    let mut spans = match target {
        Target::MainPlace => vec![site.span],
        Target::Each(spans) => spans.clone(),
        Target::Name(name) => {
            let pieces = syntax::pieces(text, site.span).map(|(_, span)| span);
            pieces.filter(|span| span.of(text).trim_matches('"') == name).last().into_iter().collect()
        }
    };
    spans.sort_unstable_by_key(|span| span.start);
    spans.into_iter().map(|span| syntax::without_parentheses(text, span)).collect()
}

/// The edit that has a library loaded at an offset. It goes at the top, or after the last statement that unloads it.
pub(super) fn loading(library: &str, source: &Arc<Source>, offset: usize, commands: &[PluginCommand]) -> Edit {
    let text = &source.text;
    let before = text[..offset].to_ascii_lowercase();
    let last_clearing = before.rfind("clearkb").max(before.rfind("set-mode")).unwrap_or(0);
    // From the end of one statement to the start of the next.
    let mut gap = None;
    let mut end = 0;
    for statement in syntax::statements_as_typed(source, commands, Limits::GREATEST) {
        let span = statement.as_ref().map_or_else(|faulty| faulty.span, |statement| statement.span);
        if span.start > offset || gap.is_some() && span.start > last_clearing {
            break;
        }
        gap.get_or_insert(Span { start: end, end: span.start });
        if statement.is_ok_and(|statement| matches!(statement.action, Action::ClearKb | Action::SetMode)) {
            gap = None;
        }
        end = span.end;
    }
    let start = comment_start(text, gap.unwrap_or(Span { start: end, end: offset.max(end) }));
    Edit { span: Span { start, end: start }, text: format!("load {library}{}", source.line_end()) }
}

/// Where the lines of comment start that lie just above the statement after a gap, or else where that starts.
pub(super) fn comment_start(text: &str, gap: Span) -> usize {
    let mut start = gap.end;
    let mut lines = gap.of(text).rsplit('\n');
    let mut line_start = gap.end - lines.next().map_or(0, str::len);
    for line in lines {
        line_start -= line.len() + 1;
        let comment = line.trim_start_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
        // The gap's first line may be the end of another statement's.
        let is_whole_line = line_start == 0 || text[..line_start].ends_with('\n');
        if !comment.starts_with(';') || !is_whole_line {
            break;
        }
        start = line_start + line.len() - comment.len();
    }
    start
}
