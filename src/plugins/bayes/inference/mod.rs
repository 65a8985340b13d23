//! Exact inference on a network of numbered nodes, apart from any knowledge base.
//!
//! Only the ancestors of the question and of the evidence take part, and only their possible states.
//! One junction tree then gives every marginal, unless a tree for each childless node and its
//! ancestors is less work in all.

mod elimination_order;
mod formula_nodes;
mod junction_tree;
mod prune_states;
mod refusal;
pub mod sum_product;
#[cfg(test)]
mod tests;
mod wide_float;

use std::sync::Arc;

use belfrog::Number;
use rayon::prelude::*;
use smallvec::SmallVec;

use self::elimination_order::{Effort, PLANNING_CELLS};
use self::junction_tree::Tree;
use self::prune_states::Factor;
pub use self::refusal::Refusal;
use self::refusal::reserve;
pub use self::sum_product::{Threads, View, contract};
pub use self::wide_float::{Wide, normalize};
use super::formula::Literal;
use super::limits::MAX_NETWORK_CELLS;
use crate::plugins::interrupt::Interrupt;

/// Something that is said of a node.
pub type Observation = (usize, Literal);

/// The size of a node's table, if that is within the limit. Inference holds five `f64`s for each of its cells.
pub fn cell_count(cells: f64) -> Result<usize, Refusal> {
    if 5.0 * cells > MAX_NETWORK_CELLS as f64 { Err(Refusal::TooWide(5.0 * cells)) } else { Ok(cells as usize) }
}

struct Node {
    states: usize,
    parents: SmallVec<[usize; 2]>,
    /// The first parent changes slowest, and the node's own state fastest.
    table: Arc<[Wide]>,
}

/// A Bayesian network whose nodes are numbered with parents first.
#[derive(Default)]
pub struct Net {
    nodes: Vec<Node>,
    /// The cells of the tables that were made for this net alone.
    own_cells: f64,
}

/// A tree, and the nodes whose marginals it is to give.
type Job<'f> = (Tree<'f>, Vec<usize>);

impl Net {
    pub fn add(&mut self, states: usize, parents: &[usize], table: Arc<[Wide]>) -> usize {
        self.nodes.push(Node { states, parents: parents.into(), table });
        self.nodes.len() - 1
    }

    pub fn add_root(&mut self, shares: &[Number]) -> usize {
        self.add(shares.len(), &[], shares.iter().map(Wide::from).collect())
    }

    /// Adds a node whose state is a function of the row of its table.
    pub fn add_function(
        &mut self,
        states: usize,
        parents: &[usize],
        state_in: impl Fn(usize) -> usize,
    ) -> Result<usize, Refusal> {
        let rows: usize = parents.iter().map(|&parent| self.nodes[parent].states).product();
        self.own_cells += rows as f64 * states as f64;
        cell_count(self.own_cells)?;
        let mut table = vec![Wide::ZERO; rows * states];
        (0..rows).for_each(|row| table[row * states + state_in(row)] = Wide::ONE);
        Ok(self.add(states, parents, table.into()))
    }

    /// The cells of all tables.
    pub fn cells(&self) -> usize {
        self.nodes.iter().map(|node| node.table.len()).sum()
    }

    /// Whether the marginal of a node, with nothing observed, is within the limit.
    pub fn check_width(&self, node: usize, interrupt: &Interrupt<'_>) -> Result<(), Refusal> {
        let mut members = ancestors([node], &mut vec![false; self.nodes.len()], |node| &self.nodes[node].parents);
        members.sort_unstable();
        let Some(factors) = prune_states::restrict(&self.nodes, &members, &[]) else { return Ok(()) };
        let jobs = plan(&factors, &[], &vec![false; self.nodes.len()], &[node], interrupt)?;
        jobs.iter().try_for_each(|(tree, _)| reserve::<f64>(tree.order.memory as usize, interrupt))
    }

    /// The distribution of each wanted node given the observations, or `None` if they are impossible.
    pub fn marginals(
        &self,
        observed: &[Observation],
        wanted: &[usize],
        threads: Threads,
        interrupt: &Interrupt<'_>,
    ) -> Result<Option<Vec<Vec<Wide>>>, Refusal> {
        let count = self.nodes.len();
        let parents = |node: usize| &self.nodes[node].parents[..];
        let mut is_evidential = vec![false; count];
        let evidential = ancestors(observed.iter().map(|&(node, _)| node), &mut is_evidential, parents);
        let mut members = ancestors(wanted.iter().copied(), &mut is_evidential.clone(), parents);
        members.extend(&evidential);
        members.sort_unstable();
        let Some(factors) = prune_states::restrict(&self.nodes, &members, observed) else { return Ok(None) };

        // A node with no evidence below it and at most one free parent follows from that parent.
        let mut is_wanted = vec![false; count];
        wanted.iter().for_each(|&node| is_wanted[node] = true);
        let (mut followers, mut sought) = (Vec::new(), Vec::new());
        for &node in members.iter().rev() {
            let factor = &factors[node];
            if !is_wanted[node] || !factor.is_free() {
                continue;
            }
            if is_evidential[node] || factor.scope.len() > 2 {
                sought.push(node);
            } else {
                is_wanted[factor.scope[0]] = true;
                followers.push(node);
            }
        }

        let jobs = plan(&factors, &evidential, &is_evidential, &sought, interrupt)?;
        let memories = || jobs.iter().map(|(tree, _)| tree.order.memory as usize);
        reserve::<f64>(memories().max().unwrap_or(0), interrupt)?;
        let run = |(tree, wanted): &Job<'_>| tree.marginals(wanted, threads, interrupt);
        let fit_together = |cells: usize| cells <= MAX_NETWORK_CELLS && reserve::<f64>(cells, interrupt).is_ok();
        let found: Option<Vec<_>> = if threads == Threads::All && jobs.len() > 1 && fit_together(memories().sum()) {
            jobs.par_iter().with_max_len(1).map(run).collect::<Result<_, _>>()?
        } else {
            jobs.iter().map(run).collect::<Result<_, _>>()?
        };
        let Some(found) = found else { return Ok(None) };
        let mut marginals = vec![Vec::new(); count];
        found.into_iter().flatten().for_each(|(node, marginal)| marginals[node] = marginal);
        for &node in followers.iter().rev() {
            let Factor { states, scope, cells } = &factors[node];
            let weights = if scope.len() == 2 { &marginals[scope[0]][..] } else { &[Wide::ONE] };
            let share = |state| {
                cells
                    .chunks(states.len())
                    .zip(weights)
                    .fold(Wide::ZERO, |sum, (row, &weight)| sum + row[state] * weight)
            };
            marginals[node] = (0..states.len()).map(share).collect();
            normalize(&mut marginals[node]);
        }
        let over_all_states = |&node: &usize| {
            let mut shares = vec![Wide::ZERO; self.nodes[node].states];
            for (at, &state) in factors[node].states.iter().enumerate() {
                shares[state as usize] = if factors[node].is_free() { marginals[node][at] } else { Wide::ONE };
            }
            shares
        };
        Ok(Some(wanted.iter().map(over_all_states).collect()))
    }
}

/// Marks and gives the nodes in `start` and their ancestors, as far as they are unmarked.
fn ancestors<'p>(
    start: impl IntoIterator<Item = usize>,
    is_marked: &mut [bool],
    parents: impl Fn(usize) -> &'p [usize],
) -> Vec<usize> {
    let mut is_new = |node: &usize| !std::mem::replace(&mut is_marked[*node], true);
    let mut found: Vec<usize> = start.into_iter().filter(&mut is_new).collect();
    let mut next = 0;
    while let Some(&node) = found.get(next) {
        found.extend(parents(node).iter().copied().filter(&mut is_new));
        next += 1;
    }
    found
}

/// Trees that between them hold the `sought` nodes, which come children first.
fn plan<'f>(
    factors: &'f [Factor],
    evidential: &[usize],
    is_evidential: &[bool],
    sought: &[usize],
    interrupt: &Interrupt<'_>,
) -> Result<Vec<Job<'f>>, Refusal> {
    let mut is_marked = is_evidential.to_vec();
    let mut members_for = |nodes: &[usize]| {
        let mut members = ancestors(nodes.iter().copied(), &mut is_marked, |node| &factors[node].scope);
        members.iter().for_each(|&member| is_marked[member] = false);
        members.extend(evidential);
        members.sort_unstable();
        members
    };
    let everything = members_for(sought);
    let estimate = Tree::plan(factors, &everything, Effort::Estimate, interrupt);
    let whole_work = estimate.as_ref().map_or(f64::INFINITY, |tree| tree.order.work);
    if whole_work <= PLANNING_CELLS * everything.len() as f64 {
        return Ok(vec![(estimate?, sought.to_vec())]);
    }

    let mut is_open = vec![false; factors.len()];
    sought.iter().for_each(|&node| is_open[node] = true);
    let (mut parts, mut planning) = (Vec::new(), 0.0);
    for &node in sought.iter().filter(|&&node| !is_evidential[node]) {
        if is_open[node] && planning < whole_work {
            interrupt.check()?;
            let members = members_for(&[node]);
            let wanted: Vec<usize> =
                members.iter().copied().filter(|&member| std::mem::take(&mut is_open[member])).collect();
            planning += PLANNING_CELLS * members.len() as f64;
            parts.push((members, wanted));
        }
    }
    let whole = || Ok(vec![(Tree::plan(factors, &everything, Effort::Thorough, interrupt)?, sought.to_vec())]);
    if parts.len() < 2 || planning >= whole_work {
        return whole();
    }
    let (mut jobs, mut work) = (Vec::new(), 0.0);
    for (members, wanted) in parts {
        let Ok(tree) = Tree::plan(factors, &members, Effort::Thorough, interrupt) else { return whole() };
        work += tree.order.work;
        if work >= whole_work {
            return whole();
        }
        jobs.push((tree, wanted));
    }
    Ok(jobs)
}
