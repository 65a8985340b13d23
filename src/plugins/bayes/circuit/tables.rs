//! A circuit as a Bayesian network, for the junction tree.
//!
//! A gate or a draw that only one gate uses gets no node. It goes into that gate's table, so the rules for an atom
//! become one noisy or of its parents.

use smallvec::{SmallVec, smallvec};

use super::{Circuit, Node, Part, Signal};
use crate::plugins::bayes::formula::Literal;
use crate::plugins::bayes::inference::{
    Effort, Found, Goal, Net, NetBuilder, Observation, Odds, Refusal, Wide, certain,
};
use crate::plugins::interrupt::Interrupt;

/// A gate's table grows to at most this many rows, and then goes on in another node. More would widen the tree.
const MOST_ROWS: usize = 4;

/// The odds of something for each combination of the states of some nodes, of which the last changes fastest.
#[derive(Clone, Default)]
struct Piece {
    parents: SmallVec<[usize; 2]>,
    rows: SmallVec<[Odds; 2]>,
}

impl Piece {
    fn of_state(net: &Net, node: usize, state: usize) -> Self {
        let row = |own| certain(own == state);
        Self { parents: smallvec![node], rows: (0..net.states(node)).map(row).collect() }
    }

    /// The node for it, whose states are false and true.
    fn add_to(self, net: &mut Net) -> usize {
        net.add(2, &self.parents, self.rows.iter().flat_map(|&[if_true, if_false]| [if_false, if_true]).collect())
    }

    fn joint_parents(&self, other: &Self) -> SmallVec<[usize; 2]> {
        self.parents
            .iter()
            .chain(other.parents.iter().filter(|parent| !self.parents.contains(parent)))
            .copied()
            .collect()
    }

    /// Both, which are independent given their parents.
    fn and(&self, other: &Self, net: &Net) -> Self {
        let parents = self.joint_parents(other);
        let row = |mut number: usize| {
            let mut states: SmallVec<[usize; 8]> = smallvec![0; parents.len()];
            for (state, &parent) in states.iter_mut().zip(&parents).rev() {
                *state = number % net.states(parent);
                number /= net.states(parent);
            }
            let state_of = |parent: usize| parents.iter().position(|&own| own == parent).map_or(0, |at| states[at]);
            let [one, other] = [self, other].map(|piece| {
                piece.rows[piece.parents.iter().fold(0, |row, &parent| row * net.states(parent) + state_of(parent))]
            });
            [one[0] * other[0], one[1] + one[0] * other[1]]
        };
        Self { rows: (0..row_count(&parents, net)).map(row).collect(), parents }
    }
}

fn row_count(parents: &[usize], net: &Net) -> usize {
    parents.iter().fold(1, |count: usize, &parent| count.saturating_mul(net.states(parent)))
}

/// What a node of the circuit has become.
#[derive(Clone, Default)]
enum Place {
    #[default]
    Nowhere,
    /// A node of the net. For a gate, its state 1 is true.
    Node(usize),
    /// A state of a node of the net.
    State(usize, usize),
    Unplaced(Box<Piece>),
}

pub(super) struct Tables {
    net: Net,
    observed: Vec<Observation>,
    wanted: Vec<Observation>,
}

impl Tables {
    /// The circuit must have no cycle.
    pub fn of(part: &Part) -> Self {
        let circuit = &part.circuit;
        // What is asked about, or is a variable's parent, counts as used twice.
        let mut uses = vec![0_usize; circuit.nodes.len()];
        for node in 0..circuit.nodes.len() {
            circuit.for_each_below(node, |below| uses[below] += if circuit.variable(node).is_some() { 2 } else { 1 });
        }
        for signal in part.observed.iter().chain(&part.wanted) {
            uses[signal.node()] += 2;
        }
        let mut builder = Builder { net: Net::default(), places: Vec::with_capacity(uses.len()) };
        for (node, kind) in circuit.nodes.iter().enumerate() {
            let place = match *kind {
                Node::Variable(number) => {
                    let variable = &circuit.variables[number as usize];
                    if variable.parents.is_empty()
                        && uses[node] == 1
                        && matches!(circuit.nodes[node + 1], Node::Is { .. })
                        && uses[node + 1] == 1
                    {
                        Place::Nowhere
                    } else {
                        let parents: SmallVec<[usize; 4]> =
                            variable.parents.iter().map(|&parent| builder.node_for(parent)).collect();
                        Place::Node(builder.net.add(variable.states, &parents, variable.table.clone()))
                    }
                }
                Node::Is { variable, state } => {
                    match (&builder.places[variable as usize], circuit.variable(variable as usize)) {
                        (&Place::Node(own), _) => Place::State(own, state as usize),
                        (_, variable) => Place::Unplaced(Box::new(draw(
                            variable.map_or(&[], |variable| &variable.table),
                            state as usize,
                        ))),
                    }
                }
                Node::All { .. } if uses[node] == 1 => {
                    Place::Unplaced(Box::new(builder.conjunction(circuit.inputs(node))))
                }
                Node::All { .. } => Place::Node(builder.conjunction(circuit.inputs(node)).add_to(&mut builder.net)),
                Node::True | Node::Cycle(_) | Node::Output { .. } => Place::Nowhere,
            };
            builder.places.push(place);
        }
        let [observed, wanted] = [&part.observed, &part.wanted]
            .map(|signals| signals.iter().map(|&signal| builder.observation(signal)).collect());
        Self { net: builder.net, observed, wanted }
    }

    pub fn infer(&self, goal: Goal, effort: Effort, interrupt: &Interrupt<'_>) -> Result<Option<Found>, Refusal> {
        self.net.infer(goal, effort, &self.observed, &self.wanted, interrupt)
    }

    /// A part with nothing observed, whose wanted signals have the joint distribution that these have given the evidence.
    /// Some of them may be constant.
    pub fn conditioned(&self, effort: Effort, interrupt: &Interrupt<'_>) -> Result<Option<Part>, Refusal> {
        let mut circuit = Circuit::default();
        let Some(wanted) = self.net.condition(effort, &self.observed, &self.wanted, &mut circuit, interrupt)? else {
            return Ok(None);
        };
        let signal =
            |(node, literal): Observation| circuit.is(node, literal.state as usize).negated_if(literal.negated);
        let wanted = wanted.into_iter().map(signal).collect();
        Ok(Some(Part { circuit, observed: Vec::new(), wanted }))
    }
}

/// That a variable with no parents has a state.
fn draw(shares: &[Wide], state: usize) -> Piece {
    let others =
        shares.iter().enumerate().filter(|&(own, _)| own != state).fold(Wide::ZERO, |sum, (_, &share)| sum + share);
    Piece { parents: SmallVec::new(), rows: smallvec![[shares[state], others]] }
}

struct Builder {
    net: Net,
    places: Vec<Place>,
}

impl Builder {
    fn piece(&mut self, signal: Signal) -> Piece {
        let mut piece = match &mut self.places[signal.node()] {
            &mut Place::Node(node) => Piece::of_state(&self.net, node, 1),
            &mut Place::State(node, state) => Piece::of_state(&self.net, node, state),
            Place::Unplaced(piece) => std::mem::take(&mut **piece),
            Place::Nowhere => Piece::default(),
        };
        for row in &mut piece.rows {
            *row = signal.oriented(*row);
        }
        piece
    }

    /// The net's node for a variable's parent.
    fn node_for(&mut self, node: usize) -> usize {
        match self.places[node] {
            Place::Node(own) => own,
            _ => self.piece(Signal::of(node)).add_to(&mut self.net),
        }
    }

    fn observation(&self, signal: Signal) -> Observation {
        let (node, state) = match self.places[signal.node()] {
            Place::State(node, state) => (node, state),
            Place::Node(node) => (node, 1),
            Place::Nowhere | Place::Unplaced(_) => (0, 0),
        };
        (node, Literal { state: state as u32, negated: signal.is_negated() })
    }

    fn conjunction(&mut self, inputs: &[Signal]) -> Piece {
        let mut all = Piece { parents: SmallVec::new(), rows: smallvec![[Wide::ONE, Wide::ZERO]] };
        for &input in inputs {
            let mut pair = [all, self.piece(input)];
            for side in 0..2 {
                let rows = row_count(&pair[0].joint_parents(&pair[1]), &self.net);
                let grows = rows > MOST_ROWS.max(pair[0].rows.len()).max(pair[1].rows.len());
                if grows && pair[side].rows.len() > 2 {
                    let node = std::mem::take(&mut pair[side]).add_to(&mut self.net);
                    pair[side] = Piece::of_state(&self.net, node, 1);
                }
            }
            all = pair[0].and(&pair[1], &self.net);
        }
        all
    }
}
