//! The prompt's `help`.

use crate::check::nearest;
use crate::{KnowledgeBase, syntax};

pub(super) const TOPICS: [&str; 4] = ["rules", "commands", "procedures", "keys"];

const OVERVIEW: &str = "\
End a fact or a rule with `.`, and a question with `?`.

  Frog(fay).                     a fact; ~Frog(rock). says that one is false
  all(x)(Frog(x) => Swims(x)).   a rule
  Swims(?who)?                   a question, with its true and false answers
  why Swims(fay)                 a proof, or what is missing for one
  load \"pond.snlog\"              runs a file
  quit                           leaves, and forgets what you typed

More: help rules, help commands, help procedures, help keys, help COMMAND";

const RULES: &str = "\
all(x,y)(A(x,y) => C(x))       a rule; any name that `all` does not list is a constant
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
    (&["load-facts"], "asserts each row of a CSV or TSV file"),
    (&["load-network"], "asserts a Bayesian network from a BIF file"),
    (&["load-data"], "reads a table for Posterior and its kin"),
    (&["define-data", "derive-column"], "names a part of a table, or adds a column"),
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

/// Each built-in procedure with its arguments, and when it holds.
const PROCEDURES: &[(&str, &str)] = &[
    ("Sum(a,b,c)", "a + b is c"),
    ("Diff(a,b,c)", "a - b is c"),
    ("Product(a,b,c)", "a * b is c"),
    ("Quotient(a,b,c)", "a / b is c"),
    ("Less(a,b)", "a < b, as numbers or as text"),
    ("LessOrEqual(a,b)", "a <= b, as numbers or as text"),
    ("Greater(a,b)", "a > b, as numbers or as text"),
    ("GreaterOrEqual(a,b)", "a >= b, as numbers or as text"),
    ("Different(a,b)", "the terms differ"),
    ("Equal(a,b)", "the terms are the same"),
    ("Between(low,high,x)", "x is a whole number from low to high"),
    ("Concat(a,b,c)", "the text of c is that of a and then b"),
    ("calculatedBel(event,p)", "the event's CP or JCP rows give it the belief p; Bel calls this"),
    ("BelGiven(formula,evidence,p)", "p is the formula's probability in the network, given the evidence"),
    ("Posterior(data,a,premises,[mu,]p)", "p is the probability of a in the data, given the premises"),
    ("MostLikely(data,column,premises,[mu,]value)", "no value of the column is more probable, given the premises"),
    ("Entails(data,premises,a)", "a is true in all the data that come closest to the premises"),
    ("BestSubset(data,premises,s)", "s is a largest subset of the premises that some datum satisfies"),
    ("Support(data,premises,n)", "n is the weight of the data that satisfy every premise"),
    ("Cell(table,row,column,value)", "the table has this cell; rows count from 1"),
];

fn meaning_of(name: &str) -> Option<String> {
    let (usage, meaning) = PROCEDURES.iter().find(|(usage, _)| usage.split('(').next() == Some(name))?;
    Some(format!("{usage}\n    {meaning}\n\n"))
}

pub(super) fn on(topic: &str, kb: &KnowledgeBase) -> String {
    let modes = |wanted: &dyn Fn(&str) -> bool| {
        let mut lines: Vec<String> =
            kb.procedure_modes().filter(|(name, _)| wanted(name)).map(|(_, modes)| modes).collect();
        lines.sort();
        lines.join("\n") + "\n\n+ is an argument that must be known, - is computed, and ? may be partly known."
    };
    let mut added = kb.command_words();
    added.retain(|word| syntax::command_usages().all(|(built_in, _)| built_in != word));
    added.sort();
    match (topic, COMMANDS.iter().find(|(words, _)| words.contains(&topic))) {
        ("", _) => OVERVIEW.to_owned(),
        ("rules", _) => RULES.to_owned(),
        ("keys", _) => KEYS.to_owned(),
        ("procedures", _) => modes(&|_| true),
        ("commands", _) => {
            let lines = COMMANDS.iter().map(|(words, effect)| format!("{:36} {effect}\n", words.join(", ")));
            lines.chain(added.iter().map(|word| format!("{word:36} added by this program\n"))).collect()
        }
        (_, Some((words, effect))) => {
            let usage =
                |word| syntax::command_usages().find(|&(other, _)| other == word).map_or("", |(_, usage)| usage);
            let lines: String =
                words.iter().map(|&word| format!("{word} {}", usage(word)).trim_end().to_owned() + "\n").collect();
            format!("{lines}    {effect}")
        }
        _ if kb.procedure_modes().any(|(name, _)| name == topic) => {
            meaning_of(topic).unwrap_or_default() + &modes(&|name| name == topic)
        }
        _ if added.iter().any(|word| word == topic) => format!("{topic} TERM...\n    added by this program"),
        _ => {
            let commands = COMMANDS.iter().flat_map(|(words, _)| words.iter().copied());
            match nearest(topic, commands.chain(TOPICS).chain(kb.procedure_modes().map(|(name, _)| name))) {
                Some(near) => format!("There is no help on {topic}. Did you mean `help {near}`?"),
                None => format!("There is no help on {topic}. The topics are {}.", TOPICS.join(", ")),
            }
        }
    }
}

#[test]
fn every_command_has_help() {
    for (word, _) in syntax::command_usages() {
        assert!(COMMANDS.iter().any(|(words, _)| words.contains(&word)), "{word}");
    }
}

#[test]
fn every_procedure_has_help() {
    for (name, _) in KnowledgeBase::new().procedure_modes() {
        assert!(meaning_of(name).is_some(), "{name}");
    }
}
