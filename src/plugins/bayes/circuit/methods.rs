//! Choosing how to infer. No method is best on all circuits, and only the junction tree's cost shows beforehand.
//!
//! | method | suits |
//! |---|---|
//! | the frontier sweep | few combinations of values at each cut, however many gates cross it: chains, counters, sums |
//! | the junction tree | a low treewidth: networks, trees, grids |
//! | decision diagrams | few draws or compact formulas, and any cycle |
//!
//! Budgets are counted in steps, so the method and the answer are the same on any machine.

use belfrog::Error;
use rayon::prelude::*;

use super::decision_diagram::{self, Order};
use super::frontier::{self, Allowance};
use super::frontier_plan::Plan;
use super::parts::Parts;
use super::tables::Tables;
use super::{Circuit, Odds, Part, Posteriors, Signal};
use crate::plugins::bayes::inference::{Refusal, Search, Wide};
use crate::plugins::bayes::limits::{MAX_DIAGRAM_STEPS, MAX_FRONTIER_STATES, MAX_FRONTIER_STEPS};
use crate::plugins::interrupt::{Interrupt, Interrupted};

/// Fewer parts than this are not worth waking another thread for.
const PARALLEL_PARTS: usize = 64;

/// What each method may spend in one turn, besides a share that grows with the circuit.
struct Turn {
    frontier: Allowance,
    cells: f64,
    diagram_steps: usize,
}

const TURNS: [Turn; 3] = [
    Turn { frontier: Allowance { states: 1 << 10, steps: 1 << 21 }, cells: 1e7, diagram_steps: 1 << 15 },
    Turn { frontier: Allowance { states: 1 << 15, steps: 1 << 26 }, cells: 2e9, diagram_steps: 1 << 21 },
    Turn {
        frontier: Allowance { states: MAX_FRONTIER_STATES, steps: MAX_FRONTIER_STEPS },
        cells: f64::INFINITY,
        diagram_steps: MAX_DIAGRAM_STEPS,
    },
];

/// For each node and input of the circuit.
const FRONTIER_SHARE: usize = 1 << 13;
const CELL_SHARE: f64 = 1e3;
const DIAGRAM_SHARE: usize = 4;

/// The last turn takes decision diagrams at most this many times as far as the one before.
const LAST_TURN_REACH: usize = 8;

/// Past this size, planning a junction tree takes as long as a turn. So it waits for the second, and has one try.
const LARGE: usize = 1 << 16;

/// Why a circuit has no answer.
pub enum Unsolved {
    /// Every method is past its limit.
    TooWide {
        /// The nodes that must be followed together, where those are most.
        nodes: Vec<usize>,
        /// What the memory limit has said, if it has stopped a method.
        shortage: Option<Box<Error>>,
    },
    Interrupted,
}

impl From<Interrupted> for Unsolved {
    fn from(_: Interrupted) -> Self {
        Self::Interrupted
    }
}

impl Circuit {
    /// The odds of each `wanted` signal, given that the `observed` ones are true.
    pub fn posteriors(
        &self,
        observed: &[Signal],
        wanted: &[Signal],
        interrupt: &Interrupt<'_>,
    ) -> Result<Posteriors, Unsolved> {
        let Some(parts) = Parts::of(self, observed, wanted) else { return Ok(None) };
        let solve = |(number, part): (usize, &Part)| {
            interrupt.check_at(number)?;
            part.solve(interrupt).map_err(|mut unsolved| {
                if let Unsolved::TooWide { nodes, .. } = &mut unsolved {
                    let originals = parts.originals(number);
                    *nodes = nodes.iter().map(|&node| originals[node]).collect();
                }
                unsolved
            })
        };
        let is_small = |part: &Part| part.circuit.size() < PARALLEL_PARTS;
        let solved: Option<Vec<Vec<Odds>>> = if parts.parts.len() >= PARALLEL_PARTS && parts.parts.iter().all(is_small)
        {
            parts.parts.par_iter().enumerate().map(solve).collect::<Result<_, _>>()?
        } else {
            parts.parts.iter().enumerate().map(solve).collect::<Result<_, _>>()?
        };
        let Some(solved) = solved else { return Ok(None) };
        let mut solved: Vec<_> = solved.into_iter().map(Vec::into_iter).collect();
        let odds = |&signal: &Signal| match signal.value() {
            Some(_) => Some(signal.oriented([Wide::ONE, Wide::ZERO])),
            None => solved[parts.place(signal).0].next(),
        };
        Ok(wanted.iter().map(odds).collect())
    }
}

impl Part {
    fn solve(&self, interrupt: &Interrupt<'_>) -> Result<Posteriors, Unsolved> {
        let size = self.circuit.size();
        let plan = Plan::of(self);
        let mut tables = None;
        // What the junction tree would cost, as far as that is known. It has no way through a cycle.
        let mut cells = if self.circuit.cycles.is_empty() { Some(0.0) } else { None };
        let mut orders = vec![Order::NewestFirst, Order::OldestFirst];
        let mut shortage = None;
        let mut outcome = |result: Result<Posteriors, Refusal>| match result {
            Ok(posteriors) => Some(Ok(posteriors)),
            Err(Refusal::Interrupted) => Some(Err(Unsolved::Interrupted)),
            Err(Refusal::NoRoom(_, error)) => {
                shortage = Some(error);
                None
            }
            Err(Refusal::TooWide(_) | Refusal::Costly(_)) => None,
        };
        for (number, turn) in TURNS.iter().enumerate() {
            let allowance = Allowance { steps: turn.frontier.steps + FRONTIER_SHARE * size, ..turn.frontier };
            if let Some(plan) = &plan
                && let Some(result) = outcome(frontier::sweep(self, plan, allowance, interrupt))
            {
                return result;
            }
            let most_cells = turn.cells + CELL_SHARE * size as f64;
            if cells.is_some_and(|cells| cells <= most_cells) && (size < LARGE || number > 0) {
                let search = if size < LARGE { Search::Thorough } else { Search::Estimate };
                let result = tables.get_or_insert_with(|| Tables::of(self)).posteriors(most_cells, search, interrupt);
                cells = if let Err(Refusal::Costly(cells)) = result { Some(cells) } else { None };
                if let Some(result) = outcome(result) {
                    return result;
                }
            }
            let mut reached = Vec::new();
            for &order in &orders {
                let (result, progress) =
                    decision_diagram::compile(self, order, turn.diagram_steps + DIAGRAM_SHARE * size, interrupt);
                if let Some(result) = outcome(result) {
                    return result;
                }
                reached.push((progress, order));
            }
            // The last turn is long. Only the order that has come further gets it, if its pace could end the work.
            if number + 2 == TURNS.len() {
                let furthest = reached.into_iter().rev().max_by_key(|&(progress, _)| progress);
                let has_hope = |&(progress, _): &(usize, Order)| progress * LAST_TURN_REACH >= self.circuit.len();
                orders = furthest.filter(has_hope).map(|(_, order)| order).into_iter().collect();
            }
        }
        Err(Unsolved::TooWide { nodes: self.widest_nodes(plan.as_ref()), shortage })
    }

    /// The members of the largest cycle, or else the nodes that are open where the sweep has most.
    fn widest_nodes(&self, plan: Option<&Plan>) -> Vec<usize> {
        use super::Node::{Cycle, Output};
        if let Some(plan) = plan {
            return plan.widest_nodes();
        }
        let nodes = || self.circuit.nodes.iter().enumerate();
        let size = |(node, kind): (usize, &super::Node)| match *kind {
            Cycle(number) => Some((self.circuit.cycles[number as usize].members, node)),
            _ => None,
        };
        let largest = nodes().filter_map(size).max().map(|(_, node)| node as u32);
        nodes()
            .filter(|(_, kind)| matches!(kind, Output { cycle, .. } if Some(*cycle) == largest))
            .map(|(node, _)| node)
            .collect()
    }
}
