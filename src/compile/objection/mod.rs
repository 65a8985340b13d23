//! Checks that only the data can settle.
//!
//! An objection is a copy of a clause that holds just where the clause would give a wrong answer, or
//! silently give none. It is evaluated with the clause, for the same demands, and any solution is an error.

mod equal_rows;
mod strays;

use std::sync::Arc;

pub(super) use strays::{StrayColumns, stray_in_facts};

use super::analysis::Analysis;
use super::clause::{Atom, Clause, Literal};
use super::monotone;
use super::pattern::{Pattern, vars_of};
use super::predicate::{Name, PredicateId, Predicates};
use super::refusal::Describe;
use crate::procedure::{Attached, Call, Law, Mode, Procedure, Signature, Stop};
use crate::term::{Term, Terms};

pub(super) struct Objection {
    /// Its last literal has the values that the error shows.
    pub clause: Clause,
    /// How many of its last literals show that something is wrong. The others only narrow that down.
    pub evidence: usize,
    pub describe: Describe,
    /// Whether all is well if the head is derived anyway, or a better value for its key is.
    pub unless_derived: bool,
}

impl Objection {
    /// Objects to `clause` where the `evidence` holds.
    pub fn new(mut clause: Clause, evidence: Vec<Literal>, describe: Describe) -> Self {
        let count = evidence.len();
        clause.body.extend(evidence);
        Self { clause, evidence: count, describe, unless_derived: false }
    }

    pub fn unless_derived(self) -> Self {
        Self { unless_derived: true, ..self }
    }
}

/// What the compiler knows when it looks at a predicate's clauses.
#[derive(Clone, Copy)]
pub(super) struct Scene<'a> {
    pub predicates: &'a Predicates,
    pub analysis: &'a Analysis,
    pub terms: &'a Terms,
}

impl Scene<'_> {
    /// Whether a predicate's rows are just what its clauses give, with no recursion of its own.
    pub fn is_view(self, id: PredicateId) -> bool {
        let predicate = &self.predicates[id];
        predicate.facts == 0
            && self.predicates.best(id).is_none()
            && (predicate.key.name == Name::Helper || !self.analysis.of(id).is_recursive)
    }

    /// The clause once for each way to derive the view at `position`.
    pub fn unfold(self, clause: &Clause, position: usize) -> Vec<Clause> {
        let definitions = clause.body[position].predicate().map_or(&[][..], |id| &self.predicates[id].clauses);
        let live = definitions.iter().filter(|definition| !self.predicates.never_fires(definition));
        live.filter_map(|definition| clause.unfolded(position, definition, self.terms)).collect()
    }

    /// `~Less(a,b)`, if the literal at `position` is `unproven(Less(a,b))`.
    pub fn denied_comparison(self, clause: &Clause, position: usize) -> Option<Literal> {
        let Literal::Absent(atom) = &clause.body[position] else { return None };
        let alone = Clause { body: vec![Literal::Atom(atom.clone())], ..clause.clone() };
        let ways = if self.is_view(atom.relation) { self.unfold(&alone, 0) } else { Vec::new() };
        let [Clause { body, .. }] = &ways[..] else { return None };
        let [Literal::Call { predicate, attached, args, denied }] = &body[..] else { return None };
        let is_comparison = attached.signature.law == Some(Law::Order) && vars_of(args) == vars_of(&atom.args);
        let (predicate, attached, args) = (*predicate, Arc::clone(attached), args.clone());
        is_comparison.then_some(Literal::Call { predicate, attached, args, denied: !denied })
    }
}

/// The objections to a predicate's clauses, in the form in which those are evaluated.
pub(super) fn objections(clauses: &[Clause], scene: Scene<'_>) -> Vec<Objection> {
    // The analysis has refused the clauses that this would.
    let mut objections = monotone::review(clauses, scene).map_or(Vec::new(), |review| review.objections);
    for clause in clauses {
        objections.extend(strays::objections(clause, scene));
        objections.extend(equal_rows::objections(clause, scene));
    }
    objections
}

/// The clause with the fold at `position` replaced by an atom, at the end, for each of the fold's rows.
fn with_rows_of_fold(clause: &Clause, position: usize, predicates: &Predicates) -> Option<(Clause, Atom)> {
    let mut clause = clause.clone();
    let Literal::Fold { key: mut rows, .. } = clause.body.remove(position) else { return None };
    rows.args.resize_with(predicates[rows.relation].key.arity, || clause.fresh_var().into());
    clause.body.push(Literal::Atom(rows.clone()));
    Some((clause, rows))
}

/// A literal of a clause for `owner`, which holds where these arguments pass `test`.
pub(super) fn check<R>(
    owner: PredicateId,
    args: Vec<Pattern>,
    test: impl Fn(&[Term<'_>]) -> bool + Send + Sync + 'static,
) -> Literal<R> {
    let check = Check { arity: args.len(), test };
    let attached = Arc::new(Attached { signature: check.signature(), procedure: Box::new(check) });
    Literal::Call { predicate: owner, attached, args, denied: false }
}

struct Check<Test> {
    arity: usize,
    test: Test,
}

impl<Test: Fn(&[Term<'_>]) -> bool + Send + Sync + 'static> Procedure for Check<Test> {
    fn signature(&self) -> Signature {
        Signature::new("(check)", [Mode::new(&"+".repeat(self.arity)).single()]).never_fails()
    }

    fn call(&self, call: &mut Call<'_>) -> Result<(), Stop> {
        let arguments: smallvec::SmallVec<[_; 8]> = (0..self.arity).map(|position| call.argument(position)).collect();
        call.decide((self.test)(&arguments));
        Ok(())
    }
}
