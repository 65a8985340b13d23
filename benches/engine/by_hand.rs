//! The same jobs, written directly in datafrog with joins chosen by hand, and Dijkstra's algorithm.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::path::Path;

use datafrog::{Iteration, Relation, RelationLeaper, Variable};
use hashbrown::HashMap;

use crate::inputs::Pair;

fn flipped(pairs: &[Pair]) -> Relation<Pair> {
    pairs.iter().map(|&(a, b)| (b, a)).collect()
}

/// Counts without `complete`, which would merge the batches first.
fn size<T: Ord>(variable: &Variable<T>) -> usize {
    variable.stable.borrow().iter().map(|batch| batch.len()).sum()
}

/// Every pair that a path joins, as its end and then its start.
fn paths(edges: &[Pair]) -> Variable<Pair> {
    let (mut iteration, edges): (_, Relation<Pair>) = (Iteration::new(), edges.iter().collect());
    let paths = iteration.variable("paths");
    paths.insert(flipped(&edges));
    while iteration.changed() {
        paths.from_join(&paths, &edges, |_, &x, &z| (z, x));
    }
    paths
}

pub fn closure([edges]: &[Vec<Pair>; 1]) -> usize {
    size(&paths(edges))
}

/// How many of the pairs a path joins.
pub fn joined(edges: &[Pair], pairs: &[Pair]) -> usize {
    let paths = paths(edges).complete();
    pairs.iter().filter(|&&(from, to)| paths.binary_search(&(to, from)).is_ok()).count()
}

pub fn chain([edges]: &[Vec<Pair>; 1]) -> usize {
    let (mut iteration, edges): (_, Relation<Pair>) = (Iteration::new(), edges.iter().collect());
    let reached = iteration.variable("reached");
    reached.extend([(0, ())]);
    while iteration.changed() {
        reached.from_join(&reached, &edges, |_, _, &y| (y, ()));
    }
    size(&reached)
}

pub fn same_generation([parents]: &[Vec<Pair>; 1]) -> usize {
    let (mut iteration, parents): (_, Relation<Pair>) = (Iteration::new(), parents.iter().collect());
    let (same, halfway) = (iteration.variable::<Pair>("same"), iteration.variable_indistinct("halfway"));
    same.extend(Relation::from_join(&parents, &parents, |_, &x, &y| (x, y)).iter().filter(|(x, y)| x != y));
    while iteration.changed() {
        halfway.from_join(&same, &parents, |_, &b, &x| (b, x));
        same.from_join(&halfway, &parents, |_, &x, &y| (x, y));
    }
    size(&same)
}

pub fn andersen([addresses, copies, loads, stores]: &[Vec<Pair>; 4]) -> usize {
    let (copies, loads, stores): (_, _, Relation<Pair>) = (flipped(copies), flipped(loads), stores.iter().collect());
    let mut iteration = Iteration::new();
    let [points, loaded, stored] = ["points", "loaded", "stored"].map(|name| iteration.variable::<Pair>(name));
    points.extend(addresses);
    while iteration.changed() {
        points.from_join(&points, &copies, |_, &x, &y| (y, x));
        loaded.from_join(&points, &loads, |_, &z, &y| (z, y));
        stored.from_join(&points, &stores, |_, &z, &x| (x, z));
        points.from_join(&loaded, &points, |_, &y, &w| (y, w));
        points.from_join(&stored, &points, |_, &z, &w| (z, w));
    }
    size(&points)
}

pub fn triangle([edges]: &[Vec<Pair>; 1]) -> usize {
    let (forward, back): (Relation<Pair>, _) = (edges.iter().collect(), flipped(edges));
    let leapers = (forward.extend_with(|edge: &Pair| edge.1), back.extend_with(|edge: &Pair| edge.0));
    Relation::from_leapjoin(&forward, leapers, |&(a, b), &c| (a, b, c)).len()
}

pub fn hierarchy([links, senses]: &[Vec<Pair>; 2]) -> usize {
    let (above, senses) = (paths(links).complete(), flipped(senses));
    let halfway = Relation::from_join(&above, &senses, |_, &x, &v| (x, v));
    Relation::from_join(&halfway, &senses, |_, &v, &w| (w, v)).len()
}

pub fn data_flow([edges, sources, kills]: &[Vec<Pair>; 3]) -> usize {
    let (mut iteration, edges, kills): (_, Relation<Pair>, Relation<Pair>) =
        (Iteration::new(), edges.iter().collect(), kills.iter().collect());
    let live = iteration.variable::<Pair>("live");
    live.extend(sources);
    while iteration.changed() {
        live.from_leapjoin(
            &live,
            (kills.filter_anti(|&row: &Pair| row), edges.extend_with(|row: &Pair| row.1)),
            |&(v, _), &q| (v, q),
        );
    }
    size(&live)
}

/// Reads a file of symbol pairs, and counts them with their columns swapped.
pub fn loading(path: &Path) -> usize {
    let text = std::fs::read_to_string(path).unwrap();
    let mut ids = HashMap::new();
    let mut id = |symbol| {
        let next = ids.len() as u32;
        *ids.entry(symbol).or_insert(next)
    };
    let rows: Relation<Pair> =
        text.lines().filter_map(|line| line.split_once('\t')).map(|(a, b)| (id(a), id(b))).collect();
    flipped(&rows).len()
}

/// Each node that node 0 reaches, in order, with the cost of its cheapest path.
pub fn dijkstra(edges: &[(u32, u32, u32)]) -> Vec<Pair> {
    let nodes = edges.iter().map(|&(from, to, _)| from.max(to) as usize + 1).max().unwrap_or(1);
    let mut leaving = vec![Vec::new(); nodes];
    edges.iter().for_each(|&(from, to, weight)| leaving[from as usize].push((to as usize, weight)));
    let (mut costs, mut queue) = (vec![u32::MAX; nodes], BinaryHeap::from([Reverse((0, 0))]));
    costs[0] = 0;
    while let Some(Reverse((cost, node))) = queue.pop() {
        if cost > costs[node] {
            continue;
        }
        for &(next, weight) in &leaving[node] {
            if cost + weight < costs[next] {
                costs[next] = cost + weight;
                queue.push(Reverse((cost + weight, next)));
            }
        }
    }
    (0..).zip(costs).filter(|&(_, cost)| cost < u32::MAX).collect()
}
