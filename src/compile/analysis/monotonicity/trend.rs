//! How a value moves while a recursion's kept values improve.

use hashbrown::HashMap;

use crate::compile::ir::{Best, Pattern, Var};
use crate::term::Form;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Trend {
    Fixed,
    /// It moves one way. A later part of a compound, as `p` is in `pair(cost,p)`, does so only `on_ties`.
    Steady {
        rises: bool,
        on_ties: bool,
    },
    Wild,
}

impl From<Best> for Trend {
    fn from(best: Best) -> Self {
        Self::Steady { rises: best == Best::Greatest, on_ties: false }
    }
}

impl Trend {
    /// The trend of what follows both.
    pub fn and(self, other: Self) -> Self {
        match (self, other) {
            (Self::Fixed, only) | (only, Self::Fixed) => only,
            (Self::Steady { rises, on_ties }, Self::Steady { rises: same, on_ties: also }) if rises == same => {
                Self::Steady { rises, on_ties: on_ties || also }
            }
            _ => Self::Wild,
        }
    }

    pub fn reversed_if(self, reverse: bool) -> Self {
        match self {
            Self::Steady { rises, on_ties } => Self::Steady { rises: rises != reverse, on_ties },
            other => other,
        }
    }

    /// Whether it never moves but as `other` does.
    pub fn is_within(self, other: Self) -> bool {
        self == Self::Fixed || self == other
    }
}

/// The trends of those of a clause's variables that move.
#[derive(Default)]
pub(super) struct Trends(pub HashMap<Var, Trend>);

impl Trends {
    pub fn moves(&self, pattern: &Pattern) -> bool {
        !pattern.all_vars(&|var| !self.0.contains_key(&var))
    }

    /// Compounds are ordered by their first part that differs.
    pub fn of(&self, pattern: &Pattern) -> Trend {
        match pattern {
            _ if !self.moves(pattern) => Trend::Fixed,
            Pattern::Var(var, _) => self.0[var],
            Pattern::Compound(Form::Apply, parts, _) => {
                let mut moving = parts.iter().map(|part| self.of(part)).filter(|&trend| trend != Trend::Fixed);
                let first = moving.next().unwrap_or(Trend::Fixed);
                if moving.fold(first, Trend::and) == Trend::Wild { Trend::Wild } else { first }
            }
            _ => Trend::Wild,
        }
    }

    /// Records that `pattern` matches a value with this trend. Returns `false` if only some values would match it.
    pub fn take_from(&mut self, pattern: &Pattern, trend: Trend) -> bool {
        match (pattern, trend) {
            (_, Trend::Fixed) => true,
            (Pattern::Var(var, false), _) => self.0.insert(*var, trend).is_none(),
            (Pattern::Compound(Form::Apply, parts, false), Trend::Steady { rises, .. }) => match &parts[..] {
                [Pattern::Const(_), first, later @ ..] => {
                    let on_ties = Trend::Steady { rises, on_ties: true };
                    self.take_from(first, trend) && later.iter().all(|part| self.take_from(part, on_ties))
                }
                _ => false,
            },
            _ => false,
        }
    }
}
