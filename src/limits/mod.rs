//! The stated limits. Passing one is an error of kind [`Limit`](crate::ErrorKind::Limit).
//!
//! Those in [`Limits`] can be changed, and the constants are fixed.

mod fixed;
mod stack;

use std::time::Duration;

pub use fixed::{
    MAX_NESTED_WORLDS, MAX_PROOF_SEARCH, MAX_RULE_DEPTH, MAX_SET_FACTS, MAX_SUPPOSITIONS, ROUNDS_PER_FACT,
};
pub(crate) use stack::with_stack;

use crate::diagnostic::{Code, Error, Result};

/// The limits of one knowledge base.
///
/// ```
/// use belfrog::{ErrorKind, KnowledgeBase};
///
/// let mut kb = KnowledgeBase::new();
/// let mut limits = kb.limits();
/// limits.derived_facts = 1000;
/// limits.time = Some(std::time::Duration::from_secs(60));
/// kb.set_limits(limits)?;
/// kb.tell("Count(0).  all(n,m)({Count(n), Sum(n,1,m)} &=> Count(m)).")?;
/// assert_eq!(kb.ask("Count(?n)").unwrap_err().kind(), ErrorKind::Limit);
/// assert_eq!(kb.count("Count(3)")?, 1);
/// # Ok::<(), belfrog::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    /// The deepest that the brackets of a statement may nest.
    pub nesting: usize,
    /// The deepest that a term may nest, whether it is written or derived.
    pub term_depth: usize,
    /// The most symbols and numbers in a compound term that is written out in full. A long one counts once more for
    /// each 16 characters.
    pub term_size: usize,
    /// The most digits in a number that is written out in full.
    pub digits: usize,
    /// The most rows that rules may keep at one time, those of helper tables included.
    pub derived_facts: usize,
    /// The most rounds of one recursion, besides [`ROUNDS_PER_FACT`] for each fact.
    pub rounds: usize,
    /// The most bytes that may be held. `None` is three quarters of what the machine and the process's control group
    /// can give. Work also stops short of `ulimit -v` and `ulimit -d`.
    pub memory: Option<u64>,
    /// Whose bytes count against `memory`.
    pub memory_scope: MemoryScope,
    /// The most time that one call of the library may take, such as one `ask` or one `load`.
    pub time: Option<Duration>,
}

/// Whose bytes count against [`Limits::memory`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum MemoryScope {
    /// All that the process holds, as the host's gauge tells it.
    Process,
    /// An estimate of this knowledge base's terms, its stored and derived tables, the data that plugins have loaded,
    /// and the room that the work in hand asks for. The rest of the process does not count.
    KnowledgeBase,
}

impl Limits {
    /// The limits of a new knowledge base.
    pub const DEFAULT: Self = Self {
        nesting: MAX_TERM_DEPTH,
        term_depth: MAX_TERM_DEPTH,
        term_size: 10_000_000,
        digits: MAX_DIGITS,
        derived_facts: 500_000_000,
        rounds: 5_000_000,
        memory: None,
        memory_scope: MemoryScope::Process,
        time: None,
    };

    /// The most that each count can be raised to.
    pub const GREATEST: Self = Self {
        nesting: 500_000,
        term_depth: 500_000,
        term_size: 4_000_000_000,
        digits: 1_000_000,
        derived_facts: 2_000_000_000,
        rounds: usize::MAX / 2,
        ..Self::DEFAULT
    };

    fn counts(&self) -> [(&'static str, usize); 6] {
        [
            ("nesting", self.nesting),
            ("term_depth", self.term_depth),
            ("term_size", self.term_size),
            ("digits", self.digits),
            ("derived_facts", self.derived_facts),
            ("rounds", self.rounds),
        ]
    }

    pub(crate) fn validate(&self) -> Result<()> {
        match self.counts().into_iter().zip(Self::GREATEST.counts()).find(|(own, most)| own > most) {
            Some((_, (name, most))) => {
                Err(Error::new(Code::INVALID_LIMIT, format!("the limit `{name}` can be {most} at most")))
            }
            None => Ok(()),
        }
    }
}

impl Default for Limits {
    fn default() -> Self {
        Self::DEFAULT
    }
}

/// The hint for an error that names a field of [`Limits`].
pub(crate) fn raising(field: &str) -> String {
    format!("if that is meant, raise the limit with --max-{} or `Limits::{field}`", field.replace('_', "-"))
}

pub(crate) const MAX_DIGITS: usize = 10_000;

pub(crate) const MAX_TERM_DEPTH: usize = 10_000;
