//! The orders in which the rows of `keep-min` and `keep-max` tables go on: right values, at a linear cost.

use belfrog::KnowledgeBase;
use fastrand::Rng;

use crate::library::{answers, told};

const FAR: &str = "all(x,y,a,b,c)({Far(x,a), Road(x,y,b), Sum(a,b,c)} &=> Far(y,c)).";

type Road = (usize, usize, i64);

/// Roads that each lead a little further along a line, whose nodes are then shuffled. Returns them in the line's order.
fn acyclic(nodes: usize, costs: std::ops::Range<i64>, rng: &mut Rng) -> Vec<Road> {
    let mut names: Vec<usize> = (0..nodes + 9).collect();
    rng.shuffle(&mut names[1..]);
    let mut roads = Vec::new();
    for node in 0..nodes {
        for step in [1, rng.usize(2..5), rng.usize(5..10)] {
            roads.push((names[node], names[node + step], rng.i64(costs.clone())));
        }
    }
    roads
}

/// The best cost of each node from node 0, by Bellman and Ford's algorithm, as answers.
fn relaxed(roads: &[Road], pick: fn(i64, i64) -> i64) -> String {
    let mut costs = std::collections::BTreeMap::from([(0, 0)]);
    loop {
        let before = costs.clone();
        for &(from, to, cost) in roads {
            if let Some(through) = costs.get(&from).map(|known| known + cost) {
                costs.entry(to).and_modify(|known| *known = pick(*known, through)).or_insert(through);
            }
        }
        if costs == before {
            return Vec::from_iter(costs.iter().map(|(node, cost)| format!("Far({node},{cost})"))).join(" ");
        }
    }
}

fn with_roads(rules: &str, roads: &[Road]) -> KnowledgeBase {
    let mut kb = told(rules);
    kb.add_facts("Road", roads.iter().copied()).unwrap();
    kb
}

#[test]
fn the_paths_of_an_acyclic_graph_are_linear_whichever_way_the_costs_go() {
    const NODES: usize = 4000;
    let by_jobs =
        "all(x,y,a,b,c)({Far(x,a), Road(x,y,b), Sum(a,b,c)} &=> Done(x,y,c)). all(x,y,c)(Done(x,y,c) => Far(y,c)).";
    let from_all = format!("{FAR} all(x,y,b)({{Road(x,y,b), Less(x,1)}} &=> Far(x,0)).");
    for (best, costs, rules) in [
        ("max", 1..9, FAR),
        ("min", -9..0, FAR),
        ("min", -9..5, FAR),
        ("max", 1..9, by_jobs),
        ("max", 1..9, &format!("keep-max Done\n{by_jobs}")),
        ("max", 1..9, &from_all),
    ] {
        let roads = acyclic(NODES, costs, &mut Rng::with_seed(1));
        let mut kb = with_roads(&format!("keep-{best} Far\n{rules} Far(0,0)."), &roads);
        assert!(answers(&mut kb, "Far(?x,?c)") == relaxed(&roads, if best == "max" { i64::max } else { i64::min }));
        // A step that is not kept holds a row for every value that has passed through it.
        let most = if rules == by_jobs { 400 } else { 100 };
        assert!(kb.derived_rows() < most * NODES, "keep-{best} took {} rows under {rules}", kb.derived_rows());
    }
}

#[test]
fn a_critical_path_from_every_job_is_linear() {
    const NODES: usize = 4000;
    let roads = acyclic(NODES, 1..9, &mut Rng::with_seed(2));
    let mut kb = with_roads(&format!("keep-max Far\n{FAR} all(x,y,b)(Road(x,y,b) => Far(x,0))."), &roads);
    assert!(answers(&mut kb, "Far(?x,?c)") == relaxed(&roads, i64::max));
    assert!(kb.derived_rows() < 30 * NODES, "{} rows", kb.derived_rows());
}

/// Heights make some costs negative, and leave the cost of each cycle as it was.
#[test]
fn kept_values_are_right_on_cycles_with_costs_of_either_sign() {
    for seed in 0..150 {
        let mut rng = Rng::with_seed(seed);
        let nodes = rng.usize(5..120);
        let tallest = [1, 5, 500][rng.usize(..3)];
        let heights: Vec<i64> = (0..nodes + 9).map(|_| rng.i64(0..tallest)).collect();
        let mut roads = acyclic(nodes, 0..40, &mut rng);
        roads.extend((0..rng.usize(..nodes)).map(|_| (rng.usize(..nodes), rng.usize(..nodes), rng.i64(0..400))));
        let (best, sign, pick): (_, _, fn(i64, i64) -> i64) =
            if rng.bool() { ("min", 1, i64::min) } else { ("max", -1, i64::max) };
        for (from, to, cost) in &mut roads {
            *cost = sign * (*cost + heights[*to] - heights[*from]);
        }
        roads.sort_unstable();
        roads.dedup();
        let mut kb = with_roads(&format!("keep-{best} Far\n{FAR} Far(0,0)."), &roads);
        if rng.bool() {
            kb.lower_thresholds().unwrap();
        }
        for _ in 0..3 {
            assert_eq!(answers(&mut kb, "Far(?x,?c)"), relaxed(&roads, pick), "seed {seed}");
            let (from, to, cost) = roads.remove(rng.usize(..roads.len()));
            kb.retract(&format!("Road({from},{to},{cost})")).unwrap();
        }
    }
}
