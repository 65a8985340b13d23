//! A linear cycle as plain gates, by Gauss's elimination.
//!
//! Each rule has at most one premise on the cycle, so the members are a system of equations `x = b or (a and y) or ...`.
//! A member's own term adds nothing to its least solution. So the rest can stand in its place in the other equations,
//! until none is left.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap};

use crate::plugins::bayes::circuit::{Bounds, Circuit, Cycle, Signal};

/// If at most this many members are needed outside, they go last, and the others need no gates of their own.
const MOST_KEPT: usize = 2;
/// A sweep with more members at its front than this is given up.
const MOST_FRONT: usize = 48;
/// Sweeps are tried from more starts until they have visited about this many members in all.
const SWEPT_MEMBERS: usize = 4096;
/// Elimination pays if it makes at most this many gates for each link.
const GATES_PER_LINK: usize = 64;

type Neighbours = Vec<BTreeSet<usize>>;

/// The order in which a cycle's members are eliminated.
pub struct Ordering {
    /// For each member.
    pub steps: Vec<usize>,
    pub is_cheap: bool,
}

impl Ordering {
    /// Members with few neighbours go first, which takes trees, rings and ladders apart. What is left is swept, so that
    /// few are open at any time.
    pub fn of(links: &[[usize; 2]], is_exported: &[bool]) -> Self {
        let count = is_exported.len();
        let has_few = is_exported.iter().filter(|&&is_exported| is_exported).count() <= MOST_KEPT;
        let is_kept: Vec<bool> = is_exported.iter().map(|&is_exported| is_exported && has_few).collect();
        let mut graph: Neighbours = vec![BTreeSet::new(); count];
        for &[one, other] in links.iter().filter(|[one, other]| one != other) {
            graph[one].insert(other);
            graph[other].insert(one);
        }
        let mut peeled = Peeled::of(graph.clone(), &is_kept, 3);
        if peeled.rest().any(|member| !is_kept[member]) {
            peeled = Peeled::of(graph, &is_kept, 2);
        }
        let core: Vec<usize> = peeled.rest().filter(|&member| !is_kept[member]).collect();
        let sweep = best_sweep(&peeled.graph, &core, &is_kept);
        let is_cheap = sweep.as_ref().is_some_and(|sweep| sweep.gates <= GATES_PER_LINK * links.len());
        let mut order = sweep.map_or_else(|| breadth_first(&peeled.graph, &core, &is_kept), |sweep| sweep.order);
        order.extend((0..count).filter(|&member| is_kept[member]));
        Self { steps: peeled.steps_before(&order), is_cheap }
    }
}

/// A graph without the members that have few neighbours.
struct Peeled {
    /// One that is gone has the neighbours that it had then.
    graph: Neighbours,
    gone: Vec<usize>,
    is_gone: Vec<bool>,
}

impl Peeled {
    fn of(mut graph: Neighbours, is_kept: &[bool], most: usize) -> Self {
        let mut is_gone = vec![false; graph.len()];
        let mut gone = Vec::new();
        // Of those with as few neighbours, the one that has changed last goes first, so that a ring goes in its order.
        let mut queue: BinaryHeap<_> =
            (0..graph.len()).map(|member| (Reverse(graph[member].len()), 0, Reverse(member))).collect();
        while let Some((Reverse(degree), _, Reverse(member))) =
            queue.pop().filter(|&(Reverse(degree), ..)| degree <= most)
        {
            if is_gone[member] || is_kept[member] || degree != graph[member].len() {
                continue;
            }
            is_gone[member] = true;
            gone.push(member);
            let around = Vec::from_iter(graph[member].iter().copied());
            for &other in &around {
                graph[other].remove(&member);
                graph[other].extend(around.iter().filter(|&&third| third != other));
                queue.push((Reverse(graph[other].len()), gone.len(), Reverse(other)));
            }
        }
        Self { graph, gone, is_gone }
    }

    fn rest(&self) -> impl Iterator<Item = usize> {
        (0..self.graph.len()).filter(|&member| !self.is_gone[member])
    }

    /// The step of each member, given the order of the rest. One that is gone comes just before the first of its
    /// neighbours, and the largest branch comes first.
    fn steps_before(&self, rest: &[usize]) -> Vec<usize> {
        let count = self.graph.len();
        let mut steps = vec![0; count];
        for (step, &member) in self.gone.iter().chain(rest).enumerate() {
            steps[member] = step;
        }
        let mut children = vec![Vec::new(); count];
        let mut sizes = vec![1; count];
        let mut tops = Vec::new();
        for &member in &self.gone {
            match self.graph[member].iter().copied().min_by_key(|&other| steps[other]) {
                Some(parent) => {
                    children[parent].push(member);
                    sizes[parent] += sizes[member];
                }
                None => tops.push(member),
            }
        }
        tops.extend(rest);
        // The last step is given first.
        let mut step = count;
        while let Some(member) = tops.pop() {
            step -= 1;
            steps[member] = step;
            children[member].sort_by_key(|&child| Reverse(sizes[child]));
            tops.append(&mut children[member]);
        }
        steps
    }
}

struct Sweep {
    order: Vec<usize>,
    gates: usize,
    /// About how many combinations the fronts have.
    cost: f64,
}

fn best_sweep(graph: &Neighbours, core: &[usize], is_kept: &[bool]) -> Option<Sweep> {
    let mut starts = breadth_first(graph, core, is_kept);
    starts.reverse();
    // The member that is farthest from one that is far from another is at an end of the graph.
    let other_end = breadth_first(graph, &starts, is_kept).pop();
    let tries = (SWEPT_MEMBERS / core.len().max(1)).max(1);
    let starts = other_end.into_iter().chain(starts.into_iter().take(tries));
    let sweeps = starts.filter_map(|start| sweep(graph, core, is_kept, start));
    sweeps
        .min_by(|one, other| one.cost.total_cmp(&other.cost))
        .or_else(|| core.is_empty().then(|| Sweep { order: Vec::new(), gates: 0, cost: 0.0 }))
}

/// Each step takes the member of the front that brings the fewest others into it, and of those the oldest.
fn sweep(graph: &Neighbours, core: &[usize], is_kept: &[bool], start: usize) -> Option<Sweep> {
    let mut sweep = Sweep { order: Vec::with_capacity(core.len()), gates: 0, cost: 0.0 };
    let mut is_met = vec![false; graph.len()];
    let mut front: Vec<usize> = Vec::new();
    let mut starts = [start].into_iter().chain(core.iter().copied());
    while sweep.order.len() < core.len() {
        let news = |member: usize| graph[member].iter().take(4 * MOST_FRONT).filter(|&&other| !is_met[other]).count();
        let best = (0..front.len()).filter(|&at| !is_kept[front[at]]).min_by_key(|&at| news(front[at]));
        let member = match best {
            Some(at) => front.remove(at),
            None => starts.find(|&member| !is_met[member])?,
        };
        is_met[member] = true;
        front.extend(graph[member].iter().filter(|&&other| !std::mem::replace(&mut is_met[other], true)));
        if front.len() > MOST_FRONT {
            return None;
        }
        sweep.order.push(member);
        sweep.gates += front.len() * front.len();
        sweep.cost += 4_f64.powi(front.len() as i32);
    }
    Some(sweep)
}

/// The members of the core, by their distance from its first.
fn breadth_first(graph: &Neighbours, core: &[usize], is_kept: &[bool]) -> Vec<usize> {
    let mut is_met = is_kept.to_vec();
    let mut order = Vec::with_capacity(core.len());
    let mut next = 0;
    for &start in core {
        order.extend(Some(start).filter(|_| !std::mem::replace(&mut is_met[start], true)));
        while let Some(&member) = order.get(next) {
            order.extend(graph[member].iter().filter(|&&other| !std::mem::replace(&mut is_met[other], true)));
            next += 1;
        }
    }
    order
}

/// The gate for each member of a linear cycle. They are eliminated in the order of their numbers.
pub fn solve(cycle: &Cycle, circuit: &mut Circuit) -> Vec<Bounds> {
    let mut constants = vec![Signal::FALSE; cycle.members];
    // For each member, the coefficient of each other one in its equation, and the equations that it is in.
    let mut terms: Vec<BTreeMap<usize, Signal>> = vec![BTreeMap::new(); cycle.members];
    let mut users: Neighbours = vec![BTreeSet::new(); cycle.members];
    for rule in &cycle.rules {
        let sum = match rule.premises.first() {
            Some(premise) => {
                users[premise.node()].insert(rule.head);
                terms[rule.head].entry(premise.node()).or_insert(Signal::FALSE)
            }
            None => &mut constants[rule.head],
        };
        *sum = circuit.any([*sum, rule.guard[0]]);
    }
    for member in 0..cycle.members {
        let own = terms[member].clone();
        for user in std::mem::take(&mut users[member]).into_iter().filter(|&user| user > member) {
            let Some(factor) = terms[user].remove(&member) else { continue };
            let product = circuit.all([factor, constants[member]]);
            constants[user] = circuit.any([constants[user], product]);
            for (&other, &coefficient) in own.iter().filter(|&(&other, _)| other != user) {
                let product = circuit.all([factor, coefficient]);
                let sum = terms[user].entry(other).or_insert(Signal::FALSE);
                *sum = circuit.any([*sum, product]);
                users[other].insert(user);
            }
        }
    }
    let mut values = constants;
    for member in (0..cycle.members).rev() {
        let products: Vec<Signal> =
            terms[member].iter().map(|(&other, &coefficient)| circuit.all([coefficient, values[other]])).collect();
        values[member] = circuit.any(products.into_iter().chain([values[member]]));
    }
    values.into_iter().map(|value| [value; 2]).collect()
}
