//! The 32-bit name of a term.

use std::ops::Not;

use crate::diagnostic::{Code, Error, Result};

/// A term of one knowledge base. Equal terms have equal ids, and `!id` is the term's negation.
///
/// The order of ids is arbitrary; compare [`Term`](super::Term)s for a stable one.
// Two tag bits, 29 bits of payload, and the negation bit last so that `x` and `~x` sort together.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TermId(pub(crate) u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Tag {
    Natural,
    Symbol,
    Compound,
    Number,
}

/// How many ids a stored row of this many columns takes. A row of none is one zero, so that it can be counted.
#[inline]
pub(crate) fn row_width(columns: usize) -> usize {
    columns.max(1)
}

impl TermId {
    /// Payloads stay below this. The last one is kept for [`Self::HOLE`].
    pub(super) const PAYLOADS: usize = (1 << 29) - 1;

    /// An unknown part of a term, printed as `_`.
    pub(crate) const HOLE: Self = Self::new(Tag::Symbol, Self::PAYLOADS);

    /// In a read, an argument that may be anything. A read of ids alone is the cheapest.
    pub const ANY: Self = Self::HOLE;

    pub(super) const fn new(tag: Tag, payload: usize) -> Self {
        Self((tag as u32) << 30 | (payload as u32) << 1)
    }

    /// Like [`Self::new`], for a payload that may be too large.
    #[inline]
    pub(super) fn checked(tag: Tag, payload: usize) -> Result<Self> {
        if payload < Self::PAYLOADS {
            Ok(Self::new(tag, payload))
        } else {
            Err(Error::new(Code::SIZE_LIMIT, "the knowledge base has no room for more distinct terms"))
        }
    }

    /// The id of a small whole number, which needs no interning.
    #[inline]
    pub(crate) fn natural(value: u64) -> Option<Self> {
        (value < Self::PAYLOADS as u64).then(|| Self::new(Tag::Natural, value as usize))
    }

    #[inline]
    pub(super) fn tag(self) -> Tag {
        match self.0 >> 30 {
            0 => Tag::Natural,
            1 => Tag::Symbol,
            2 => Tag::Compound,
            _ => Tag::Number,
        }
    }

    #[inline]
    pub(crate) fn is_natural(self) -> bool {
        self.tag() == Tag::Natural
    }

    #[inline]
    pub(crate) fn is_number(self) -> bool {
        matches!(self.tag(), Tag::Natural | Tag::Number)
    }

    #[inline]
    pub(super) fn payload(self) -> usize {
        (self.0 << 2 >> 3) as usize
    }

    /// The id as a number, for tables that are indexed by it. Terms that were made one after another
    /// have numbers close together, and a term and its negation differ in the lowest bit alone.
    #[inline]
    pub fn to_bits(self) -> u32 {
        self.0
    }

    /// Whether the term is the negation of another.
    #[inline]
    pub fn is_negated(self) -> bool {
        self.0 & 1 == 1
    }

    /// The term without its negation.
    #[inline]
    pub fn unnegated(self) -> Self {
        Self(self.0 & !1)
    }

    #[inline]
    pub(crate) fn negated_if(self, negate: bool) -> Self {
        Self(self.0 ^ u32::from(negate))
    }
}

impl Not for TermId {
    type Output = Self;

    #[inline]
    fn not(self) -> Self {
        self.negated_if(true)
    }
}
