//! The commands that only the prompt has: `help`, `more` and `quit`.

use crate::syntax;

/// A command that only the prompt has.
pub(super) enum Request<'a> {
    Help(&'a str),
    More { all: bool },
    Quit,
}

impl<'a> Request<'a> {
    pub const WORDS: [&'static str; 4] = ["help", "more", "quit", "exit"];

    pub fn of(entry: &'a str) -> Option<Self> {
        if entry.trim_end().contains('\n') {
            return None;
        }
        let entry = entry.split(';').next()?;
        let words: Vec<&str> = entry.trim().trim_end_matches('.').split_whitespace().take(3).collect();
        Some(match words[..] {
            ["help" | "?"] => Self::Help(""),
            ["help", topic] => Self::Help(topic),
            ["more"] => Self::More { all: false },
            ["more", "all"] => Self::More { all: true },
            ["quit" | "exit"] => Self::Quit,
            _ => return None,
        })
    }
}

/// Cuts a pasted block into the requests that stand on lines of their own, and the statements between them.
pub(super) fn parts<'a>(entry: &'a str, commands: &[syntax::PluginCommand]) -> Vec<&'a str> {
    let mut parts = Vec::new();
    let mut start = 0;
    let mut end = 0;
    for line in entry.split_inclusive('\n') {
        if Request::of(line).is_some() && !syntax::is_unfinished(&entry[start..end], commands) {
            parts.extend([&entry[start..end], line]);
            start = end + line.len();
        }
        end += line.len();
    }
    parts.push(&entry[start..]);
    parts.retain(|part| !part.trim().is_empty());
    parts
}
