//! The plan of a sweep: at which variable each gate is worked out, and which bit holds it for as long as it is needed.
//!
//! A gate starts when two of its inputs are known, and takes in each later one as it comes. So a wide gate costs one
//! bit, and so does a node that very many gates wait with.

use std::ops::Range;

use super::{Node, Part, Signal};
use crate::plugins::bayes::inference::NetBuilder;

/// That a bit of the state is set, or that it is clear.
#[derive(Clone, Copy, Default)]
pub(super) struct Test {
    pub bit: u32,
    pub is_set: bool,
}

/// What a variable's step does, in this order.
#[derive(Clone, Copy)]
pub(super) enum Action {
    /// Unless this holds, no gate cares which state the variable takes.
    Guard(Test),
    /// The number of its table's row is multiplied by `base`, and gains `worth` where the test holds.
    Digit {
        base: u32,
        worth: u32,
        test: Test,
    },
    /// In this state of the variable, the bit is set.
    Mark {
        state: u32,
        bit: u32,
    },
    /// The bit is set where the variable's state has this binary digit.
    Record {
        digit: u32,
        bit: u32,
    },
    /// A gate is false, and so has its bit set, where one of its inputs fails the test.
    Feed {
        input: Test,
        gate: u32,
    },
    Observe(Test),
    /// The wanted signal at this position is known.
    Report {
        position: u32,
        test: Test,
    },
    Free(u32),
}

impl Action {
    fn phase(&self) -> usize {
        match self {
            Self::Guard(_) => 0,
            Self::Digit { .. } => 1,
            Self::Mark { .. } => 2,
            Self::Record { .. } => 3,
            Self::Feed { .. } => 4,
            Self::Observe(_) => 5,
            Self::Report { .. } => 6,
            Self::Free(_) => 7,
        }
    }
}

const PHASES: usize = 8;

pub(super) struct Plan {
    /// How many bits a state has.
    pub bits: usize,
    actions: Vec<Action>,
    /// Where each step's actions start, and then where the last one's end.
    starts: Vec<u32>,
    /// The steps during which each node has a bit.
    lives: Vec<Range<u32>>,
}

/// When each node is worked out.
struct Timing {
    /// The step at whose end each node is known.
    known: Vec<u32>,
    lives: Vec<Range<u32>>,
    /// For each step, a signal that all gates over its variable need.
    guards: Vec<Option<Signal>>,
}

impl Plan {
    /// There is none for a circuit with a cycle.
    pub fn of(part: &Part) -> Option<Self> {
        if !part.circuit.cycles.is_empty() {
            return None;
        }
        let timing = Timing::of(part);
        let mut actions = Vec::with_capacity(2 * part.circuit.size());
        let (bits, count) = assign_bits(part, &timing, &mut actions);
        add_actions(part, &timing, &bits, &mut actions);
        let steps = part.circuit.variables.len();
        // A counting sort keeps the gates of a step in their order.
        let mut places = vec![0_u32; steps * PHASES + 1];
        let slot = |(step, action): &(u32, Action)| *step as usize * PHASES + action.phase();
        for action in &actions {
            places[slot(action) + 1] += 1;
        }
        for at in 1..places.len() {
            places[at] += places[at - 1];
        }
        let starts = places.iter().step_by(PHASES).copied().collect();
        let mut sorted = vec![Action::Free(0); actions.len()];
        for action in &actions {
            sorted[places[slot(action)] as usize] = action.1;
            places[slot(action)] += 1;
        }
        Some(Self { bits: count, actions: sorted, starts, lives: timing.lives })
    }

    pub fn actions(&self, step: usize) -> &[Action] {
        &self.actions[self.starts[step] as usize..self.starts[step + 1] as usize]
    }

    /// The share of all actions that are done after a step.
    pub fn progress(&self, step: usize) -> f64 {
        f64::from(self.starts[step + 1]) / self.actions.len().max(1) as f64
    }

    /// The nodes that are held between two steps, where those are most.
    pub fn widest_nodes(&self) -> Vec<usize> {
        let mut changes = vec![0_i64; self.starts.len()];
        for life in self.lives.iter().filter(|life| !life.is_empty()) {
            changes[life.start as usize] += 1;
            changes[life.end as usize - 1] -= 1;
        }
        let widths = changes.iter().scan(0, |width, change| {
            *width += change;
            Some(*width)
        });
        let widest = widths
            .zip(0_u32..)
            .max_by_key(|&(width, step)| (width, std::cmp::Reverse(step)))
            .map_or(0, |(_, step)| step);
        (0..self.lives.len())
            .filter(|&node| self.lives[node].contains(&widest) && self.lives[node].contains(&(widest + 1)))
            .collect()
    }
}

impl Timing {
    fn of(part: &Part) -> Self {
        let circuit = &part.circuit;
        let mut known = vec![0; circuit.nodes.len()];
        let mut lives = vec![0..0; circuit.nodes.len()];
        for (node, kind) in circuit.nodes.iter().enumerate() {
            let keep =
                |lives: &mut [Range<u32>], held: usize, step: u32| lives[held].end = lives[held].end.max(step + 1);
            match *kind {
                Node::Variable(step) => {
                    known[node] = step;
                    lives[node] = step..step;
                    for &parent in &circuit.variables[step as usize].parents {
                        keep(&mut lives, parent, step);
                    }
                }
                Node::Is { variable, .. } => {
                    known[node] = known[variable as usize];
                    lives[node] = known[node]..known[node] + 1;
                }
                Node::All { .. } => {
                    let mut earliest = [u32::MAX; 2];
                    for step in circuit.inputs(node).iter().map(|input| known[input.node()]) {
                        earliest = [earliest[0].min(step), earliest[1].min(earliest[0].max(step))];
                    }
                    for input in circuit.inputs(node) {
                        keep(&mut lives, input.node(), earliest[1]);
                        known[node] = known[node].max(known[input.node()]);
                    }
                    lives[node] = earliest[1]..known[node] + 1;
                }
                Node::True | Node::Cycle(_) | Node::Output { .. } => {}
            }
        }
        Self { guards: guards(part, &known), known, lives }
    }
}

/// For each variable, the signal that each gate over it has as its one other input, if that is known before it.
fn guards(part: &Part, known: &[u32]) -> Vec<Option<Signal>> {
    let circuit = &part.circuit;
    // `TRUE` stands for no guard.
    let mut guards: Vec<Option<Signal>> = vec![None; circuit.variables.len()];
    let mut note = |used: usize, guard: Signal| {
        if matches!(circuit.nodes[used], Node::Is { .. } | Node::Variable(_)) {
            let own = &mut guards[known[used] as usize];
            *own = Some(if own.is_none_or(|own| own == guard) { guard } else { Signal::TRUE });
        }
    };
    for (node, kind) in circuit.nodes.iter().enumerate() {
        match (kind, circuit.inputs(node)) {
            (Node::Is { .. }, _) => {}
            (_, &[one, other]) if known[one.node()] != known[other.node()] => {
                let [earlier, later] =
                    if known[one.node()] < known[other.node()] { [one, other] } else { [other, one] };
                note(earlier.node(), Signal::TRUE);
                note(later.node(), earlier);
            }
            _ => circuit.for_each_below(node, |below| note(below, Signal::TRUE)),
        }
    }
    for signal in part.observed.iter().chain(&part.wanted) {
        note(signal.node(), Signal::TRUE);
    }
    guards.into_iter().map(|guard| guard.filter(|&guard| guard != Signal::TRUE)).collect()
}

/// The bits of each node. A variable that is a parent has one for each binary digit of its state.
struct Bits {
    starts: Vec<u32>,
    end_to_end: Vec<u32>,
}

impl Bits {
    fn of(&self, node: usize) -> &[u32] {
        &self.end_to_end[self.starts[node] as usize..self.starts[node + 1] as usize]
    }
}

/// Gives the nodes their bits, and says how many are in use at most.
fn assign_bits(part: &Part, timing: &Timing, actions: &mut Vec<(u32, Action)>) -> (Bits, usize) {
    let circuit = &part.circuit;
    let width = |node: usize| match circuit.states(node) {
        _ if timing.lives[node].is_empty() => 0,
        states => states.next_power_of_two().trailing_zeros(),
    };
    let mut starts = vec![0; circuit.nodes.len() + 1];
    for node in 0..circuit.nodes.len() {
        starts[node + 1] = starts[node] + width(node);
    }
    let mut bits = Bits { end_to_end: vec![0; starts[circuit.nodes.len()] as usize], starts };
    // The nodes that start at each step, and those that have ended before it, as linked lists.
    let mut heads = vec![[0_u32; 2]; circuit.variables.len() + 1];
    let mut links = vec![[0_u32; 2]; circuit.nodes.len()];
    for (node, life) in timing.lives.iter().enumerate().filter(|(_, life)| !life.is_empty()) {
        for (side, step) in [life.start, life.end].into_iter().enumerate() {
            links[node][side] = std::mem::replace(&mut heads[step as usize][side], node as u32);
        }
    }
    let list = |step: usize, side: usize| {
        std::iter::successors(Some(heads[step][side]), |&node| Some(links[node as usize][side]))
            .take_while(|&node| node != 0)
            .collect::<smallvec::SmallVec<[u32; 16]>>()
    };
    let mut free = Vec::new();
    let mut count = 0;
    for step in 0..circuit.variables.len() {
        for node in list(step, 0) {
            for at in bits.starts[node as usize]..bits.starts[node as usize + 1] {
                bits.end_to_end[at as usize] = free.pop().unwrap_or_else(|| {
                    count += 1;
                    count - 1
                });
            }
        }
        for node in list(step + 1, 1) {
            free.extend(bits.of(node as usize));
            actions.extend(bits.of(node as usize).iter().map(|&bit| (step as u32, Action::Free(bit))));
        }
    }
    (bits, count as usize)
}

fn add_actions(part: &Part, timing: &Timing, bits: &Bits, actions: &mut Vec<(u32, Action)>) {
    let circuit = &part.circuit;
    let test = |signal: Signal| {
        let is_gate = matches!(circuit.nodes[signal.node()], Node::All { .. });
        Test { bit: bits.of(signal.node())[0], is_set: signal.is_negated() == is_gate }
    };
    for (node, kind) in circuit.nodes.iter().enumerate() {
        match *kind {
            Node::Variable(step) => {
                actions.extend(timing.guards[step as usize].map(|guard| (step, Action::Guard(test(guard)))));
                for &parent in &circuit.variables[step as usize].parents {
                    for (digit, &bit) in bits.of(parent).iter().enumerate() {
                        let test = if circuit.variable(parent).is_some() {
                            Test { bit, is_set: true }
                        } else {
                            test(Signal::of(parent))
                        };
                        let base = if digit == 0 { circuit.states(parent) as u32 } else { 1 };
                        actions.push((step, Action::Digit { base, worth: 1 << digit, test }));
                    }
                }
                actions.extend((0..).zip(bits.of(node)).map(|(digit, &bit)| (step, Action::Record { digit, bit })));
            }
            Node::Is { state, .. } => actions.push((timing.known[node], Action::Mark { state, bit: bits.of(node)[0] })),
            Node::All { .. } => {
                for &input in circuit.inputs(node) {
                    let step = timing.known[input.node()].max(timing.lives[node].start);
                    actions.push((step, Action::Feed { input: test(input), gate: bits.of(node)[0] }));
                }
            }
            Node::True | Node::Cycle(_) | Node::Output { .. } => {}
        }
    }
    for &signal in &part.observed {
        actions.push((timing.known[signal.node()], Action::Observe(test(signal))));
    }
    for (position, &signal) in (0..).zip(&part.wanted) {
        actions.push((timing.known[signal.node()], Action::Report { position, test: test(signal) }));
    }
}
