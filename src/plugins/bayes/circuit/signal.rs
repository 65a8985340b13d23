//! A node's truth or its negation, and the logic that is built on those.

use std::ops::Not;

/// That a node is true, or that it is false. Node 0 is always true.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Signal(u32);

impl Signal {
    pub const TRUE: Self = Self(0);
    pub const FALSE: Self = Self(1);

    #[inline]
    pub fn of(node: usize) -> Self {
        Self(2 * node as u32)
    }

    #[inline]
    pub fn node(self) -> usize {
        self.0 as usize / 2
    }

    #[inline]
    pub fn is_negated(self) -> bool {
        self.0 & 1 == 1
    }

    #[inline]
    pub fn negated_if(self, negate: bool) -> Self {
        Self(self.0 ^ u32::from(negate))
    }

    #[inline]
    pub fn to_bits(self) -> u32 {
        self.0
    }

    /// The truth of a constant.
    pub fn value(self) -> Option<bool> {
        (self.node() == 0).then_some(self == Self::TRUE)
    }

    /// Something that is said of a node's truth and of its falsehood, as it is said of this signal's.
    #[inline]
    pub fn oriented<T>(self, [if_true, if_false]: [T; 2]) -> [T; 2] {
        if self.is_negated() { [if_false, if_true] } else { [if_true, if_false] }
    }
}

impl Not for Signal {
    type Output = Self;

    #[inline]
    fn not(self) -> Self {
        self.negated_if(true)
    }
}

/// In which of some worlds something is true: a signal, or a bit for each of 64 samples.
pub trait Truth: Copy + PartialEq + Not<Output = Self> {
    const NEVER: Self;
}

impl Truth for Signal {
    const NEVER: Self = Self::FALSE;
}

impl Truth for u64 {
    const NEVER: Self = 0;
}

/// Something in which truths can be combined: a circuit, a store of decision diagrams, or the bits of words.
pub trait Algebra<V: Truth = Signal> {
    type Error;

    fn and(&mut self, one: V, other: V) -> Result<V, Self::Error>;

    fn or(&mut self, one: V, other: V) -> Result<V, Self::Error> {
        Ok(!self.and(!one, !other)?)
    }
}
