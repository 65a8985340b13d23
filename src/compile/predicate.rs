//! The predicates of a knowledge base: the user's, and those that lowering invents.

use std::ops::{Index, IndexMut};
use std::sync::Arc;

use hashbrown::HashMap;

use super::clause::Clause;
use crate::procedure::Attached;
use crate::term::{TermId, Terms};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct PredicateId(pub usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Name {
    User(TermId),
    /// The user predicate's rows that came from a set, each with a last column that names the set.
    Sets(TermId),
    /// The connectives or rules with this outline that are believed as such.
    Believed(TermId),
    /// A member, and a believed `andor(1,1)` that holds it.
    Alternatives,
    /// Whichever predicate the first argument turns out to name.
    AnyPredicate,
    /// The rows of that predicate that came from a set.
    AnySets,
    /// Whichever proposition the one argument turns out to be.
    AnyProposition,
    Helper,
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

    /// The key for this predicate's rows that came from a set.
    pub fn of_sets(self) -> Option<Self> {
        let name = match self.name {
            Name::User(name) => Name::Sets(name),
            Name::AnyPredicate => Name::AnySets,
            _ => return None,
        };
        Some(Self { name, arity: self.arity + 1, ..self })
    }

    /// The user's name for the predicate, if it has one.
    pub fn describe(self, terms: &Terms) -> Option<String> {
        let (Name::User(name) | Name::Sets(name)) = self.name else { return None };
        Some(terms.get(name.negated_if(self.negated)).to_string())
    }
}

/// Which last argument a `keep-min` or `keep-max` predicate keeps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Best {
    Least,
    Greatest,
}

pub(crate) struct Predicate {
    pub key: Key,
    pub clauses: Vec<Clause>,
    /// How many facts were given, repeats included.
    pub facts: usize,
    pub attached: Option<Arc<Attached>>,
    /// What the attached procedure says that it reads.
    pub reads: Vec<PredicateId>,
    /// Whether some procedure says that it reads this predicate.
    pub is_read: bool,
    /// Whether this is the helper for a question, whose demands come one at a time.
    pub is_question: bool,
}

impl Predicate {
    pub fn is_empty(&self) -> bool {
        self.facts == 0 && self.clauses.is_empty()
    }

    pub fn is_variable(&self) -> bool {
        matches!(self.key.name, Name::AnyPredicate | Name::AnySets | Name::AnyProposition)
    }
}

#[derive(Default)]
pub(crate) struct Predicates {
    all: Vec<Predicate>,
    by_key: HashMap<Key, PredicateId>,
    pub kept: HashMap<TermId, Best>,
}

impl Predicates {
    pub fn id(&mut self, key: Key) -> PredicateId {
        self.find(key).unwrap_or_else(|| {
            let id = self.add(key);
            self.by_key.insert(key, id);
            id
        })
    }

    pub fn find(&self, key: Key) -> Option<PredicateId> {
        self.by_key.get(&key).copied()
    }

    pub fn helper(&mut self, arity: usize) -> PredicateId {
        self.add(Key::positive(Name::Helper, arity))
    }

    fn add(&mut self, key: Key) -> PredicateId {
        self.all.push(Predicate {
            key,
            clauses: Vec::new(),
            facts: 0,
            attached: None,
            reads: Vec::new(),
            is_read: false,
            is_question: false,
        });
        PredicateId(self.all.len() - 1)
    }

    pub fn ids(&self) -> impl Iterator<Item = PredicateId> + use<> {
        (0..self.all.len()).map(PredicateId)
    }

    /// The procedure that stands for a key of either sign, and the predicate that it is attached to.
    pub fn procedure(&self, key: Key) -> Option<(PredicateId, &Arc<Attached>)> {
        let id = self.find(Key { negated: false, ..key })?;
        Some((id, self[id].attached.as_ref()?))
    }

    pub fn best(&self, id: PredicateId) -> Option<Best> {
        match self[id].key {
            Key { name: Name::User(name), arity: 1.., negated: false } => self.kept.get(&name).copied(),
            _ => None,
        }
    }
}

impl Index<PredicateId> for Predicates {
    type Output = Predicate;

    fn index(&self, id: PredicateId) -> &Predicate {
        &self.all[id.0]
    }
}

impl IndexMut<PredicateId> for Predicates {
    fn index_mut(&mut self, id: PredicateId) -> &mut Predicate {
        &mut self.all[id.0]
    }
}
