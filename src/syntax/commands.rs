//! The command words: the token of each, how what follows it is read, and its usage.

use super::token::Token;
use super::{Asking, DisplayMode, Expected};
use crate::diagnostic::nearest_within;

/// How the lexer reads the rest of a command.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Operands {
    Formulas,
    /// One plain word, then formulas.
    WordThenFormulas,
    /// Plain words, among which no keyword or number is special.
    Words,
    /// Anything at all, which is skipped.
    Text,
}

#[derive(Debug)]
pub(super) struct Command {
    pub word: &'static str,
    pub token: Token,
    pub operands: Operands,
    /// What follows the word, as hints show it.
    pub usage: &'static str,
}

const fn command(word: &'static str, token: Token, operands: Operands, usage: &'static str) -> Command {
    Command { word, token, operands, usage }
}

impl Command {
    /// Whether its word is free for a proposition, and for a plugin's command.
    pub fn shares_its_word(&self) -> bool {
        matches!(self.token, Token::Declare | Token::Retract | Token::Save | Token::Reload | Token::Restore)
    }
}

/// Stands for any command that a plugin has registered.
pub(super) static PLUGIN: Command = command("", Token::Plugin, Operands::Formulas, "");

/// What the parser knows of a command that a plugin has registered.
#[derive(Clone, Debug)]
pub(crate) struct PluginCommand {
    pub word: String,
    /// What follows the word, as hints show it.
    pub usage: String,
}

pub(super) static COMMANDS: &[Command] = {
    use Operands::{Formulas, Text, WordThenFormulas, Words};
    const ASK: &str = "FORMULA [order-by ?x [desc], ...] [limit N [per ?g, ...]] [into \"file.csv\"]";
    &[
        command("ask", Token::Ask(Asking::True), Formulas, ASK),
        command("askifnot", Token::Ask(Asking::False), Formulas, ASK),
        command("askwh", Token::Ask(Asking::TrueBindings), Formulas, ASK),
        command("askwhnot", Token::Ask(Asking::FalseBindings), Formulas, ASK),
        command("askcount", Token::Ask(Asking::Count), Formulas, "FORMULA"),
        command("why", Token::Why, Formulas, "FORMULA"),
        command("expect", Token::Expect(Expected::Some), Formulas, "FORMULA [within TOLERANCE]"),
        command("expect-none", Token::Expect(Expected::None), Formulas, "FORMULA [within TOLERANCE]"),
        command("expect-count", Token::ExpectCount, WordThenFormulas, "N FORMULA [within TOLERANCE]"),
        command("load", Token::Load, Words, "\"file\"|LIBRARY"),
        command("demo", Token::Demo, Words, "\"file\""),
        command(
            "load-facts",
            Token::LoadFacts,
            Words,
            "PREDICATE[(column, column:text|number|date, #row, ...)] \"file\" [CLAUSE...]",
        ),
        command("declare", Token::Declare, Words, "PREDICATE(column, column: text|number|date, ...)"),
        command("retract", Token::Retract, Formulas, "PATTERN"),
        command("keep-min", Token::Keep { greatest: false }, Words, "PREDICATE"),
        command("keep-max", Token::Keep { greatest: true }, Words, "PREDICATE"),
        command("set-uvbr", Token::SetUvbr, Words, "on|off"),
        command("set-mode-1", Token::SetMode, Words, ""),
        command("set-mode-2", Token::SetMode, Words, ""),
        command("set-mode-3", Token::SetMode, Text, ""),
        command("save", Token::Save, Words, "\"file.snlog\""),
        command("reload", Token::Reload, Words, ""),
        command("restore", Token::Restore, Formulas, "TERM"),
        command("clearkb", Token::ClearKb, Words, ""),
        command("clear-infer", Token::ClearInfer, Words, ""),
        command("clear-infer-all", Token::ClearInfer, Words, ""),
        command("lisp", Token::Lisp, Words, ""),
        command("define-frame", Token::Ignored, Text, "..."),
        command("trace", Token::Ignored, Text, "..."),
        command("untrace", Token::Ignored, Text, "..."),
        command("set-context", Token::SetContext, WordThenFormulas, "CONTEXT [{FORMULA, ...}]"),
        command("set-default-context", Token::SetDefaultContext, Words, "CONTEXT"),
        command("add-to-context", Token::AddToContext, WordThenFormulas, "CONTEXT {FORMULA, ...}"),
        command("remove-from-context", Token::RemoveFromContext, WordThenFormulas, "CONTEXT {PATTERN, ...}"),
        command("list-contexts", Token::ListContexts, Words, ""),
        command("describe-context", Token::DescribeContext, Words, "[CONTEXT]"),
        command("list-asserted-wffs", Token::ListAsserted, Words, "[CONTEXT]"),
        command("list-wffs", Token::ListWffs, Words, ""),
        command("beliefs-about", Token::BeliefsAbout, Formulas, "TERM"),
        command("expert", Token::Display(DisplayMode::Expert), Words, ""),
        command("normal", Token::Display(DisplayMode::Normal), Words, ""),
        command("unlabeled", Token::Display(DisplayMode::Unlabeled), Words, ""),
        command("br-mode", Token::BrMode, Words, "[auto|manual]"),
        command("br-tie-mode", Token::BrTieMode, Words, "[auto|manual]"),
        command("set-order", Token::SetOrder, Words, "null-order|explicit|source"),
    ]
};

pub(super) fn find(word: &str) -> Option<&'static Command> {
    COMMANDS.iter().find(|command| command.word == word)
}

/// Each command's word, and what follows it. The language's own come first.
pub(crate) fn command_usages(plugins: &[PluginCommand]) -> impl Iterator<Item = (&str, &str)> {
    let own = COMMANDS.iter().map(|command| (command.word, command.usage));
    own.chain(plugins.iter().map(|command| (&*command.word, &*command.usage)))
}

/// What follows the command with this word.
pub(crate) fn usage_of<'p>(word: &str, plugins: &'p [PluginCommand]) -> Option<&'p str> {
    let plugin = plugins.iter().find(|plugin| plugin.word == word).map(|plugin| &*plugin.usage);
    match find(word) {
        Some(own) if plugin.is_none() || !own.shares_its_word() => Some(own.usage),
        _ => plugin,
    }
}

/// The word and the usage of the command that `word` is most likely a misspelling of.
pub(super) fn nearest<'p>(word: &str, plugins: &'p [PluginCommand]) -> Option<(&'p str, &'p str)> {
    let words = command_usages(plugins).map(|(other, _)| other).filter(|other| other.len().abs_diff(word.len()) <= 4);
    let near = nearest_within(word, words, |other| (other.len() / 3).max(1))?;
    Some((near, usage_of(near, plugins)?))
}

/// The token for a word that starts a clause of `ask`.
pub(super) fn clause(word: &str) -> Option<Token> {
    match word {
        "order-by" => Some(Token::OrderBy),
        "desc" => Some(Token::Direction { descending: true }),
        "asc" => Some(Token::Direction { descending: false }),
        "limit" => Some(Token::Limit),
        "per" => Some(Token::Per),
        "into" => Some(Token::Into),
        _ => None,
    }
}
