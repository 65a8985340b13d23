//! Bayesian networks: many small ones, long ones, and a tangled one from a file, which is also learned from data.

use std::fmt::Write;

use belfrog::KnowledgeBase;
use criterion::{BenchmarkId, Criterion, Throughput, criterion_group, criterion_main};

const PATIENTS: &str = "
    all(x)(Item(x) => {P(Polluted(x),0.1), P(Smokes(x),0.3),
      JCP(Cancer(x),Polluted(x),Smokes(x),0.05), JCP(Cancer(x),Polluted(x),~Smokes(x),0.02),
      JCP(Cancer(x),~Polluted(x),Smokes(x),0.03), JCP(Cancer(x),~Polluted(x),~Smokes(x),0.001),
      CP(Shadow(x),Cancer(x),0.9), CP(Shadow(x),~Cancer(x),0.2),
      CP(Breathless(x),Cancer(x),0.65), CP(Breathless(x),~Cancer(x),0.3),
      Observed(x,Shadow(x)), Observed(x,~Breathless(x))}).";

/// Names, each with the rules that define `Result`.
const WORKLOADS: [(&str, [&str; 2]); 5] = [
    ("predict patients", [PATIENTS, "all(x,p)({Item(x), Bel(Shadow(x),p)} &=> Result(x,p))."]),
    ("diagnose patients", [PATIENTS, "all(x,p)({Item(x), BelGiven(Cancer(x),evidenceOf(x),p)} &=> Result(x,p))."]),
    ("chain", ["all(i,j)(Next(i,j) => {CP(A(j),A(i),0.9), CP(A(j),~A(i),0.2)}).", LAST]),
    (
        "chain with private parents",
        [
            "all(i,j)(Next(i,j) => {P(B(j),0.4), JCP(A(j),A(i),B(j),0.9), JCP(A(j),A(i),~B(j),0.6), CP(A(j),~A(i),0.2)}).",
            LAST,
        ],
    ),
    (
        "ladder",
        [
            "P(B(0),0.5). all(i,j)(Next(i,j) =>
              {JCP({A(j),B(j)},A(i),B(i),0.9), JCP({A(j),B(j)},A(i),~B(i),0.6), CP({A(j),B(j)},~A(i),0.2)}).",
            LAST,
        ],
    ),
];
const LAST: &str = "P(A(0),0.5). all(i,p)({Last(i), Bel(A(i),p)} &=> Result(i,p)).";

fn solve(rules: [&str; 2], size: usize) -> belfrog::Result<usize> {
    let mut kb = KnowledgeBase::new();
    kb.tell(&format!("load bayes\nLast({size}). {}", rules.join("\n")))?;
    kb.add_facts("Item", (0..size).map(|item| (item,)))?;
    kb.add_facts("Next", (0..size).map(|item| (item, item + 1)))?;
    kb.count("Result(?x,?p)?")
}

fn growth(criterion: &mut Criterion) {
    for (name, rules) in WORKLOADS {
        let mut group = criterion.benchmark_group(name);
        for size in [1_000, 10_000] {
            group.sample_size(10).throughput(Throughput::Elements(size as u64));
            group.bench_function(BenchmarkId::from_parameter(size), |bencher| {
                bencher.iter(|| solve(rules, size).unwrap())
            });
        }
    }
}

/// One patient's prior changes, and every patient is asked about again.
fn change(criterion: &mut Criterion) {
    const SIZE: usize = 100_000;
    let rules = PATIENTS.replace("P(Smokes(x),0.3),", "");
    let first_run = || {
        let mut kb = KnowledgeBase::new();
        kb.tell(&format!("load bayes\n{rules} all(x,n)(Packs(x,n) => P(Smokes(x),n)). {}", WORKLOADS[0].1[1])).unwrap();
        kb.add_facts("Item", (0..SIZE).map(|item| (item,))).unwrap();
        kb.add_facts("Packs", (0..SIZE).map(|item| (item, 0))).unwrap();
        assert_eq!(kb.count("Result(?x,?p)?").unwrap(), SIZE);
        kb
    };
    let mut group = criterion.benchmark_group("change one of 100,000 patients");
    group.sample_size(10).bench_function("first run", |bencher| bencher.iter_with_large_drop(first_run));
    let (mut kb, mut patients) = (None, 0..SIZE);
    group.bench_function("again", |bencher| {
        let kb = kb.get_or_insert_with(first_run);
        bencher.iter(|| {
            let patient = patients.next().unwrap_or(0);
            kb.retract(&format!("Packs({patient},0)")).unwrap();
            kb.tell(&format!("Packs({patient},1).")).unwrap();
            assert_eq!(kb.count("Result(?x,?p)?").unwrap(), SIZE);
        });
    });
}

/// A BIF file of three-state variables, each with two parents among the 16 before it.
fn tangle(variables: usize) -> String {
    let (mut random, mut text) = (fastrand::Rng::with_seed(1), String::new());
    for variable in 0..variables {
        writeln!(text, "variable v{variable} {{ type discrete [3] {{ 0, 1, 2 }}; }}").unwrap();
        if variable < 2 {
            writeln!(text, "probability (v{variable}) {{ table 0.2, 0.3, 0.5; }}").unwrap();
            continue;
        }
        let parents = random.choose_multiple(variable.saturating_sub(16)..variable, 2);
        writeln!(text, "probability (v{variable} | v{}, v{}) {{", parents[0], parents[1]).unwrap();
        for row in 0..9 {
            let (first, second) = (random.u32(10..45), random.u32(10..45));
            writeln!(text, "({}, {}) 0.{first}, 0.{second}, 0.{};", row / 3, row % 3, 100 - first - second).unwrap();
        }
        text.push_str("}\n");
    }
    text
}

fn marginals(criterion: &mut Criterion) {
    let folder = tempfile::tempdir().unwrap();
    let rules = folder.path().join("tangle.snlog");
    std::fs::write(folder.path().join("tangle.bif"), tangle(300)).unwrap();
    std::fs::write(&rules, "load-network \"tangle.bif\"").unwrap();
    criterion.bench_function("load a network and find every marginal", |bencher| {
        bencher.iter(|| {
            let mut kb = KnowledgeBase::new();
            kb.load(&rules).unwrap();
            assert_eq!(kb.count("BelGiven(?x,{v100(0),v299(2)},?p)?").unwrap(), 900);
        });
    });
}

/// Rows for such a network, in which each cell mostly repeats the one before it, and some are blank.
fn rows(variables: usize, count: usize, blanks: f64) -> String {
    let mut random = fastrand::Rng::with_seed(2);
    let mut text = (0..variables).map(|variable| format!("v{variable}")).collect::<Vec<_>>().join(",");
    let mut state = 0;
    for cell in 0..variables * count {
        text.push(if cell % variables == 0 { '\n' } else { ',' });
        if random.f64() < 0.3 {
            state = random.u8(..3);
        }
        if random.f64() >= blanks {
            write!(text, "{state}").unwrap();
        }
    }
    text
}

fn learning(criterion: &mut Criterion) {
    const VARIABLES: usize = 40;
    let folder = tempfile::tempdir().unwrap();
    let rules = folder.path().join("learn.snlog");
    std::fs::write(folder.path().join("tangle.bif"), tangle(VARIABLES)).unwrap();
    std::fs::write(&rules, "load-data rows \"rows.csv\"\nlearn-network \"tangle.bif\" from rows").unwrap();
    let mut group = criterion.benchmark_group("learn 40 variables from 20,000 rows");
    for (name, blanks) in [("complete", 0.0), ("a fifth blank", 0.2)] {
        std::fs::write(folder.path().join("rows.csv"), rows(VARIABLES, 20_000, blanks)).unwrap();
        group.sample_size(10).bench_function(name, |bencher| {
            bencher.iter(|| {
                let mut kb = KnowledgeBase::new();
                kb.load(&rules).unwrap();
                assert_eq!(kb.count("JCP(?x,?y,?z,?p)").unwrap(), (VARIABLES - 2) * 27);
            });
        });
    }
}

criterion_group!(benches, growth, change, marginals, learning);
criterion_main!(benches);
