//! Running a circuit forwards on 64 samples at once, each in one bit of a word.

use std::convert::Infallible;

use fastrand::Rng;

use super::proposal::Proposal;
use crate::plugins::bayes::circuit::{Algebra, Node, Signal, Variable};
use crate::plugins::bayes::inference::NetBuilder;

pub const LANES: usize = 64;

/// A number for each sample.
type Lanes = [u32; LANES];

struct Bitwise;

impl Algebra<u64> for Bitwise {
    type Error = Infallible;

    fn and(&mut self, one: u64, other: u64) -> Result<u64, Infallible> {
        Ok(one & other)
    }
}

pub struct Simulation<'s> {
    proposal: &'s Proposal<'s>,
    rng: Rng,
    /// Where each node is true. A variable with two states is true in the second, and a wider one has its place in `wide`.
    words: Vec<u64>,
    wide: Vec<Lanes>,
    pub log_weights: [f64; LANES],
}

impl<'s> Simulation<'s> {
    pub fn new(proposal: &'s Proposal<'s>, seed: u64) -> Self {
        // Seeds that are near each other must not give streams that are alike.
        let rng = Rng::with_seed(seed).fork();
        Self { proposal, rng, words: Vec::new(), wide: Vec::new(), log_weights: [0.0; LANES] }
    }

    /// In which of the latest samples a signal is true.
    pub fn word(&self, signal: Signal) -> u64 {
        if signal.is_negated() { !self.words[signal.node()] } else { self.words[signal.node()] }
    }

    /// Draws new samples, and returns those that have the evidence.
    pub fn run(&mut self) -> u64 {
        let circuit = &self.proposal.part.circuit;
        self.words.clear();
        self.wide.clear();
        self.log_weights.fill(0.0);
        // The outputs of a cycle come right after it.
        let mut bounds = Vec::new();
        for (node, &kind) in circuit.nodes.iter().enumerate() {
            let word = match kind {
                Node::True => u64::MAX,
                Node::Variable(number) => self.draw(number as usize),
                Node::Is { variable, state } if circuit.states(variable as usize) == 2 => {
                    self.word(Signal::of(variable as usize).negated_if(state == 0))
                }
                Node::Is { variable, state } => word_of(&self.wide[self.words[variable as usize] as usize], state),
                Node::All { .. } => circuit.inputs(node).iter().fold(u64::MAX, |all, &input| all & self.word(input)),
                Node::Cycle(number) => {
                    let cycle = &circuit.cycles[number as usize];
                    let guards: Vec<_> =
                        cycle.rules.iter().map(|rule| rule.guard.map(|guard| self.word(guard))).collect();
                    let Ok(solved) = cycle.solve(&guards, &mut Bitwise);
                    bounds = solved;
                    0
                }
                Node::Output { bound, .. } => bounds[bound as usize / 2][bound as usize % 2],
            };
            self.words.push(word);
        }
        self.proposal.observed.iter().fold(u64::MAX, |all, &signal| all & self.word(signal))
    }

    /// Gives a variable its states, and returns its word.
    fn draw(&mut self, number: usize) -> u64 {
        let variable = &self.proposal.part.circuit.variables[number];
        let thresholds = &self.proposal.thresholds[self.proposal.cells(number)];
        let log_weights = self.proposal.log_weights[number].as_deref();
        if let [threshold, _] = *thresholds
            && variable.states == 2
        {
            let word = !below(threshold, &mut self.rng);
            if let Some(log_weights) = log_weights {
                for (lane, sum) in self.log_weights.iter_mut().enumerate() {
                    *sum += log_weights[(word >> lane & 1) as usize];
                }
            }
            return word;
        }
        let rows = self.rows(variable);
        let mut states = [0; LANES];
        for (lane, state) in states.iter_mut().enumerate() {
            let first = rows[lane] as usize * variable.states;
            let random = self.rng.u64(..);
            let drawn =
                thresholds[first..first + variable.states - 1].partition_point(|&threshold| threshold <= random);
            *state = drawn as u32;
            if let Some(log_weights) = log_weights {
                self.log_weights[lane] += log_weights[first + drawn];
            }
        }
        if variable.states == 2 {
            return word_of(&states, 1);
        }
        self.wide.push(states);
        self.wide.len() as u64 - 1
    }

    /// The row of a variable's table in each sample.
    fn rows(&self, variable: &Variable) -> Lanes {
        let mut rows = [0; LANES];
        for &parent in &variable.parents {
            self.append_state(parent, &mut rows);
        }
        rows
    }

    /// The cell of its table that the variable at a node has in each sample.
    pub fn cells(&self, node: usize, variable: &Variable) -> Lanes {
        let mut cells = self.rows(variable);
        self.append_state(node, &mut cells);
        cells
    }

    /// Gives each sample's number the node's state as one more digit.
    fn append_state(&self, node: usize, numbers: &mut Lanes) {
        let word = self.words[node];
        match self.proposal.part.circuit.states(node) {
            2 => {
                for (lane, number) in numbers.iter_mut().enumerate() {
                    *number = 2 * *number + (word >> lane & 1) as u32;
                }
            }
            states => {
                for (number, state) in numbers.iter_mut().zip(&self.wide[word as usize]) {
                    *number = states as u32 * *number + state;
                }
            }
        }
    }
}

fn word_of(states: &Lanes, state: u32) -> u64 {
    states.iter().enumerate().fold(0, |word, (lane, &own)| word | u64::from(own == state) << lane)
}

/// Which of 64 random numbers are below a threshold. Their digits are drawn only until all differ from its.
fn below(threshold: u64, rng: &mut Rng) -> u64 {
    let (mut below, mut tied) = (0, u64::MAX);
    for digit in (0..u64::BITS).rev() {
        let differs = tied & rng.u64(..);
        if threshold >> digit & 1 == 1 {
            below |= differs;
        }
        tied ^= differs;
        if tied == 0 {
            break;
        }
    }
    below
}
