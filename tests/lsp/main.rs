//! `belfrog lsp`, as an editor meets it.

mod assistance;
mod corpus;
mod diagnostics;
mod editor;
mod lenses;
mod navigation;
mod protocol;
mod rename;

#[track_caller]
fn assert_mentions(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "`{part}` is missing from:\n{text}");
    }
}

const NONE: [&str; 0] = [];
