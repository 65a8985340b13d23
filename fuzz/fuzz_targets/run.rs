//! Parse, then run under limits. Whatever has happened, the knowledge base then answers as a fresh one does.
#![no_main]

use belfrog::{KnowledgeBase, Outcome, Script};
use belfrog_fuzz::{limited, run};

fn answers(kb: &mut KnowledgeBase, question: &str) -> Option<Vec<String>> {
    let (replies, ending) = run(kb, &Script::bytes("again", question.as_bytes()).ok()?);
    match &ending.ok().and(replies.first())?.outcome {
        Outcome::Instances(answers) => Some(answers.iter().map(|answer| answer.to_string()).collect()),
        Outcome::Count(count) => Some(vec![count.to_string()]),
        _ => None,
    }
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    // Statements that read or write files are not run.
    if text.contains("into") || text.matches("load").count() > text.matches("load bayes\n").count() {
        return;
    }
    let (mut kb, script) = (limited(), Script::bytes("fuzz", text.as_bytes()).unwrap());
    let (replies, _) = run(&mut kb, &script);
    for reply in
        replies.iter().filter(|reply| matches!(reply.outcome, Outcome::Instances(_) | Outcome::Count(_))).take(4)
    {
        // A question that stops early may give any of its answers.
        let stops_early = reply.question.replace(' ', "").contains("?(");
        let (kept, fresh) = (answers(&mut kb, &reply.question), answers(&mut kb.fork(), &reply.question));
        if let (Some(kept), Some(fresh), false) = (kept, fresh, stops_early) {
            assert_eq!(kept, fresh, "{}", reply.question);
        }
    }
    if let Ok(contradictions) = kb.contradictions() {
        contradictions.warnings().iter().for_each(|warning| drop(warning.to_string()));
    }
});
