//! A SIPS (sideways information passing strategy): the order in which a clause's antecedents pass values to each other.
//!
//! This order decides what is demanded of derived predicates and procedures. Joins among rows that
//! are already there get their order later, from real sizes.

use super::adornment::{AdornedPredicate, Adornment, Classify, Leaves};
use super::clause::{Atom, Clause, Literal};
use super::pattern::Pattern;
use super::predicates::Predicates;
use super::refusal::Refusal;
use crate::term::TermId;
use crate::tuning::Passes;

#[derive(Clone)]
pub(crate) struct Sips {
    /// The clause, whose body has gone into the steps.
    pub clause: Clause,
    pub leaves: Leaves,
    pub steps: Vec<SipsStep>,
    pub ending: Ending,
    /// One that only looks for an error has none.
    pub safety: Option<Safety>,
}

impl Sips {
    pub fn literals(&self) -> impl Iterator<Item = &Literal> + Clone {
        self.steps.iter().map(SipsStep::literal)
    }

    /// Whether it gives all of its clause's rows, and is no error.
    pub fn is_complete(&self) -> bool {
        matches!(self.ending, Ending::Derive) && self.safety == Some(Safety::Complete)
    }

    pub fn subgoals(&self) -> impl Iterator<Item = &Subgoal> {
        self.steps.iter().filter_map(SipsStep::subgoal)
    }
}

#[derive(Clone)]
pub(crate) enum SipsStep {
    /// A literal that needs nothing derived for it.
    Direct(Literal),
    Derived(Literal, Subgoal),
    /// A call of a tabled procedure, with the arguments to request.
    Tabled(Literal, Vec<Pattern>),
}

impl SipsStep {
    pub fn literal(&self) -> &Literal {
        let (Self::Direct(literal) | Self::Derived(literal, _) | Self::Tabled(literal, _)) = self;
        literal
    }

    pub fn subgoal(&self) -> Option<&Subgoal> {
        match self {
            Self::Derived(_, subgoal) => Some(subgoal),
            Self::Direct(_) | Self::Tabled(..) => None,
        }
    }
}

/// What an antecedent asks of its predicate.
#[derive(Clone)]
pub(crate) struct Subgoal {
    pub key: AdornedPredicate,
    pub leaves: Leaves,
    /// The statement whose direction this is a guess at.
    pub speculative: Option<TermId>,
    /// Whether only a few values will be demanded.
    pub rare: bool,
    /// Whether it leaves out values that are known, since there would be too many demands.
    pub forgoes_demand: bool,
    /// The passes that have changed it.
    pub passes: Passes,
}

impl Subgoal {
    /// The subgoal that follows the free parts of `atom` down to the depth `limit`.
    pub fn new(atom: &Atom, limit: usize, classify: Classify<'_>, predicates: &Predicates) -> Self {
        let is_kept = predicates.best(atom.relation).is_some();
        let mut leaves = Leaves::default();
        let mut adornments = Vec::new();
        for (position, arg) in atom.args.iter().enumerate() {
            // A kept predicate must see every value of its last argument, to know the best.
            let is_ranked = is_kept && position + 1 == atom.args.len();
            let classify: Classify<'_> = if is_ranked { &|_, _| Adornment::Free } else { classify };
            adornments.push(Adornment::of(arg, 0, limit, classify, &mut leaves));
        }
        let key = AdornedPredicate::new(atom.relation, adornments);
        Self { key, leaves, speculative: None, rare: false, forgoes_demand: false, passes: Passes::NONE }
    }

    /// The subgoal that asks for every row.
    pub fn open(atom: &Atom, predicates: &Predicates) -> Self {
        Self::new(atom, 0, &|_, _| Adornment::Free, predicates)
    }
}

#[derive(Clone)]
pub(crate) enum Ending {
    Derive,
    Drop,
    /// The steps make their demands, which may be errors, and derive nothing.
    Ask,
    /// An error, if the steps so far have any solution.
    Refuse(Refusal),
    /// Likewise, but for a solution whose head is derived anyway.
    RefuseUnlessDerived(Refusal),
}

/// How far a goal's answers can be trusted to be all of them, best first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Safety {
    #[default]
    Complete,
    /// A procedure's last resort finds some of them.
    Inverted,
    /// Some are left out, such as a fold's groups that have no rows.
    Partial,
    /// Some clause is an error if it ever fires, and the others give what they should.
    Doubtful,
    /// Every clause is.
    Refused,
}
