//! Conditional probability tables, and the forms that prediction and inference need them in.

mod conditions;
pub mod decision_diagram;

use std::hash::BuildHasher;
use std::sync::{Arc, OnceLock};

use belfrog::Number;
use hashbrown::{DefaultHashBuilder, HashMap, HashTable};
use smallvec::{SmallVec, smallvec};

use self::decision_diagram::{Diagram, Node, RowFault, StateLayout};
use super::distribution::Shares;
use super::inference::{NetBuilder, Refusal, Wide, cell_count};
use super::rounding::WORKING_DIGITS;

/// Products over more parents than this are rounded on the way.
const EXACT_PARENTS: usize = 8;

pub struct Table {
    parents: SmallVec<[usize; 4]>,
    diagram: Diagram,
    /// The pairs of a parent and a state that the conditions name.
    pub mentioned: Vec<(usize, u32)>,
    /// For each state.
    pub has_rows: Vec<bool>,
    dense: OnceLock<Arc<[Wide]>>,
}

/// Tables by their layouts, each with its hash, which takes long to find again.
#[derive(Default)]
pub struct Tables {
    known: HashTable<(u64, StateLayout, Arc<Table>)>,
    hasher: DefaultHashBuilder,
}

impl Tables {
    pub fn of(&mut self, layout: StateLayout) -> Result<Arc<Table>, RowFault> {
        let hash = self.hasher.hash_one(&layout);
        if let Some((.., table)) = self.known.find(hash, |(_, other, _)| *other == layout) {
            return Ok(Arc::clone(table));
        }
        let table = Arc::new(Table::new(&layout)?);
        self.known.insert_unique(hash, (hash, layout, Arc::clone(&table)), |&(hash, ..)| hash);
        Ok(table)
    }
}

impl Table {
    fn new(layout: &StateLayout) -> Result<Self, RowFault> {
        let mut is_named: Vec<SmallVec<[bool; 16]>> =
            layout.parents.iter().map(|&states| smallvec![false; states]).collect();
        for (formula, _) in &layout.conditions {
            formula.for_each_event(&mut |parent, literal| is_named[parent][literal.state as usize] = true);
        }
        let mut mentioned = Vec::new();
        for (parent, states) in is_named.iter().enumerate() {
            mentioned.extend((0..).zip(states).filter(|(_, is_named)| **is_named).map(|(state, _)| (parent, state)));
        }
        let has_rows = layout.has_rows().into_vec();
        let parents = layout.parents.clone();
        let diagram = Diagram::new(layout)?;
        Ok(Self { parents, diagram, mentioned, has_rows, dense: OnceLock::new() })
    }

    fn states(&self) -> usize {
        self.has_rows.len()
    }

    /// The states that no row or prior is about, if there are several.
    pub fn vague(&self) -> Box<[u32]> {
        self.diagram.vague.clone()
    }

    /// The variable's distribution, given those of parents that are independent of each other.
    pub fn predict(&self, parents: &[&[Number]]) -> Shares {
        let add = |sum: &mut Number, term: Number| *sum = if *sum == Number::ZERO { term } else { &*sum + &term };
        let mut reaching: SmallVec<[Number; 8]> = smallvec![Number::ZERO; self.diagram.nodes.len()];
        reaching[0] = Number::ONE;
        for &node in &self.diagram.asking {
            let Node::Ask { parent, next } = &self.diagram.nodes[node as usize] else { continue };
            let weight = std::mem::replace(&mut reaching[node as usize], Number::ZERO);
            let weight = if parents.len() > EXACT_PARENTS { weight.rounded(2 * WORKING_DIGITS) } else { weight };
            for (&next, share) in next.iter().zip(parents[*parent]) {
                add(&mut reaching[next as usize], if node == 0 { share.clone() } else { &weight * share });
            }
        }
        let mut sums: Shares = smallvec![Number::ZERO; self.states()];
        for (node, weight) in self.diagram.nodes.iter().zip(&reaching) {
            if let Node::Leaf(shares) = node {
                for (sum, share) in sums.iter_mut().zip(shares) {
                    add(sum, weight * share);
                }
            }
        }
        sums
    }

    /// How many cells the table has when written out in full.
    pub fn cells(&self) -> f64 {
        self.parents.iter().map(|&states| states as f64).product::<f64>() * self.states() as f64
    }

    /// Visits the distribution for each case of the parents, with the first parent changing slowest.
    pub fn for_each_row(&self, mut visit: impl FnMut(&[Number])) {
        let mut states = vec![0; self.parents.len()];
        loop {
            let mut node = 0;
            let shares = loop {
                match &self.diagram.nodes[node] {
                    Node::Ask { parent, next } => node = next[states[*parent]] as usize,
                    Node::Leaf(shares) => break shares,
                }
            };
            visit(shares);
            let Some(parent) = (0..states.len()).rfind(|&at| states[at] + 1 < self.parents[at]) else { break };
            states[parent] += 1;
            states[parent + 1..].fill(0);
        }
    }

    /// Every cell, with the first parent changing slowest and the variable's own state fastest.
    pub fn dense(&self) -> &Arc<[Wide]> {
        self.dense.get_or_init(|| {
            let mut cells = Vec::with_capacity(self.cells() as usize);
            self.for_each_row(|shares| cells.extend(shares.iter().map(Wide::from)));
            cells.into()
        })
    }

    /// Adds the variable to a net that holds its parents. A table with a narrow diagram and many
    /// cells becomes a chain of nodes that follow the diagram, one parent at a time.
    pub fn add_to(&self, net: &mut impl NetBuilder, parents: &[usize]) -> Result<usize, Refusal> {
        let Diagram { nodes, asking, width, .. } = &self.diagram;
        let chain_cells = (*width as f64).powi(2) * self.parents.iter().sum::<usize>() as f64;
        if self.cells() <= chain_cells * self.states() as f64 {
            cell_count(self.cells())?;
            return Ok(net.add(self.states(), parents, Arc::clone(self.dense())));
        }
        let asked = |&node: &u32| if let Node::Ask { parent, .. } = nodes[node as usize] { Some(parent) } else { None };
        let mut order: Vec<usize> = asking.iter().filter_map(asked).collect();
        order.dedup();
        let mut selector = net.add(1, &[], [Wide::ONE].into());
        let mut reached = vec![0];
        for parent in order {
            let mut numbers = HashMap::new();
            let mut outcomes = Vec::new();
            for node in std::mem::take(&mut reached) {
                for state in 0..self.parents[parent] {
                    let next = match &nodes[node as usize] {
                        Node::Ask { parent: own, next } if *own == parent => next[state],
                        _ => node,
                    };
                    outcomes.push(*numbers.entry(next).or_insert_with(|| {
                        reached.push(next);
                        reached.len() - 1
                    }));
                }
            }
            selector = net.add_function(reached.len(), &[selector, parents[parent]], |row| outcomes[row])?;
        }
        let shares = |&node: &u32| if let Node::Leaf(shares) = &nodes[node as usize] { &shares[..] } else { &[] };
        Ok(net.add(self.states(), &[selector], reached.iter().flat_map(shares).map(Wide::from).collect()))
    }
}
