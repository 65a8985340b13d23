//! What the comparisons mean, both as procedures and as atoms over data.

use std::cmp::Ordering;

use belfrog::{Term, Value};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Comparison {
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Different,
    Equal,
}

impl Comparison {
    pub const ALL: [Self; 6] =
        [Self::Less, Self::LessOrEqual, Self::Greater, Self::GreaterOrEqual, Self::Different, Self::Equal];

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|comparison| comparison.name() == name)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Less => "Less",
            Self::LessOrEqual => "LessOrEqual",
            Self::Greater => "Greater",
            Self::GreaterOrEqual => "GreaterOrEqual",
            Self::Different => "Different",
            Self::Equal => "Equal",
        }
    }

    pub fn operator(self) -> &'static str {
        match self {
            Self::Less => "<",
            Self::LessOrEqual => "<=",
            Self::Greater => ">",
            Self::GreaterOrEqual => ">=",
            Self::Different => "!=",
            Self::Equal => "=",
        }
    }

    /// Whether it holds where the left side stands to the right in this way.
    #[inline]
    pub fn accepts(self, ordering: Ordering) -> bool {
        match self {
            Self::Less => ordering.is_lt(),
            Self::LessOrEqual => ordering.is_le(),
            Self::Greater => ordering.is_gt(),
            Self::GreaterOrEqual => ordering.is_ge(),
            Self::Different => ordering.is_ne(),
            Self::Equal => ordering.is_eq(),
        }
    }

    /// Whether it asks which side is the greater, and not only whether the two are the same.
    #[inline]
    pub fn is_ordering(self) -> bool {
        !matches!(self, Self::Different | Self::Equal)
    }

    /// The same comparison, with its sides exchanged.
    pub fn reversed(self) -> Self {
        match self {
            Self::Less => Self::Greater,
            Self::LessOrEqual => Self::GreaterOrEqual,
            Self::Greater => Self::Less,
            Self::GreaterOrEqual => Self::LessOrEqual,
            symmetric => symmetric,
        }
    }

    /// Whether it holds, unless it needs an order that the two sides do not have.
    #[inline]
    pub fn test<T: Operand>(self, left: T, right: T) -> Option<bool> {
        match self {
            Self::Equal => Some(left == right),
            Self::Different => Some(left != right),
            _ => order(left, right).map(|ordering| self.accepts(ordering)),
        }
    }
}

/// Two numbers go by value, and two symbols by text. A missing value is neither above nor below any other.
#[inline]
fn order<T: Operand>(left: T, right: T) -> Option<Ordering> {
    if let (Some(left), Some(right)) = (left.number(), right.number()) {
        return Some(left.cmp(&right));
    }
    match (left.text()?, right.text()?) {
        ("", _) | (_, "") => None,
        (left, right) => Some(left.cmp(right)),
    }
}

/// One side of a comparison.
pub trait Operand: PartialEq {
    fn number(&self) -> Option<impl Ord>;
    fn text(&self) -> Option<&str>;
}

impl Operand for Term<'_> {
    #[inline]
    fn number(&self) -> Option<impl Ord> {
        self.as_number()
    }

    #[inline]
    fn text(&self) -> Option<&str> {
        self.as_symbol()
    }
}

impl Operand for &Value {
    #[inline]
    fn number(&self) -> Option<impl Ord> {
        if let Value::Number(number) = self { Some(number) } else { None }
    }

    #[inline]
    fn text(&self) -> Option<&str> {
        if let Value::Text(text) = self { Some(text) } else { None }
    }
}
