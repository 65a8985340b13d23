//! From a variable's rows to a decision diagram over its parents.
//!
//! The diagram asks only what the rows tell apart, and paths that leave the same to decide meet
//! again. So 40 parents with 41 rows cost 41 cases, and "any 20 of 40" costs counting. Growing the
//! diagram is also what finds gaps and overlaps.

use std::cmp::Reverse;

use hashbrown::HashMap;
use smallvec::{SmallVec, smallvec};

use super::distribution::{Distribution, Imbalance, Shares};
use super::formula::{Formula, Literal};
use crate::Number;

/// How many nodes a diagram may have, besides two for each condition.
const MAX_EXTRA_NODES: usize = 1 << 18;

/// A variable's rows, without the names of events.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct Layout {
    pub states: usize,
    /// How many states each parent has.
    pub parents: SmallVec<[usize; 4]>,
    /// The events that have rows.
    pub subjects: SmallVec<[Literal; 2]>,
    pub conditions: Vec<(Formula, SmallVec<[Entry; 1]>)>,
    pub priors: Vec<(Literal, Number)>,
}

/// The probability of one subject under a condition.
#[derive(PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Entry {
    pub subject: usize,
    pub value: Number,
}

/// Some parents, each with a state.
pub(super) type Case = Vec<(usize, u32)>;

#[derive(Debug)]
pub(super) enum Fault {
    Gap { subject: usize, case: Case },
    Overlap { subject: usize, case: Case, conditions: Vec<usize> },
    Imbalance { fault: Imbalance, case: Case, conditions: Vec<usize> },
    TooManyCases(usize),
}

pub(super) enum Node {
    /// The node that follows for each of a parent's states.
    Ask {
        parent: usize,
        next: SmallVec<[u32; 4]>,
    },
    Leaf(Shares),
}

/// Node 0 is the start.
pub(super) struct Diagram {
    pub nodes: Vec<Node>,
    /// The nodes that ask, each before those that follow it, and those for one parent together.
    pub asking: Vec<u32>,
    /// The most nodes that the answers about some of the parents lead to.
    pub width: usize,
    /// As in a [`Distribution`].
    pub vague: Box<[u32]>,
}

/// A path, with the conditions that it has made true and that it leaves open.
#[derive(Default)]
struct Branch {
    case: Case,
    met: SmallVec<[u32; 2]>,
    open: SmallVec<[u32; 8]>,
}

struct Builder<'l> {
    layout: &'l Layout,
    diagram: Diagram,
    /// Each parent's place in the order of asking.
    ranks: Vec<usize>,
    /// For each rank, the nodes that are yet to ask about that parent.
    levels: Vec<Vec<(u32, Branch)>>,
    /// For each rank and then for leaves, the nodes by what is left to decide. Empty where no paths can meet.
    known: Vec<HashMap<Vec<u32>, u32>>,
    states: Vec<Option<u32>>,
}

impl Diagram {
    pub fn new(layout: &Layout) -> Result<Self, Fault> {
        let count = layout.parents.len();
        let mut mentions = vec![0; count];
        layout
            .conditions
            .iter()
            .for_each(|(formula, _)| formula.for_each_event(&mut |parent, _| mentions[parent] += 1));
        let mut order: Vec<usize> = (0..count).collect();
        order.sort_by_key(|&parent| Reverse(mentions[parent]));
        let mut ranks: Vec<usize> = (0..count).collect();
        ranks.sort_unstable_by_key(|&rank| order[rank]);
        let is_full =
            layout.parents.iter().map(|&states| states as f64).product::<f64>() <= layout.conditions.len() as f64;
        let mut builder = Builder {
            layout,
            diagram: Self { nodes: Vec::new(), asking: Vec::new(), width: 1, vague: Box::default() },
            ranks,
            levels: order.iter().map(|_| Vec::new()).collect(),
            known: vec![HashMap::new(); if is_full { 0 } else { count + 1 }],
            states: vec![None; count],
        };
        builder.follow(&Branch { open: (0..layout.conditions.len() as u32).collect(), ..Branch::default() }, None)?;
        for (rank, &parent) in order.iter().enumerate() {
            builder.known.get_mut(rank).map(std::mem::take);
            for (node, branch) in std::mem::take(&mut builder.levels[rank]) {
                let next = builder.split(&branch, parent)?;
                builder.diagram.nodes[node as usize] = Node::Ask { parent, next };
                builder.diagram.asking.push(node);
            }
            let diagram = &mut builder.diagram;
            diagram.width = diagram.width.max(diagram.nodes.len() - diagram.asking.len());
        }
        Ok(builder.diagram)
    }
}

impl Builder<'_> {
    fn condition(&self, number: u32) -> &Formula {
        &self.layout.conditions[number as usize].0
    }

    /// The node for each state of a parent. The states that no open condition names share one.
    fn split(&mut self, branch: &Branch, parent: usize) -> Result<SmallVec<[u32; 4]>, Fault> {
        self.states.fill(None);
        branch.case.iter().for_each(|&(parent, state)| self.states[parent] = Some(state));
        let mut is_named: SmallVec<[bool; 16]> = smallvec![false; self.layout.parents[parent]];
        for &condition in &branch.open {
            self.condition(condition).for_each_event(&mut |other, literal| {
                if other == parent {
                    is_named[literal.state as usize] = true;
                }
            });
        }
        let (mut next, mut for_others) = (SmallVec::new(), None);
        for (state, is_named) in (0..).zip(is_named) {
            self.states[parent] = Some(state);
            let node = match for_others.filter(|_| !is_named) {
                Some(node) => node,
                None => self.follow(branch, Some((parent, state)))?,
            };
            for_others = if is_named { for_others } else { Some(node) };
            next.push(node);
        }
        Ok(next)
    }

    /// The node that a branch leads to with one more answer, which `states` already has.
    fn follow(&mut self, from: &Branch, answer: Option<(usize, u32)>) -> Result<u32, Fault> {
        let mut branch = Branch { met: from.met.clone(), ..Branch::default() };
        let mut rank = self.ranks.len();
        for &number in &from.open {
            match self.condition(number).value(&self.states) {
                Some(true) => branch.met.push(number),
                Some(false) => {}
                None => {
                    branch.open.push(number);
                    self.condition(number).for_each_event(&mut |parent, _| {
                        if self.states[parent].is_none() {
                            rank = rank.min(self.ranks[parent]);
                        }
                    });
                }
            }
        }
        let node = self.diagram.nodes.len() as u32;
        if !self.known.is_empty() {
            let mut rest = vec![branch.met.len() as u32];
            rest.extend(&branch.met);
            for &number in &branch.open {
                rest.push(number);
                self.condition(number).progress(&self.states, &mut rest);
            }
            let alike = *self.known[rank].entry(rest).or_insert(node);
            if alike != node {
                return Ok(alike);
            }
        }
        let limit = 2 * self.layout.conditions.len() + MAX_EXTRA_NODES;
        if self.diagram.nodes.len() == limit {
            return Err(Fault::TooManyCases(limit));
        }
        let case = || from.case.iter().copied().chain(answer).collect();
        let shares = if branch.open.is_empty() {
            let distribution = distribution(self.layout, &branch.met, case)?;
            self.diagram.vague = distribution.vague;
            distribution.shares
        } else {
            self.levels[rank].push((node, Branch { case: case(), ..branch }));
            Shares::new()
        };
        self.diagram.nodes.push(Node::Leaf(shares));
        Ok(node)
    }
}

/// The distribution where these conditions hold. Each subject needs exactly one row.
fn distribution(layout: &Layout, met: &[u32], case: impl Fn() -> Case) -> Result<Distribution, Fault> {
    let conditions = || met.iter().map(|&condition| condition as usize).collect();
    let mut values: SmallVec<[Option<&Number>; 8]> = smallvec![None; layout.subjects.len()];
    for Entry { subject, value } in met.iter().flat_map(|&condition| &layout.conditions[condition as usize].1) {
        if values[*subject].replace(value).is_some() {
            return Err(Fault::Overlap { subject: *subject, case: case(), conditions: conditions() });
        }
    }
    if let Some(subject) = values.iter().position(Option::is_none) {
        return Err(Fault::Gap { subject, case: case() });
    }
    let stated = layout.subjects.iter().copied().zip(values.into_iter().flatten().cloned());
    Distribution::complete(layout.states, stated.chain(layout.priors.iter().cloned()))
        .map_err(|fault| Fault::Imbalance { fault, case: case(), conditions: conditions() })
}
