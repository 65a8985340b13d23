//! The prompt's `help`.

use crate::diagnostic::nearest;
use crate::procedure::{Registry, Signature};
use crate::{KnowledgeBase, syntax};

pub(super) const TOPICS: [&str; 4] = ["rules", "commands", "procedures", "keys"];

const OVERVIEW: &str = "\
End a fact or a rule with `.`, and a question with `?`.

  Frog(fay).                     a fact; ~Frog(rock). says that one is false
  Frog(?x) => Swims(?x).         a rule
  Swims(?who)?                   a question, with its true and false answers
  why Swims(fay)                 a proof, or what is missing for one
  load \"pond.snlog\"              runs a file
  reload                         reads the loaded files again, and keeps what you typed
  save \"mine.snlog\"              writes all facts, rules and settings to a file
  quit                           leaves, and forgets what you have not saved

More: help rules, help commands, help procedures, help keys, help COMMAND";

const RULES: &str = "\
A(?x,?y) => C(?x)              a rule; a name with no `?` is a constant
all(x,y)(A(x,y) => C(x))       the same rule, with its variables listed
{A, B} &=> C                   C if both hold
{A, B} v=> C                   C if either holds
{A, B, C} 2=> D                D if two hold
~A                             A is known to be false
unproven(A)                    A can't be derived
A and B, A or B, A <=> B       mixing these needs parentheses
xor{A, B, C}                   exactly one holds; also nand{...} and nor{...}
andor(1,2){A, B, C}            from 1 to 2 of them hold; thresh(1,2){...} is the opposite
nexists(1,1,3)(x)(R(x) : Q(x)) from 1 to 1 of the 3 with R have Q
count(y)(Edge(x,y) : n)        n counts the y; also sum, product, min, max and mean
forall(?y)(R(?y) : Q(?y))      each ?y with R has Q
A => 0.3::C                    a draw: C with that chance; ask with `BelGiven(C, {}, ?p)?`
18 <= ?age < 66                a comparison; also =, != and >
?t = Round(?p * (1 + ?r), 2)   an expression, which may call any procedure; `load math` has Round
if ?n > 5 then 1 else 0        an expression that chooses
Price(cost: ?c)                columns by name, after `declare` or `load-facts`
Likes({ann, bo}, tea)          a set stands for each of its members
_                              matches anything, in an antecedent or a question";

const KEYS: &str = "\
Enter      runs a finished statement, or else starts its next line
           On an empty line, it gives the statement up and shows what is missing
Tab        completes a predicate, a command, or a file's name in quotes
Up, Down   recall earlier entries, and Ctrl-R searches them
Ctrl-C     stops a question, or drops what you are typing. Facts and rules stay
Ctrl-D     leaves";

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
fn command_groups(registry: &Registry) -> Vec<(Vec<&str>, &str)> {
    let mut groups: Vec<(Vec<&str>, &str)> = COMMANDS.iter().map(|&(words, effect)| (words.to_vec(), effect)).collect();
    for command in registry.commands() {
        if !groups.iter().any(|(words, _)| words.contains(&command.word())) {
            groups.push((vec![command.word()], command.summary()));
        }
    }
    groups
}

fn on_commands(words: &[&str], effect: &str, registry: &Registry) -> String {
    let plugins = registry.command_syntax();
    let mut text = String::new();
    for word in words {
        let usage = syntax::usage_of(word, &plugins).unwrap_or_default();
        text.push_str(format!("{word} {usage}").trim_end());
        text.push('\n');
    }
    format!("{text}    {effect}")
}

fn modes(signatures: &[&Signature]) -> String {
    let mut lines: Vec<String> = signatures.iter().map(|signature| signature.describe_modes()).collect();
    lines.sort();
    lines.join("\n") + "\n\n+ is an argument that must be known, - is computed, and ? may be partly known."
}

/// The help on the procedures of one name.
fn on_procedures(signatures: &[&Signature]) -> String {
    let mut meanings = Vec::new();
    for (usage, meaning) in signatures.iter().filter_map(|signature| signature.help.as_ref()) {
        meanings.push(format!("{usage}\n    {meaning}\n\n"));
    }
    meanings.dedup();
    meanings.concat() + &modes(signatures)
}

pub(super) fn on(topic: &str, kb: &KnowledgeBase) -> String {
    let registry = kb.registry();
    let groups = command_groups(registry);
    let signatures: Vec<&Signature> = registry.procedures().iter().map(|attached| &attached.signature).collect();
    let named: Vec<&Signature> = signatures.iter().copied().filter(|signature| signature.name == topic).collect();
    match (topic, groups.iter().find(|(words, _)| words.contains(&topic))) {
        ("", _) => OVERVIEW.to_owned(),
        ("rules", _) => RULES.to_owned(),
        ("keys", _) => KEYS.to_owned(),
        ("procedures", _) => modes(&signatures),
        ("commands", _) => groups.iter().map(|(words, effect)| format!("{:36} {effect}\n", words.join(", "))).collect(),
        (_, Some((words, effect))) => on_commands(words, effect, registry),
        _ if !named.is_empty() => on_procedures(&named),
        _ => {
            let commands = groups.iter().flat_map(|(words, _)| words.iter().copied());
            let procedures = signatures.iter().map(|signature| &*signature.name);
            match nearest(topic, commands.chain(TOPICS).chain(procedures)) {
                Some(near) => format!("There is no help on {topic}. Did you mean `help {near}`?"),
                None => format!("There is no help on {topic}. The topics are {}.", TOPICS.join(", ")),
            }
        }
    }
}

#[test]
fn every_command_has_help() {
    for (word, _) in syntax::command_usages(&[]) {
        assert!(COMMANDS.iter().any(|(words, _)| words.contains(&word)), "{word}");
    }
}

#[test]
fn every_procedure_has_help() {
    for attached in KnowledgeBase::new().registry().procedures() {
        assert!(attached.signature.help.is_some(), "{}", attached.signature.name);
    }
}

#[test]
fn a_loaded_library_has_help_on_its_procedures() {
    let mut kb = KnowledgeBase::new();
    kb.register_library(crate::Library::new("text").function("Upper", str::to_uppercase)).unwrap();
    assert!(on("Upper", &kb).starts_with("There is no help"));
    kb.tell("load text").unwrap();
    assert!(on("Upper", &kb).starts_with("Upper(+,-)"));
}
