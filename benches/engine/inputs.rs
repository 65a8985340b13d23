//! Seeded graphs and tables, which are the same on every run.

use std::collections::HashSet;
use std::hash::Hash;

use fastrand::Rng;

pub type Pair = (u32, u32);
pub type Triple = (u32, u32, u32);

pub fn seeded() -> Rng {
    Rng::with_seed(1)
}

/// The first `count` distinct rows that `draw` gives.
pub fn distinct<T: Copy + Eq + Hash>(count: u32, draw: impl FnMut() -> T) -> Vec<T> {
    let mut seen = HashSet::new();
    std::iter::repeat_with(draw).filter(|&row| seen.insert(row)).take(count as usize).collect()
}

/// Two different nodes.
pub fn link(mut node: impl FnMut() -> u32) -> Pair {
    std::iter::repeat_with(|| (node(), node())).find(|(from, to)| from != to).expect("the draws never end")
}

/// A uniform graph with two edges for each node.
pub fn sparse_graph(nodes: u32) -> Vec<Pair> {
    let mut random = seeded();
    distinct(2 * nodes, || link(|| random.u32(..nodes)))
}

/// A graph with five edges for each node, in which the low nodes are hubs.
pub fn skewed_graph(edges: u32) -> Vec<Pair> {
    let mut random = seeded();
    distinct(edges, || link(|| (random.f64().powi(3) * f64::from(edges / 5)) as u32))
}

/// A uniform graph with five edges for each node, and weights from 1 to 100.
pub fn weighted_graph(edges: u32) -> Vec<Triple> {
    let mut random = seeded();
    let links = distinct(edges, || link(|| random.u32(..edges / 5)));
    links.into_iter().map(|(from, to)| (from, to, random.u32(1..=100))).collect()
}

/// One path from node 0 through all the others, in a random order.
pub fn path(steps: u32) -> Vec<Pair> {
    let mut nodes: Vec<u32> = (0..=steps).collect();
    seeded().shuffle(&mut nodes[1..]);
    let mut edges: Vec<Pair> = nodes.windows(2).map(|step| (step[0], step[1])).collect();
    edges.sort_unstable();
    edges
}

/// The parent and child pairs of a random tree.
pub fn tree(nodes: u32) -> Vec<Pair> {
    let mut random = seeded();
    (1..nodes).map(|child| (random.u32(..child), child)).collect()
}

/// Each node of a random tree with its parent, and two words for each node.
pub fn lexicon(nodes: u32) -> [Vec<Pair>; 2] {
    let mut random = seeded();
    let links = tree(nodes).into_iter().map(|(parent, child)| (child, parent)).collect();
    [links, distinct(2 * nodes, || (random.u32(..2 * nodes), random.u32(..nodes)))]
}

/// A program's flow of control, which now and then skips ahead, and the points at which each of its values starts and is killed.
pub fn control_flow(points: u32) -> [Vec<Pair>; 3] {
    let (mut random, values) = (seeded(), points / 50);
    let mut edges: Vec<Pair> = (1..points).map(|point| (point - 1, point)).collect();
    edges.extend((0..points).step_by(10).map(|point| (point, point + random.u32(2..20))));
    let mut somewhere = |count| distinct(count, || (random.u32(..values), random.u32(..points)));
    [edges, somewhere(values), somewhere(10 * values)]
}

/// A program's statements `y = &x`, `y = x`, `y = *x` and `*y = x`. Its variables come in modules of
/// 100, and one copy in 500 crosses modules.
pub fn pointer_statements(variables: u32) -> [Vec<Pair>; 4] {
    let mut random = seeded();
    [(40, false), (60, true), (15, false), (15, false)].map(|(percent, may_cross)| {
        distinct(variables / 100 * percent, || {
            let module = random.u32(..variables / 100) * 100;
            let range = if may_cross && random.u32(..500) == 0 { 0..variables } else { module..module + 100 };
            link(|| random.u32(range.clone()))
        })
    })
}

/// The text of a `.facts` file, with two 16-byte symbols a row and five rows for each symbol.
pub fn symbol_table(rows: u32) -> String {
    let mut random = seeded();
    let words = distinct(rows / 5, || random.u64(..1 << 48));
    let mut word = || words[random.usize(..words.len())];
    distinct(rows, || (word(), word())).iter().map(|(a, b)| format!("sym_{a:012x}\tsym_{b:012x}\n")).collect()
}

/// For each patient, the percent chances of low pollution and of smoking.
pub fn risks(patients: u32) -> Vec<Pair> {
    let mut random = seeded();
    (0..patients).map(|_| (random.u32(50..100), random.u32(1..100))).collect()
}
