//! What holds of a group of predicates that depend on each other: a strongly connected component (SCC).

use hashbrown::HashMap;

use crate::compile::ir::{Clause, Literal, Pattern, PredicateId, Predicates, Var, vars_of};
use crate::procedure::{Binding, Signature};

/// Predicates that depend on each other, named by the first of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Scc(pub(super) PredicateId);

/// What holds of an SCC, or of anything that it depends on.
#[derive(Clone, Copy)]
pub(crate) struct Traits {
    pub scc: Scc,
    /// A procedure call or a value may be an error, so none may be tried that the question does not need.
    pub may_fail: bool,
    /// The data may raise an objection, which only the questions that depend on it should meet.
    pub may_object: bool,
    /// Some clause would try values in very many combinations, were they not given.
    pub is_combinatorial: bool,
    /// Some consequent has a term that no fact has.
    pub invents: bool,
    pub is_recursive: bool,
    /// The facts do not bound the work of deriving everything.
    pub unbounded: bool,
    /// A `keep-min` or `keep-max` predicate of the SCC itself.
    pub kept: Option<PredicateId>,
    /// In the SCC itself, a cycle that improves a kept value once improves it for ever.
    pub cycles_are_endless: bool,
    /// Some fact stands for several equal rows of a file.
    pub rests_on_merged: bool,
    /// The most facts that one predicate has.
    pub facts: usize,
}

impl Traits {
    /// Whether it is harmless to derive rows that the question does not need.
    pub fn is_finite_and_total(self) -> bool {
        !self.may_fail && !self.unbounded
    }

    fn inherit(&mut self, below: &Self) {
        self.may_fail |= below.may_fail;
        self.is_combinatorial |= below.is_combinatorial;
        self.may_object |= below.may_object;
        self.rests_on_merged |= below.rests_on_merged;
        self.invents |= below.invents;
        self.unbounded |= below.unbounded;
        self.facts = self.facts.max(below.facts);
    }
}

/// The traits of an SCC, given those of the predicates `below` it.
pub(super) fn summarize(
    members: &[PredicateId],
    below: &HashMap<PredicateId, Traits>,
    predicates: &Predicates,
) -> Traits {
    let mut traits = Traits {
        scc: Scc(members.iter().copied().fold(members[0], Ord::min)),
        kept: members.iter().copied().filter(|&member| predicates.best(member).is_some()).min(),
        may_fail: false,
        may_object: false,
        is_combinatorial: false,
        invents: false,
        is_recursive: false,
        unbounded: false,
        cycles_are_endless: false,
        rests_on_merged: false,
        facts: 0,
    };
    for predicate in members.iter().map(|&member| &predicates[member]) {
        traits.facts = traits.facts.max(predicate.facts);
        traits.rests_on_merged |= predicates.flaws.merged.contains_key(&predicate.key);
        if let Some(attached) = &predicate.attached {
            traits.may_fail |= !attached.signature.never_fails;
            traits.unbounded |= generates(&attached.signature);
        }
        traits.invents |= !predicate.key.name.is_record() && predicate.clauses.iter().any(invents);
        traits.is_combinatorial |= predicate.clauses.iter().any(is_combinatorial);
        for used in predicate.dependencies() {
            match below.get(&used) {
                Some(below) => traits.inherit(below),
                None => traits.is_recursive = true,
            }
        }
    }
    traits.unbounded |= traits.is_recursive && traits.invents;
    traits.may_object |= traits.rests_on_merged || traits.is_recursive && traits.kept.is_some();
    traits
}

fn generates(signature: &Signature) -> bool {
    signature.is_tabled()
        || signature.modes.iter().any(|mode| !mode.single && mode.bindings().any(|binding| binding != Binding::Known))
}

fn invents(clause: &Clause) -> bool {
    let stored = clause.body.iter().filter(|literal| matches!(literal, Literal::Atom(_) | Literal::Tally { .. }));
    let found = vars_of(stored.flat_map(Literal::patterns));
    clause.head.args.iter().any(|arg| matches!(arg, Pattern::Compound(..)) && !arg.is_ground() || !arg.is_known(&found))
}

/// Whether a clause expects a question's constants, or matches many members that have no order.
fn is_combinatorial(clause: &Clause) -> bool {
    let is_of_question = clause.origin.is_parameter(Var(0));
    is_of_question || clause.body.iter().flat_map(Literal::patterns).any(Pattern::is_wide)
}
