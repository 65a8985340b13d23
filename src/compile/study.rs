//! Which goals can be answered, and in what order their clauses then run.
//!
//! A goal is feasible if each clause can bind all that it needs, given feasible subgoals. Recursion
//! makes that a greatest fixpoint: a goal counts as feasible until one of its clauses says otherwise.

use std::collections::BTreeSet;

use hashbrown::{HashMap, HashSet};

use super::analysis::Analysis;
use super::clause::{Clause, Literal};
use super::objection::{Scene, objections};
use super::predicate::{PredicateId, Predicates};
use super::retract::Withdrawn;
use super::sequence::{Instance, Sequence};
use super::shape::{Adornment, diagonal, specialize};
use super::statistics::Statistics;
use crate::term::{TermId, Terms};

/// The statements that recurse in the other direction than they would by default.
pub(crate) type Reversals = BTreeSet<TermId>;

/// How far a goal's answers can be trusted to be all of them, best first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Safety {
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

#[derive(Clone, Copy)]
pub(crate) struct Environment<'a> {
    pub predicates: &'a Predicates,
    pub terms: &'a Terms,
    pub strategy: &'a Reversals,
    pub statistics: &'a dyn Statistics,
    pub passes: crate::tuning::Passes,
}

/// A predicate, and what is given and asked of its arguments.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct AdornedPredicate {
    pub predicate: PredicateId,
    pub shapes: Vec<Adornment>,
    /// Pairs of arguments that are equal in the rows that are wanted. Other rows may come too.
    pub equal: Vec<[usize; 2]>,
    /// Of a closure's two known ends, the one that takes fewer values.
    pub steady: Option<usize>,
}

impl AdornedPredicate {
    pub fn open(predicate: PredicateId, predicates: &Predicates) -> Self {
        Self {
            predicate,
            shapes: vec![Adornment::Free; predicates[predicate].key.arity],
            equal: Vec::new(),
            steady: None,
        }
    }

    pub fn is_open(&self) -> bool {
        self.equal.is_empty() && self.shapes.iter().all(|shape| *shape == Adornment::Free)
    }

    pub fn count(&self, leaf: &Adornment) -> usize {
        self.shapes.iter().map(|shape| shape.count(leaf)).sum()
    }
}

#[derive(Default)]
struct Study {
    safety: Safety,
    sequences: Vec<Sequence>,
    /// The goals whose sequences rest on this one's safety.
    dependents: Vec<AdornedPredicate>,
}

#[derive(Default)]
pub(super) struct Studies {
    pub analysis: Analysis,
    studies: HashMap<AdornedPredicate, Study>,
}

/// Answers a sequencer's questions about other goals, and notes what it took on trust.
pub(super) struct Oracle<'a> {
    pub context: Environment<'a>,
    pub analysis: &'a Analysis,
    studies: &'a HashMap<AdornedPredicate, Study>,
    trusted: HashSet<AdornedPredicate>,
}

impl<'a> Oracle<'a> {
    pub fn scene(&self) -> Scene<'a> {
        Scene { predicates: self.context.predicates, analysis: self.analysis, terms: self.context.terms }
    }

    pub fn is_safe(&mut self, key: &AdornedPredicate) -> bool {
        self.studies.get(key).is_none_or(|study| study.safety == Safety::Complete)
            && self.safety(key) == Safety::Complete
    }

    pub fn safety(&mut self, key: &AdornedPredicate) -> Safety {
        if !self.trusted.contains(key) {
            self.trusted.insert(key.clone());
        }
        self.studies.get(key).map_or(Safety::Complete, |study| study.safety)
    }

    /// Whether all of a predicate can be derived, at a cost that the facts bound.
    pub fn is_materializable(&mut self, predicate: PredicateId) -> bool {
        self.analysis.of(predicate).is_finite_and_total()
            && self.is_safe(&AdornedPredicate::open(predicate, self.context.predicates))
    }
}

impl Studies {
    pub fn is_safe(&mut self, key: &AdornedPredicate, context: Environment<'_>) -> bool {
        self.settle(key, context);
        self.studies[key].safety == Safety::Complete
    }

    pub fn is_materializable(&mut self, predicate: PredicateId, context: Environment<'_>) -> bool {
        self.analysis.of(predicate).is_finite_and_total()
            && self.is_safe(&AdornedPredicate::open(predicate, context.predicates), context)
    }

    pub fn sequences(&mut self, key: &AdornedPredicate, context: Environment<'_>) -> Vec<Sequence> {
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

    fn settle(&mut self, root: &AdornedPredicate, context: Environment<'_>) {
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
            let safety = safety_of(&sequences, context.predicates[key.predicate].facts > 0);
            let study = self.studies.entry(key).or_default();
            if safety > study.safety {
                study.safety = safety;
                next.append(&mut study.dependents);
            }
            study.sequences = sequences;
            pending.extend(next.into_iter().filter(|key| queued.insert(key.clone())));
        }
    }
}

fn safety_of(sequences: &[Sequence], has_facts: bool) -> Safety {
    let each = sequences.iter().filter_map(|sequence| sequence.safety);
    match each.clone().max().unwrap_or_default() {
        Safety::Refused if has_facts || each.min() < Some(Safety::Refused) => Safety::Doubtful,
        worst => worst,
    }
}

fn sequences_of(key: &AdornedPredicate, oracle: &mut Oracle<'_>) -> Vec<Sequence> {
    let (Environment { predicates, terms, .. }, analysis) = (oracle.context, oracle.analysis);
    let instances = |clause: &Clause| {
        let written = clause.body.iter().flat_map(Literal::patterns).map(|pattern| pattern.depth()).max().unwrap_or(0);
        let clause = diagonal(clause, &key.equal, terms).filter(|clause| !predicates.never_fires(clause));
        let instances = clause.map_or(Vec::new(), |clause| specialize(&clause, &key.shapes, terms));
        instances.into_iter().map(move |(clause, leaves)| Instance { clause, leaves, goal: key, written })
    };
    let (clauses, mut sequences) = (predicates.clauses_for(key, analysis, oracle.context.passes), Vec::new());
    for instance in clauses.iter().flat_map(instances) {
        sequences.extend(instance.sequences(oracle));
    }
    for objection in objections(&clauses, oracle.scene()) {
        sequences.extend(instances(&objection.clause).flat_map(|instance| instance.objecting(&objection, oracle)));
    }
    sequences
}
