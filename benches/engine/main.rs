//! The engine on generated inputs, beside hand-written peers. Every run checks its answer.
//!
//! `cargo bench --bench engine [FILTER]` times them, and `BENCH_SCALE=10` makes each input ten times as
//! large. `cargo test --bench engine` only checks the answers, at a hundredth of the size.
//!
//! Each timing starts from rows in memory and an empty knowledge base, so it includes compiling the rules.

mod by_hand;
mod in_ascent;
mod inputs;
mod live;
mod sudoku;

use std::cell::LazyCell;
use std::fmt::Debug;
use std::ops::ControlFlow;
use std::time::Duration;

use belfrog::{Engine, Event, KnowledgeBase, Number, Outcome, Reply, Script};
use criterion::{Criterion, SamplingMode, criterion_group, criterion_main};

use inputs::Pair;

const CLOSURE: &str = "
    all(x,y)(Edge(x,y) => Path(x,y)).
    all(x,y,z)({Path(x,y), Edge(y,z)} &=> Path(x,z)).";

const CHAIN: &str = "Reach(0). all(x,y)({Reach(x), Edge(x,y)} &=> Reach(y)).";

const SAME_GENERATION: &str = "
    all(p,x,y)({Parent(p,x), Parent(p,y), Different(x,y)} &=> Same(x,y)).
    all(a,b,x,y)({Same(a,b), Parent(a,x), Parent(b,y)} &=> Same(x,y)).";

const ANDERSEN: &str = "
    all(y,x)(Address(y,x) => Points(y,x)).
    all(y,z,x)({Copy(y,z), Points(z,x)} &=> Points(y,x)).
    all(y,x,z,w)({Load(y,x), Points(x,z), Points(z,w)} &=> Points(y,w)).
    all(y,x,z,w)({Store(y,x), Points(y,z), Points(x,w)} &=> Points(z,w)).";

const TRIANGLE: &str = "all(a,b,c)({Edge(a,b), Edge(b,c), Edge(c,a)} &=> Triangle(a,b,c)).";

const HIERARCHY: &str = "
    all(x,y)(Edge(x,y) => Path(x,y)).
    all(x,y,z)({Path(x,y), Edge(y,z)} &=> Path(x,z)).
    all(w,x,y,v)({Sense(w,x), Path(x,y), Sense(v,y)} &=> IsA(w,v)).";

const DATA_FLOW: &str = "
    all(v,p)(Starts(v,p) => Live(v,p)).
    all(v,p,q)({Live(v,p), unproven(Kills(v,p)), Edge(p,q)} &=> Live(v,q)).";

const CHEAPEST_PATHS: &str = "
    keep-min Cost
    Cost(0,0).
    all(x,y,c,w,d)({Cost(x,c), Edge(x,y,w), Sum(c,w,d)} &=> Cost(y,d)).";

const PATIENTS: &str = "
    load bayes
    all(x)(xor{Low(x), High(x)}).
    all(x)(Patient(x) => {
      JCP(Cancer(x), High(x), Smokes(x), 0.05), JCP(Cancer(x), High(x), ~Smokes(x), 0.02),
      JCP(Cancer(x), Low(x), Smokes(x), 0.03), JCP(Cancer(x), Low(x), ~Smokes(x), 0.001),
      CP(Positive(x), Cancer(x), 0.9), CP(Positive(x), ~Cancer(x), 0.2),
      CP(Breathless(x), Cancer(x), 0.65), CP(Breathless(x), ~Cancer(x), 0.3)}).
    all(x,a,b)(Risk(x,a,b) => {Patient(x), P(Low(x),a), P(Smokes(x),b)}).
    all(x,p)({Patient(x), Bel(Positive(x),p), Greater(p,0.21)} &=> Refer(x)).";

const DEEP_CHAIN: &str = "
    load bayes
    P(On(0), 0.5).
    all(i,j)(Next(i,j) => {CP(On(j), On(i), 0.9), CP(On(j), ~On(i), 0.2)}).";

/// The size of an input in this run.
fn scaled(size: u32) -> u32 {
    let usual = if std::env::args().any(|argument| argument == "--bench") { 1.0 } else { 0.01 };
    let scale = std::env::var("BENCH_SCALE").map_or(usual, |text| text.parse().expect("BENCH_SCALE is a number"));
    (f64::from(size) * scale) as u32
}

fn told(rules: &str) -> KnowledgeBase {
    let mut kb = KnowledgeBase::new();
    kb.tell(rules).unwrap();
    kb
}

/// A name, and a way to get from an input to its answer.
type Solver<'a, Input, Answer> = (&'a str, &'a dyn Fn(&Input) -> Answer);

/// Times each solver. `prepare` gives the input and its right answer, unless the filter leaves them all out.
fn compare<Input, Answer: PartialEq + Debug>(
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

/// Rules over relations of pairs, a question whose answers are counted, and the same in datafrog and Ascent.
struct Datalog<const N: usize> {
    name: &'static str,
    rules: &'static str,
    question: &'static str,
    predicates: [&'static str; N],
    generate: fn() -> [Vec<Pair>; N],
    by_hand: fn(&[Vec<Pair>; N]) -> usize,
    in_ascent: fn(&[Vec<Pair>; N]) -> usize,
}

impl<const N: usize> Datalog<N> {
    fn time(self, criterion: &mut Criterion) {
        let prepare = || answered((self.generate)(), self.by_hand);
        let count_on = |engine, relations: &[Vec<Pair>; N]| {
            let mut kb = loaded(self.rules, &self.predicates, relations);
            kb.set_engine(engine).unwrap();
            kb.count(self.question).unwrap()
        };
        let solvers: [Solver<'_, _, _>; 4] = [
            ("belfrog", &|relations| count_on(Engine::Tuned, relations)),
            ("belfrog-on-datafrog", &|relations| count_on(Engine::Datafrog, relations)),
            ("datafrog", &self.by_hand),
            ("ascent", &self.in_ascent),
        ];
        compare(criterion, self.name, prepare, &solvers);
    }
}

fn loaded(rules: &str, predicates: &[&str], relations: &[Vec<Pair>]) -> KnowledgeBase {
    let mut kb = told(rules);
    for (predicate, rows) in predicates.iter().zip(relations) {
        kb.add_facts(predicate, rows.iter().copied()).unwrap();
    }
    kb
}

fn answered<Input, Answer>(input: Input, solve: impl Fn(&Input) -> Answer) -> (Input, Answer) {
    let answer = solve(&input);
    (input, answer)
}

fn datalog(criterion: &mut Criterion) {
    let binary = [
        Datalog {
            name: "closure",
            rules: CLOSURE,
            question: "Path(?x,?y)",
            predicates: ["Edge"],
            generate: || [inputs::sparse_graph(scaled(1500))],
            by_hand: by_hand::closure,
            in_ascent: in_ascent::closure,
        },
        Datalog {
            name: "chain",
            rules: CHAIN,
            question: "Reach(?x)",
            predicates: ["Edge"],
            generate: || [inputs::path(scaled(100_000))],
            by_hand: by_hand::chain,
            in_ascent: in_ascent::chain,
        },
        Datalog {
            name: "same-generation",
            rules: SAME_GENERATION,
            question: "Same(?x,?y)",
            predicates: ["Parent"],
            generate: || [inputs::tree(scaled(3000))],
            by_hand: by_hand::same_generation,
            in_ascent: in_ascent::same_generation,
        },
        Datalog {
            name: "triangle",
            rules: TRIANGLE,
            question: "Triangle(?a,?b,?c)",
            predicates: ["Edge"],
            generate: || [inputs::skewed_graph(scaled(200_000))],
            by_hand: by_hand::triangle,
            in_ascent: in_ascent::triangle,
        },
    ];
    binary.into_iter().for_each(|workload| workload.time(criterion));
    let andersen = Datalog {
        name: "andersen",
        rules: ANDERSEN,
        question: "Points(?x,?y)",
        predicates: ["Address", "Copy", "Load", "Store"],
        generate: || inputs::pointer_statements(scaled(60_000)),
        by_hand: by_hand::andersen,
        in_ascent: in_ascent::andersen,
    };
    andersen.time(criterion);
    let hierarchy = Datalog {
        name: "hierarchy",
        rules: HIERARCHY,
        question: "IsA(?w,?v)",
        predicates: ["Edge", "Sense"],
        generate: || inputs::lexicon(scaled(50_000)),
        by_hand: by_hand::hierarchy,
        in_ascent: in_ascent::hierarchy,
    };
    hierarchy.time(criterion);
    let data_flow = Datalog {
        name: "data-flow",
        rules: DATA_FLOW,
        question: "Live(?v,?p)",
        predicates: ["Edge", "Starts", "Kills"],
        generate: || inputs::control_flow(scaled(20_000)),
        by_hand: by_hand::data_flow,
        in_ascent: in_ascent::data_flow,
    };
    data_flow.time(criterion);
}

fn loading(criterion: &mut Criterion) {
    let prepare = || {
        let (file, rows) = (tempfile::NamedTempFile::with_suffix(".facts").unwrap(), scaled(500_000));
        std::fs::write(&file, inputs::symbol_table(rows)).unwrap();
        (file.into_temp_path(), rows as usize)
    };
    let belfrog = |path: &tempfile::TempPath| {
        let mut kb = told("all(x,y)(Row(x,y) => Flipped(y,x)).");
        kb.load_facts("Row", path).unwrap();
        kb.count("Flipped(?x,?y)").unwrap()
    };
    compare(criterion, "loading", prepare, &[("belfrog", &belfrog), ("datafrog", &|path| by_hand::loading(path))]);
}

/// All that one node of a cycle reaches, with the recursion on either side.
fn bound_reach(criterion: &mut Criterion) {
    let nodes = scaled(100_000);
    let prepare = || ([(0..nodes).map(|node| (node, (node + 1) % nodes)).collect()], nodes as usize);
    let reach = |rules: &str, edges: &[Vec<Pair>; 1]| loaded(rules, &["Edge"], edges).count("Path(0,?y)").unwrap();
    let right = CLOSURE.replace("Path(x,y), Edge(y,z)", "Edge(x,y), Path(y,z)");
    compare(
        criterion,
        "bound-reach",
        prepare,
        &[("left", &|edges| reach(CLOSURE, edges)), ("right", &|edges| reach(&right, edges))],
    );
}

/// Many yes-or-no questions about ancestors in one tree.
fn ground_questions(criterion: &mut Criterion) {
    let datafrog = |(edges, pairs): &(Vec<Pair>, Vec<Pair>)| by_hand::joined(edges, pairs);
    let prepare = || {
        let upwards: Vec<Pair> =
            inputs::tree(scaled(100_000)).into_iter().map(|(parent, child)| (child, parent)).collect();
        let pairs = upwards.iter().step_by(10).map(|&(child, _)| (child, child % 7)).collect();
        answered((upwards, pairs), datafrog)
    };
    let belfrog = |(edges, pairs): &(Vec<Pair>, Vec<Pair>)| {
        let mut kb = told(CLOSURE);
        kb.add_facts("Edge", edges.iter().copied()).unwrap();
        pairs.iter().map(|&(x, y)| kb.ask_with("Path(?x,?y)", [("x", x), ("y", y)]).unwrap().len()).sum()
    };
    let in_a_script = |(edges, pairs): &(Vec<Pair>, Vec<Pair>)| {
        let (text, mut found): (String, _) = (pairs.iter().map(|(x, y)| format!("Path({x},{y})?\n")).collect(), 0);
        let count = |event| {
            if let Event::Reply(Reply { outcome: Outcome::Instances(answers), .. }) = event {
                found += answers.len();
            }
            ControlFlow::Continue(())
        };
        let script = Script::bytes("questions", text.as_bytes()).unwrap();
        loaded(CLOSURE, &["Edge"], std::slice::from_ref(edges)).run(&script, count).unwrap();
        found
    };
    compare(
        criterion,
        "ground-questions",
        prepare,
        &[("belfrog", &belfrog), ("belfrog-script", &in_a_script), ("datafrog", &datafrog)],
    );
}

fn pairs_of(kb: &mut KnowledgeBase, predicate: &str) -> Vec<Pair> {
    let answers = kb.ask(&format!("{predicate}(?x,?y)")).unwrap();
    answers.iter().map(|answer| (answer.get("x").unwrap(), answer.get("y").unwrap())).collect()
}

fn cheapest_paths(criterion: &mut Criterion) {
    let dijkstra = |edges: &Vec<_>| by_hand::dijkstra(edges);
    let belfrog = |edges: &Vec<(u32, u32, u32)>| {
        let mut kb = told(CHEAPEST_PATHS);
        kb.add_facts("Edge", edges.iter().copied()).unwrap();
        pairs_of(&mut kb, "Cost")
    };
    let prepare = || answered(inputs::weighted_graph(scaled(1_000_000)), dijkstra);
    compare(criterion, "cheapest-paths", prepare, &[("belfrog", &belfrog), ("dijkstra", &dijkstra)]);
}

fn sudoku(criterion: &mut Criterion) {
    let prepare = || {
        let (clues, solution) = sudoku::puzzle();
        (clues, (0..).zip(solution.map(|digit| digit as u32)).collect())
    };
    let solve = |rules: String| pairs_of(&mut told(&rules), "Holds");
    let solvers: [Solver<'_, _, _>; 3] = [
        ("nexists", &|clues| solve(sudoku::as_nexists(clues))),
        ("quantified-xor", &|clues| solve(sudoku::as_quantified_xor(clues))),
        ("ground-xor", &|clues| solve(sudoku::as_ground_xor(clues))),
    ];
    compare(criterion, "sudoku", prepare, &solvers);
}

fn patients(criterion: &mut Criterion) {
    // In ten-millionths, so that the check is exact too.
    let is_referred = |&&(low, smokes): &&Pair| {
        let cancer = (100 - low) * (50 * smokes + 20 * (100 - smokes)) + low * (30 * smokes + 100 - smokes);
        9 * cancer + 2 * (10_000_000 - cancer) > 21_000_000
    };
    let prepare = || answered(inputs::risks(scaled(10_000)), |risks| risks.iter().filter(is_referred).count());
    let belfrog = |risks: &Vec<Pair>| {
        let chance = |percent: u32| Number::scaled(percent.into(), -2);
        let rows = (0..).zip(risks).map(|(patient, &(low, smokes))| (patient, chance(low), chance(smokes)));
        let mut kb = told(PATIENTS);
        kb.add_facts("Risk", rows).unwrap();
        kb.count("Refer(?x)").unwrap()
    };
    compare(criterion, "patients", prepare, &[("belfrog", &belfrog)]);
}

/// The belief at the end of a Bayesian chain, which tends to 2/3.
fn deep_chain(criterion: &mut Criterion) {
    let belfrog = |&links: &u32| {
        let mut kb = told(DEEP_CHAIN);
        kb.add_facts("Next", (0..links).map(|link| (link, link + 1))).unwrap();
        let answers = kb.ask_with("Bel(On(?last),?p)", [("last", links)]).unwrap();
        answers.iter().map(|answer| answer.get::<f64>("p").unwrap()).collect()
    };
    compare(criterion, "deep-chain", || (scaled(10_000).max(100), vec![0.666666666667]), &[("belfrog", &belfrog)]);
}

criterion_group! {
    name = benches;
    config = Criterion::default().sample_size(10).warm_up_time(Duration::from_millis(300)).measurement_time(Duration::from_secs(2));
    targets = datalog, loading, bound_reach, live::changes, live::proofs, live::forks, ground_questions, cheapest_paths, sudoku, patients, deep_chain
}
criterion_main!(benches);
