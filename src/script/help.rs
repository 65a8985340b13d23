//! What the prompt and editors say of each statement and procedure.

use crate::procedure::{Registry, Signature};
use crate::syntax;

/// What each group of commands does.
const COMMANDS: &[(&[&str], &str)] = &[
    (&["ask", "askifnot"], "the true instances, or the false ones"),
    (&["askwh", "askwhnot"], "the same, as the variables' values"),
    (&["askcount"], "the number of true instances"),
    (&["why"], "a proof of each answer, or where each rule fails"),
    (&["expect", "expect-none", "expect-count"], "tests for an instance, for none, or for N"),
    (&["load", "demo"], "runs a rule file, silently or with its answers"),
    (&["reload"], "reads the loaded files again, and keeps what you typed"),
    (&["save"], "writes a rule file that gives the knowledge base back"),
    (&["restore"], "in a saved file, says what no other statement can"),
    (&["load-facts"], "asserts each row of a CSV or TSV file"),
    (&["declare"], "names a predicate's columns, and gives them types"),
    (&["retract"], "takes back the hypotheses that match"),
    (&["keep-min", "keep-max"], "keeps only a predicate's best last argument"),
    (&["list-asserted-wffs", "list-wffs"], "lists the beliefs, or all labelled formulas"),
    (&["beliefs-about"], "lists the beliefs that mention a term"),
    (&["add-to-context"], "adds hypotheses to a context"),
    (&["remove-from-context"], "retracts; the first context is default-defaultct"),
    (&["set-context", "set-default-context"], "defines a context, or switches to one"),
    (&["list-contexts", "describe-context"], "lists the contexts, or one's hypotheses"),
    (&["normal", "unlabeled", "expert"], "answers with labels, bare, or with support"),
    (&["br-mode", "br-tie-mode"], "resolves contradictions, or ties, unasked"),
    (&["set-order"], "says which hypothesis gives way"),
    (&["set-uvbr"], "forbids two variables one value, as SNePS 2 does"),
    (&["clearkb"], "forgets all facts and rules"),
    (&["clear-infer", "clear-infer-all"], "frees what was derived, which changes no answer"),
    (&["set-mode-1", "set-mode-2", "set-mode-3"], "clearkb, and then set-uvbr on"),
    (&["define-frame", "trace", "untrace"], "accepted from SNePS 2 files, with no effect"),
    (&["more"], "the next page of answers; `more all` is the rest"),
    (&["help"], "explains a topic, a command or a procedure"),
    (&["quit", "exit", "lisp"], "leaves"),
];

/// The language's own groups of commands, and then each command of a plugin, with what it does.
pub(crate) fn command_groups(registry: &Registry) -> Vec<(Vec<&str>, &str)> {
    let mut groups: Vec<(Vec<&str>, &str)> = COMMANDS.iter().map(|&(words, effect)| (words.to_vec(), effect)).collect();
    for command in registry.commands() {
        if !groups.iter().any(|(words, _)| words.contains(&command.word())) {
            groups.push((vec![command.word()], command.summary()));
        }
    }
    groups
}

pub(crate) fn on_commands(words: &[&str], effect: &str, registry: &Registry) -> String {
    let plugins = registry.command_syntax();
    let mut text = String::new();
    for word in words {
        let usage = syntax::usage_of(word, &plugins).unwrap_or_default();
        text.push_str(format!("{word} {usage}").trim_end());
        text.push('\n');
    }
    format!("{text}    {effect}")
}

pub(crate) fn modes(signatures: &[&Signature]) -> String {
    let mut lines: Vec<String> = signatures.iter().map(|signature| signature.describe_modes()).collect();
    lines.sort();
    lines.join("\n") + "\n\n+ is an argument that must be known, - is computed, and ? may be partly known."
}

/// The help on the procedures of one name.
pub(crate) fn on_procedures(signatures: &[&Signature]) -> String {
    let mut meanings = Vec::new();
    for (usage, meaning) in signatures.iter().filter_map(|signature| signature.help.as_ref()) {
        meanings.push(format!("{usage}\n    {meaning}\n\n"));
    }
    meanings.dedup();
    meanings.concat() + &modes(signatures)
}

#[test]
fn every_command_has_help() {
    for (word, _) in syntax::command_usages(&[]) {
        assert!(COMMANDS.iter().any(|(words, _)| words.contains(&word)), "{word}");
    }
}
