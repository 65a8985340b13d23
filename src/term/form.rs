//! The ways in which a compound term is put together.

use super::operators::{Operator, Relation};

/// What a compound term is, and so what its parts mean.
///
/// Negation is not a form: any term may be negated. `nand`, `nor`, `thresh` and `<=>` are held as
/// negations of an [`AndOr`](Form::AndOr), so that each proposition has one spelling.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Form {
    /// `f(a,b)`: the head, then at least one argument.
    Apply,
    /// `{a,b}` as an argument: the members, in no order, with repeats.
    Set,
    /// One side of a rule or a quantifier: the members, in no order.
    Group,
    /// From `min` to `max` of the members, which have no order, are true.
    AndOr {
        /// The fewest true members.
        min: u32,
        /// The most true members.
        max: u32,
    },
    /// A rule: a [`Group`](Form::Group) of antecedents, then one of consequents.
    Entails {
        /// How many antecedents must hold.
        needed: u32,
    },
    /// `all`: the [`Variable`](Form::Variable)s, then the formula.
    All,
    /// `nexists`: the variables, then a group that restricts them and a group that is counted.
    Nexists {
        /// The fewest instances that satisfy the counted group.
        min: Option<u32>,
        /// The most that do.
        max: Option<u32>,
        /// How many instances the restriction has.
        total: Option<u32>,
    },
    /// A fold: the variables, then a group of conditions and the result.
    Fold(Fold),
    /// A variable that a quantifier in the same term binds. Its one part is its name, which starts with `?` in a rule
    /// that was written without `all`.
    Variable,
    /// `forall`: the variables, then a group that restricts them and a group that each instance has.
    Forall,
    /// `a < b` and its kin: the two sides.
    Compare(Relation),
    /// `a < b < c`: [comparisons](Form::Compare), each of which starts with the side that the one before ends with.
    Chain,
    /// Arithmetic that is still to be done: the operands.
    Operation(Operator),
    /// A procedure less its last argument, in an expression: the name, then the other arguments.
    Call,
    /// `if`: the condition, then the value where it is true and the one where it is false.
    If,
    /// `cost: c` as an argument of an atom: the column's name, then the value.
    Named,
    /// `p::F`: the chance, then the formula that holds with that probability.
    Draw,
}

impl Form {
    /// Whether the order of the parts means nothing.
    pub fn is_unordered(self) -> bool {
        matches!(self, Self::Set | Self::Group | Self::AndOr { .. })
    }

    /// Whether the term stands for a value that is computed from its parts.
    pub fn is_expression(self) -> bool {
        matches!(self, Self::Operation(_) | Self::Call | Self::If)
    }

    /// How many of `count` parts are variables that the form binds. They come first.
    pub fn bound_variables(self, count: usize) -> usize {
        match self {
            Self::All => count.saturating_sub(1),
            Self::Nexists { .. } | Self::Fold(_) | Self::Forall => count.saturating_sub(2),
            _ => 0,
        }
    }

    /// The one spelling of this form over `count` parts, and whether that must be negated.
    /// `None` stands for the only part itself.
    pub(crate) fn canonical(self, count: usize) -> (Option<Self>, bool) {
        let count = u32::try_from(count).unwrap_or(u32::MAX);
        match self {
            Self::Set | Self::AndOr { min: 1, max: 1 } if count == 1 => (None, false),
            Self::AndOr { min: 0, max: 0 } if count == 1 => (None, true),
            Self::AndOr { min: 0, max } if max < count => (Some(Self::AndOr { min: max + 1, max: count }), true),
            _ => (Some(self), false),
        }
    }
}

/// A way to reduce many rows to one value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Fold {
    /// How many there are.
    Count,
    /// Their sum.
    Sum,
    /// Their product.
    Product,
    /// The least.
    Min,
    /// The greatest.
    Max,
    /// Their sum over their number.
    Mean,
}

impl Fold {
    pub(crate) const ALL: [Self; 6] = [Self::Count, Self::Sum, Self::Product, Self::Min, Self::Max, Self::Mean];

    /// The fold's keyword.
    pub fn name(self) -> &'static str {
        match self {
            Self::Count => "count",
            Self::Sum => "sum",
            Self::Product => "product",
            Self::Min => "min",
            Self::Max => "max",
            Self::Mean => "mean",
        }
    }
}
