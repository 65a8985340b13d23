//! Formulas as gates over bitmaps. Equal gates are one gate, so questions share their work.

use std::ops::{Not, Range};
use std::sync::Arc;

use hashbrown::HashMap;

use super::bits::{self, Bitmap, Line};
use super::kernel;
use super::signals::{CircuitNode, Gate, Literal, Signals};

/// Nodes that each read only earlier ones.
pub struct Circuit {
    nodes: Vec<CircuitNode>,
    gates: HashMap<Gate, Literal>,
    /// By address, which stays taken because the node holds on to it.
    inputs: HashMap<usize, Literal>,
    wires: usize,
}

impl Default for Circuit {
    fn default() -> Self {
        Self { nodes: vec![CircuitNode::Truth], gates: HashMap::new(), inputs: HashMap::new(), wires: 0 }
    }
}

impl Circuit {
    pub fn nodes(&self) -> usize {
        self.nodes.len()
    }

    /// The work of evaluating one line.
    pub fn size(&self) -> usize {
        self.nodes.len() + self.wires
    }

    fn push(nodes: &mut Vec<CircuitNode>, node: CircuitNode) -> Literal {
        nodes.push(node);
        Literal::of_node(nodes.len() - 1)
    }

    pub fn dense(&mut self, bitmap: &Bitmap) -> Literal {
        let entry = self.inputs.entry(Arc::as_ptr(bitmap).addr());
        *entry.or_insert_with(|| Self::push(&mut self.nodes, CircuitNode::Dense(Arc::clone(bitmap))))
    }

    pub fn sparse(&mut self, rows: &Arc<[u32]>) -> Literal {
        let entry = self.inputs.entry(Arc::as_ptr(rows).addr());
        *entry.or_insert_with(|| Self::push(&mut self.nodes, CircuitNode::Sparse(Arc::clone(rows))))
    }

    fn gate(&mut self, gate: Gate, wires: usize) -> Literal {
        *self.gates.entry(gate).or_insert_with_key(|gate| {
            self.wires += wires;
            Self::push(&mut self.nodes, CircuitNode::Gate(gate.clone()))
        })
    }

    pub fn number_bit(&mut self, bit: usize) -> Literal {
        self.gate(Gate::NumberBit(bit), 0)
    }

    pub fn all(&mut self, inputs: impl IntoIterator<Item = Literal>) -> Literal {
        let mut inputs: Vec<_> = inputs.into_iter().filter(|&input| input != Literal::TRUE).collect();
        inputs.sort_unstable();
        inputs.dedup();
        match inputs[..] {
            [] => Literal::TRUE,
            [only] | [only @ Literal::FALSE, ..] => only,
            _ => {
                let wires = inputs.len();
                self.gate(Gate::All(inputs.into()), wires)
            }
        }
    }

    pub fn any(&mut self, inputs: impl IntoIterator<Item = Literal>) -> Literal {
        !self.all(inputs.into_iter().map(Not::not))
    }

    /// From `min` to `max` of the inputs hold. Repeats count.
    pub fn between(&mut self, min: usize, max: usize, mut inputs: Vec<Literal>) -> Literal {
        let certain = inputs.iter().filter(|&&input| input == Literal::TRUE).count();
        inputs.retain(|&input| input != Literal::TRUE && input != Literal::FALSE);
        let count = inputs.len();
        let Some(max) = max.checked_sub(certain) else { return Literal::FALSE };
        match (min.saturating_sub(certain), max.min(count)) {
            (min, max) if min > max => Literal::FALSE,
            (0, max) if max == count => Literal::TRUE,
            (1, max) if max == count => self.any(inputs),
            (min, _) if min == count => self.all(inputs),
            (min, max) => {
                inputs.sort_unstable();
                self.gate(Gate::Failing { inputs: inputs.into(), least: count - max, most: count - min }, count)
            }
        }
    }

    /// The number whose bits are `planes`, the lowest first, is `code`.
    pub fn equal(&mut self, planes: &[Literal], code: usize) -> Literal {
        match planes {
            [only] => only.negated_if(code == 0),
            _ => self.all(planes.iter().enumerate().map(|(bit, plane)| plane.negated_if(code >> bit & 1 == 0))),
        }
    }

    /// That number is in `codes`.
    pub fn within(&mut self, planes: &[Literal], codes: Range<usize>) -> Literal {
        let [too_low, low_enough] = [codes.start, codes.end].map(|bound| {
            if bound >> planes.len() > 0 {
                return Literal::TRUE;
            }
            planes.iter().enumerate().fold(Literal::FALSE, |is_below, (bit, &plane)| {
                if bound >> bit & 1 == 1 { self.any([!plane, is_below]) } else { self.all([!plane, is_below]) }
            })
        });
        self.all([!too_low, low_enough])
    }

    /// Every node's bits in this block of lines.
    pub fn evaluate<'a>(&'a self, block: Range<usize>, scratch: &'a mut Vec<Line>) -> Signals<'a> {
        let start = block.start;
        let length = block.len();
        scratch.resize(self.nodes.len() * length, Line::ZEROS);
        let mut planes = Vec::new();
        for (index, node) in self.nodes.iter().enumerate() {
            let (earlier, rest) = scratch.split_at_mut(index * length);
            let signals = Signals { nodes: &self.nodes, computed: earlier, start, length };
            let out = &mut rest[..length];
            match node {
                CircuitNode::Truth | CircuitNode::Dense(_) => {}
                CircuitNode::Sparse(rows) => {
                    out.fill(Line::ZEROS);
                    let first = start * Line::BITS;
                    let rows = rows[rows.partition_point(|&row| (row as usize) < first)..].iter();
                    let offsets = rows.map(|&row| row as usize - first).take_while(|&row| row < length * Line::BITS);
                    for row in offsets {
                        bits::set(out, row, true);
                    }
                }
                CircuitNode::Gate(Gate::All(inputs)) => {
                    out.fill(Line::ONES);
                    kernel::conjoin(out, &signals, inputs);
                }
                CircuitNode::Gate(Gate::Failing { inputs, least, most }) => {
                    planes.resize(kernel::depth(inputs.len()) * length, Line::ZEROS);
                    kernel::count_failures(&mut planes, &signals, inputs);
                    out.fill(Line::ONES);
                    kernel::compare(out, &planes, *most, false);
                    if *least > 0 {
                        kernel::compare(out, &planes, least - 1, true);
                    }
                }
                &CircuitNode::Gate(Gate::NumberBit(bit)) => {
                    for (line, number) in out.iter_mut().zip(block.clone()) {
                        *line = number_bit(number, bit);
                    }
                }
            }
        }
        Signals { nodes: &self.nodes, computed: scratch, start, length }
    }
}

/// One bit of the numbers of the data in a line.
fn number_bit(line: usize, bit: usize) -> Line {
    match bit {
        // Runs of 2^bit zeros and ones, in turn.
        ..6 => Line([!(u64::MAX / ((1 << (1 << bit)) + 1)); 8]),
        _ => Line(std::array::from_fn(|word| (((line * 8 + word) >> (bit - 6)) as u64 & 1).wrapping_neg())),
    }
}
