//! The prompt's `help`.

use crate::KnowledgeBase;
use crate::diagnostic::nearest;
use crate::procedure::Signature;
use crate::script::help::{command_groups, modes, on_commands, on_procedures};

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
