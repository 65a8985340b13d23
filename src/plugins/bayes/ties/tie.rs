//! A tie, and the scope of a search for one.

use belfrog::procedure::TermId;
use hashbrown::HashMap;

use super::pattern::Pattern;
use crate::plugins::bayes::formula::Literal;
use crate::plugins::bayes::network::facts::PREDICATES;

/// What a search is about.
#[derive(Clone, Copy)]
pub enum Scope<'s> {
    /// All events of a predicate at once. It may find ties that none of them has, and misses none.
    Predicate,
    /// An event that says `literal` about its variable.
    Event {
        /// `None` where every state of the variable counts as an event.
        literal: Option<Literal>,
        /// What each of the variable's events says, in both signs.
        states: &'s HashMap<Pattern, Literal>,
        /// Formulas that the question takes as given, so that it honours them.
        evidence: &'s [TermId],
    },
}

/// A statement that ties an event to another one.
pub struct Tie {
    pub statement: TermId,
    pub other: Pattern,
    /// Whether it is the other event that is concluded.
    pub concludes_other: bool,
}

pub fn is_about_events(name: &str, arity: usize) -> bool {
    PREDICATES.contains(&(name, arity)) || (name, arity) == ("Bel", 2)
}
