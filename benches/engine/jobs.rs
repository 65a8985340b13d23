//! Jobs beyond plain Datalog: bound questions, kept values, connectives and probabilities.

use std::ops::ControlFlow;

use belfrog::{Event, KnowledgeBase, Number, Outcome, Reply, Script};
use criterion::Criterion;

use crate::datalog::CLOSURE;
use crate::harness::{Solver, answered, compare, loaded, scaled, told};
use crate::inputs::Pair;
use crate::{by_hand, inputs, sudoku};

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

pub fn all(criterion: &mut Criterion) {
    bound_reach(criterion);
    ground_questions(criterion);
    cheapest_paths(criterion);
    sudoku(criterion);
    patients(criterion);
    deep_chain(criterion);
}

/// All that one node of a cycle reaches, with the recursion on either side.
fn bound_reach(criterion: &mut Criterion) {
    let nodes = scaled(100_000);
    let prepare = || ([(0..nodes).map(|node| (node, (node + 1) % nodes)).collect()], nodes as usize);
    let reach = |rules: &str, edges: &[Vec<Pair>; 1]| loaded(rules, &["Edge"], edges).count("Path(0,?y)").unwrap();
    let right = CLOSURE.replace("Path(x,y), Edge(y,z)", "Edge(x,y), Path(y,z)");
    compare(
        criterion,
        "jobs/bound-reach",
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
        "jobs/ground-questions",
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
    compare(criterion, "jobs/cheapest-paths", prepare, &[("belfrog", &belfrog), ("dijkstra", &dijkstra)]);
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
    compare(criterion, "jobs/sudoku", prepare, &solvers);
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
    compare(criterion, "jobs/patients", prepare, &[("belfrog", &belfrog)]);
}

/// The belief at the end of a Bayesian chain, which tends to 2/3.
fn deep_chain(criterion: &mut Criterion) {
    let belfrog = |&links: &u32| {
        let mut kb = told(DEEP_CHAIN);
        kb.add_facts("Next", (0..links).map(|link| (link, link + 1))).unwrap();
        let answers = kb.ask_with("Bel(On(?last),?p)", [("last", links)]).unwrap();
        answers.iter().map(|answer| answer.get::<f64>("p").unwrap()).collect()
    };
    compare(criterion, "jobs/deep-chain", || (scaled(10_000).max(100), vec![0.666666666667]), &[("belfrog", &belfrog)]);
}
