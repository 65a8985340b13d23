//! The lowest proof of each node, by Knuth's generalization of Dijkstra's algorithm.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::search::Graph;

/// How a node is best established.
#[derive(Clone, Copy)]
pub(super) struct Chosen {
    /// The number of steps on the longest branch of its proof.
    pub height: usize,
    pub way: usize,
    /// Every premise that its proof uses has a lower rank.
    pub rank: usize,
}

/// Of two equally high proofs, the one with fewer steps wins. The nodes from `unexplored` on count
/// as given, which makes each height a lower bound.
pub(super) fn shortest(graph: &Graph, unexplored: usize) -> Vec<Option<Chosen>> {
    let (starts, users) = users_of(graph);
    let mut frontier = Frontier { graph, queue: BinaryHeap::new(), best: vec![(usize::MAX, 0); graph.nodes.len()] };
    frontier.queue.extend((unexplored..graph.nodes.len()).map(|node| Reverse((0, 0, node, 0))));
    (0..graph.ways.len()).filter(|&way| graph.ways[way].needed == 0).for_each(|way| frontier.offer(way, 0, 0));
    // For each way, how many premises are established, and how many steps they have.
    let mut progress = vec![(0, 0usize); graph.ways.len()];
    let (mut chosen, mut rank) = (vec![None; graph.nodes.len()], 0);
    while let Some(Reverse((height, size, node, way))) = frontier.queue.pop() {
        if chosen[node].is_some() {
            continue;
        }
        (chosen[node], rank) = (Some(Chosen { height, way, rank }), rank + 1);
        for &user in &users[starts[node]..starts[node + 1]] {
            let (established, steps) = &mut progress[user];
            (*established, *steps) = (*established + 1, steps.saturating_add(size));
            if *established == graph.ways[user].needed {
                frontier.offer(user, height, *steps);
            }
        }
    }
    chosen
}

struct Frontier<'g> {
    graph: &'g Graph,
    /// A height, a size, a node and its way.
    queue: BinaryHeap<Reverse<(usize, usize, usize, usize)>>,
    /// The least height and size so far for each node.
    best: Vec<(usize, usize)>,
}

impl Frontier<'_> {
    /// Takes a way whose premises are established, with this height and size.
    fn offer(&mut self, way: usize, height: usize, size: usize) {
        let node = self.graph.ways[way].node;
        let own = usize::from(self.graph.is_step[node]);
        let cost = (height + own, size.saturating_add(own));
        if cost < self.best[node] {
            self.best[node] = cost;
            self.queue.push(Reverse((cost.0, cost.1, node, way)));
        }
    }
}

/// The ways that have each node as a premise, end to end, and where each node's start.
fn users_of(graph: &Graph) -> (Vec<usize>, Vec<usize>) {
    let mut starts = vec![0; graph.nodes.len() + 1];
    graph.ways.iter().flat_map(|way| &way.premises).for_each(|&premise| starts[premise] += 1);
    (1..starts.len()).for_each(|node| starts[node] += starts[node - 1]);
    let mut users = vec![0; starts[graph.nodes.len()]];
    for (number, way) in graph.ways.iter().enumerate() {
        for &premise in &way.premises {
            starts[premise] -= 1;
            users[starts[premise]] = number;
        }
    }
    (starts, users)
}
