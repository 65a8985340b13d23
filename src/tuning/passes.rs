//! The names of the optional rewrites, and which of them are on.

use std::fmt;
use std::str::FromStr;

use crate::diagnostic::{Code, Error};

/// Declares each pass once, with its name and its summary.
macro_rules! passes {
    ($($pass:ident $name:literal $summary:literal)*) => {
        /// An optional rewrite of the rules. Without it, the answers are the same, but may take longer.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Pass {
            $(#[doc = $summary] $pass,)*
        }

        impl Pass {
            /// Every pass, in the order in which they run.
            pub const ALL: &'static [Self] = &[$(Self::$pass),*];

            /// The name that `--disable-pass` takes.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$pass => $name,)*
                }
            }

            /// What the pass does, in one line.
            pub fn summary(self) -> &'static str {
                match self {
                    $(Self::$pass => $summary,)*
                }
            }
        }
    };
}

passes! {
    DormantChoices "dormant-choices" "Give a ground connective no rules until something is said of a member"
    Families "families" "Make one rule over a table out of statements that differ only in constants"
    TransitiveClosure "transitive-closure" "Derive a transitive rule's paths one link at a time"
    LinearClosure "linear-closure" "Turn a linear closure around, to recurse at the end that is known"
    Unfolding "unfolding" "Put a predicate's antecedents in the place of its atom, where its table would hide a better join"
    SteadyEnd "steady-end" "With both ends of a closure known, search from the one that takes fewer values"
    Demand "demand" "Use magic sets even where all of a predicate could be derived"
    Narrowing "narrowing" "Test a recursion from the argument that leads to fewer facts"
    Factoring "factoring" "Keep no answers for the values that a tail recursion passes through"
    MergedStarts "merged-starts" "Follow a recursion once for all the starts that a rule need not tell apart"
    Projection "projection" "Leave out of a recursion the columns that nobody looks at"
    RangeFolds "range-folds" "Fold a range of sorted rows, where a fold compares its rows with values from outside"
    DirectFolds "direct-folds" "Fold an atom's own rows, where a fold has no other condition"
    ColumnOrder "column-order" "Put first the columns that a recursion joins on"
    Guards "guards" "Test once the antecedents that share no variable with the rest of a rule"
    Suspects "suspects" "Find the rows that could be an error before joining them with others"
    HiddenJoins "hidden-joins" "Give columns to the variables that a rule joins on inside a term"
    ComputedKeys "computed-keys" "Give a column to a computed value that two atoms are joined or compared on"
    IdleColumns "idle-columns" "Drop an atom's unused columns before a cross product"
    RecursivePairs "recursive-pairs" "Keep the join of a recursive atom and a fixed one, where a rule recurses twice"
}

impl fmt::Display for Pass {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}

impl FromStr for Pass {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        Self::ALL.iter().copied().find(|pass| pass.name() == name).ok_or_else(|| {
            let names: Vec<&str> = Self::ALL.iter().map(|pass| pass.name()).collect();
            Error::new(Code::UNKNOWN_PASS, format!("there is no pass `{name}`"))
                .with_hint(format!("the passes are {}", names.join(", ")))
        })
    }
}

/// A set of passes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Passes(u64);

impl Passes {
    pub const NONE: Self = Self(0);

    pub fn contains(self, pass: Pass) -> bool {
        self.0 & (1 << pass as u32) != 0
    }

    pub fn with(self, pass: Pass) -> Self {
        Self(self.0 | (1 << pass as u32))
    }

    pub fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn without(self, pass: Pass) -> Self {
        Self(self.0 & !(1 << pass as u32))
    }
}

/// Every pass.
impl Default for Passes {
    fn default() -> Self {
        Pass::ALL.iter().copied().fold(Self::NONE, Self::with)
    }
}
