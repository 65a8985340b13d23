//! The predicates of a knowledge base, each with its clauses.

use std::ops::{Index, IndexMut};
use std::sync::Arc;

use hashbrown::HashMap;

use super::clause::{Clause, Literal};
use super::data_flaws::DataFlaws;
use super::declarations::Declaration;
use super::draws::Choice;
use super::key::{Best, Key, Name, PredicateId};
use super::pattern::{Pattern, Var};
use crate::procedure::Attached;
use crate::term::TermId;

/// The formula that a helper's first columns fill in.
#[derive(Clone)]
pub(crate) struct Meaning {
    pub formula: Pattern,
    pub columns: Vec<Var>,
}

/// What a helper is for, in a recursion through `unproven` or a fold.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum StandsFor {
    /// It has the settled rows of this predicate.
    Rows(PredicateId),
    /// It holds back the literal before it, until what that looks at is decided.
    Guard,
    /// It is a procedure that reports what must be settled, and never holds.
    Report,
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
    /// For the helper of an `unproven`, a fold or a draw.
    pub meaning: Option<Meaning>,
    /// For the helper with the exceptions to a `forall`: one with the instances that are none, for proofs.
    pub confirmations: Option<PredicateId>,
    pub stands_for: Option<StandsFor>,
    /// For a predicate that a rule has made transitive: one with the same facts and all the other clauses.
    pub links: Option<PredicateId>,
    pub choice: Option<Choice>,
    /// For one with the rows that some world may have: the predicate whose key and facts it shares.
    pub twin_of: Option<PredicateId>,
}

impl Predicate {
    pub fn new(key: Key) -> Self {
        Self {
            key,
            clauses: Vec::new(),
            facts: 0,
            attached: None,
            reads: Vec::new(),
            is_read: false,
            is_question: false,
            meaning: None,
            confirmations: None,
            stands_for: None,
            links: None,
            choice: None,
            twin_of: None,
        }
    }

    /// The predicates that its clauses use, or that its procedure reads.
    pub fn dependencies(&self) -> impl Iterator<Item = PredicateId> {
        let used = self.clauses.iter().flat_map(|clause| &clause.body).filter_map(Literal::predicate);
        let reads = if self.attached.is_some() { &self.reads[..] } else { &[] };
        used.chain(reads.iter().copied()).chain(self.links)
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
    /// By name and arity, the declarations that give some column a type.
    pub typed: HashMap<(TermId, usize), Arc<Declaration>>,
    pub flaws: DataFlaws,
    /// Whether any statement has had a `count`.
    pub has_counts: bool,
    /// Whether any antecedent or question has had sets in several places.
    pub has_set_products: bool,
    /// Whether any statement has had a draw.
    pub has_draws: bool,
    /// The names and arities of the procedures that range over an argument.
    pub ranging: Vec<(TermId, usize)>,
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

    /// A predicate with the key, the facts and the meaning of another, and none of its clauses.
    pub fn add_twin(&mut self, original: PredicateId) -> PredicateId {
        let twin = self.add(self[original].key);
        self[twin].facts = self[original].facts;
        self[twin].is_question = self[original].is_question;
        self[twin].meaning = self[original].meaning.clone();
        self[twin].twin_of = Some(original);
        twin
    }

    /// Frees a helper that nothing uses any more.
    pub fn release(&mut self, id: PredicateId) {
        let key = self[id].key;
        self[id] = Predicate::new(key);
        self.spare.entry(key.arity).or_default().push(id);
    }

    /// Drops all that lowering has made. Returns the predicates that lose facts by that.
    pub fn forget_lowered(&mut self) -> Vec<PredicateId> {
        let mut emptied = Vec::new();
        self.spare.clear();
        for (id, predicate) in self.ids().zip(&mut self.all) {
            predicate.clauses.clear();
            predicate.links = None;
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
        let id = self.find(key.unnegated())?;
        Some((id, self[id].attached.as_ref()?))
    }

    /// The procedure that an expression means by this name, even if the user has a predicate of that name.
    pub fn callable(&self, name: TermId, arity: usize) -> Option<(PredicateId, &Arc<Attached>)> {
        [Name::User(name), Name::Shadowed(name)].into_iter().find_map(|name| self.procedure(Key::positive(name, arity)))
    }

    /// The declaration whose types a user's predicate, of either sign, must keep to.
    #[inline]
    pub fn types_of(&self, key: Key) -> Option<&Arc<Declaration>> {
        match key.name {
            _ if self.typed.is_empty() => None,
            Name::User(name) | Name::Links(name) => self.typed.get(&(name, key.arity)),
            Name::Implied(name) => self.typed.get(&(name, key.arity - 1)),
            _ => None,
        }
    }

    /// Whether facts or rules were asserted under this name, with either sign.
    pub fn defines(&self, name: TermId, arity: usize) -> bool {
        let ids = [false, true].map(|negated| self.find(Key { name: Name::User(name), arity, negated }));
        ids.into_iter().flatten().any(|id| !self[id].is_empty())
    }

    /// The predicate whose table holds this one's facts.
    pub fn store_of(&self, id: PredicateId) -> PredicateId {
        let id = self[id].twin_of.unwrap_or(id);
        let Key { name: Name::Links(name), .. } = self[id].key else { return id };
        self.find(Key { name: Name::User(name), ..self[id].key }).unwrap_or(id)
    }

    /// Whether a predicate's rows are more than a lookup among its facts.
    pub fn is_derived(&self, id: PredicateId) -> bool {
        !self[id].clauses.is_empty() || self.best(id).is_some()
    }

    pub fn clauses(&self) -> impl Iterator<Item = &Clause> {
        self.all.iter().flat_map(|predicate| &predicate.clauses)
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
