//! The built-in plugins, compiled outside the crate, where only its public API can be reached.

#[path = "../src/plugins/mod.rs"]
mod plugins;

use std::ops::ControlFlow;
use std::path::Path;

use belfrog::{Event, KnowledgeBase, Outcome, Script};

/// A knowledge base that has the copy, and no other plugin.
fn with_the_copy() -> KnowledgeBase {
    let mut kb = KnowledgeBase::bare();
    plugins::register(&mut kb).unwrap();
    kb
}

fn replies(mut kb: KnowledgeBase, file: &str) -> String {
    let script = Script::file(Path::new(env!("CARGO_MANIFEST_DIR")).join(file)).unwrap();
    let mut text = String::new();
    let ending = kb.run(&script, |event| {
        match event {
            Event::Reply(reply) => match reply.outcome {
                Outcome::Instances(answers) | Outcome::Bindings(answers) => text.push_str(&answers.to_string()),
                Outcome::Proof(proof) => text.push_str(&proof.to_string()),
                _ => {}
            },
            Event::Unmet(error) => panic!("{error}"),
            _ => {}
        }
        ControlFlow::Continue(())
    });
    ending.unwrap();
    text
}

#[test]
fn the_core_alone_has_nothing_of_the_plugins() {
    let mut kb = KnowledgeBase::bare();
    assert_eq!(kb.count("Sum(1,2,?x)").unwrap(), 0);
    assert!(kb.tell("load bayes").unwrap_err().to_string().contains("there are no libraries"));
    let statement = Script::bytes("test", b"derive-column t c Size").unwrap();
    assert!(kb.format(&statement).is_err() && with_the_copy().format(&statement).is_ok());
}

#[test]
fn the_copy_updates_a_belief() {
    let mut kb = with_the_copy();
    kb.tell("load bayes\nP(rain,0.2). CP(wet,rain,0.9). CP(wet,~rain,0.15).").unwrap();
    assert_eq!(kb.ask("Bel(wet,?p)").unwrap().to_string(), "Bel(wet,0.3)\n");
    assert_eq!(kb.ask("BelGiven(rain,wet,?p)").unwrap().to_string(), "BelGiven(rain,wet,0.6)\n");
}

#[test]
fn the_copy_answers_the_examples_as_the_original_does() {
    for example in ["cancer", "diagnosis", "perception", "pumps", "weather"] {
        let file = format!("rules/{example}.snlog");
        let expected = replies(KnowledgeBase::new(), &file);
        assert!(!expected.is_empty(), "{example} asks nothing");
        assert_eq!(replies(with_the_copy(), &file), expected, "{example}");
    }
}
