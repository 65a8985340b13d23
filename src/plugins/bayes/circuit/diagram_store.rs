//! Reduced ordered binary decision diagrams that share their nodes, with negation as a mark on an edge.
//!
//! An operation must be able to stop halfway, at a budget, a deadline or the memory limit, and a question may make a
//! store for each of thousands of parts. So this is no crate's.

use hashbrown::HashTable;

use super::signal::{Algebra, Signal};
use crate::plugins::bayes::inference::{Odds, Refusal, Wide, greater, reserve};
use crate::plugins::interrupt::Interrupt;

/// The limits are checked after this many steps.
const CHECKED_STEPS: usize = 1 << 14;
/// What a node takes, with its share of the tables, while they double.
const NODE_BYTES: usize = 32;
const MOST_REMEMBERED: usize = 1 << 22;
/// The stack is looked at after this many levels.
const STACK_LEVELS: usize = 128;

/// A diagram is the [`Signal`] of its top node. The branch for true is never negated.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Branch {
    /// A lower level is nearer the top.
    level: i32,
    pub if_true: Signal,
    pub if_false: Signal,
}

pub(super) struct Store<'s, 'i> {
    nodes: Vec<Branch>,
    numbers: HashTable<u32>,
    /// Some of the latest conjunctions, each with its two operands.
    remembered: Vec<[Signal; 3]>,
    /// The odds of each variable, by the size of its level.
    odds: Vec<Odds>,
    steps: usize,
    most_steps: usize,
    interrupt: &'s Interrupt<'i>,
}

#[inline]
fn mix(one: u32, other: u32, third: u32) -> u64 {
    let mixed =
        (u64::from(one) << 32 | u64::from(other)).wrapping_add(u64::from(third).wrapping_mul(0x2545_F491_4F6C_DD1D));
    let mixed = mixed.wrapping_mul(0x9E37_79B9_7F4A_7C15);
    (mixed ^ mixed >> 32).wrapping_mul(0xBF58_476D_1CE4_E5B9).rotate_left(26)
}

impl Branch {
    /// The number of the variable that it asks about.
    #[inline]
    pub fn variable(&self) -> usize {
        self.level.unsigned_abs() as usize
    }

    #[inline]
    fn hash(&self) -> u64 {
        mix(self.if_true.to_bits(), self.if_false.to_bits(), self.level as u32)
    }
}

impl<'s, 'i> Store<'s, 'i> {
    pub fn new(most_steps: usize, interrupt: &'s Interrupt<'i>) -> Self {
        let constant = Branch { level: i32::MAX, if_true: Signal::TRUE, if_false: Signal::TRUE };
        let remembered = vec![[Signal::TRUE; 3]; 1 << 8];
        Self {
            nodes: vec![constant],
            numbers: HashTable::new(),
            remembered,
            odds: Vec::new(),
            steps: 0,
            most_steps,
            interrupt,
        }
    }

    /// A new variable, which is asked about before all others or after them.
    pub fn variable(&mut self, odds: Odds, is_first: bool) -> Signal {
        let level = self.odds.len() as i32;
        self.odds.push(odds);
        self.branch(if is_first { -level } else { level }, Signal::TRUE, Signal::FALSE)
    }

    #[inline]
    fn branch(&mut self, level: i32, if_true: Signal, if_false: Signal) -> Signal {
        if if_true == if_false {
            return if_true;
        }
        let negate = if_true.is_negated();
        let branch = Branch { level, if_true: if_true.negated_if(negate), if_false: if_false.negated_if(negate) };
        let Self { nodes, numbers, .. } = self;
        let entry = numbers.entry(
            branch.hash(),
            |&number| nodes[number as usize] == branch,
            |&number| nodes[number as usize].hash(),
        );
        let number = *entry.or_insert(nodes.len() as u32).get() as usize;
        if number == nodes.len() {
            nodes.push(branch);
        }
        Signal::of(number).negated_if(negate)
    }

    fn conjoin(&mut self, one: Signal, other: Signal, depth: usize) -> Result<Signal, Refusal> {
        let (one, other) = (one.min(other), one.max(other));
        if one == Signal::TRUE || one == other {
            return Ok(other);
        }
        if one == Signal::FALSE || one == !other {
            return Ok(Signal::FALSE);
        }
        let hash = mix(one.to_bits(), other.to_bits(), 0) as usize;
        if let [first, second, result] = self.remembered[hash & (self.remembered.len() - 1)]
            && [first, second] == [one, other]
        {
            return Ok(result);
        }
        self.step()?;
        let level = self.nodes[one.node()].level.min(self.nodes[other.node()].level);
        let [one_below, other_below] = [one, other].map(|signal| match self.nodes[signal.node()] {
            branch if branch.level == level => {
                [branch.if_true, branch.if_false].map(|below| below.negated_if(signal.is_negated()))
            }
            _ => [signal; 2],
        });
        let mut descend = || -> Result<[Signal; 2], Refusal> {
            Ok([
                self.conjoin(one_below[0], other_below[0], depth + 1)?,
                self.conjoin(one_below[1], other_below[1], depth + 1)?,
            ])
        };
        let [if_true, if_false] = if depth.is_multiple_of(STACK_LEVELS) {
            stacker::maybe_grow(256 << 10, 4 << 20, descend)?
        } else {
            descend()?
        };
        let result = self.branch(level, if_true, if_false);
        let place = hash & (self.remembered.len() - 1);
        self.remembered[place] = [one, other, result];
        Ok(result)
    }

    #[inline]
    fn step(&mut self) -> Result<(), Refusal> {
        self.steps += 1;
        if self.steps > 2 * self.remembered.len() && self.remembered.len() < MOST_REMEMBERED {
            // Each entry is then in both of the places that its hash can lead to.
            self.remembered.extend_from_within(..);
        }
        if self.steps.is_multiple_of(CHECKED_STEPS) { self.check() } else { Ok(()) }
    }

    #[cold]
    fn check(&self) -> Result<(), Refusal> {
        self.interrupt.check()?;
        if self.steps > self.most_steps {
            return Err(Refusal::Costly(self.steps as f64));
        }
        reserve::<u8>(self.nodes.len() * NODE_BYTES, self.interrupt)
    }

    /// How far from the top a diagram's first question lies.
    pub fn level(&self, diagram: Signal) -> i32 {
        self.nodes[diagram.node()].level
    }

    /// The number and the odds of the variable that a diagram says nothing but the value of, if there is one.
    pub fn as_variable(&self, diagram: Signal) -> Option<(usize, Odds)> {
        let branch = self.nodes[diagram.node()];
        let number = branch.variable();
        ([branch.if_true, branch.if_false] == [Signal::TRUE, Signal::FALSE]).then(|| (number, self.odds[number]))
    }

    pub fn variable_count(&self) -> usize {
        self.odds.len()
    }

    /// Gives each new node its odds where some variables take their best values on each path, and count as if their
    /// likelier value were certain.
    pub fn extend_best_odds(&self, found: &mut Vec<Odds>, is_chosen: &[bool]) -> Result<(), Refusal> {
        if found.capacity() < self.nodes.len() {
            reserve::<Odds>(2 * self.nodes.len(), self.interrupt)?;
        }
        if found.is_empty() {
            found.push([Wide::ONE, Wide::ZERO]);
        }
        for branch in &self.nodes[found.len()..] {
            let [high, low] = [branch.if_true, branch.if_false].map(|below| below.oriented(found[below.node()]));
            let number = branch.variable();
            let [chance, rest] = self.odds[number];
            found.push([0, 1].map(|side| match is_chosen[number] {
                true => greater(chance * high[side], rest * low[side]) / greater(chance, rest),
                false => chance * high[side] + rest * low[side],
            }));
        }
        Ok(())
    }

    /// The odds of each of these diagrams.
    pub fn odds(&self, diagrams: &[Signal]) -> Result<Vec<Odds>, Refusal> {
        let mut tops = diagrams.to_vec();
        let found = odds_of_branches(&self.extract(&mut tops)?, &self.odds);
        Ok(tops.into_iter().map(|top| top.oriented(found[top.node()])).collect())
    }

    /// Just the nodes of these diagrams, which get their numbers there. The constant is first, and each comes after
    /// those below it.
    pub fn extract(&self, diagrams: &mut [Signal]) -> Result<Vec<Branch>, Refusal> {
        let mut places = vec![0_u32; self.nodes.len()];
        for diagram in diagrams.iter() {
            places[diagram.node()] = 1;
        }
        let mut count = 1;
        for (node, branch) in self.nodes.iter().enumerate().skip(1).rev() {
            if places[node] > 0 {
                count += 1;
                places[branch.if_true.node()] = 1;
                places[branch.if_false.node()] = 1;
            }
        }
        if count > CHECKED_STEPS {
            reserve::<(Branch, Odds)>(count, self.interrupt)?;
        }
        let moved =
            |signal: Signal, places: &[u32]| Signal::of(places[signal.node()] as usize).negated_if(signal.is_negated());
        let mut branches = Vec::with_capacity(count);
        branches.push(self.nodes[0]);
        places[0] = 0;
        for (node, &Branch { level, if_true, if_false }) in self.nodes.iter().enumerate().skip(1) {
            if places[node] > 0 {
                places[node] = branches.len() as u32;
                branches.push(Branch { level, if_true: moved(if_true, &places), if_false: moved(if_false, &places) });
            }
        }
        for diagram in diagrams {
            *diagram = moved(*diagram, &places);
        }
        Ok(branches)
    }
}

/// The odds of each [extracted](Store::extract) node, given those of the variables.
pub(super) fn odds_of_branches(branches: &[Branch], variables: &[Odds]) -> Vec<Odds> {
    let mut found = Vec::with_capacity(branches.len());
    found.push([Wide::ONE, Wide::ZERO]);
    for branch in &branches[1..] {
        let [high, low] = [branch.if_true, branch.if_false].map(|below| below.oriented(found[below.node()]));
        let [chance, rest] = variables[branch.variable()];
        found.push([0, 1].map(|side| chance * high[side] + rest * low[side]));
    }
    found
}

impl Algebra for Store<'_, '_> {
    type Error = Refusal;

    fn and(&mut self, one: Signal, other: Signal) -> Result<Signal, Refusal> {
        // Work that only meets constants and remembered results must use up the budget too.
        self.step()?;
        self.conjoin(one, other, 0)
    }
}
