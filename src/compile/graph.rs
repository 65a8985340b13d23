//! Dependency graphs over any kind of vertex.

use std::collections::VecDeque;
use std::hash::Hash;

use hashbrown::HashMap;
use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};

/// The strongly connected components that `roots` reach, each after those that it depends on.
pub(crate) fn sccs<V: Copy + Eq + Hash, I: IntoIterator<Item = V>>(
    roots: impl IntoIterator<Item = V>,
    mut dependencies: impl FnMut(V) -> I,
) -> Vec<Vec<V>> {
    let mut graph = DiGraph::<V, ()>::new();
    let mut indices = HashMap::new();
    let mut index =
        |graph: &mut DiGraph<V, ()>, vertex| *indices.entry(vertex).or_insert_with(|| graph.add_node(vertex));
    for root in roots {
        index(&mut graph, root);
    }
    let mut next = 0;
    while next < graph.node_count() {
        for dependency in dependencies(graph[NodeIndex::new(next)]) {
            let target = index(&mut graph, dependency);
            graph.add_edge(NodeIndex::new(next), target, ());
        }
        next += 1;
    }
    // Unlike petgraph's Tarjan, this does not recurse, so a long chain of rules is safe.
    kosaraju_scc(&graph).into_iter().map(|members| members.into_iter().map(|member| graph[member]).collect()).collect()
}

/// The `roots`, and all that they depend on.
pub(crate) fn reachable<V: Copy + Eq + Hash, I: IntoIterator<Item = V>>(
    roots: impl IntoIterator<Item = V>,
    dependencies: impl FnMut(V) -> I,
) -> Vec<V> {
    sccs(roots, dependencies).concat()
}

/// A shortest path from `start` to `end`, with both ends.
pub(crate) fn path<V: Copy + Eq + Hash, I: IntoIterator<Item = V>>(
    start: V,
    end: V,
    dependencies: impl Fn(V) -> I,
) -> Vec<V> {
    let mut came_from = HashMap::<_, _>::from([(start, None)]);
    let mut queue = VecDeque::from([start]);
    while let Some(vertex) = queue.pop_front().filter(|&vertex| vertex != end) {
        for next in dependencies(vertex) {
            came_from.entry(next).or_insert_with(|| {
                queue.push_back(next);
                Some(vertex)
            });
        }
    }
    let mut path: Vec<V> = std::iter::successors(Some(end), |vertex| *came_from.get(vertex)?).collect();
    path.reverse();
    path
}
