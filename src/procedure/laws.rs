//! What a procedure may promise about its answers: laws and slopes.

/// A law that a procedure obeys. The first two let the engine follow a transitive rule one link at a time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Law {
    /// It holds of its two arguments just when they are not the same term.
    Inequality,
    /// Its third argument combines the first two, in a way that is commutative and associative, as a sum is.
    Accumulation,
    /// It stays true when an argument that is only ever the lower of an [`ascending`](super::Signature::ascending) pair
    /// falls, or one that is only ever the upper rises. It may then bound a `keep-min` or `keep-max` value.
    Order,
    /// It holds of its two arguments just when they are the same term.
    Equality,
}

/// How a procedure's last argument moves when another one grows, and the rest stay as they are.
///
/// In a `keep-min` or `keep-max` recursion, the kept value may pass only through arguments that have a slope.
#[derive(Clone, Debug)]
pub struct Slope {
    pub(crate) rises: bool,
    pub(crate) is_strict: bool,
    pub(crate) factors: Vec<usize>,
}

impl Slope {
    /// The last argument never falls.
    pub fn rising() -> Self {
        Self { rises: true, is_strict: false, factors: Vec::new() }
    }

    /// The last argument never rises.
    pub fn falling() -> Self {
        Self { rises: false, ..Self::rising() }
    }

    /// It never stays level either, so a cycle that improves a kept value once improves it for ever.
    pub fn strictly(mut self) -> Self {
        self.is_strict = true;
        self
    }

    /// The slope is promised only where the argument at this position is not a negative number.
    pub fn unless_negative(mut self, position: usize) -> Self {
        self.factors.push(position);
        self
    }
}
