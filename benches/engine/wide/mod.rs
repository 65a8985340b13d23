//! A wide range of programs, each beside a peer that shares no code with belfrog.

mod analyses;
mod searches;
mod tables;

use std::fmt::Debug;

use belfrog::KnowledgeBase;
use criterion::Criterion;

use crate::harness::{Solver, answered, compare};

pub fn all(criterion: &mut Criterion) {
    analyses::alias(criterion);
    analyses::brackets(criterion);
    analyses::ontology(criterion);
    analyses::contexts(criterion);
    searches::components(criterion);
    searches::star(criterion);
    searches::counter(criterion);
    searches::puzzle(criterion);
    tables::export(criterion);
    tables::totals(criterion);
    tables::overlap(criterion);
    tables::rank(criterion);
}

/// Times belfrog and its peer, whose answer is taken as the right one.
fn beside<Input, Answer: PartialEq + Debug>(
    criterion: &mut Criterion,
    name: &str,
    generate: impl FnOnce() -> Input,
    belfrog: &dyn Fn(&Input) -> Answer,
    peer: Solver<'_, Input, Answer>,
) {
    let (_, solve) = peer;
    compare(criterion, &format!("wide/{name}"), || answered(generate(), solve), &[("belfrog", belfrog), peer]);
}

fn counts<const N: usize>(mut kb: KnowledgeBase, questions: [&str; N]) -> [usize; N] {
    questions.map(|question| kb.count(question).unwrap())
}
