//! Finds the circles of imports among the files and sub-folders of a folder.

use std::collections::BTreeSet;
use std::fmt::Write;

use petgraph::algo::{astar, tarjan_scc};
use petgraph::graph::{DiGraph, NodeIndex};

use crate::resolve::Import;

/// The children of one folder, and the first import from each to each other.
type Siblings<'a> = DiGraph<&'a str, &'a Import>;

/// Siblings that all reach each other.
pub struct Tangle {
    /// The folder and its members, as in `term: form value`.
    pub name: String,
    /// The shortest circle through each member, the shortest first.
    pub circles: String,
}

/// The tangles among the children of `folder`. Imports between a parent and its children don't count.
pub fn tangles(imports: &[Import], folder: &[String]) -> Vec<Tangle> {
    let graph = siblings(imports, folder);
    let mut tangles = Vec::new();
    for members in tarjan_scc(&graph) {
        if members.len() == 1 {
            continue;
        }
        let mut names: Vec<&str> = members.iter().map(|&member| graph[member]).collect();
        names.sort_unstable();
        let name = format!("src/{}: {}", folder.join("/"), names.join(" "));
        tangles.push(Tangle { name, circles: describe(&graph, &members) });
    }
    tangles
}

fn siblings<'a>(imports: &'a [Import], folder: &[String]) -> Siblings<'a> {
    let mut graph = Siblings::new();
    for import in imports {
        if let Some([from, ..]) = import.from.strip_prefix(folder)
            && let Some([to, ..]) = import.to.strip_prefix(folder)
            && from != to
        {
            let from = node(&mut graph, from);
            let to = node(&mut graph, to);
            if !graph.contains_edge(from, to) {
                graph.add_edge(from, to, import);
            }
        }
    }
    graph
}

fn node<'a>(graph: &mut Siblings<'a>, name: &'a str) -> NodeIndex {
    let known = graph.node_indices().find(|&node| graph[node] == name);
    known.unwrap_or_else(|| graph.add_node(name))
}

fn describe(graph: &Siblings, members: &[NodeIndex]) -> String {
    let circles: BTreeSet<_> = members.iter().map(|&member| shortest_circle(graph, member)).collect();
    let mut circles = Vec::from_iter(circles);
    circles.sort_by_key(Vec::len);
    let mut text = String::new();
    for mut circle in circles {
        circle.push(circle[0]);
        let names: Vec<&str> = circle.iter().map(|&node| graph[node]).collect();
        writeln!(text, "  {}", names.join(" -> ")).unwrap();
        for pair in circle.windows(2) {
            let edge = graph.find_edge(pair[0], pair[1]).unwrap();
            writeln!(text, "    {}", graph[edge]).unwrap();
        }
    }
    text
}

/// A shortest circle through `start`, turned to begin at its least node, so that equal circles compare equal.
fn shortest_circle(graph: &Siblings, start: NodeIndex) -> Vec<NodeIndex> {
    let closes = |node| graph.contains_edge(node, start);
    let (_, mut circle) = astar(graph, start, closes, |_| 1, |_| 0).expect("a member of a tangle is on a circle");
    let least = (0..circle.len()).min_by_key(|&index| circle[index]).unwrap();
    circle.rotate_left(least);
    circle
}
