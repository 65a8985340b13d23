//! The predicates of a knowledge base: the user's, and those that lowering invents.

use std::ops::{Index, IndexMut};
use std::sync::Arc;

use hashbrown::HashMap;

use super::clause::{Clause, Literal};
use super::closure::Transitivity;
use super::flaws::Flaws;
use super::pattern::{Pattern, Var};
use crate::diagnostic::Result;
use crate::procedure::Attached;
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

    /// The formula for a row of a user's predicate, of its sets or its implied rows, or of believed formulas.
    pub fn fact(self, row: &[TermId], terms: &mut Terms) -> Result<TermId> {
        let (name, arity) = match self.name {
            Name::User(name) | Name::Links(name) => (name, self.arity),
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
        let (Name::User(name) | Name::Sets(name) | Name::Implied(name) | Name::Links(name)) = self.name else {
            return None;
        };
        Some(terms.get(name.negated_if(self.negated)).to_string())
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

/// The formula that a helper's first columns fill in.
#[derive(Clone)]
pub(crate) struct Meaning {
    pub formula: Pattern,
    pub columns: Vec<Var>,
}

#[derive(Clone)]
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
    /// For the helper of an `unproven` or a fold.
    pub meaning: Option<Meaning>,
    pub transitivity: Option<Transitivity>,
}

impl Predicate {
    fn new(key: Key) -> Self {
        let (clauses, reads, meaning, transitivity) = Default::default();
        Self {
            key,
            clauses,
            facts: 0,
            attached: None,
            reads,
            is_read: false,
            is_question: false,
            meaning,
            transitivity,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.facts == 0 && self.clauses.is_empty()
    }

    pub fn is_variable(&self) -> bool {
        matches!(self.key.name, Name::AnyPredicate | Name::AnySets | Name::AnyProposition)
    }
}

#[derive(Clone, Default)]
pub(crate) struct Predicates {
    all: Vec<Predicate>,
    by_key: HashMap<Key, PredicateId>,
    /// By arity, the helpers that nothing uses any more.
    spare: HashMap<usize, Vec<PredicateId>>,
    pub kept: HashMap<TermId, Best>,
    pub flaws: Flaws,
    /// Whether any statement has had a `count`.
    pub has_counts: bool,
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
        self.spare.get_mut(&arity).and_then(Vec::pop).unwrap_or_else(|| self.add(Key::positive(Name::Helper, arity)))
    }

    /// Drops all that lowering has made. Returns the predicates that lose facts by that.
    pub fn forget_lowered(&mut self) -> Vec<PredicateId> {
        let mut emptied = Vec::new();
        self.spare.clear();
        for (id, predicate) in self.ids().zip(&mut self.all) {
            predicate.clauses.clear();
            predicate.transitivity = None;
            if !matches!(predicate.key.name, Name::User(_)) && std::mem::take(&mut predicate.facts) > 0 {
                emptied.push(id);
            }
            if predicate.key.name == Name::Helper {
                *predicate = Predicate::new(predicate.key);
                self.spare.entry(predicate.key.arity).or_default().push(id);
            }
        }
        emptied
    }

    fn add(&mut self, key: Key) -> PredicateId {
        self.all.push(Predicate::new(key));
        PredicateId(self.all.len() - 1)
    }

    pub fn ids(&self) -> impl Iterator<Item = PredicateId> + use<> {
        (0..self.all.len()).map(PredicateId)
    }

    /// The user's predicates that have facts or rules.
    pub fn defined(&self) -> impl Iterator<Item = PredicateId> {
        self.ids().filter(|&id| matches!(self[id].key.name, Name::User(_)) && !self[id].is_empty())
    }

    /// The procedure that stands for a key of either sign, and the predicate that it is attached to.
    pub fn procedure(&self, key: Key) -> Option<(PredicateId, &Arc<Attached>)> {
        let id = self.find(Key { negated: false, ..key })?;
        Some((id, self[id].attached.as_ref()?))
    }

    /// Whether a clause has an antecedent that nothing derives.
    pub fn never_fires(&self, clause: &Clause) -> bool {
        clause.body.iter().any(|literal| match literal {
            Literal::Atom(atom) | Literal::Tally { key: atom, .. } => self[atom.relation].is_empty(),
            _ => false,
        })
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
