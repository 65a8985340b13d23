//! A knowledge base that is saved and loaded gives the same answers, and saves as the same bytes.

use std::fs;
use std::ops::ControlFlow;

use belfrog::{ErrorKind, Event, FileAccess, KnowledgeBase, Outcome, Script, Value};
use fastrand::Rng;

use super::generate::{Feature, Generator};
use super::tally::Tally;
use crate::naive::Model;

const SEEDS: u64 = 12;
const CONTEXTS: [&str; 3] = ["default-defaultct", "\"what if\"", "load"];

#[rustfmt::skip]
const AWKWARD: &[&str] = &[
    "", " ", "007", "7", "-0.50", "1e3", "2/4", "a-b", "and", "all", "wff1", "_", "?x", "if", "then", "ask", "show", "load",
    "save", "restore", "clearkb", "Lisp", "load-data", "count", "xor", "say \"hi\"", "two\nlines", "a;b", "back\\", "café",
    "\u{feff}", "#row", "2027-01-31", "v", "a.", "Sum",
];

/// Any of these may come at any time. One that fails, as for want of a library, changes nothing.
const EXTRAS: &[&str] = &[
    "load math",
    "load text",
    "load bayes",
    "set-uvbr on",
    "set-uvbr off",
    "expert",
    "set-order explicit",
    "br-tie-mode manual",
    "declare Price(part: text, cost: number)",
    "declare Price(cost, part)",
    "declare Price(\"the part\", tax, \"#row\")",
    "Price({nail, \"007\"}, {2, 0.5}).",
    "Price(cost: 3, part: glue).",
    "~Price(tape, 1).",
    "retract Price(nail, 2)",
    "retract Price(glue, _)",
    "{Price(cost: ?c, part: ?p), ?d = Round(?c * 1.175 - -1, 2)} &=> Due(?p, ?d).",
    "{Price(part: ?p, cost: ?c), 1 <= ?c < 3} &=> Due(?p, if ?c > 1 then ?c / 2 else -?c).",
    "{Price(cost: ?c), unproven(Due(_, ?c))} &=> Due(\"c\", ?c + 1).",
    "all(p)({Price(p, _), forall(c)(Price(p, c) : c > 1)} &=> Due(\"p\", p)).",
    "keep-max Due",
    "Quotient(1, 1, 1).",
    "retract Quotient(1, 1, 1)",
    "Says(ann, (Wet(?x) => Cold(?x))) => Heard(?x).",
    "Says(bo, ~(rain and snow)).",
    "Price(pin, 9)!",
];
const EXTRA_QUESTIONS: &[&str] =
    &["Price(?a, ?b)?", "Due(?a, ?b)?", "Quotient(3, 1, ?x)?", "Says(?a, ?b)?", "Due(?a, ?b)??"];

fn awkward(rng: &mut Rng) -> Value {
    let text = |rng: &mut Rng| Value::from(AWKWARD[rng.usize(..AWKWARD.len())]);
    let value = if rng.bool() { text(rng) } else { Value::apply(text(rng), [text(rng)]) };
    if rng.u8(..4) == 0 { !value } else { value }
}

fn add_awkward_facts(kb: &mut KnowledgeBase, rng: &mut Rng, questions: &mut Vec<String>) {
    let name = AWKWARD[rng.usize(..AWKWARD.len())];
    let arity = rng.usize(..3);
    let rows: Vec<Vec<Value>> = (0..3).map(|_| (0..arity).map(|_| awkward(rng)).collect()).collect();
    kb.add_facts(name, rows).unwrap();
    let atom = Value::apply(name, vec!["X"; arity]).to_string();
    questions.push(format!("({})?", atom.replace('X', "_")));
}

/// The answers without their labels, which are not saved, or the code of the error. Whether a limit is reached
/// depends on the plan, so that gives nothing to compare.
fn replies(kb: &mut KnowledgeBase, question: &str) -> Option<String> {
    let mut shown = String::new();
    let ending = kb.run(&Script::bytes("question", question.as_bytes()).unwrap(), |event| {
        if let Event::Reply(reply) = event
            && let Outcome::Instances(answers) = reply.outcome
        {
            shown = answers.to_string();
        }
        ControlFlow::Continue(())
    });
    match ending {
        Ok(_) => Some(shown),
        Err(error) if error.kind() == ErrorKind::Limit => None,
        Err(error) => Some(error.code().name().to_owned()),
    }
}

fn new_kb() -> KnowledgeBase {
    let mut kb = KnowledgeBase::new();
    kb.set_file_access(FileAccess::All);
    kb
}

fn survives(features: &[Feature]) {
    let mut answered = 0;
    Tally::of(SEEDS, |seed, _| {
        let mut generator = Generator::new(seed, features);
        let program = generator.program();
        let asked = generator.questions(&Model::new(&program, program.len())?);
        let mut questions: Vec<String> = asked.iter().take(25).map(ToString::to_string).collect();
        questions.extend(EXTRA_QUESTIONS.iter().map(ToString::to_string));
        let rng = &mut generator.rng;

        let mut kb = new_kb();
        kb.tell("set-context \"what if\"\nset-context load").unwrap();
        for context in &CONTEXTS[..rng.usize(1..=3)] {
            kb.tell(&format!("set-default-context {context}")).unwrap();
            for statement in &program {
                kb.tell(&statement.to_string()).unwrap();
                _ = kb.tell(EXTRAS[rng.usize(..EXTRAS.len())]);
                if let Some(formula) = statement.formula().filter(|_| rng.u8(..8) == 0) {
                    kb.retract(&formula.to_string()).unwrap();
                }
                if rng.u8(..4) == 0 {
                    add_awkward_facts(&mut kb, rng, &mut questions);
                }
            }
        }
        kb.tell(&format!("set-default-context {}", CONTEXTS[rng.usize(..3)])).unwrap();

        let folder = tempfile::tempdir().unwrap();
        let [first, second] = ["first.snlog", "second.snlog"].map(|name| folder.path().join(name));
        kb.save(&first).unwrap();
        let text = fs::read_to_string(&first).unwrap();
        let mut loaded = new_kb();
        loaded.load(&first).unwrap_or_else(|error| panic!("{error}\n{text}"));
        loaded.save(&second).unwrap();
        for (again, line) in fs::read_to_string(&second).unwrap().lines().zip(text.lines()) {
            assert_eq!(again, line, "{text}");
        }

        for switch in
            ["unlabeled".to_owned()].into_iter().chain(CONTEXTS.map(|name| format!("set-default-context {name}")))
        {
            kb.tell(&switch).unwrap();
            loaded.tell(&switch).unwrap();
            for question in &questions {
                let Some((expected, found)) = replies(&mut kb, question).zip(replies(&mut loaded, question)) else {
                    continue;
                };
                assert_eq!(found, expected, "{switch}\n{question}\n{text}");
                answered += usize::from(expected.ends_with('\n'));
            }
        }
        Ok(())
    });
    assert!(answered > 100, "only {answered} questions had an answer");
}

#[test]
fn sets_and_terms() {
    survives(&[Feature::Sets, Feature::Functions, Feature::NegatedArguments, Feature::Unproven]);
}

#[test]
fn connectives() {
    survives(&[Feature::Connectives, Feature::ConnectivesAsData, Feature::RulesAsData, Feature::Nexists]);
}

#[test]
fn folds_and_best_values() {
    survives(&[Feature::Folds, Feature::KeepBest, Feature::MissingValues, Feature::Comparisons]);
}

#[test]
fn propositions() {
    survives(&[Feature::Ground, Feature::Connectives]);
}
