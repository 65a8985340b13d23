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
use super::{Circuit, Part, Posteriors, Signal};
use crate::plugins::bayes::inference::{Found, Goal, Refusal, Search, Wide, certain};
use crate::plugins::bayes::limits::{MAX_DIAGRAM_STEPS, MAX_FRONTIER_STATES, MAX_FRONTIER_STEPS};
use crate::plugins::interrupt::{Interrupt, Interrupted};

/// Fewer parts than this are not worth waking another thread for.
const PARALLEL_PARTS: usize = 64;

/// A method, with what it may spend besides a share that grows with the circuit.
#[derive(Clone, Copy)]
enum Turn {
    Frontier { states: usize, steps: usize },
    Tree { cells: f64, search: Search },
    Diagrams { steps: usize },
}

/// From the cheapest to the dearest.
const TURNS: [Turn; 10] = [
    Turn::Frontier { states: 1 << 10, steps: 1 << 21 },
    Turn::Tree { cells: FIRST_CELLS, search: Search::Estimate },
    Turn::Diagrams { steps: 1 << 15 },
    Turn::Frontier { states: 1 << 15, steps: 1 << 26 },
    Turn::Tree { cells: 3e8, search: Search::Estimate },
    Turn::Diagrams { steps: TRIAL_STEPS },
    Turn::Tree { cells: 2e9, search: Search::Thorough },
    Turn::Frontier { states: MAX_FRONTIER_STATES, steps: MAX_FRONTIER_STEPS },
    Turn::Tree { cells: f64::INFINITY, search: Search::Thorough },
    Turn::Diagrams { steps: MAX_DIAGRAM_STEPS },
];

/// For each node and input of the circuit.
const FRONTIER_SHARE: usize = 1 << 13;
const CELL_SHARE: f64 = 1e3;
const DIAGRAM_SHARE: usize = 4;

/// After a turn this long, decision diagrams go on only in the order that has come further, and only if going
/// `LAST_TURN_REACH` times as far would end the work.
const TRIAL_STEPS: usize = 1 << 21;
const LAST_TURN_REACH: usize = 8;

/// Past this size, planning a junction tree takes as long as a turn. So it waits for the second, and has one try.
const LARGE: usize = 1 << 16;
const FIRST_CELLS: f64 = 1e7;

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
        Ok(self.infer(Goal::Odds, observed, wanted, interrupt)?.map(|found| found.odds))
    }

    /// There is no result if what is observed is impossible.
    pub fn infer(
        &self,
        goal: Goal,
        observed: &[Signal],
        wanted: &[Signal],
        interrupt: &Interrupt<'_>,
    ) -> Result<Option<Found>, Unsolved> {
        let Some(parts) = Parts::of(self, observed, wanted) else { return Ok(None) };
        let solve = |(number, part): (usize, &Part)| {
            interrupt.check_at(number)?;
            part.solve(goal, interrupt).map_err(|mut unsolved| {
                if let Unsolved::TooWide { nodes, .. } = &mut unsolved {
                    let originals = parts.originals(number);
                    *nodes = nodes.iter().map(|&node| originals[node]).collect();
                }
                unsolved
            })
        };
        let is_small = |part: &Part| part.circuit.size() < PARALLEL_PARTS;
        let solved: Option<Vec<Found>> = if parts.parts.len() >= PARALLEL_PARTS && parts.parts.iter().all(is_small) {
            parts.parts.par_iter().enumerate().map(solve).collect::<Result<_, _>>()?
        } else {
            parts.parts.iter().enumerate().map(solve).collect::<Result<_, _>>()?
        };
        let Some(solved) = solved else { return Ok(None) };
        let weight = solved.iter().fold(Wide::ONE, |weight, found| weight * found.weight);
        let odds = parts.gather(wanted, solved.into_iter().map(|found| found.odds), certain);
        Ok(Some(Found { odds, weight }))
    }
}

/// What the turns on one part have learned.
struct Solver<'s, 'i> {
    part: &'s Part,
    goal: Goal,
    interrupt: &'s Interrupt<'i>,
    plan: Option<Plan>,
    tables: Option<Tables>,
    /// The latest search for a junction tree, and what that tree would cost, unless it is out of reach.
    tree: Option<(Search, Option<f64>)>,
    orders: Vec<Order>,
}

impl Solver<'_, '_> {
    /// There is no result if the turn is passed over.
    fn take(&mut self, turn: Turn) -> Option<Result<Option<Found>, Refusal>> {
        let size = self.part.circuit.size();
        match turn {
            Turn::Frontier { .. } if self.goal == Goal::Likeliest => None,
            Turn::Frontier { states, steps } => {
                let allowance = Allowance { states, steps, extra_steps: FRONTIER_SHARE * size };
                Some(frontier::sweep(self.part, self.plan.as_ref()?, allowance, self.interrupt))
            }
            Turn::Tree { cells, .. } if size >= LARGE && cells <= FIRST_CELLS => None,
            Turn::Tree { cells, search } => {
                let search = match search {
                    _ if size >= LARGE => Search::Estimate,
                    // The other methods seldom suit a network.
                    _ if self.part.is_mostly_tables() => Search::Thorough,
                    search => search,
                };
                self.try_tree(cells + CELL_SHARE * size as f64, search)
            }
            Turn::Diagrams { steps } => self.try_diagrams(steps + DIAGRAM_SHARE * size, steps >= TRIAL_STEPS),
        }
    }

    fn try_tree(&mut self, most_cells: f64, search: Search) -> Option<Result<Option<Found>, Refusal>> {
        let is_too_costly =
            |(tried, cells): (Search, Option<f64>)| tried == search && cells.is_none_or(|cells| cells > most_cells);
        if !self.part.circuit.cycles.is_empty() || self.tree.is_some_and(is_too_costly) {
            return None;
        }
        let tables = self.tables.get_or_insert_with(|| Tables::of(self.part));
        let result = tables.infer(self.goal, (most_cells, search), self.interrupt);
        self.tree = Some((search, if let Err(Refusal::Costly(cells)) = result { Some(cells) } else { None }));
        Some(result)
    }

    fn try_diagrams(&mut self, steps: usize, is_trial: bool) -> Option<Result<Option<Found>, Refusal>> {
        let mut reached = Vec::new();
        let mut outcome = None;
        for &order in &self.orders {
            let (result, progress) = decision_diagram::compile(self.part, self.goal, order, steps, self.interrupt);
            if matches!(result, Ok(_) | Err(Refusal::Interrupted)) {
                return Some(result);
            }
            outcome = Some(result);
            reached.push((progress, order));
        }
        if is_trial {
            let furthest = reached.into_iter().rev().max_by_key(|&(progress, _)| progress);
            let has_hope = |&(progress, _): &(usize, Order)| progress * LAST_TURN_REACH >= self.part.circuit.len();
            self.orders = furthest.filter(has_hope).map(|(_, order)| order).into_iter().collect();
        }
        outcome
    }
}

impl Part {
    /// There is no result if what is observed is impossible.
    pub fn solve(&self, goal: Goal, interrupt: &Interrupt<'_>) -> Result<Option<Found>, Unsolved> {
        if goal == Goal::Likeliest && self.wanted.is_empty() {
            return Ok(self.solve(Goal::Odds, interrupt)?.map(|found| Found { weight: Wide::ONE, ..found }));
        }
        let orders = vec![Order::NewestFirst, Order::OldestFirst];
        let mut solver = Solver { part: self, goal, interrupt, plan: Plan::of(self), tables: None, tree: None, orders };
        let mut shortage = None;
        for turn in TURNS {
            match solver.take(turn) {
                Some(Ok(found)) => return Ok(found),
                Some(Err(Refusal::Interrupted)) => return Err(Unsolved::Interrupted),
                Some(Err(Refusal::NoRoom(_, error))) => shortage = Some(error),
                Some(Err(Refusal::TooWide(_) | Refusal::Costly(_))) | None => {}
            }
        }
        Err(Unsolved::TooWide { nodes: self.widest_nodes(solver.plan.as_ref()), shortage })
    }

    /// Whether most of its variables have parents.
    pub(super) fn is_mostly_tables(&self) -> bool {
        let variables = &self.circuit.variables;
        2 * variables.iter().filter(|variable| !variable.parents.is_empty()).count() > variables.len()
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
