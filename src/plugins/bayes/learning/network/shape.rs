//! A network's links, and where each table lies among all chances.

use std::ops::Range;

use petgraph::algo::toposort;
use petgraph::graph::{DiGraph, NodeIndex};

use crate::plugins::bayes::files::FileVariable;

/// A variable's table.
pub struct Family {
    pub states: usize,
    pub cells: Range<usize>,
    /// Its parents and then itself, less those that have only one state.
    pub members: Vec<Member>,
}

#[derive(Clone, Copy)]
pub struct Member {
    pub variable: usize,
    pub stride: usize,
}

pub struct Shape {
    /// In the order of the file.
    pub families: Vec<Family>,
    /// The variables that have several states, each before its parents.
    pub children_first: Vec<usize>,
    pub cells: usize,
}

impl Shape {
    /// The variables must have no cycle.
    pub fn new(variables: &[FileVariable]) -> Self {
        let states = |variable: usize| variables[variable].states.len();
        let mut graph = DiGraph::<(), ()>::new();
        for _ in variables {
            graph.add_node(());
        }
        let mut families = Vec::new();
        let mut cells = 0;
        for (child, variable) in variables.iter().enumerate() {
            let mut members = Vec::new();
            let mut stride = 1;
            for &member in variable.parents.iter().chain([&child]).rev().filter(|&&member| states(member) > 1) {
                members.push(Member { variable: member, stride });
                stride *= states(member);
            }
            members.reverse();
            families.push(Family { states: states(child), cells: cells..cells + stride, members });
            cells += stride;
            for &parent in &variable.parents {
                graph.add_edge(NodeIndex::new(child), NodeIndex::new(parent), ());
            }
        }
        let sorted = toposort(&graph, None).unwrap_or_default().into_iter().map(NodeIndex::index);
        Self { families, children_first: sorted.filter(|&variable| states(variable) > 1).collect(), cells }
    }

    /// The length of each row of each table.
    pub fn widths(&self) -> Vec<usize> {
        let rows = |family: &Family| std::iter::repeat_n(family.states, family.cells.len() / family.states);
        self.families.iter().flat_map(rows).collect()
    }
}
