//! Choosing the order in which variables are summed out.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use smallvec::SmallVec;

use super::Refusal;
use crate::plugins::bayes::limits::MAX_NETWORK_CELLS;
use crate::plugins::interrupt::{Interrupt, Interrupted};

/// A variable with more neighbours than this can't be next, so its score is not worth computing.
const CROWDED: usize = 40;
/// Finding an order costs about as much for each variable as visiting this many cells.
pub const PLANNING_CELLS: f64 = 1500.0;
/// The size of a network that is too wide is counted up to this many cells.
const MOST_COUNTED: f64 = 1e15;
/// Noisy tries seldom shrink an order by more than this factor.
const NEAR_MISS: f64 = 16.0;
const MAX_TRIES: u64 = 32;

pub type Scope = SmallVec<[usize; 6]>;

/// An elimination order with its cost.
pub struct Order {
    /// For each step, the variable that it sums out, then the rest of its clique in order.
    pub cliques: Vec<Scope>,
    /// The step of each variable.
    pub steps: Vec<usize>,
    /// The cells of all cliques.
    pub work: f64,
    /// The cells of all messages.
    pub memory: f64,
}

#[derive(Clone, Copy, PartialEq)]
enum Heuristic {
    /// The fewest new edges, each weighted by the sizes of its ends. A seed other than 0 adds noise.
    WeightedFill(u64),
    Fill,
    SmallestClique,
    /// Each variable soon after its last child, which suits grids and time slices.
    Sweep,
    /// By the distance from one end of the graph, which suits a grid whichever way its links point.
    Wave,
}

/// Who shares a table with whom. Lists keep eliminated variables until they are next looked at, so
/// that a variable with very many neighbours costs nothing each time that it loses one.
#[derive(Clone)]
struct Graph<'g> {
    sizes: &'g [usize],
    /// Whether each variable must wait for all those that need not.
    is_last: &'g [bool],
    neighbours: Vec<SmallVec<[u32; 8]>>,
    /// The length of the longest path down from each variable, or its distance in a wave.
    heights: Vec<u64>,
    degrees: Vec<usize>,
    is_gone: Vec<bool>,
    edges: hashbrown::HashSet<(u32, u32)>,
}

fn edge(one: u32, other: u32) -> (u32, u32) {
    (one.min(other), one.max(other))
}

impl<'g> Graph<'g> {
    fn new(sizes: &'g [usize], scopes: &[Scope], is_last: &'g [bool]) -> Self {
        let count = sizes.len();
        let mut graph = Self {
            sizes,
            is_last,
            neighbours: vec![SmallVec::new(); count],
            heights: vec![0; count],
            degrees: vec![0; count],
            is_gone: vec![false; count],
            edges: hashbrown::HashSet::with_capacity(4 * count),
        };
        for scope in scopes.iter().rev() {
            if let Some((&child, parents)) = scope.split_last() {
                for &parent in parents {
                    graph.heights[parent] = graph.heights[parent].max(graph.heights[child] + 1);
                }
            }
            for (at, &one) in scope.iter().enumerate() {
                for &other in &scope[..at] {
                    graph.connect(one as u32, other as u32);
                }
            }
        }
        graph
    }

    fn connect(&mut self, one: u32, other: u32) -> bool {
        let is_new = self.edges.insert(edge(one, other));
        if is_new {
            for (from, to) in [(one, other), (other, one)] {
                self.neighbours[from as usize].push(to);
                self.degrees[from as usize] += 1;
            }
        }
        is_new
    }

    fn tidy(&mut self, variable: usize) {
        if self.neighbours[variable].len() > self.degrees[variable] {
            self.neighbours[variable].retain(|other| !self.is_gone[*other as usize]);
        }
    }

    fn score(&mut self, variable: usize, heuristic: Heuristic) -> (u64, u64) {
        if self.degrees[variable] > CROWDED {
            return (u64::MAX, u64::MAX);
        }
        self.tidy(variable);
        let around = &self.neighbours[variable];
        let size = |other: u32| self.sizes[other as usize] as u64;
        let cells = around.iter().fold(size(variable as u32), |cells, &other| cells.saturating_mul(size(other)));
        match heuristic {
            Heuristic::SmallestClique => return (cells, 0),
            // One that adds no edge, as a root with one child, never does harm at once. Later it would widen the sweep.
            Heuristic::Sweep | Heuristic::Wave => {
                let is_joined = |(at, &one): (usize, &u32)| {
                    around[..at].iter().all(|&other| self.edges.contains(&edge(one, other)))
                };
                return (if around.iter().enumerate().all(is_joined) { 0 } else { 1 + self.heights[variable] }, cells);
            }
            Heuristic::Fill | Heuristic::WeightedFill(_) => {}
        }
        let mut fill = 0;
        for (at, &one) in around.iter().enumerate() {
            for &other in around[..at].iter().filter(|&&other| !self.edges.contains(&edge(one, other))) {
                fill += if heuristic == Heuristic::Fill { 1 } else { size(one) * size(other) };
            }
        }
        if let Heuristic::WeightedFill(seed @ 1..) = heuristic {
            let mixed = (variable as u64 + 1).wrapping_mul(0x9E37_79B9_7F4A_7C15).wrapping_mul(2 * seed + 1);
            fill *= 32 + ((mixed ^ mixed >> 29).wrapping_mul(0xBF58_476D_1CE4_E5B9) >> 58);
        }
        (fill, cells)
    }

    /// Removes a variable and joins its neighbours. Gives the variables whose scores may have changed.
    fn eliminate(&mut self, variable: usize, around: &[u32]) -> Vec<u32> {
        self.is_gone[variable] = true;
        let mut changed = around.to_vec();
        for (at, &one) in around.iter().enumerate() {
            self.degrees[one as usize] -= 1;
            for &other in &around[..at] {
                if self.connect(one, other) {
                    let (few, many) = if self.neighbours[one as usize].len() < self.neighbours[other as usize].len() {
                        (one, other)
                    } else {
                        (other, one)
                    };
                    if self.degrees[few as usize] <= CROWDED {
                        let is_common =
                            |&&third: &&u32| !self.is_gone[third as usize] && self.edges.contains(&edge(third, many));
                        changed.extend(self.neighbours[few as usize].iter().filter(is_common));
                    }
                }
            }
        }
        changed.sort_unstable();
        changed.dedup();
        changed
    }

    /// Gives each variable its distance from an end of its part of the graph: the farthest variable from another.
    fn measure_from_ends(&mut self) {
        let mut passes = vec![0; self.sizes.len()];
        for first in 0..self.sizes.len() {
            let mut start = first;
            for pass in (1..=2).skip(passes[first]) {
                let mut found = vec![start];
                (passes[start], self.heights[start]) = (pass, 0);
                let mut next = 0;
                while let Some(&variable) = found.get(next) {
                    (start, next) = (variable, next + 1);
                    for other in self.neighbours[variable].iter().map(|&other| other as usize) {
                        if std::mem::replace(&mut passes[other], pass) != pass {
                            self.heights[other] = self.heights[variable] + 1;
                            found.push(other);
                        }
                    }
                }
            }
        }
    }

    /// A greedy order. It is left unfinished, and so loses, past `room` cells or at `rival` work.
    fn order(
        mut self,
        heuristic: Heuristic,
        room: f64,
        rival: f64,
        interrupt: &Interrupt<'_>,
    ) -> Result<Order, Interrupted> {
        let count = self.sizes.len();
        if heuristic == Heuristic::Wave {
            self.measure_from_ends();
        }
        let mut scores: Vec<_> = (0..count).map(|variable| self.score(variable, heuristic)).collect();
        let mut queue: BinaryHeap<_> =
            (0..count).map(|variable| Reverse((self.is_last[variable], scores[variable], variable))).collect();
        let mut order = Order { cliques: Vec::with_capacity(count), steps: vec![0; count], work: 0.0, memory: 0.0 };
        while let Some(Reverse((_, score, variable))) = queue.pop() {
            if self.is_gone[variable] || score != scores[variable] {
                continue;
            }
            interrupt.check_at(order.cliques.len())?;
            self.tidy(variable);
            let around = std::mem::take(&mut self.neighbours[variable]);
            let message: f64 = around.iter().map(|&other| self.sizes[other as usize] as f64).product();
            order.memory += message;
            order.work += message * self.sizes[variable] as f64;
            if order.memory > room || order.work >= rival {
                return Ok(order);
            }
            order.steps[variable] = order.cliques.len();
            order.cliques.push([variable].into_iter().chain(around.iter().map(|&other| other as usize)).collect());
            for other in self.eliminate(variable, &around).into_iter().map(|other| other as usize) {
                let score = self.score(other, heuristic);
                if std::mem::replace(&mut scores[other], score) != score {
                    queue.push(Reverse((self.is_last[other], score, other)));
                }
            }
        }
        for clique in order.cliques.iter_mut() {
            clique.sort_unstable_by_key(|&variable| order.steps[variable]);
        }
        Ok(order)
    }
}

/// How hard to look for a good order.
#[derive(Clone, Copy, PartialEq)]
pub enum Search {
    /// One try, to learn the rough cost.
    Estimate,
    /// More tries, for as long as they cost little beside the work that they may save.
    Thorough,
}

/// An order for variables of these sizes, numbered with parents first, that share tables with these scopes.
/// Those that are to be last come after all the others.
pub fn find_with_last(
    sizes: &[usize],
    scopes: &[Scope],
    is_last: &[bool],
    search: Search,
    interrupt: &Interrupt<'_>,
) -> Result<Order, Refusal> {
    let count = sizes.len();
    let graph = Graph::new(sizes, scopes, is_last);
    // Orders are followed past the limit, so that a refusal can say how far past it the network is.
    let room = MAX_NETWORK_CELLS as f64;
    let attempt = |heuristic, best: Option<&Order>| {
        let most = if search == Search::Estimate { room } else { MOST_COUNTED };
        let rival = best.filter(|best| best.memory <= room).map_or(f64::INFINITY, |best| best.work);
        graph.clone().order(heuristic, most, rival, interrupt)
    };
    let mut best = attempt(Heuristic::WeightedFill(0), None)?;
    let plain = [Heuristic::SmallestClique, Heuristic::Sweep, Heuristic::Wave, Heuristic::Fill];
    let others = plain.into_iter().chain((1..MAX_TRIES).map(Heuristic::WeightedFill));
    for (tries, heuristic) in others.enumerate() {
        if search == Search::Estimate {
            break;
        }
        let spent = PLANNING_CELLS * (count * (tries + 2)) as f64;
        let is_hopeless = best.memory > room && (best.memory > NEAR_MISS * room || spent > room / NEAR_MISS);
        if best.memory <= room && best.work < spent || is_hopeless && tries >= plain.len() {
            break;
        }
        let other = attempt(heuristic, Some(&best))?;
        if best.memory > room && other.memory < best.memory || other.memory <= room && other.work < best.work {
            best = other;
        }
    }
    if best.memory <= room { Ok(best) } else { Err(Refusal::TooWide(best.memory)) }
}
