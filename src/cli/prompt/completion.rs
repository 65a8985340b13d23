//! What the editor adds to typing: completion, a command's usage as a hint, and the matching bracket.

use std::borrow::Cow;

use rustyline::completion::{Completer, FilenameCompleter, Pair};
use rustyline::highlight::{CmdKind, Highlighter, MatchingBracketHighlighter};
use rustyline::hint::{Hint, Hinter};
use rustyline::validate::Validator;
use rustyline::{Context, Helper};

use super::help;
use super::requests::Request;
use crate::cli::colour::Palette;
use crate::procedure::Registry;
use crate::term::spelling::{quoted_length, reads_bare};
use crate::{FileAccess, Fold, syntax};

#[derive(Default)]
pub(super) struct Assistant {
    palette: Palette,
    /// Each completion, with the space or the bracket that follows it.
    commands: Vec<String>,
    predicates: Vec<String>,
    libraries: Vec<String>,
    plugins: Vec<syntax::PluginCommand>,
    /// There is none if statements may not use files.
    files: Option<FilenameCompleter>,
    brackets: MatchingBracketHighlighter,
}

impl Assistant {
    pub fn new(palette: Palette, access: FileAccess) -> Self {
        Self { palette, files: (access != FileAccess::None).then(FilenameCompleter::new), ..Self::default() }
    }

    pub fn learn<'a>(&mut self, registry: &Registry, predicates: impl Iterator<Item = (&'a str, bool)>) {
        self.plugins = registry.command_syntax();
        self.libraries = registry.libraries().map(|library| library.name.clone()).collect();
        self.commands = syntax::command_usages(&self.plugins)
            .map(|(word, usage)| [word, if usage.is_empty() { "" } else { " " }].concat())
            .collect();
        self.commands.extend(Request::WORDS.map(str::to_owned));
        let bare = predicates.filter(|&(name, has_arguments)| reads_bare(name, has_arguments));
        self.predicates =
            bare.map(|(name, has_arguments)| [name, if has_arguments { "(" } else { "" }].concat()).collect();
    }

    /// Where the word that ends `line` starts, and what it could become.
    fn words(&self, line: &str) -> (usize, Vec<String>) {
        let before = line.trim_end_matches(|c: char| c.is_alphanumeric() || matches!(c, '-' | '_'));
        let word = &line[before.len()..];
        let formulas = || {
            let folds = Fold::ALL.map(|fold| format!("{}(", fold.name()));
            self.predicates.iter().cloned().chain(syntax::KEYWORDS.map(str::to_owned)).chain(folds)
        };
        let mut words: Vec<String> = match before.trim() {
            "help" => help::TOPICS.map(str::to_owned).into_iter().chain(self.commands.iter().cloned()).collect(),
            "load" => self.libraries.clone(),
            _ if before.ends_with('?') => Vec::new(),
            start if start.is_empty() || start.ends_with(['.', '?', '!']) => {
                formulas().chain(self.commands.iter().cloned()).collect()
            }
            _ => formulas().collect(),
        };
        if words.iter().any(|other| other.starts_with(word)) {
            words.retain(|other| other.starts_with(word));
        } else {
            words.retain(|other| other.to_lowercase().starts_with(&word.to_lowercase()));
        }
        words.sort_unstable();
        words.dedup();
        (before.len(), words)
    }
}

fn is_in_quotes(mut line: &str) -> bool {
    while let Some(start) = line.find('"') {
        let Some(length) = quoted_length(&line[start..]) else { return true };
        line = &line[start + length..];
    }
    false
}

impl Completer for Assistant {
    type Candidate = Pair;

    fn complete(&self, line: &str, position: usize, _: &Context<'_>) -> rustyline::Result<(usize, Vec<Pair>)> {
        if is_in_quotes(&line[..position]) {
            return match &self.files {
                Some(files) => files.complete_path(line, position),
                None => Ok((position, Vec::new())),
            };
        }
        let (start, words) = self.words(&line[..position]);
        let pair =
            |word: String| Pair { display: word.trim_end_matches([' ', '(', '{']).to_owned(), replacement: word };
        Ok((start, words.into_iter().map(pair).collect()))
    }
}

/// A command's usage, which is shown but never inserted.
pub(super) struct Usage(String);

impl Hint for Usage {
    fn display(&self) -> &str {
        &self.0
    }

    fn completion(&self) -> Option<&str> {
        None
    }
}

impl Hinter for Assistant {
    type Hint = Usage;

    fn hint(&self, line: &str, position: usize, _: &Context<'_>) -> Option<Usage> {
        // Without colour, a hint would look like typed text.
        let word = line.strip_suffix(' ').filter(|_| position == line.len() && !self.palette.faint.is_plain())?;
        syntax::usage_of(word, &self.plugins).map(|usage| Usage(usage.to_owned()))
    }
}

impl Highlighter for Assistant {
    fn highlight<'l>(&self, line: &'l str, position: usize) -> Cow<'l, str> {
        self.brackets.highlight(line, position)
    }

    fn highlight_char(&self, line: &str, position: usize, kind: CmdKind) -> bool {
        self.brackets.highlight_char(line, position, kind)
    }

    fn highlight_prompt<'b, 's: 'b, 'p: 'b>(&'s self, prompt: &'p str, _: bool) -> Cow<'b, str> {
        format!("{0}{prompt}{0:#}", self.palette.prompt).into()
    }

    fn highlight_hint<'h>(&self, hint: &'h str) -> Cow<'h, str> {
        format!("{0}{hint}{0:#}", self.palette.faint).into()
    }
}

impl Validator for Assistant {}

impl Helper for Assistant {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_word_completes_to_what_fits_its_place() {
        let mut assistant = Assistant::default();
        assistant.learn(
            crate::KnowledgeBase::new().registry(),
            [("Grandparent", true), ("derby", false), ("Ancestor", true)].into_iter(),
        );
        for (line, start, expected) in [
            ("der", 0, &["derby", "derive-column "][..]),
            ("A(b). der", 6, &["derby", "derive-column "]),
            ("ask der", 4, &["derby"]),
            ("load b", 5, &["bayes"]),
            ("all(x)({Gr", 8, &["Grandparent("]),
            ("ask anc", 4, &["Ancestor("]),
            ("ask unp", 4, &["unproven("]),
            ("expect-", 0, &["expect-count ", "expect-none "]),
            ("help proc", 5, &["procedures"]),
            ("A(?der", 3, &[]),
        ] {
            let (found_start, words) = assistant.words(line);
            assert_eq!((found_start, words.iter().map(String::as_str).collect::<Vec<_>>()), (start, expected.to_vec()));
        }
    }
}
