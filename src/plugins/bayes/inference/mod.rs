//! Exact inference on a network of numbered nodes, apart from any knowledge base.
//!
//! Only the ancestors of the question and of the evidence take part, and only their possible states.
//! One junction tree then gives every marginal, unless a tree for each childless node and its
//! ancestors is less work in all. The other `goals` take one pass through `buckets`.

mod buckets;
mod elimination_order;
mod formula_nodes;
mod goals;
mod junction_tree;
mod message;
mod prune_states;
mod refusal;
pub mod schedule;
mod sum_product;
#[cfg(test)]
mod tests;
mod tree_choice;
mod wide_float;

use std::sync::Arc;

use belfrog::Number;
use smallvec::SmallVec;

pub use self::elimination_order::Search;
pub use self::goals::{Effort, Found, Goal, Odds, certain};
use self::prune_states::Factor;
pub use self::refusal::{Refusal, reserve};
pub use self::sum_product::{TableRef, Threads, contract};
use self::tree_choice::{ancestors, plan, run};
pub use self::wide_float::{Real, Wide, greater, normalize};
use super::formula::Literal;
use super::limits::MAX_NETWORK_CELLS;
use crate::plugins::interrupt::Interrupt;

/// Something that is said of a node.
pub type Observation = (usize, Literal);

/// The table of a root that is sure to have this one of its states.
pub fn certain_state(states: usize, state: usize) -> Arc<[Wide]> {
    (0..states).map(|own| if own == state { Wide::ONE } else { Wide::ZERO }).collect()
}

/// The size of a node's table, if that is within the limit. Inference holds five `f64`s for each of its cells.
pub fn cell_count(cells: f64) -> Result<usize, Refusal> {
    if 5.0 * cells > MAX_NETWORK_CELLS as f64 { Err(Refusal::TooWide(5.0 * cells)) } else { Ok(cells as usize) }
}

#[derive(Clone)]
struct NetNode {
    states: usize,
    parents: SmallVec<[usize; 2]>,
    table: Arc<[Wide]>,
}

/// A Bayesian network whose nodes are numbered with parents first.
#[derive(Clone, Default)]
pub struct Net {
    nodes: Vec<NetNode>,
    own_cells: f64,
}

/// What nodes with tables are added to, parents first.
pub trait NetBuilder {
    /// The first parent changes slowest in the table, and the node's own state fastest.
    fn add(&mut self, states: usize, parents: &[usize], table: Arc<[Wide]>) -> usize;

    fn states(&self, node: usize) -> usize;

    /// The cells of the tables that were made for these nodes alone.
    fn own_cells(&mut self) -> &mut f64;

    fn add_root(&mut self, shares: &[Number]) -> usize {
        self.add(shares.len(), &[], shares.iter().map(Wide::from).collect())
    }

    /// Adds a node whose first state has the first odds where an observation holds, and the second where it does not.
    fn add_reading(&mut self, (node, literal): Observation, odds: [Odds; 2]) -> usize {
        let rows = (0..self.states(node)).flat_map(|state| odds[usize::from(!literal.holds_in(state))]);
        self.add(2, &[node], rows.collect())
    }

    /// Adds a node whose state is a function of the row of its table.
    fn add_function(
        &mut self,
        states: usize,
        parents: &[usize],
        state_in: impl Fn(usize) -> usize,
    ) -> Result<usize, Refusal> {
        let rows: usize = parents.iter().map(|&parent| self.states(parent)).product();
        *self.own_cells() += rows as f64 * states as f64;
        cell_count(*self.own_cells())?;
        let mut table = vec![Wide::ZERO; rows * states];
        for row in 0..rows {
            table[row * states + state_in(row)] = Wide::ONE;
        }
        Ok(self.add(states, parents, table.into()))
    }
}

impl NetBuilder for Net {
    fn add(&mut self, states: usize, parents: &[usize], table: Arc<[Wide]>) -> usize {
        self.nodes.push(NetNode { states, parents: parents.into(), table });
        self.nodes.len() - 1
    }

    fn states(&self, node: usize) -> usize {
        self.nodes[node].states
    }

    fn own_cells(&mut self) -> &mut f64 {
        &mut self.own_cells
    }
}

impl Net {
    /// The cells of all tables.
    pub fn cells(&self) -> usize {
        self.nodes.iter().map(|node| node.table.len()).sum()
    }

    /// Whether both have the same links, and zeros in the same cells.
    pub fn has_shape_of(&self, other: &Self) -> bool {
        let is_zero = |cell: &Wide| *cell == Wide::ZERO;
        let is_alike = |(own, other): (&NetNode, &NetNode)| {
            own.parents == other.parents && own.table.iter().map(is_zero).eq(other.table.iter().map(is_zero))
        };
        self.nodes.len() == other.nodes.len() && self.nodes.iter().zip(&other.nodes).all(is_alike)
    }

    /// Whether the marginal of a node, with nothing observed, is within the limit.
    pub fn check_width(&self, node: usize, interrupt: &Interrupt<'_>) -> Result<(), Refusal> {
        let mut members = ancestors([node], &mut vec![false; self.nodes.len()], |node| &self.nodes[node].parents);
        members.sort_unstable();
        let Some(factors) = prune_states::restrict(&self.nodes, &members, &[]) else { return Ok(()) };
        let jobs = plan(&factors, &[], &vec![false; self.nodes.len()], &[node], Search::Thorough, interrupt)?;
        for (tree, _) in &jobs {
            reserve::<f64>(tree.order.memory as usize, interrupt)?;
        }
        Ok(())
    }

    /// The distribution of each wanted node given the observations, or `None` if they are impossible.
    pub fn marginals(
        &self,
        observed: &[Observation],
        wanted: &[usize],
        threads: Threads,
        interrupt: &Interrupt<'_>,
    ) -> Result<Option<Vec<Vec<Wide>>>, Refusal> {
        self.marginals_within((f64::INFINITY, Search::Thorough), observed, wanted, threads, interrupt)
    }

    /// For each of the `wanted` observations, the probabilities that it holds and that it doesn't.
    fn odds_within(
        &self,
        effort: Effort,
        observed: &[Observation],
        wanted: &[Observation],
        threads: Threads,
        interrupt: &Interrupt<'_>,
    ) -> Result<Option<Vec<Odds>>, Refusal> {
        let mut nodes: Vec<usize> = wanted.iter().map(|&(node, _)| node).collect();
        nodes.sort_unstable();
        nodes.dedup();
        let Some(marginals) = self.marginals_within(effort, observed, &nodes, threads, interrupt)? else {
            return Ok(None);
        };
        let others: Vec<Vec<Wide>> = marginals.iter().map(|shares| sums_of_others(shares)).collect();
        let odds = |&(node, literal): &Observation| {
            let at = nodes.partition_point(|&other| other < node);
            let [own, rest] = [&marginals[at], &others[at]].map(|shares| shares[literal.state as usize]);
            if literal.negated { [rest, own] } else { [own, rest] }
        };
        Ok(Some(wanted.iter().map(odds).collect()))
    }

    /// The marginals, unless that would visit more than `most_work` cells.
    fn marginals_within(
        &self,
        (most_work, search): Effort,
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

        let (sought, followers) = sought_and_followers(&factors, &members, wanted, &is_evidential);
        let jobs = plan(&factors, &evidential, &is_evidential, &sought, search, interrupt)?;
        let work = jobs.iter().map(|(tree, _)| tree.order.work).sum();
        if work > most_work {
            return Err(Refusal::Costly(work));
        }
        let Some(found) = run(&jobs, threads, interrupt)? else { return Ok(None) };
        let mut marginals = vec![Vec::new(); count];
        for (node, marginal) in found.into_iter().flatten() {
            marginals[node] = marginal;
        }
        for &node in followers.iter().rev() {
            marginals[node] = from_parent(&factors[node], &marginals);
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

/// The nodes whose marginals need a tree, and those that follow from a parent's, both with children first. A node
/// follows if it has no evidence below it and at most one free parent.
fn sought_and_followers(
    factors: &[Factor],
    members: &[usize],
    wanted: &[usize],
    is_evidential: &[bool],
) -> (Vec<usize>, Vec<usize>) {
    let mut is_wanted = vec![false; factors.len()];
    for &node in wanted {
        is_wanted[node] = true;
    }
    let mut sought = Vec::new();
    let mut followers = Vec::new();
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
    (sought, followers)
}

/// The marginal of a follower, once that of its free parent is known.
fn from_parent(factor: &Factor, marginals: &[Vec<Wide>]) -> Vec<Wide> {
    let Factor { states, scope, cells } = factor;
    let weights = if scope.len() == 2 { &marginals[scope[0]][..] } else { &[Wide::ONE] };
    let mut marginal = vec![Wide::ZERO; states.len()];
    for (row, &weight) in cells.chunks(states.len()).zip(weights) {
        for (share, &cell) in marginal.iter_mut().zip(row) {
            *share = *share + cell * weight;
        }
    }
    normalize(&mut marginal);
    marginal
}

/// For each share, the sum of the others. Subtracting it from 1 would lose a small sum.
fn sums_of_others(shares: &[Wide]) -> Vec<Wide> {
    let mut sums = Vec::with_capacity(shares.len());
    let mut earlier = Wide::ZERO;
    for &share in shares {
        sums.push(earlier);
        earlier = earlier + share;
    }
    let mut later = Wide::ZERO;
    for (sum, &share) in sums.iter_mut().zip(shares).rev() {
        *sum = *sum + later;
        later = later + share;
    }
    sums
}
