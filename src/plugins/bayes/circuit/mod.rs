//! Exact inference on a circuit: random variables, and logic gates over their states.
//!
//! The circuit falls into independent `parts`. For each, three `methods` take turns with growing budgets: the `frontier`
//! sweep, a junction tree over `tables`, and the `decision_diagram`, which alone can take the fixpoint of a `cycle`.
//! What is too wide for all of them is left to `sampling`. Learning keeps an `evidence_diagram` where that pays.

mod cycle;
mod decision_diagram;
mod diagram_search;
mod diagram_store;
mod evidence_diagram;
mod frontier;
mod frontier_plan;
mod methods;
mod parts;
mod sampling;
mod signal;
mod tables;
#[cfg(test)]
mod tests;

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use smallvec::SmallVec;

pub use self::cycle::{Bounds, Cycle, CycleRule};
pub use self::evidence_diagram::EvidenceDiagram;
pub use self::methods::Unsolved;
pub use self::parts::Parts;
pub use self::sampling::{Estimate, Sampled, Unsampled};
pub use self::signal::{Algebra, Signal};
use super::inference::{NetBuilder, Odds, Wide};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Node {
    True,
    /// By its position among the variables.
    Variable(u32),
    /// A variable, by its node, has this state.
    Is {
        variable: u32,
        state: u32,
    },
    /// All of this range of the inputs are true.
    All {
        start: u32,
        end: u32,
    },
    /// By its position among the cycles.
    Cycle(u32),
    /// A cycle, by its node, gives this bound of a member: twice the member, and one more for the upper bound.
    Output {
        cycle: u32,
        bound: u32,
    },
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Variable {
    states: usize,
    /// A parent that is no variable has the states false and true.
    parents: SmallVec<[usize; 2]>,
    table: Arc<[Wide]>,
}

/// Each node comes after its inputs. Two of the methods go through the variables in the order in which they were added.
#[derive(Clone)]
pub struct Circuit {
    nodes: Vec<Node>,
    variables: Vec<Variable>,
    inputs: Vec<Signal>,
    cycles: Vec<Cycle>,
    own_cells: f64,
}

impl Default for Circuit {
    fn default() -> Self {
        Self { nodes: vec![Node::True], variables: Vec::new(), inputs: Vec::new(), cycles: Vec::new(), own_cells: 0.0 }
    }
}

impl Circuit {
    fn contents(&self) -> (&[Node], &[Variable], &[Signal], &[Cycle]) {
        (&self.nodes, &self.variables, &self.inputs, &self.cycles)
    }
}

impl PartialEq for Circuit {
    fn eq(&self, other: &Self) -> bool {
        self.contents() == other.contents()
    }
}

impl Eq for Circuit {}

impl Hash for Circuit {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.contents().hash(hasher);
    }
}

impl NetBuilder for Circuit {
    fn add(&mut self, states: usize, parents: &[usize], table: Arc<[Wide]>) -> usize {
        let variable = self.push(Node::Variable(self.variables.len() as u32)).node();
        self.variables.push(Variable { states, parents: parents.into(), table });
        for state in 0..if states == 2 { 1 } else { states as u32 } {
            self.push(Node::Is { variable: variable as u32, state });
        }
        variable
    }

    fn states(&self, node: usize) -> usize {
        self.variable(node).map_or(2, |variable| variable.states)
    }

    fn own_cells(&mut self) -> &mut f64 {
        &mut self.own_cells
    }
}

impl Circuit {
    fn push(&mut self, node: Node) -> Signal {
        self.nodes.push(node);
        Signal::of(self.nodes.len() - 1)
    }

    /// How many nodes it has.
    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    /// How many nodes and inputs it has.
    pub fn size(&self) -> usize {
        self.nodes.len() + self.inputs.len()
    }

    /// That a variable has a state.
    pub fn is(&self, variable: usize, state: usize) -> Signal {
        match self.states(variable) {
            1 => Signal::TRUE,
            2 => Signal::of(variable + 1).negated_if(state == 1),
            _ => Signal::of(variable + 1 + state),
        }
    }

    pub fn all(&mut self, signals: impl IntoIterator<Item = Signal>) -> Signal {
        let mut signals: SmallVec<[Signal; 8]> = signals.into_iter().filter(|&signal| signal != Signal::TRUE).collect();
        signals.sort_unstable();
        signals.dedup();
        match signals[..] {
            [] => Signal::TRUE,
            [only] => only,
            [Signal::FALSE, ..] => Signal::FALSE,
            _ if signals.windows(2).any(|pair| pair[0] == !pair[1]) => Signal::FALSE,
            _ => self.push_all(signals),
        }
    }

    fn push_all(&mut self, signals: impl IntoIterator<Item = Signal>) -> Signal {
        let start = self.inputs.len() as u32;
        self.inputs.extend(signals);
        self.push(Node::All { start, end: self.inputs.len() as u32 })
    }

    pub fn any(&mut self, signals: impl IntoIterator<Item = Signal>) -> Signal {
        !self.all(signals.into_iter().map(|signal| !signal))
    }

    /// The bounds of each of a cycle's members. A small one is unrolled into gates, which every method can take.
    pub fn add_cycle(&mut self, cycle: Cycle) -> Vec<Bounds> {
        if cycle.is_small() {
            let guards: Vec<Bounds> = cycle.rules.iter().map(|rule| rule.guard).collect();
            let Ok(bounds) = cycle.solve(&guards, self);
            return bounds;
        }
        let (members, is_decided) = (cycle.members as u32, cycle.is_decided());
        let node = self.push(Node::Cycle(self.cycles.len() as u32)).node() as u32;
        self.cycles.push(cycle);
        let bounds = |member: u32| {
            let lower = self.push(Node::Output { cycle: node, bound: 2 * member });
            [lower, if is_decided { lower } else { self.push(Node::Output { cycle: node, bound: 2 * member + 1 }) }]
        };
        (0..members).map(bounds).collect()
    }

    fn variable(&self, node: usize) -> Option<&Variable> {
        let Node::Variable(number) = self.nodes[node] else { return None };
        Some(&self.variables[number as usize])
    }

    /// The inputs of a gate. Any other node has none.
    fn inputs(&self, node: usize) -> &[Signal] {
        let Node::All { start, end } = self.nodes[node] else { return &[] };
        &self.inputs[start as usize..end as usize]
    }

    /// Visits each node that this one reads.
    pub fn for_each_below(&self, node: usize, mut visit: impl FnMut(usize)) {
        match self.nodes[node] {
            Node::True => {}
            Node::Variable(number) => self.variables[number as usize].parents.iter().for_each(|&parent| visit(parent)),
            Node::Is { variable: below, .. } | Node::Output { cycle: below, .. } => visit(below as usize),
            Node::All { .. } => self.inputs(node).iter().for_each(|input| visit(input.node())),
            Node::Cycle(number) => {
                let guards = self.cycles[number as usize].rules.iter().flat_map(|rule| rule.guard);
                guards.filter(|guard| guard.value().is_none()).for_each(|guard| visit(guard.node()));
            }
        }
    }
}

impl Algebra for Circuit {
    type Error = std::convert::Infallible;

    fn and(&mut self, one: Signal, other: Signal) -> Result<Signal, Self::Error> {
        Ok(self.all([one, other]))
    }
}

/// A circuit, what is observed in it, and what is asked of it. Every node matters, and none of the signals is constant.
#[derive(Default, PartialEq, Eq, Hash)]
pub struct Part {
    circuit: Circuit,
    observed: Vec<Signal>,
    wanted: Vec<Signal>,
}

impl Part {
    /// How many nodes and inputs it has.
    pub fn size(&self) -> usize {
        self.circuit.size()
    }

    /// Gives a variable another table of the same size.
    pub fn set_table(&mut self, variable: usize, table: Arc<[Wide]>) {
        if let Node::Variable(number) = self.circuit.nodes[variable] {
            self.circuit.variables[number as usize].table = table;
        }
    }
}

/// The odds of each wanted signal, or `None` if what is observed is impossible.
pub type Posteriors = Option<Vec<Odds>>;
