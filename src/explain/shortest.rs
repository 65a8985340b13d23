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
    let mut uses: Vec<(usize, usize)> = Vec::new();
    let mut queue: BinaryHeap<_> = (unexplored..graph.nodes.len()).map(|node| Reverse((0, 0, node, 0))).collect();
    let entry = |way: usize, height: usize, size: usize| {
        let (node, own) = (graph.ways[way].node, usize::from(graph.is_step[graph.ways[way].node]));
        Reverse((height + own, size.saturating_add(own), node, way))
    };
    for (number, way) in graph.ways.iter().enumerate() {
        uses.extend(way.premises.iter().map(|&premise| (premise, number)));
        queue.extend((way.needed == 0).then(|| entry(number, 0, 0)));
    }
    uses.sort_unstable();
    // For each way, how many premises are established, and how many steps they have.
    let mut progress = vec![(0, 0usize); graph.ways.len()];
    let (mut chosen, mut rank) = (vec![None; graph.nodes.len()], 0);
    while let Some(Reverse((height, size, node, way))) = queue.pop() {
        if chosen[node].is_some() {
            continue;
        }
        (chosen[node], rank) = (Some(Chosen { height, way, rank }), rank + 1);
        let users = &uses[uses.partition_point(|&(premise, _)| premise < node)..];
        for &(_, user) in users.iter().take_while(|&&(premise, _)| premise == node) {
            let (established, steps) = &mut progress[user];
            (*established, *steps) = (*established + 1, steps.saturating_add(size));
            queue.extend((*established == graph.ways[user].needed).then(|| entry(user, height, *steps)));
        }
    }
    chosen
}
