//! Users' text in a picture: made visible, cut into lines, and escaped.

use unicode_width::UnicodeWidthChar;

use crate::term::spelling::is_unprintable;

const COLUMNS: usize = 48;
const MOST_LINES: usize = 6;

/// `text` with an escape for each character that can't be seen, or that XML forbids.
pub(super) fn visible(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        if is_unprintable(c) || matches!(c, '\u{fffe}' | '\u{ffff}') {
            shown.extend(c.escape_default());
        } else {
            shown.push(c);
        }
    }
    shown
}

/// The lines of a label. They break after a comma or a space if they can, and a very long label is cut short.
pub(super) fn lines(text: &str) -> Vec<String> {
    let text = visible(text);
    let mut lines = Vec::new();
    let mut rest = text.as_str();
    while !rest.is_empty() {
        let mut width = 0;
        let overflow = rest.char_indices().find(|&(_, c)| {
            width += c.width().unwrap_or(0);
            width > COLUMNS
        });
        let end = overflow.map_or(rest.len(), |(end, _)| {
            rest[..end].rfind([',', ' ']).map(|mark| mark + 1).filter(|&after| after > end / 3).unwrap_or(end)
        });
        let is_last = lines.len() + 1 == MOST_LINES && end < rest.len();
        lines.push(format!("{}{}", &rest[..end], if is_last { "…" } else { "" }));
        rest = if is_last { "" } else { &rest[end..] };
    }
    lines
}

/// A short label on one line.
pub(super) fn shortened(text: &str, most: usize) -> String {
    let text = visible(text);
    if text.chars().count() <= most { text } else { text.chars().take(most - 1).chain(['…']).collect() }
}

pub(super) fn xml(text: &str) -> String {
    visible(text).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

/// A probability to three digits, or more where it would otherwise look certain.
pub(super) fn probability(p: Option<f64>) -> String {
    match p {
        None => "?".to_owned(),
        Some(p) if p == 0.0 || p == 1.0 => p.to_string(),
        Some(p) if p < 0.0001 => format!("{p:.1e}"),
        Some(p) if p > 0.99994 => ">0.9999".to_owned(),
        Some(p) => {
            let places = if p > 0.999 { 4 } else { (2.0 - p.log10().floor()).min(5.0) as usize };
            format!("{p:.places$}").trim_end_matches('0').to_owned()
        }
    }
}
