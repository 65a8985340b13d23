//! What an `andor`, or a `thresh` as its negation, says of one member given the others.

use super::{Form, Term};

/// How many of a connective's other members must be true, and how many false, before one member is decided.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Quorum {
    /// How many must be true.
    pub true_members: usize,
    /// How many must be false.
    pub false_members: usize,
}

impl Quorum {
    /// Whether a connective of `count` members has enough others for it.
    pub fn fits(self, count: usize) -> bool {
        self.true_members.max(self.false_members) < count
    }

    /// Whether the member is decided whatever the others are.
    pub fn is_empty(self) -> bool {
        self.true_members == 0 && self.false_members == 0
    }
}

impl Term<'_> {
    /// For a believed `andor` or its negation, what makes one member true, and then what makes it false.
    pub fn quorums(self) -> Option<[Quorum; 2]> {
        let Form::AndOr { min, max } = self.unnegated().form()? else { return None };
        let count = self.unnegated().parts().len();
        let min = min as usize;
        let max = max as usize;
        let quorum = |true_members, false_members| Quorum { true_members, false_members };
        Some(if !self.is_negated() {
            [quorum(0, count.saturating_sub(min)), quorum(max, 0)]
        } else if max >= count {
            [quorum(0, count), quorum(min.saturating_sub(1), 0)]
        } else {
            [quorum(min, count - max - 1), quorum(min.saturating_sub(1), count - max)]
        })
    }
}
