//! SNePS 2's commands, in any letter case. Each is run or refused by name, and is never read as a fact.

use std::sync::Arc;

use super::blanks_and_comments::{Within, skip_blanks};
use super::commands::{self, Command};
use super::lookahead::{command_word, first_word, starts_infix};
use crate::diagnostic::{Code, Error, Result, Site, Source, Span};
use crate::term::spelling::{digit_count, symbol_length};

const SUPPORTED: &[&str] = &[
    "add-to-context",
    "ask",
    "askifnot",
    "askwh",
    "askwhnot",
    "beliefs-about",
    "br-mode",
    "br-tie-mode",
    "clear-infer",
    "clear-infer-all",
    "clearkb",
    "define-frame",
    "demo",
    "describe-context",
    "expert",
    "lisp",
    "list-asserted-wffs",
    "list-contexts",
    "list-wffs",
    "load",
    "normal",
    "remove-from-context",
    "set-context",
    "set-default-context",
    "set-mode-1",
    "set-mode-2",
    "set-mode-3",
    "set-order",
    "trace",
    "unlabeled",
    "untrace",
];

/// Each with what to do instead.
const UNSUPPORTED: &[(&str, &str)] = &[
    ("activate", "end a formula with `!` to assert it and list what follows"),
    ("copyright", "delete the line"),
    ("define-path", "write the path as a recursive rule"),
    ("describe-terms", "`beliefs-about TERM` lists the beliefs that hold a term"),
    ("list-terms", "`list-wffs` lists the formulas"),
    ("perform", "ask a question instead"),
    ("show", "`belfrog draw` makes pictures"),
    ("undefine-path", "delete the line"),
];

/// The commands that could as well be propositions, as `Normal.` and `Load.` could.
const PLAIN_WORDS: &[&str] = &["ask", "demo", "expert", "lisp", "load", "normal", "trace", "unlabeled", "untrace"];

/// The commands whose operand may start with a `(`.
const BEFORE_BRACKETS: &[&str] = &[
    "activate",
    "ask",
    "askifnot",
    "askwh",
    "askwhnot",
    "beliefs-about",
    "describe-terms",
    "list-terms",
    "perform",
    "show",
];

/// The start of a statement, before any token of it is read.
#[derive(Clone, Copy)]
pub(super) struct Opening<'s> {
    pub source: &'s Arc<Source>,
    pub start: usize,
    /// Whether the text must be a question, and so can't be a command.
    pub is_question: bool,
}

impl<'s> Opening<'s> {
    fn text(self) -> &'s str {
        &self.source.text[self.start..]
    }

    fn word(self) -> &'s str {
        first_word(self.text())
    }

    /// What follows the first word on its line.
    fn operands(self) -> &'s str {
        skip_blanks(&self.text()[self.word().len()..], Within::Line)
    }

    /// An error that points at the first `length` bytes.
    fn refusal(self, length: usize, message: &str, hint: &str) -> Error {
        let site = Site::new(self.source, Span { start: self.start, end: self.start + length });
        Error::new(Code::UNSUPPORTED_SNEPS, message.to_owned()).at(site, "").with_hint(hint.to_owned())
    }
}

fn is_among(word: &str, words: &[&str]) -> bool {
    words.iter().any(|other| other.eq_ignore_ascii_case(word))
}

/// Whether the first word goes on as no command of SNePS does, so that it only shares a command's name.
fn starts_formula(opening: Opening<'_>) -> bool {
    let word = opening.word();
    let operands = opening.operands();
    let next = skip_blanks(operands, Within::Text);
    let starts_arrow = starts_infix(next) || next.starts_with("v=>") || next[digit_count(next)..].starts_with("=>");
    match operands.as_bytes().first() {
        _ if starts_arrow || opening.is_question => true,
        Some(b'?') => symbol_length(&operands[1..]) == 0,
        Some(b'!') => !word.eq_ignore_ascii_case("activate"),
        Some(b'(') => !is_among(word, BEFORE_BRACKETS),
        _ => false,
    }
}

/// Whether the statement reads as a fact too, as `Normal.` and `Ask (ann).` do.
fn is_ambiguous(opening: Opening<'_>) -> bool {
    let operands = opening.operands();
    operands.starts_with('(') || operands.starts_with('.') && is_among(opening.word(), PLAIN_WORDS)
}

/// The command that the statement starts with, where that is not in lower case.
pub(super) fn command_in_any_case(opening: Opening<'_>) -> Option<&'static Command> {
    let word = opening.word();
    let is_command = is_among(word, SUPPORTED) && !starts_formula(opening) && !is_ambiguous(opening);
    if is_command { commands::find(&word.to_ascii_lowercase()) } else { None }
}

/// Refuses a statement of SNePS 2 that starts with none of belfrog's commands.
pub(super) fn refuse_unsupported(opening: Opening<'_>) -> Result<()> {
    let refusal = |length, message: &str, hint: &str| Err(opening.refusal(length, message, hint));
    match opening.text().as_bytes() {
        [b'^', b'^', ..] => return refusal(2, "the Lisp loop (`^^`) is not supported", "delete the line"),
        [b'^', ..] => {
            let hint = "attach a Rust procedure instead, or delete the line";
            return refusal(1, "Lisp forms (`^`) are not supported", hint);
        }
        [b'%', ..] => return refusal(1, "SNePSUL commands (`%`) are not supported", "a comment starts with `;`"),
        _ => {}
    }
    let Some(word) = command_word(opening.text()) else { return Ok(()) };
    let unsupported = UNSUPPORTED.iter().find(|(name, _)| name.eq_ignore_ascii_case(word));
    if unsupported.is_none() && !is_among(word, SUPPORTED) || starts_formula(opening) {
        return Ok(());
    }
    let as_fact = match opening.operands().as_bytes().first() {
        Some(b'.') => format!("; for a fact, write `\"{word}\".`"),
        Some(b'(') => "; for a fact, leave out the space before `(`".to_owned(),
        _ => String::new(),
    };
    let Some((_, hint)) = unsupported else {
        let message = format!("the SNePS command `{word}` is not supported in this spelling, which could be a fact");
        return refusal(word.len(), &message, &format!("write `{}`{as_fact}", word.to_ascii_lowercase()));
    };
    let spelled = &opening.text()[..word.len() + usize::from(opening.text()[word.len()..].starts_with('!'))];
    refusal(spelled.len(), &format!("the SNePS command `{spelled}` is not supported"), &format!("{hint}{as_fact}"))
}

/// Refuses the operands that only SNePS 2 takes after a command that belfrog has too.
pub(super) fn refuse_operands(opening: Opening<'_>, command: &Command) -> Result<()> {
    let operands = opening.operands();
    let (first, after) = operands.split_at(symbol_length(operands));
    let is_path = after.starts_with(['/', '~']) || after.starts_with("./") || after.starts_with("../");
    let is_menu = digit_count(first) == first.len() && !operands.starts_with('"');
    let is_own_order = !first.is_empty() && !is_among(first, &["null-order", "explicit", "source"]);
    let (how, hint) = match command.word {
        "load" | "demo" if is_path => ("with a path that has no quotes".to_owned(), "put the path in double quotes"),
        "demo" if is_menu => ("without a file".to_owned(), "write `demo \"file\"`"),
        "set-order" if is_own_order => (format!("with `{first}`"), "write `null-order`, `explicit` or `source`"),
        _ => return Ok(()),
    };
    let message = format!("the SNePS command `{}` is not supported {how}", command.word);
    Err(opening.refusal(command.word.len(), &message, hint))
}
