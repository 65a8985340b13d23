//! What names a predicate: the user's own, and those that lowering invents.

use crate::diagnostic::Result;
use crate::term::{Fold, Term, TermId, Terms};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct PredicateId(pub usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Name {
    User(TermId),
    /// The user predicate's rows that came from a set, each with a last column that names the set.
    Sets(TermId),
    /// The user predicate's rows that larger formulas state, each with a last column for its
    /// statement. That leaves the predicate's own facts to be just its plain hypotheses.
    Implied(TermId),
    /// The rows of a transitive user predicate that do not come from its transitivity.
    Links(TermId),
    /// The procedure whose name the user has taken for a predicate. Expressions still call it.
    Shadowed(TermId),
    /// The connectives or rules with this outline that are believed as such.
    Believed(TermId),
    /// A member, and a believed `andor(1,1)` that holds it. Any procedure may read these, through
    /// [`Call::alternatives`](crate::Call::alternatives).
    Alternatives,
    /// Whichever predicate the first argument turns out to name.
    AnyPredicate,
    /// The rows of that predicate that came from a set.
    AnySets,
    /// Whichever proposition the one argument turns out to be.
    AnyProposition,
    Helper,
}

impl Name {
    /// The user's name, for a predicate that holds some rows of one of theirs.
    pub fn of_user(self) -> Option<TermId> {
        match self {
            Self::User(name) | Self::Sets(name) | Self::Implied(name) | Self::Links(name) | Self::Shadowed(name) => {
                Some(name)
            }
            _ => None,
        }
    }

    /// Whether the rows record which formulas are believed, and so hold no term that a rule has invented.
    pub fn is_record(self) -> bool {
        matches!(self, Self::Believed(_) | Self::Alternatives)
    }

    /// Whether a row may have holes, which stand for every value.
    pub fn allows_holes(self) -> bool {
        self == Self::Alternatives
    }
}

/// `~P` is a predicate of its own, as `P/2` and `P/3` are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Key {
    pub name: Name,
    pub arity: usize,
    pub negated: bool,
}

impl Key {
    pub fn positive(name: Name, arity: usize) -> Self {
        Self { name, arity, negated: false }
    }

    pub fn unnegated(self) -> Self {
        Self { negated: false, ..self }
    }

    /// The key for this predicate's rows that came from a set.
    pub fn of_sets(self) -> Option<Self> {
        let name = match self.name {
            Name::User(name) => Name::Sets(name),
            Name::AnyPredicate => Name::AnySets,
            _ => return None,
        };
        Some(Self { name, arity: self.arity + 1, ..self })
    }

    /// The formula for a row of a user's predicate, of its sets or its implied rows, or of believed formulas.
    pub fn fact(self, row: &[TermId], terms: &mut Terms) -> Result<TermId> {
        let (name, arity) = match self.name {
            Name::User(name) | Name::Links(name) | Name::Shadowed(name) => (name, self.arity),
            Name::Sets(name) | Name::Implied(name) => (name, self.arity - 1),
            _ => return Ok(row.last().copied().unwrap_or(TermId::HOLE)),
        };
        Ok(terms.application(name, &row[..arity])?.negated_if(self.negated))
    }

    /// The key for the rows of a user's predicate that larger formulas state.
    pub fn implied(self) -> Option<Self> {
        let Name::User(name) = self.name else { return None };
        Some(Self { name: Name::Implied(name), arity: self.arity + 1, ..self })
    }

    /// The user's name for the predicate, if it has one.
    pub fn describe(self, terms: &Terms) -> Option<String> {
        Some(terms.get(self.name.of_user()?.negated_if(self.negated)).to_string())
    }
}

/// Which last argument a `keep-min` or `keep-max` predicate keeps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Best {
    Least,
    Greatest,
}

impl Best {
    pub fn keyword(self) -> &'static str {
        match self {
            Self::Least => "keep-min",
            Self::Greatest => "keep-max",
        }
    }

    pub fn fold(self) -> Fold {
        match self {
            Self::Least => Fold::Min,
            Self::Greatest => Fold::Max,
        }
    }

    #[inline]
    pub fn beats(self, value: Term<'_>, other: Term<'_>) -> bool {
        match self {
            Self::Least => value < other,
            Self::Greatest => value > other,
        }
    }
}
