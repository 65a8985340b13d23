//! The choices between demand and deriving everything that only a run can settle.

use hashbrown::HashMap;

use crate::compile::analysis::Scc;

/// How the predicates of an SCC are derived, where both ways give the same answers and the same errors.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Way {
    /// Just for the values that are asked for.
    Demand,
    /// All of their rows.
    Whole,
}

impl Way {
    pub fn other(self) -> Self {
        match self {
            Self::Demand => Self::Whole,
            Self::Whole => Self::Demand,
        }
    }
}

/// The ways that are taken whatever the compiler's estimates say.
pub(crate) type Ways = HashMap<Scc, Way>;

/// One SCC's way in a schedule, and the rules that the other way would replace.
pub(crate) struct Contest {
    pub scc: Scc,
    pub way: Way,
    /// The rows of the largest input below it.
    pub inputs: usize,
    /// About the least that the other way would cost.
    pub least_other: usize,
    /// The rules that only this way has: those that make the demands, or all that derive the whole.
    pub own_rules: Vec<usize>,
    /// For each predicate, the rules of each of its adorned copies. The whole would take the work of one.
    pub copies: Vec<Vec<Vec<usize>>>,
    /// The last stage that has any of these rules.
    pub last_stage: usize,
}

impl Contest {
    pub fn rules(&self) -> impl Iterator<Item = usize> {
        self.own_rules.iter().chain(self.copies.iter().flatten().flatten()).copied()
    }
}
