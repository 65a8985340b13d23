//! Which goals can be answered, and in what order their clauses then run.
//!
//! A goal is feasible if each clause can bind all that it needs, given feasible subgoals. Recursion
//! makes that a greatest fixpoint: a goal counts as feasible until one of its clauses says otherwise.

use hashbrown::{HashMap, HashSet};

use super::analysis::{Analysis, Component};
use super::clause::Literal;
use super::plan::Statistics;
use super::predicate::{PredicateId, Predicates};
use super::retract::Withdrawn;
use super::sequence::{Sequence, sequence};
use super::shape::{Shape, diagonal, specialize};
use crate::term::Terms;

/// The recursions that are evaluated in the other direction than they would be by default.
pub(crate) type Strategy = HashSet<Component>;

#[derive(Clone, Copy)]
pub(crate) struct Context<'a> {
    pub predicates: &'a Predicates,
    pub terms: &'a Terms,
    pub strategy: &'a Strategy,
    pub statistics: &'a dyn Statistics,
}

/// A predicate, and what is given and asked of its arguments.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct GoalKey {
    pub predicate: PredicateId,
    pub shapes: Vec<Shape>,
    /// Pairs of arguments that are equal in the rows that are wanted. Other rows may come too.
    pub equal: Vec<[usize; 2]>,
    /// Of a closure's two known ends, the one that takes fewer values.
    pub steady: Option<usize>,
}

impl GoalKey {
    pub fn open(predicate: PredicateId, predicates: &Predicates) -> Self {
        Self { predicate, shapes: vec![Shape::Free; predicates[predicate].key.arity], equal: Vec::new(), steady: None }
    }

    pub fn is_open(&self) -> bool {
        self.equal.is_empty() && self.shapes.iter().all(|shape| *shape == Shape::Free)
    }

    pub fn count(&self, leaf: &Shape) -> usize {
        self.shapes.iter().map(|shape| shape.count(leaf)).sum()
    }
}

#[derive(Default)]
struct Study {
    infeasible: bool,
    sequences: Vec<Sequence>,
    /// The goals whose sequences rest on this one being feasible.
    dependents: Vec<GoalKey>,
}

#[derive(Default)]
pub(super) struct Studies {
    pub analysis: Analysis,
    studies: HashMap<GoalKey, Study>,
}

/// Answers a sequencer's questions about other goals, and notes what it took on trust.
pub(super) struct Oracle<'a> {
    pub context: Context<'a>,
    pub analysis: &'a Analysis,
    studies: &'a HashMap<GoalKey, Study>,
    trusted: HashSet<GoalKey>,
}

impl Oracle<'_> {
    pub fn is_feasible(&mut self, key: &GoalKey) -> bool {
        let feasible = self.studies.get(key).is_none_or(|study| !study.infeasible);
        if feasible && !self.trusted.contains(key) {
            self.trusted.insert(key.clone());
        }
        feasible
    }

    /// Whether all of a predicate can be derived, at a cost that the facts bound.
    pub fn is_benign(&mut self, predicate: PredicateId) -> bool {
        self.analysis.of(predicate).is_tame() && self.is_feasible(&GoalKey::open(predicate, self.context.predicates))
    }
}

impl Studies {
    pub fn is_feasible(&mut self, key: &GoalKey, context: Context<'_>) -> bool {
        self.settle(key, context);
        !self.studies[key].infeasible
    }

    pub fn is_benign(&mut self, predicate: PredicateId, context: Context<'_>) -> bool {
        self.analysis.of(predicate).is_tame()
            && self.is_feasible(&GoalKey::open(predicate, context.predicates), context)
    }

    pub fn sequences(&mut self, key: &GoalKey, context: Context<'_>) -> Vec<Sequence> {
        self.settle(key, context);
        self.studies[key].sequences.clone()
    }

    /// Forgets the sequences of clauses that are gone. What else was learned from them only errs on the safe side.
    pub fn forget(&mut self, withdrawn: &Withdrawn) {
        for study in self.studies.values_mut() {
            study.sequences.retain(|sequence| !withdrawn.covers(&sequence.clause.origin));
        }
    }

    pub fn discard(&mut self, predicates: &HashSet<PredicateId>) {
        self.analysis.discard(predicates);
        self.studies.retain(|key, _| !predicates.contains(&key.predicate));
    }

    fn settle(&mut self, root: &GoalKey, context: Context<'_>) {
        if self.studies.contains_key(root) {
            return;
        }
        self.studies.insert(root.clone(), Study::default());
        let (mut pending, mut queued) = (vec![root.clone()], HashSet::<_>::from([root.clone()]));
        while let Some(key) = pending.pop() {
            queued.remove(&key);
            let mut oracle =
                Oracle { context, analysis: &self.analysis, studies: &self.studies, trusted: HashSet::new() };
            let sequences = sequences_of(&key, &mut oracle);
            let mut next = Vec::new();
            for trusted in oracle.trusted {
                let study = self.studies.entry(trusted).or_insert_with_key(|trusted| {
                    next.push(trusted.clone());
                    Study::default()
                });
                study.dependents.push(key.clone());
            }
            let study = self.studies.entry(key).or_default();
            if sequences.iter().any(|sequence| !sequence.strict) {
                study.infeasible = true;
                next.append(&mut study.dependents);
            }
            study.sequences = sequences;
            pending.extend(next.into_iter().filter(|key| queued.insert(key.clone())));
        }
    }
}

fn sequences_of(key: &GoalKey, oracle: &mut Oracle<'_>) -> Vec<Sequence> {
    let Context { predicates, terms, .. } = oracle.context;
    let is_void = |literal: &Literal| match literal {
        Literal::Atom(atom) | Literal::Tally { key: atom, .. } => predicates[atom.relation].is_empty(),
        _ => false,
    };
    let mut sequences = Vec::new();
    for clause in predicates.clauses_for(key, oracle.analysis).iter().filter(|clause| !clause.body.iter().any(is_void))
    {
        let written = clause.body.iter().flat_map(Literal::patterns).map(|pattern| pattern.depth()).max().unwrap_or(0);
        let Some(clause) = diagonal(clause, &key.equal, terms) else { continue };
        for (instance, leaves) in specialize(&clause, &key.shapes, terms) {
            sequences.push(sequence(instance, leaves, key, written, oracle));
        }
    }
    sequences
}
