//! The operators of comparisons and of arithmetic, and the procedures that they stand for.

/// How the two sides of a comparison stand to each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Relation {
    /// `=`
    Equal,
    /// `!=`
    Different,
    /// `<`
    Less,
    /// `<=`
    LessOrEqual,
    /// `>`
    Greater,
    /// `>=`
    GreaterOrEqual,
}

impl Relation {
    /// How it is written between its sides.
    pub fn sign(self) -> &'static str {
        match self {
            Self::Equal => "=",
            Self::Different => "!=",
            Self::Less => "<",
            Self::LessOrEqual => "<=",
            Self::Greater => ">",
            Self::GreaterOrEqual => ">=",
        }
    }

    /// The name of the procedure that gives its meaning.
    pub fn procedure(self) -> &'static str {
        match self {
            Self::Equal => "Equal",
            Self::Different => "Different",
            Self::Less => "Less",
            Self::LessOrEqual => "LessOrEqual",
            Self::Greater => "Greater",
            Self::GreaterOrEqual => "GreaterOrEqual",
        }
    }

    /// Whether it asks which side is the greater, and not only whether the two are the same.
    #[inline]
    pub fn is_ordering(self) -> bool {
        !matches!(self, Self::Equal | Self::Different)
    }
}

/// An operation of arithmetic.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Operator {
    /// `a + b`
    Add,
    /// `a - b`
    Subtract,
    /// `a * b`
    Multiply,
    /// `a / b`
    Divide,
    /// `-a`
    Negate,
}

impl Operator {
    /// How it is written.
    pub fn sign(self) -> &'static str {
        match self {
            Self::Add => "+",
            Self::Subtract | Self::Negate => "-",
            Self::Multiply => "*",
            Self::Divide => "/",
        }
    }

    /// The name of the procedure that gives its meaning. To negate is to subtract from 0.
    pub fn procedure(self) -> &'static str {
        match self {
            Self::Add => "Sum",
            Self::Subtract | Self::Negate => "Diff",
            Self::Multiply => "Product",
            Self::Divide => "Quotient",
        }
    }

    /// An operator with a higher one binds tighter.
    pub(super) fn precedence(self) -> u8 {
        match self {
            Self::Add | Self::Subtract => 1,
            Self::Multiply | Self::Divide => 2,
            Self::Negate => 3,
        }
    }
}
