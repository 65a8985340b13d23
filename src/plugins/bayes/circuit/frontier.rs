//! The frontier sweep: a decision diagram that is built from the top, a variable at a time.
//!
//! A state has the values of the gates that later ones still need. Worlds that agree on those share it, so the work
//! follows the combinations that occur, and not all that the gates could have. A second pass, backwards, gives every
//! wanted probability at once.

use hashbrown::HashTable;

use super::Part;
use super::frontier_plan::{Action, Plan, Test};
use crate::plugins::bayes::inference::{Found, Odds, Refusal, Wide, normalize, reserve};
use crate::plugins::interrupt::Interrupt;

/// Looking up a state costs about as much as this many actions.
const LOOKUP_STEPS: usize = 16;
/// The limits are checked after this many steps.
const CHECKED_STEPS: usize = 1 << 19;
/// In place of a cell, where the variable's state makes no difference.
const ANY_STATE: u32 = u32::MAX;

#[derive(Clone, Copy)]
pub(super) struct Allowance {
    /// At one cut.
    pub states: usize,
    pub steps: usize,
    /// More steps, which it earns as it goes, so that a hopeless sweep of a large circuit ends early.
    pub extra_steps: usize,
}

/// The states at one cut.
#[derive(Default)]
struct Layer {
    /// Their bits, end to end.
    keys: Vec<u64>,
    weights: Vec<Wide>,
}

#[derive(Clone, Copy)]
struct Edge {
    from: u32,
    to: u32,
    /// In the variable's table.
    cell: u32,
}

/// What the pass backwards needs, for each step from the first one that reports.
#[derive(Default)]
struct Trail {
    /// Where each step's weights, edges and reports start.
    starts: Vec<[usize; 3]>,
    weights: Vec<Wide>,
    edges: Vec<Edge>,
    /// For each edge, the truth of each signal that its step reports.
    reports: Vec<bool>,
}

struct Sweep<'s, 'i> {
    words: usize,
    allowance: Allowance,
    spent: usize,
    /// The share of the plan's actions that the sweep has reached.
    progress: f64,
    checked: usize,
    interrupt: &'s Interrupt<'i>,
    next: Layer,
    numbers: HashTable<u32>,
    trail: Trail,
}

/// The odds of the wanted signals and the weight of the evidence, unless that is impossible.
pub(super) fn sweep(
    part: &Part,
    plan: &Plan,
    allowance: Allowance,
    interrupt: &Interrupt<'_>,
) -> Result<Option<Found>, Refusal> {
    let words = plan.bits.div_ceil(64).max(1);
    let mut sweep = Sweep {
        words,
        allowance,
        spent: 0,
        progress: 0.0,
        checked: 0,
        interrupt,
        next: Layer::default(),
        numbers: HashTable::new(),
        trail: Trail::default(),
    };
    let mut layer = Layer { keys: vec![0; words], weights: vec![Wide::ONE] };
    for (step, variable) in part.circuit.variables.iter().enumerate() {
        sweep.progress = plan.progress(step);
        sweep.advance(&layer, &variable.table, variable.states, plan.actions(step))?;
        std::mem::swap(&mut layer, &mut sweep.next);
        if layer.weights.is_empty() {
            return Ok(None);
        }
    }
    Ok(Some(Found { odds: sweep.trail.odds(part, plan), weight: layer.weights[0] }))
}

#[inline]
fn holds(key: &[u64], test: Test) -> bool {
    (key[test.bit as usize / 64] >> (test.bit % 64) & 1 == 1) == test.is_set
}

#[inline]
fn set_if(key: &mut [u64], bit: u32, condition: bool) {
    key[bit as usize / 64] |= u64::from(condition) << (bit % 64);
}

#[inline]
fn hash(key: &[u64]) -> u64 {
    let mixed =
        key.iter().fold(0, |hash: u64, &word| (hash.rotate_left(29) ^ word).wrapping_mul(0x9E37_79B9_7F4A_7C15));
    (mixed ^ mixed >> 32).wrapping_mul(0xBF58_476D_1CE4_E5B9).rotate_left(26)
}

impl Sweep<'_, '_> {
    /// Fills the next layer with the states that follow from this one's by a variable.
    fn advance(&mut self, layer: &Layer, table: &[Wide], states: usize, actions: &[Action]) -> Result<(), Refusal> {
        self.next.keys.clear();
        self.next.weights.clear();
        self.numbers.clear();
        if self.numbers.capacity() > 8 * layer.weights.len() + 64 {
            self.numbers = HashTable::with_capacity(layer.weights.len());
        }
        let is_traced =
            !self.trail.starts.is_empty() || actions.iter().any(|action| matches!(action, Action::Report { .. }));
        if is_traced {
            let Trail { starts, weights, edges, reports } = &mut self.trail;
            starts.push([weights.len(), edges.len(), reports.len()]);
            weights.extend(&layer.weights);
        }
        let before =
            actions.iter().take_while(|action| matches!(action, Action::Guard(_) | Action::Digit { .. })).count();
        let (before, after) = actions.split_at(before);
        let mut key = smallvec::SmallVec::<[u64; 4]>::from_elem(0, self.words);
        for (from, (old, &weight)) in layer.keys.chunks_exact(self.words).zip(&layer.weights).enumerate() {
            let row = row_of(old, before);
            for state in 0..if row.is_some() { states } else { 1 } {
                let cell = row.map(|row| row * states + state);
                if cell.is_some_and(|cell| table[cell] == Wide::ZERO) {
                    continue;
                }
                self.spent += LOOKUP_STEPS + self.words + after.len();
                key.copy_from_slice(old);
                if !act(&mut key, state as u32, after, &mut self.trail.reports) {
                    continue;
                }
                let to = self.add(&key, cell.map_or(weight, |cell| weight * table[cell]));
                if is_traced {
                    self.trail.edges.push(Edge {
                        from: from as u32,
                        to,
                        cell: cell.map_or(ANY_STATE, |cell| cell as u32),
                    });
                }
            }
            if self.spent > self.checked + CHECKED_STEPS || self.next.weights.len() > self.allowance.states {
                self.check()?;
            }
        }
        Ok(())
    }

    /// Adds weight to a state of the next layer, and returns its number.
    #[inline]
    fn add(&mut self, key: &[u64], weight: Wide) -> u32 {
        let Layer { keys, weights } = &mut self.next;
        let of = |keys: &[u64], number: u32| -> bool {
            keys[number as usize * key.len()..].iter().zip(key).all(|(own, word)| own == word)
        };
        let own = hash(key);
        if let Some(&number) = self.numbers.find(own, |&number| of(keys, number)) {
            weights[number as usize] = weights[number as usize] + weight;
            return number;
        }
        let number = weights.len() as u32;
        keys.extend_from_slice(key);
        weights.push(weight);
        self.numbers.insert_unique(own, number, |&number| hash(&keys[number as usize * key.len()..][..key.len()]));
        number
    }

    fn check(&mut self) -> Result<(), Refusal> {
        self.checked = self.spent;
        self.interrupt.check()?;
        let Allowance { states, steps, extra_steps } = self.allowance;
        if self.spent > steps + (extra_steps as f64 * self.progress) as usize || self.next.weights.len() > states {
            return Err(Refusal::Costly(self.spent as f64));
        }
        // Any of the lists may double next.
        let Trail { weights, edges, reports, .. } = &self.trail;
        let held = size_of_val(&weights[..]) + size_of_val(&edges[..]) + reports.len();
        reserve::<u8>(
            held + 3 * (size_of_val(&self.next.keys[..]) + size_of_val(&self.next.weights[..])),
            self.interrupt,
        )
    }
}

/// The row of the variable's table in a state, unless the variable makes no difference there.
#[inline]
fn row_of(key: &[u64], actions: &[Action]) -> Option<usize> {
    let mut row = 0;
    for action in actions {
        match *action {
            Action::Guard(test) if !holds(key, test) => return None,
            Action::Digit { base, worth, test } => {
                row = row * base as usize + worth as usize * usize::from(holds(key, test))
            }
            _ => {}
        }
    }
    Some(row)
}

/// Changes a state by the variable's value. Returns whether that agrees with what is observed.
#[inline]
fn act(key: &mut [u64], value: u32, actions: &[Action], reports: &mut Vec<bool>) -> bool {
    for action in actions {
        match *action {
            Action::Feed { input, gate } => set_if(key, gate, !holds(key, input)),
            Action::Free(bit) => key[bit as usize / 64] &= !(1 << (bit % 64)),
            Action::Mark { state, bit } => set_if(key, bit, state == value),
            Action::Record { digit, bit } => set_if(key, bit, value >> digit & 1 == 1),
            Action::Observe(test) if !holds(key, test) => return false,
            Action::Report { test, .. } => reports.push(holds(key, test)),
            Action::Observe(_) | Action::Guard(_) | Action::Digit { .. } => {}
        }
    }
    true
}

impl Trail {
    fn odds(mut self, part: &Part, plan: &Plan) -> Vec<Odds> {
        let mut odds = vec![[Wide::ZERO; 2]; part.wanted.len()];
        // For each state at the cut, the weight of all that can follow it. Nothing is held at the last one.
        let mut later = vec![Wide::ONE];
        let mut earlier = Vec::new();
        let mut positions = Vec::new();
        for (step, variable) in part.circuit.variables.iter().enumerate().rev() {
            let Some([first_weight, first_edge, first_report]) = self.starts.pop() else { break };
            positions.clear();
            for action in plan.actions(step) {
                if let Action::Report { position, .. } = *action {
                    positions.push(position as usize);
                }
            }
            let weights = &self.weights[first_weight..];
            let mut reports = self.reports[first_report..].iter();
            earlier.clear();
            earlier.resize(weights.len(), Wide::ZERO);
            for &Edge { from, to, cell } in &self.edges[first_edge..] {
                let onward = if cell == ANY_STATE {
                    later[to as usize]
                } else {
                    later[to as usize] * variable.table[cell as usize]
                };
                earlier[from as usize] = earlier[from as usize] + onward;
                for (&position, &is_true) in positions.iter().zip(&mut reports) {
                    let sum = &mut odds[position][usize::from(!is_true)];
                    *sum = *sum + weights[from as usize] * onward;
                }
            }
            self.weights.truncate(first_weight);
            self.edges.truncate(first_edge);
            self.reports.truncate(first_report);
            std::mem::swap(&mut earlier, &mut later);
        }
        for pair in &mut odds {
            normalize(pair);
        }
        odds
    }
}
