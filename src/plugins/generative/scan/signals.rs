//! The nodes of a circuit, and their bits in one block of data.

use std::ops::Not;
use std::sync::Arc;

use super::MAX_BLOCK_LINES;
use super::bits::{self, Bitmap, Line};

static TRUTH: [Line; MAX_BLOCK_LINES] = [Line::ONES; _];

/// A node of a [`Circuit`], or its negation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Literal(u32);

impl Literal {
    pub const TRUE: Self = Self(0);
    pub const FALSE: Self = Self(1);

    #[inline(always)]
    pub fn is_negated(self) -> bool {
        self.0 & 1 == 1
    }

    #[inline]
    pub fn negated_if(self, negated: bool) -> Self {
        Self(self.0 ^ u32::from(negated))
    }

    /// The node at this position, unnegated.
    pub fn of_node(index: usize) -> Self {
        Self((index as u32) << 1)
    }

    pub fn constant(holds: bool) -> Self {
        Self::FALSE.negated_if(holds)
    }
}

impl Not for Literal {
    type Output = Self;

    fn not(self) -> Self {
        self.negated_if(true)
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Gate {
    All(Box<[Literal]>),
    /// From `least` to `most` of the inputs fail.
    Failing {
        inputs: Box<[Literal]>,
        least: usize,
        most: usize,
    },
    /// This bit of the datum's own number.
    NumberBit(usize),
}

pub enum CircuitNode {
    Truth,
    Dense(Bitmap),
    /// The data in which it holds, in order.
    Sparse(Arc<[u32]>),
    Gate(Gate),
}

/// A circuit's bits in one block of lines.
pub struct Signals<'a> {
    pub nodes: &'a [CircuitNode],
    pub computed: &'a [Line],
    pub start: usize,
    pub length: usize,
}

impl<'a> Signals<'a> {
    #[inline(always)]
    pub fn length(&self) -> usize {
        self.length
    }

    #[inline(always)]
    pub fn truth(&self) -> &'a [Line] {
        self.lines(Literal::TRUE)
    }

    /// Whether a literal holds in this row of the block.
    #[inline]
    pub fn holds(&self, literal: Literal, row: usize) -> bool {
        bits::get(self.lines(literal), row) != literal.is_negated()
    }

    /// The bits of a literal's node, which its negation does not change.
    #[inline(always)]
    pub fn lines(&self, literal: Literal) -> &'a [Line] {
        let index = literal.0 as usize >> 1;
        let rest = match &self.nodes[index] {
            CircuitNode::Truth => &TRUTH,
            CircuitNode::Dense(bitmap) => &bitmap[self.start..],
            _ => &self.computed[index * self.length..],
        };
        &rest[..self.length]
    }
}
