//! SNePS 2's commands, in any letter case. Each is run or refused by name, and is never read as a fact.

use super::commands::{self, Command};
use super::lexer::Lexer;
use super::scan::{skip_blanks, starts_infix};
use crate::diagnostic::{Code, Error, Result};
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

fn is_among(word: &str, words: &[&str]) -> bool {
    words.iter().any(|other| other.eq_ignore_ascii_case(word))
}

/// What follows the statement's first word on its line.
fn operands<'s>(lexer: &Lexer<'s>) -> &'s str {
    skip_blanks(&lexer.source.text[lexer.start + lexer.first_word().len()..], true)
}

/// Whether the first word goes on as no command of SNePS does, so that it only shares a command's name.
fn starts_formula(lexer: &Lexer<'_>) -> bool {
    let (word, operands) = (lexer.first_word(), operands(lexer));
    let next = skip_blanks(operands, false);
    let starts_arrow = starts_infix(next) || next.starts_with("v=>") || next[digit_count(next)..].starts_with("=>");
    match operands.as_bytes().first() {
        _ if starts_arrow || lexer.terminator_is_optional => true,
        Some(b'?') => symbol_length(&operands[1..]) == 0,
        Some(b'!') => !word.eq_ignore_ascii_case("activate"),
        Some(b'(') => !is_among(word, BEFORE_BRACKETS),
        _ => false,
    }
}

/// Whether the statement reads as a fact too, as `Normal.` and `Ask (ann).` do.
fn is_ambiguous(lexer: &Lexer<'_>) -> bool {
    let operands = operands(lexer);
    operands.starts_with('(') || operands.starts_with('.') && is_among(lexer.first_word(), PLAIN_WORDS)
}

/// The command that the statement starts with, where that is not in lower case.
pub(super) fn command_in_any_case(lexer: &Lexer<'_>) -> Option<&'static Command> {
    let word = lexer.first_word();
    let is_command = is_among(word, SUPPORTED) && !starts_formula(lexer) && !is_ambiguous(lexer);
    is_command.then(|| commands::find(&word.to_ascii_lowercase()))?
}

/// Refuses a statement of SNePS 2 that starts with none of belfrog's commands.
pub(super) fn refuse_unsupported(lexer: &Lexer<'_>) -> Result<()> {
    let refusal = |length, message: &str, hint: &str| {
        Err(Error::new(Code::UNSUPPORTED_SNEPS, message.to_owned())
            .at(lexer.site_ahead(length), "")
            .with_hint(hint.to_owned()))
    };
    match lexer.rest().as_bytes() {
        [b'^', b'^', ..] => return refusal(2, "the Lisp loop (`^^`) is not supported", "delete the line"),
        [b'^', ..] => {
            let hint = "attach a Rust procedure instead, or delete the line";
            return refusal(1, "Lisp forms (`^`) are not supported", hint);
        }
        [b'%', ..] => return refusal(1, "SNePSUL commands (`%`) are not supported", "a comment starts with `;`"),
        _ => {}
    }
    let Some(word) = lexer.command_word() else { return Ok(()) };
    let unsupported = UNSUPPORTED.iter().find(|(name, _)| name.eq_ignore_ascii_case(word));
    if unsupported.is_none() && !is_among(word, SUPPORTED) || starts_formula(lexer) {
        return Ok(());
    }
    let as_fact = match operands(lexer).as_bytes().first() {
        Some(b'.') => format!("; for a fact, write `\"{word}\".`"),
        Some(b'(') => "; for a fact, leave out the space before `(`".to_owned(),
        _ => String::new(),
    };
    let Some((_, hint)) = unsupported else {
        let message = format!("the SNePS command `{word}` is not supported in this spelling, which could be a fact");
        return refusal(word.len(), &message, &format!("write `{}`{as_fact}", word.to_ascii_lowercase()));
    };
    let spelled = &lexer.rest()[..word.len() + usize::from(lexer.rest()[word.len()..].starts_with('!'))];
    refusal(spelled.len(), &format!("the SNePS command `{spelled}` is not supported"), &format!("{hint}{as_fact}"))
}

/// Refuses the operands that only SNePS 2 takes after a command that belfrog has too.
pub(super) fn refuse_operands(lexer: &Lexer<'_>, command: &Command) -> Result<()> {
    let operands = operands(lexer);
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
    Err(Error::new(Code::UNSUPPORTED_SNEPS, message).at(lexer.site_ahead(command.word.len()), "").with_hint(hint))
}
