//! Inference by a decision diagram for each gate. A cycle is iterated until its diagrams stay the same.

use std::ops::Range;

use hashbrown::HashMap;

use super::diagram_search::likeliest;
use super::diagram_store::{Branch, Store};
use super::signal::{Algebra, Signal};
use super::{Bounds, Circuit, Node, Part};
use crate::plugins::bayes::inference::{Found, Goal, Odds, Refusal, Wide, normalize};
use crate::plugins::interrupt::Interrupt;

/// In which order a diagram asks about the circuit's variables.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Order {
    /// A gate's diagram then lies on top of those of its inputs, and shares them.
    NewestFirst,
    /// A draw is then asked about only once it is known to matter.
    OldestFirst,
}

/// What a diagram's variable asks: whether a variable of the circuit has a state in the front half of some cells of its
/// table, or in the back half.
pub(super) struct Split {
    /// By its position among the variables.
    pub variable: usize,
    pub halves: [Range<usize>; 2],
}

impl Split {
    fn of(variable: usize, cells: Range<usize>) -> Self {
        let middle = cells.start + cells.len() / 2;
        Self { variable, halves: [cells.start..middle, middle..cells.end] }
    }

    pub fn odds(&self, circuit: &Circuit) -> Odds {
        let table = &circuit.variables[self.variable].table;
        let mut odds = self.halves.clone().map(|half| table[half].iter().fold(Wide::ZERO, |sum, &share| sum + share));
        normalize(&mut odds);
        odds
    }
}

struct Compiler<'s, 'i> {
    circuit: &'s Circuit,
    store: Store<'s, 'i>,
    order: Order,
    /// The diagram of each node so far.
    diagrams: Vec<Signal>,
    /// Those for the states of each variable, and for the bounds of each cycle.
    several: HashMap<usize, Vec<Signal>>,
    /// For each of the store's variables. A split comes before those of its halves.
    splits: Vec<Split>,
    /// How many of the observed and the wanted signals have been joined with the evidence.
    joined: usize,
}

/// The answer, unless it takes too many steps, and how far the work has come.
pub(super) fn compile(
    part: &Part,
    goal: Goal,
    order: Order,
    most_steps: usize,
    interrupt: &Interrupt<'_>,
) -> (Result<Option<Found>, Refusal>, usize) {
    let mut compiler = Compiler::new(&part.circuit, order, most_steps, interrupt);
    (compiler.run(part, goal), compiler.diagrams.len() + compiler.joined)
}

/// The diagram of just what is observed: its top, its nodes, and what its variables ask.
pub(super) fn compile_evidence(
    part: &Part,
    order: Order,
    most_steps: usize,
    interrupt: &Interrupt<'_>,
) -> Result<(Signal, Vec<Branch>, Vec<Split>), Refusal> {
    let mut compiler = Compiler::new(&part.circuit, order, most_steps, interrupt);
    let mut top = [compiler.evidence(&part.observed)?];
    let branches = compiler.store.extract(&mut top)?;
    Ok((top[0], branches, compiler.splits))
}

impl<'s, 'i> Compiler<'s, 'i> {
    fn new(circuit: &'s Circuit, order: Order, most_steps: usize, interrupt: &'s Interrupt<'i>) -> Self {
        let store = Store::new(most_steps, interrupt);
        Self { circuit, store, order, diagrams: Vec::new(), several: HashMap::new(), splits: Vec::new(), joined: 0 }
    }

    /// Compiles each node, and joins the observed ones.
    fn evidence(&mut self, observed: &[Signal]) -> Result<Signal, Refusal> {
        for node in 0..self.circuit.nodes.len() {
            let diagram = self.compile(node)?;
            self.diagrams.push(diagram);
        }
        let mut evidence = Signal::TRUE;
        for &signal in observed {
            evidence = self.store.and(evidence, self.of(signal))?;
            self.joined += 1;
        }
        Ok(evidence)
    }

    fn run(&mut self, part: &Part, goal: Goal) -> Result<Option<Found>, Refusal> {
        let evidence = self.evidence(&part.observed)?;
        // No variable has a certain value, so each path of a diagram has some weight.
        if evidence == Signal::FALSE {
            return Ok(None);
        }
        if goal == Goal::Likeliest {
            let wanted: Vec<Signal> = part.wanted.iter().map(|&signal| self.of(signal)).collect();
            return likeliest(&mut self.store, evidence, &wanted).map(Some);
        }
        let mut sides = vec![evidence];
        for &signal in &part.wanted {
            for side in [signal, !signal] {
                sides.push(self.store.and(evidence, self.of(side))?);
            }
            self.joined += 1;
        }
        let sides = self.store.odds(&sides)?;
        let mut odds: Vec<_> = sides[1..].chunks_exact(2).map(|pair| [pair[0][0], pair[1][0]]).collect();
        for pair in &mut odds {
            normalize(pair);
        }
        Ok(Some(Found { odds, weight: sides[0][0] }))
    }

    fn of(&self, signal: Signal) -> Signal {
        self.diagrams[signal.node()].negated_if(signal.is_negated())
    }

    fn compile(&mut self, node: usize) -> Result<Signal, Refusal> {
        let circuit = self.circuit;
        let several = match circuit.nodes[node] {
            Node::True => return Ok(Signal::TRUE),
            Node::Is { variable: whole, state: number } | Node::Output { cycle: whole, bound: number } => {
                return Ok(self.several[&(whole as usize)][number as usize]);
            }
            Node::All { .. } => return self.conjunction(circuit.inputs(node)),
            Node::Variable(number) => {
                let variable = &circuit.variables[number as usize];
                let mut states = vec![Signal::FALSE; variable.states];
                self.add_rows(number as usize, &variable.parents, 0..variable.table.len(), Signal::TRUE, &mut states)?;
                states
            }
            Node::Cycle(number) => {
                let cycle = &circuit.cycles[number as usize];
                let guards: Vec<Bounds> =
                    cycle.rules.iter().map(|rule| rule.guard.map(|guard| self.of(guard))).collect();
                cycle.solve(&guards, &mut self.store)?.concat()
            }
        };
        self.several.insert(node, several);
        Ok(Signal::TRUE)
    }

    /// The inputs that lie deepest go first, so that each later one only adds to the top.
    fn conjunction(&mut self, inputs: &[Signal]) -> Result<Signal, Refusal> {
        let mut all = Signal::TRUE;
        for position in 0..inputs.len() {
            let position = if self.order == Order::NewestFirst { position } else { inputs.len() - 1 - position };
            all = self.store.and(all, self.of(inputs[position]))?;
        }
        Ok(all)
    }

    /// Adds to each state where the variable has it by these `cells`, which are its table's rows for one `case` of its
    /// first parents.
    fn add_rows(
        &mut self,
        variable: usize,
        parents: &[usize],
        cells: Range<usize>,
        case: Signal,
        states: &mut [Signal],
    ) -> Result<(), Refusal> {
        if case == Signal::FALSE {
            return Ok(());
        }
        let Some((&parent, others)) = parents.split_first() else { return self.pick(variable, cells, case, states) };
        let values =
            self.several.get(&parent).cloned().unwrap_or_else(|| vec![!self.diagrams[parent], self.diagrams[parent]]);
        let width = cells.len() / values.len();
        for (&value, start) in values.iter().zip(cells.step_by(width)) {
            let narrower = self.store.and(case, value)?;
            self.add_rows(variable, others, start..start + width, narrower, states)?;
        }
        Ok(())
    }

    /// Shares a case among some states, by halves.
    fn pick(
        &mut self,
        variable: usize,
        cells: Range<usize>,
        case: Signal,
        states: &mut [Signal],
    ) -> Result<(), Refusal> {
        if let [only] = states {
            *only = self.store.or(*only, case)?;
            return Ok(());
        }
        let split = Split::of(variable, cells);
        let [front, back] = split.halves.clone();
        let takes_front = match split.odds(self.circuit) {
            [_, Wide::ZERO] => Signal::TRUE,
            [Wide::ZERO, _] => Signal::FALSE,
            odds => {
                self.splits.push(split);
                self.store.variable(odds, self.order == Order::NewestFirst)
            }
        };
        let (front_states, back_states) = states.split_at_mut(front.len());
        for (side, cells, states) in [(takes_front, front, front_states), (!takes_front, back, back_states)] {
            let narrower = self.store.and(case, side)?;
            if narrower != Signal::FALSE {
                self.pick(variable, cells, narrower, states)?;
            }
        }
        Ok(())
    }
}
