//! The lowest proof of each claim, by Knuth's generalization of Dijkstra's algorithm.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::eval::JustificationGraph;

/// How a claim is best established.
#[derive(Clone, Copy)]
pub(super) struct Chosen {
    /// The number of steps on the longest branch of its proof.
    pub height: usize,
    pub justification: usize,
    /// Every premise that its proof uses has a lower rank.
    pub rank: usize,
}

/// Of two equally high proofs, the one with fewer steps costs less.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Cost {
    height: usize,
    steps: usize,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Candidate {
    cost: Cost,
    claim: usize,
    justification: usize,
}

/// How many of a justification's premises are established, and how many steps they have.
#[derive(Clone, Copy, Default)]
struct Established {
    premises: usize,
    steps: usize,
}

/// The claims from `unexplored` on count as given, which makes each height a lower bound.
pub(super) fn shortest(graph: &JustificationGraph, unexplored: usize) -> Vec<Option<Chosen>> {
    let users = Users::of(graph);
    let unreached = Cost { height: usize::MAX, steps: 0 };
    let mut frontier = Frontier { graph, queue: BinaryHeap::new(), best: vec![unreached; graph.claims.len()] };
    let given = |claim| Reverse(Candidate { cost: Cost::default(), claim, justification: 0 });
    frontier.queue.extend((unexplored..graph.claims.len()).map(given));
    for (number, justification) in graph.justifications.iter().enumerate() {
        if justification.needed == 0 {
            frontier.offer(number, Cost::default());
        }
    }
    let mut progress = vec![Established::default(); graph.justifications.len()];
    let mut chosen = vec![None; graph.claims.len()];
    let mut rank = 0;
    while let Some(Reverse(Candidate { cost, claim, justification })) = frontier.queue.pop() {
        if chosen[claim].is_some() {
            continue;
        }
        chosen[claim] = Some(Chosen { height: cost.height, justification, rank });
        rank += 1;
        for &user in users.of_claim(claim) {
            let established = &mut progress[user];
            established.premises += 1;
            established.steps = established.steps.saturating_add(cost.steps);
            if established.premises == graph.justifications[user].needed {
                frontier.offer(user, Cost { height: cost.height, steps: established.steps });
            }
        }
    }
    chosen
}

struct Frontier<'g> {
    graph: &'g JustificationGraph,
    queue: BinaryHeap<Reverse<Candidate>>,
    /// The least cost so far for each claim.
    best: Vec<Cost>,
}

impl Frontier<'_> {
    /// Takes a justification whose premises are established at this cost.
    fn offer(&mut self, justification: usize, premises: Cost) {
        let claim = self.graph.justifications[justification].claim;
        let own = usize::from(self.graph.is_step[claim]);
        let cost = Cost { height: premises.height + own, steps: premises.steps.saturating_add(own) };
        if cost < self.best[claim] {
            self.best[claim] = cost;
            self.queue.push(Reverse(Candidate { cost, claim, justification }));
        }
    }
}

/// The justifications that have each claim as a premise.
struct Users {
    /// Where each claim's start.
    starts: Vec<usize>,
    end_to_end: Vec<usize>,
}

impl Users {
    fn of(graph: &JustificationGraph) -> Self {
        let mut starts = vec![0; graph.claims.len() + 1];
        for &premise in graph.justifications.iter().flat_map(|justification| &justification.premises) {
            starts[premise] += 1;
        }
        for claim in 1..starts.len() {
            starts[claim] += starts[claim - 1];
        }
        let mut end_to_end = vec![0; starts[graph.claims.len()]];
        for (number, justification) in graph.justifications.iter().enumerate() {
            for &premise in &justification.premises {
                starts[premise] -= 1;
                end_to_end[starts[premise]] = number;
            }
        }
        Self { starts, end_to_end }
    }

    fn of_claim(&self, claim: usize) -> &[usize] {
        &self.end_to_end[self.starts[claim]..self.starts[claim + 1]]
    }
}
