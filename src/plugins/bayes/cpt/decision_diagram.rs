//! From a variable's rows to a decision diagram over its parents.
//!
//! The diagram asks only what the rows tell apart, and paths that leave the same to decide meet
//! again. So 40 parents with 41 rows cost 41 cases, and "any 20 of 40" costs counting. Growing the
//! diagram is also what finds gaps and overlaps.

use std::cmp::Reverse;

use belfrog::Number;
use hashbrown::HashMap;
use smallvec::{SmallVec, smallvec};

use super::conditions::{Conditions, Runs};
use crate::plugins::bayes::distribution::{Distribution, Imbalance, Shares};
use crate::plugins::bayes::formula::{Formula, Literal};

/// How many nodes a diagram may have, besides two for each condition and each parent.
const MAX_EXTRA_NODES: usize = 1 << 18;

/// A variable's rows, without the names of events.
#[derive(PartialEq, Eq, Hash)]
pub struct StateLayout {
    pub states: usize,
    /// How many states each parent has.
    pub parents: SmallVec<[usize; 4]>,
    /// The events that have rows.
    pub subjects: SmallVec<[Literal; 2]>,
    pub conditions: Vec<(Formula, SmallVec<[Entry; 1]>)>,
    pub priors: Vec<(Literal, Number)>,
}

impl StateLayout {
    /// For each state, whether an event that names it has rows.
    pub fn has_rows(&self) -> SmallVec<[bool; 16]> {
        let mut has_rows = smallvec![false; self.states];
        for subject in &self.subjects {
            has_rows[subject.state as usize] = true;
        }
        has_rows
    }
}

/// The probability of one subject under a condition.
#[derive(PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Entry {
    pub subject: usize,
    pub value: Number,
}

/// Some parents, each with a state.
pub type Case = Vec<(usize, u32)>;

#[derive(Debug)]
pub enum RowFault {
    Gap { subject: usize, case: Case },
    Overlap { subject: usize, case: Case, conditions: Vec<usize> },
    Imbalance { fault: Imbalance, case: Case, conditions: Vec<usize> },
    TooManyCases(usize),
}

pub enum Node {
    /// The node that follows for each of a parent's states.
    Ask {
        parent: usize,
        next: SmallVec<[u32; 4]>,
    },
    Leaf(Shares),
}

/// Node 0 is the start.
pub struct Diagram {
    pub nodes: Vec<Node>,
    /// The nodes that ask, each before those that follow it, and those for one parent together.
    pub asking: Vec<u32>,
    /// The most nodes that the answers about some of the parents lead to.
    pub width: usize,
    /// As in a [`Distribution`].
    pub vague: Box<[u32]>,
}

/// What a path leaves: the conditions that it has made true, and what remains of those that are open.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct Branch {
    met: SmallVec<[u32; 2]>,
    open: Runs,
}

/// A node that asks, and one of its answers.
type Edge = (u32, u32);

struct Builder<'l> {
    layout: &'l StateLayout,
    conditions: Conditions,
    diagram: Diagram,
    /// For each node, the edge that first led to it.
    trail: Vec<Option<Edge>>,
    /// For each place in the order of asking, the nodes that are yet to ask about that parent.
    levels: Vec<Vec<(u32, Branch)>>,
    /// For each of those and then for leaves, the nodes by what is left to decide. Empty where no paths can meet.
    known: Vec<HashMap<Branch, u32>>,
}

impl Diagram {
    pub fn new(layout: &StateLayout) -> Result<Self, RowFault> {
        let count = layout.parents.len();
        let order = asking_order(layout);
        let mut ranks: Vec<usize> = (0..count).collect();
        ranks.sort_unstable_by_key(|&rank| order[rank]);
        let is_full =
            layout.parents.iter().map(|&states| states as f64).product::<f64>() <= layout.conditions.len() as f64;
        let mut conditions = Conditions::default();
        let mut start = Branch::default();
        for (number, (formula, _)) in (0..).zip(&layout.conditions) {
            if conditions.add(formula, &ranks, &mut start.open) == Some(true) {
                start.met.push(number);
            }
        }
        let expected = layout.conditions.len() + count;
        let mut builder = Builder {
            layout,
            conditions,
            diagram: Self { nodes: Vec::with_capacity(expected), asking: Vec::new(), width: 1, vague: Box::default() },
            trail: Vec::with_capacity(expected),
            levels: order.iter().map(|_| Vec::new()).collect(),
            known: vec![HashMap::new(); if is_full { 0 } else { count + 1 }],
        };
        builder.node_for(start, None)?;
        for (rank, &parent) in order.iter().enumerate() {
            if let Some(known) = builder.known.get_mut(rank) {
                *known = HashMap::new();
            }
            for (node, branch) in std::mem::take(&mut builder.levels[rank]) {
                // A fault further on finds its case through this node.
                builder.diagram.nodes[node as usize] = Node::Ask { parent, next: SmallVec::new() };
                let next = builder.split(node, &branch, rank, layout.parents[parent])?;
                builder.diagram.nodes[node as usize] = Node::Ask { parent, next };
                builder.diagram.asking.push(node);
            }
            let diagram = &mut builder.diagram;
            diagram.width = diagram.width.max(diagram.nodes.len() - diagram.asking.len());
        }
        Ok(builder.diagram)
    }
}

/// The parents, with those that the conditions mention most first.
fn asking_order(layout: &StateLayout) -> Vec<usize> {
    let mut mentions = vec![0; layout.parents.len()];
    for (formula, _) in &layout.conditions {
        formula.for_each_event(&mut |parent, _| mentions[parent] += 1);
    }
    let mut order: Vec<usize> = (0..layout.parents.len()).collect();
    order.sort_by_key(|&parent| Reverse(mentions[parent]));
    order
}

impl Builder<'_> {
    /// The node for each state of a parent. The states that no open condition names share one.
    fn split(
        &mut self,
        node: u32,
        branch: &Branch,
        rank: usize,
        states: usize,
    ) -> Result<SmallVec<[u32; 4]>, RowFault> {
        let mut is_named: SmallVec<[bool; 16]> = smallvec![false; states];
        // A condition that needs one state is not looked at for the others, of which there may be thousands.
        let mut general = SmallVec::<[_; 4]>::new();
        let mut needing = SmallVec::<[_; 16]>::new();
        for run in self.conditions.each(&branch.open) {
            for state in self.conditions.named(run, rank) {
                is_named[state as usize] = true;
            }
            match self.conditions.required(run, rank) {
                Some(state) => needing.push((state, run)),
                None => general.push(run),
            }
        }
        needing.sort_unstable_by_key(|&(state, run)| (state, run[0]));
        let mut next = SmallVec::with_capacity(states);
        let mut for_others = None;
        let mut needing = needing.iter().peekable();
        for (state, is_named) in (0..).zip(is_named) {
            if !is_named && let Some(node) = for_others {
                next.push(node);
                continue;
            }
            let mut left = SmallVec::<[_; 16]>::from_slice(&general);
            while let Some(&(_, run)) = needing.next_if(|need| need.0 == state) {
                left.push(run);
            }
            left.sort_unstable_by_key(|run| run[0]);
            let mut further = Branch { met: SmallVec::from_slice(&branch.met), open: Runs::new() };
            for run in left {
                if self.conditions.answer(run, rank, state, &mut further.open) == Some(true) {
                    further.met.push(run[0]);
                }
            }
            let node = self.node_for(further, Some((node, state)))?;
            if !is_named {
                for_others = Some(node);
            }
            next.push(node);
        }
        Ok(next)
    }

    /// The answers on the way to an edge.
    fn case(&self, last: Option<Edge>) -> Case {
        let edges = std::iter::successors(last, |&(node, _)| self.trail[node as usize]);
        let test = |(node, state): Edge| match self.diagram.nodes[node as usize] {
            Node::Ask { parent, .. } => Some((parent, state)),
            Node::Leaf(_) => None,
        };
        let mut case: Case = edges.filter_map(test).collect();
        case.reverse();
        case
    }

    fn node_for(&mut self, branch: Branch, edge: Option<Edge>) -> Result<u32, RowFault> {
        let rank = self.conditions.each(&branch.open).map(|run| self.conditions.next_rank(run)).min();
        let node = self.diagram.nodes.len() as u32;
        if let Some(known) = self.known.get_mut(rank.unwrap_or(self.levels.len())) {
            let alike = *known.entry(branch.clone()).or_insert(node);
            if alike != node {
                return Ok(alike);
            }
        }
        let limit = 2 * (self.layout.conditions.len() + self.levels.len()) + MAX_EXTRA_NODES;
        if self.diagram.nodes.len() == limit {
            return Err(RowFault::TooManyCases(limit));
        }
        let shares = if let Some(rank) = rank {
            self.levels[rank].push((node, branch));
            Shares::new()
        } else {
            let distribution = distribution(self.layout, &branch.met, || self.case(edge))?;
            self.diagram.vague = distribution.vague;
            distribution.shares
        };
        self.diagram.nodes.push(Node::Leaf(shares));
        self.trail.push(edge);
        Ok(node)
    }
}

/// The distribution where these conditions hold. Each subject needs exactly one row.
fn distribution(layout: &StateLayout, met: &[u32], case: impl Fn() -> Case) -> Result<Distribution, RowFault> {
    let conditions = || met.iter().map(|&condition| condition as usize).collect();
    let mut values: SmallVec<[Option<&Number>; 8]> = smallvec![None; layout.subjects.len()];
    for Entry { subject, value } in met.iter().flat_map(|&condition| &layout.conditions[condition as usize].1) {
        if values[*subject].replace(value).is_some() {
            return Err(RowFault::Overlap { subject: *subject, case: case(), conditions: conditions() });
        }
    }
    if let Some(subject) = values.iter().position(Option::is_none) {
        return Err(RowFault::Gap { subject, case: case() });
    }
    let stated = layout.subjects.iter().copied().zip(values.into_iter().flatten().cloned());
    Distribution::complete(layout.states, stated.chain(layout.priors.iter().cloned()))
        .map_err(|fault| RowFault::Imbalance { fault, case: case(), conditions: conditions() })
}
