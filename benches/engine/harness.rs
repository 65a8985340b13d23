//! What the groups share: the size of the inputs, and timing several ways to one answer.

use std::cell::LazyCell;
use std::fmt::Debug;

use belfrog::KnowledgeBase;
use criterion::{Criterion, SamplingMode};

use crate::inputs::Pair;

/// Whether this is `cargo bench`, and not `cargo test`.
pub fn is_timing() -> bool {
    std::env::args().any(|argument| argument == "--bench")
}

/// The size of an input in this run.
pub fn scaled(size: u32) -> u32 {
    let usual = if is_timing() { 1.0 } else { 0.01 };
    let scale = std::env::var("BENCH_SCALE").map_or(usual, |text| text.parse().expect("BENCH_SCALE is a number"));
    (f64::from(size) * scale) as u32
}

pub fn told(rules: &str) -> KnowledgeBase {
    let mut kb = KnowledgeBase::new();
    kb.tell(rules).unwrap();
    kb
}

/// A name, and a way to get from an input to its answer.
pub type Solver<'a, Input, Answer> = (&'a str, &'a dyn Fn(&Input) -> Answer);

/// Times each solver. `prepare` gives the input and its right answer, unless the filter leaves them all out.
pub fn compare<Input, Answer: PartialEq + Debug>(
    criterion: &mut Criterion,
    name: &str,
    prepare: impl FnOnce() -> (Input, Answer),
    solvers: &[Solver<'_, Input, Answer>],
) {
    let prepared = LazyCell::new(prepare);
    let mut group = criterion.benchmark_group(name);
    group.sampling_mode(SamplingMode::Flat);
    for (solver, solve) in solvers {
        group.bench_function(*solver, |bencher| {
            let (input, expected) = &*prepared;
            bencher.iter(|| assert_eq!(solve(input), *expected));
        });
    }
}

pub fn loaded(rules: &str, predicates: &[&str], relations: &[Vec<Pair>]) -> KnowledgeBase {
    let mut kb = told(rules);
    for (predicate, rows) in predicates.iter().zip(relations) {
        kb.add_facts(predicate, rows.iter().copied()).unwrap();
    }
    kb
}

pub fn answered<Input, Answer>(input: Input, solve: impl Fn(&Input) -> Answer) -> (Input, Answer) {
    let answer = solve(&input);
    (input, answer)
}
