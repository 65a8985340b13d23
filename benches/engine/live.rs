//! Small jobs on a knowledge base that has done a large one. Each is to be read against that
//! large job's own time, under the same name in `datalog`.

use std::time::{Duration, Instant};

use belfrog::KnowledgeBase;
use criterion::Criterion;

use crate::datalog::{ANDERSEN, CHAIN, CLOSURE, HIERARCHY};
use crate::harness::{loaded, scaled};
use crate::inputs;

pub fn all(criterion: &mut Criterion) {
    changes(criterion);
    proofs(criterion);
    forks(criterion);
}

/// Times adding a fact and asking again, and then removing it and asking again.
fn toggle(criterion: &mut Criterion, name: &str, prepare: impl Fn() -> KnowledgeBase, fact: &str, question: &str) {
    for (is_adding, change) in [(true, "add-one"), (false, "retract-one")] {
        let mut warm = None;
        criterion.benchmark_group(name).bench_function(change, |bencher| {
            let kb = warm.get_or_insert_with(&prepare);
            let without = kb.count(question).unwrap();
            bencher.iter_custom(|times| {
                let mut spent = Duration::ZERO;
                for _ in 0..times {
                    let started = Instant::now();
                    kb.tell(&format!("{fact}.")).unwrap();
                    assert!(kb.count(question).unwrap() > without);
                    let added = Instant::now();
                    kb.retract(fact).unwrap();
                    assert_eq!(kb.count(question).unwrap(), without);
                    spent += if is_adding { added - started } else { added.elapsed() };
                }
                spent
            });
        });
    }
}

fn closure() -> KnowledgeBase {
    loaded(CLOSURE, &["Edge"], &[inputs::sparse_graph(scaled(1500))])
}

fn hierarchy() -> KnowledgeBase {
    loaded(HIERARCHY, &["Edge", "Sense"], &inputs::lexicon(scaled(50_000)))
}

fn changes(criterion: &mut Criterion) {
    toggle(criterion, "live/closure", closure, "Edge(here,there)", "Path(?x,?y)");
    let andersen =
        || loaded(ANDERSEN, &["Address", "Copy", "Load", "Store"], &inputs::pointer_statements(scaled(60_000)));
    toggle(criterion, "live/andersen", andersen, "Address(pointer,7)", "Points(?x,?y)");
    let with_leaf = || {
        let mut kb = hierarchy();
        kb.tell("Sense(word,leaf).").unwrap();
        kb
    };
    toggle(criterion, "live/hierarchy", with_leaf, "Edge(leaf,400)", "IsA(?w,?v)");
}

fn proofs(criterion: &mut Criterion) {
    criterion.benchmark_group("live/closure").bench_function("why", |bencher| {
        let start = inputs::sparse_graph(scaled(1500))[0].0;
        let fact = closure().ask_with("Path(?x,?y)", [("x", start)]).unwrap().iter().last().unwrap().to_string();
        let answered = || {
            let mut kb = closure();
            assert!(kb.count("Path(?x,?y)").unwrap() > 0);
            kb
        };
        let why = |kb: &mut KnowledgeBase| assert_eq!(kb.why(&fact).unwrap().roots().len(), 1);
        bencher.iter_batched_ref(answered, why, criterion::BatchSize::PerIteration);
    });
    criterion.benchmark_group("live/chain").bench_function("why", |bencher| {
        let edges = [(0..scaled(100_000)).map(|node| (node, node + 1)).collect()];
        bencher.iter(|| {
            let proof = loaded(CHAIN, &["Edge"], &edges).why(&format!("Reach({})", edges[0].len())).unwrap();
            assert!(proof.steps().len() > edges[0].len() && proof.to_string().lines().count() < 100);
        });
    });
}

fn forks(criterion: &mut Criterion) {
    let (mut group, mut parent) = (criterion.benchmark_group("live/hierarchy"), None);
    group.bench_function("fork-and-ask", |bencher| {
        let kb = parent.get_or_insert_with(hierarchy);
        bencher.iter(|| assert!(kb.fork().ask("Path(stranger,?y)").unwrap().is_empty()));
    });
    group.bench_function("fork", |bencher| {
        let kb = parent.get_or_insert_with(hierarchy);
        bencher.iter(|| kb.fork());
    });
}
