//! A part's evidence as one decision diagram, kept while its tables change. A pass up and a pass down then give the
//! posterior of every draw.

use super::decision_diagram::{Order, Split, compile_evidence};
use super::diagram_store::{Branch, odds_of_branches};
use super::{Node, Part, Signal};
use crate::plugins::bayes::inference::{Odds, Real, Refusal, Wide};
use crate::plugins::interrupt::{Interrupt, Interrupted};

/// With more nodes than this for each gate, the passes cost more than solving a part with no cycle anew.
const NODES_PER_GATE: usize = 32;
const STEPS_PER_GATE: usize = 256;
/// The steps that compiling may take in each try, where a cycle leaves no other method.
const CYCLE_STEPS: [usize; 3] = [1 << 15, 1 << 19, 1 << 23];

pub struct EvidenceDiagram {
    top: Signal,
    branches: Vec<Branch>,
    splits: Vec<Split>,
}

impl EvidenceDiagram {
    /// There is none if it would not pay. It serves for all tables that have their zeros where the part's now have them.
    pub fn of(part: &Part, interrupt: &Interrupt<'_>) -> Result<Option<Self>, Interrupted> {
        let has_cycle = !part.circuit.cycles.is_empty();
        let budgets = if has_cycle { &CYCLE_STEPS[..] } else { &[STEPS_PER_GATE * part.size()] };
        for &steps in budgets {
            let mut found = Vec::new();
            for order in [Order::NewestFirst, Order::OldestFirst] {
                match compile_evidence(part, order, steps, interrupt) {
                    Ok((top, branches, splits)) => found.push(Self { top, branches, splits }),
                    Err(Refusal::Interrupted) => return Err(Interrupted),
                    Err(_) => {}
                }
            }
            if let Some(least) = found.into_iter().min_by_key(|diagram| diagram.branches.len()) {
                return Ok((has_cycle || least.branches.len() <= NODES_PER_GATE * part.size()).then_some(least));
            }
        }
        Ok(None)
    }

    /// The probability of the evidence, and the posterior of each state of these variables in turn, unless the evidence
    /// is impossible. The variables have no parents.
    pub fn posteriors(&self, part: &Part, nodes: impl Iterator<Item = usize>) -> Option<(Wide, Vec<f64>)> {
        let circuit = &part.circuit;
        let priors: Vec<Odds> = self.splits.iter().map(|split| split.odds(circuit)).collect();
        let (weight, answers) = self.answers(&priors)?;
        let mut posteriors = Vec::new();
        for node in nodes {
            let Node::Variable(number) = circuit.nodes[node] else { continue };
            let table = &circuit.variables[number as usize].table;
            let first = posteriors.len();
            posteriors.extend(table.iter().map(|&share| f64::from_wide(share)));
            let own = &mut posteriors[first..];
            let start = self.splits.partition_point(|split| split.variable < number as usize);
            for at in (start..self.splits.len()).take_while(|&at| self.splits[at].variable == number as usize) {
                let halves = &self.splits[at].halves;
                // Where the diagram doesn't ask, the halves keep their prior odds. It may also ask where the state is in
                // neither, so this can be below 0.
                let whole: f64 = own[halves[0].start..halves[1].end].iter().sum();
                let unasked = whole - answers[at][0] - answers[at][1];
                for (side, half) in halves.iter().enumerate() {
                    let posterior = (answers[at][side] + unasked * f64::from_wide(priors[at][side])).max(0.0);
                    let total = table[half.clone()].iter().fold(Wide::ZERO, |sum, &share| sum + share);
                    for state in half.clone() {
                        own[state] = posterior * f64::from_wide(table[state] / total);
                    }
                }
            }
        }
        Some((weight, posteriors))
    }

    /// The probability of the evidence and, given that, of a path that asks each variable and gets each answer.
    fn answers(&self, priors: &[Odds]) -> Option<(Wide, Vec<[f64; 2]>)> {
        let below = odds_of_branches(&self.branches, priors);
        let weight = self.top.oriented(below[self.top.node()])[0];
        if weight == Wide::ZERO {
            return None;
        }
        // The weight of the paths down to each node that need it to be true, and of those that need it to be false.
        let mut above = vec![[Wide::ZERO; 2]; self.branches.len()];
        above[self.top.node()] = self.top.oriented([Wide::ONE / weight, Wide::ZERO]);
        let mut answers = vec![[Wide::ZERO; 2]; priors.len()];
        for (node, branch) in self.branches.iter().enumerate().skip(1).rev() {
            let variable = branch.variable();
            for (side, next) in [branch.if_true, branch.if_false].into_iter().enumerate() {
                let arriving = next.oriented(above[node].map(|paths| paths * priors[variable][side]));
                for (truth, paths) in arriving.into_iter().enumerate() {
                    above[next.node()][truth] = above[next.node()][truth] + paths;
                    answers[variable][side] = answers[variable][side] + paths * below[next.node()][truth];
                }
            }
        }
        Some((weight, answers.into_iter().map(|answers| answers.map(f64::from_wide)).collect()))
    }
}
