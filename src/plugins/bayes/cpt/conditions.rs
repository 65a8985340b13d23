//! Following conditions as a variable's parents are asked about, one at a time and in a fixed order.
//!
//! What is left of a condition is a run of words: its number, its next test, and for each of its connectives
//! how many parts are true and how many false. So an answer costs only the tests that it concerns, and two paths
//! that leave the same to decide have the same words.

use smallvec::SmallVec;

use crate::plugins::bayes::formula::{Formula, Literal};

/// In place of both counts of a connective whose parts no longer matter.
const DECIDED: u32 = u32::MAX;
const HEADER: usize = 2;

/// The runs of some conditions, end to end.
pub type Runs = SmallVec<[u32; 8]>;

/// A connective. Those of one condition are numbered from 0, each before the ones inside it.
struct Gate {
    min: u32,
    max: u32,
    parts: u32,
    negated: bool,
    outer: u32,
    /// The number after that of the last one inside it.
    end: u32,
}

/// An event that is a part of a connective.
struct Test {
    rank: u32,
    gate: u32,
    literal: Literal,
}

#[derive(Default)]
pub struct Conditions {
    gates: Vec<Gate>,
    /// Those of one condition are in the order of asking.
    tests: Vec<Test>,
    /// Where each condition's gates start, and where its tests end.
    bounds: Vec<(usize, usize)>,
}

impl Conditions {
    /// Adds a condition, given each parent's place in the order of asking. Gives its value if that needs no
    /// answer, and otherwise appends its run.
    pub fn add(&mut self, formula: &Formula, ranks: &[usize], runs: &mut Runs) -> Option<bool> {
        let first = self.gates.len();
        let first_test = self.tests.len();
        let start = runs.len();
        if matches!(formula, Formula::Event(..)) {
            self.gates.push(Gate { min: 1, max: 1, parts: 1, negated: false, outer: 0, end: 1 });
        }
        self.flatten(formula, ranks, first, 0);
        self.tests[first_test..].sort_unstable_by_key(|test| test.rank);
        runs.extend([self.bounds.len() as u32, first_test as u32]);
        self.bounds.push((first, self.tests.len()));
        let gates = &self.gates[first..];
        runs.resize(runs.len() + 2 * gates.len(), 0);
        let value = (0..gates.len()).rev().find_map(|gate| propagate(gates, &mut runs[start + HEADER..], gate));
        self.finish(runs, start, value)
    }

    fn flatten(&mut self, formula: &Formula, ranks: &[usize], first: usize, outer: u32) {
        match *formula {
            Formula::Event(parent, literal) => {
                self.tests.push(Test { rank: ranks[parent] as u32, gate: outer, literal })
            }
            Formula::Count { min, max, negated, ref parts } => {
                let at = self.gates.len();
                self.gates.push(Gate {
                    min: min as u32,
                    max: max as u32,
                    parts: parts.len() as u32,
                    negated,
                    outer,
                    end: 0,
                });
                for part in parts.iter() {
                    self.flatten(part, ranks, first, (at - first) as u32);
                }
                self.gates[at].end = (self.gates.len() - first) as u32;
            }
        }
    }

    fn gates(&self, run: &[u32]) -> &[Gate] {
        let rest = &self.gates[self.bounds[run[0] as usize].0..];
        &rest[..rest[0].end as usize]
    }

    /// The tests about the parent of this rank.
    fn tests(&self, run: &[u32], rank: usize) -> impl Iterator<Item = &Test> {
        let left = &self.tests[run[1] as usize..self.bounds[run[0] as usize].1];
        left.iter().take_while(move |test| test.rank as usize == rank)
    }

    /// Each run apart. Its first word is the number of its condition.
    pub fn each<'r>(&self, mut runs: &'r [u32]) -> impl Iterator<Item = &'r [u32]> {
        std::iter::from_fn(
            move || if runs.is_empty() { None } else { runs.split_off(..HEADER + 2 * self.gates(runs).len()) },
        )
    }

    /// The rank of the next parent that a condition needs.
    pub fn next_rank(&self, run: &[u32]) -> usize {
        self.tests[run[1] as usize].rank as usize
    }

    /// The states of a parent that a condition names.
    pub fn named(&self, run: &[u32], rank: usize) -> impl Iterator<Item = u32> {
        self.tests(run, rank).map(|test| test.literal.state)
    }

    /// A state of a parent without which the condition is false.
    pub fn required(&self, run: &[u32], rank: usize) -> Option<u32> {
        let whole = &self.gates(run)[0];
        let test = self.tests(run, rank).next().filter(|test| test.gate == 0 && !test.literal.negated)?;
        (whole.min == whole.parts && !whole.negated).then_some(test.literal.state)
    }

    /// Gives a condition's value once a parent has this state, or else appends what is left of it.
    pub fn answer(&self, run: &[u32], rank: usize, state: u32, runs: &mut Runs) -> Option<bool> {
        let start = runs.len();
        runs.extend_from_slice(run);
        let value = self.tests(run, rank).find_map(|test| {
            runs[start + 1] += 1;
            let counts = &mut runs[start + HEADER..];
            let gate = test.gate as usize;
            if counts[2 * gate] != DECIDED {
                counts[2 * gate + usize::from(!test.literal.holds_in(state as usize))] += 1;
            }
            propagate(self.gates(run), counts, gate)
        });
        self.finish(runs, start, value)
    }

    /// Drops the last run if its condition has a value, and otherwise moves it on to a test that matters.
    fn finish(&self, runs: &mut Runs, start: usize, value: Option<bool>) -> Option<bool> {
        if value.is_some() {
            runs.truncate(start);
            return value;
        }
        let run = &mut runs[start..];
        while run[HEADER + 2 * self.tests[run[1] as usize].gate as usize] == DECIDED {
            run[1] += 1;
        }
        None
    }
}

/// Passes a connective's value outwards, if it now has one. Gives that of the whole condition.
fn propagate(gates: &[Gate], counts: &mut [u32], mut at: usize) -> Option<bool> {
    while counts[2 * at] != DECIDED {
        let gate = &gates[at];
        let least = counts[2 * at];
        let most = gate.parts - counts[2 * at + 1];
        let is_within = least >= gate.min && most <= gate.max;
        if !is_within && most >= gate.min && least <= gate.max {
            break;
        }
        let value = is_within != gate.negated;
        if at == 0 {
            return Some(value);
        }
        counts[2 * at..2 * gate.end as usize].fill(DECIDED);
        at = gate.outer as usize;
        counts[2 * at + usize::from(!value)] += 1;
    }
    None
}
