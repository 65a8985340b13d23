//! What the fuzz targets share.

use std::io::Write;
use std::ops::ControlFlow;
use std::time::Duration;

use belfrog::{Checker, Event, FileAccess, KnowledgeBase, Outcome, Reply, Result, Script};

/// A knowledge base whose limits end any program within a moment.
pub fn limited() -> KnowledgeBase {
    let mut kb = KnowledgeBase::new();
    let mut limits = kb.limits();
    (limits.term_depth, limits.term_size, limits.digits) = (200, 2000, 500);
    (limits.derived_facts, limits.rounds) = (3000, 200);
    (limits.memory, limits.time) = (Some(1 << 30), Some(Duration::from_millis(300)));
    kb.set_limits(limits).unwrap();
    kb
}

/// Runs a script, prints all that it gives, and returns its replies and how it ended.
pub fn run(kb: &mut KnowledgeBase, script: &Script) -> (Vec<Reply>, Result<()>) {
    let (mut replies, mut checker) = (Vec::new(), Checker::default());
    let ending = kb.run_checked(script, &mut checker, |event| {
        match event {
            Event::Reply(reply) => replies.push(reply),
            Event::Diagnostic(diagnostic) => drop(diagnostic.to_string()),
            Event::Unmet(error) => drop(error.to_string()),
            _ => {}
        }
        ControlFlow::Continue(())
    });
    kb.last_warnings(&mut checker).iter().for_each(|warning| drop(warning.to_string()));
    for reply in &replies {
        match &reply.outcome {
            Outcome::Instances(answers) | Outcome::Inferred(answers) | Outcome::Listed(answers) => {
                answers.iter().take(100).for_each(|answer| drop(answer.to_string()));
            }
            Outcome::Proof(proof) => drop(proof.to_string()),
            _ => {}
        }
    }
    (replies, ending.map(drop).inspect_err(|error| drop(error.to_string())))
}

/// Runs statements in which `FILE` stands for a file with these bytes.
pub fn run_on_file(statements: &str, suffix: &str, bytes: &[u8]) {
    let mut file = tempfile::Builder::new().suffix(suffix).tempfile().unwrap();
    file.write_all(bytes).unwrap();
    let statements = statements.replace("FILE", &format!("{:?}", file.path()));
    let mut kb = limited();
    kb.set_file_access(FileAccess::All);
    _ = run(&mut kb, &Script::bytes("fuzz", statements.as_bytes()).unwrap());
}
