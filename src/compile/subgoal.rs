//! What an antecedent asks of its predicate.
//!
//! Passing down a known value saves work, but passing down an invented one can make a recursion
//! endless that would end without it. `Swan(motherOf(x)) => Swan(x)` ends only forwards, and a
//! factorial rule only backwards. Where both could be endless the choice is a gamble, which the
//! evaluator reverses if it goes badly.

use hashbrown::HashMap;

use super::clause::Atom;
use super::pattern::{Pattern, Var, Vars};
use super::shape::{Adornment, Classify, Leaves};
use super::study::{AdornedPredicate, Oracle};
use crate::term::TermId;

/// How deep a goal's shape follows an argument, outside a recursion.
const MOST_DEPTH: usize = 8;
/// Demand pays for itself when the predicate has this many times more facts than there are demands.
const WORTH_DEMANDING: usize = 8;

#[derive(Clone)]
pub(super) struct Subgoal {
    pub key: AdornedPredicate,
    pub leaves: Leaves,
    /// The statement whose direction this is a guess at.
    pub gamble: Option<TermId>,
    /// Whether only a few values will be demanded.
    pub rare: bool,
}

/// Where a bound variable's values come from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Source {
    /// A finite set that the recursion does not add to.
    Settled,
    /// The recursion's own rows, inside this many compounds.
    Recursion(usize),
    /// A computation on the recursion's rows.
    Computed,
}

/// What is known at one point of a clause.
#[derive(Clone)]
pub(super) struct Known<'k> {
    pub goal: &'k AdornedPredicate,
    pub statement: TermId,
    pub bound: Vars,
    /// The variables that stand for a question's constants, those that come with the demand, and
    /// those that derived rows have bound.
    pub fixed: Vars,
    pub demanded: Vars,
    pub derived: Vars,
    pub sources: HashMap<Var, Source>,
    /// A rough count of the bindings so far.
    pub rows: usize,
    /// Whether that count can be trusted, because neither demands nor a join have multiplied it.
    pub is_few: bool,
    /// The deepest shape in a recursive subgoal, which keeps the number of goals finite.
    pub depth_limit: usize,
}

impl Known<'_> {
    fn is_invented(&self, pattern: &Pattern, depth: usize) -> bool {
        let mut invented = false;
        pattern.visit_vars(depth, &mut |var, depth| match self.sources.get(&var) {
            Some(Source::Recursion(found_at)) => invented |= depth > *found_at,
            Some(Source::Computed) => invented = true,
            Some(Source::Settled) | None => {}
        });
        invented
    }

    /// The subgoal for `atom`. A `flat` one has a column for each argument, and the values of the
    /// `ignored` variables are not asked for.
    pub fn subgoal(&self, atom: &Atom, flat: bool, ignored: &Vars, oracle: &mut Oracle<'_>) -> Subgoal {
        let (predicates, traits) = (oracle.context.predicates, oracle.analysis.of(atom.relation));
        let recursive = traits.component == oracle.analysis.of(self.goal.predicate).component;
        let kept = predicates.best(atom.relation).is_some();
        let limit = if flat || kept {
            0
        } else if recursive {
            self.depth_limit
        } else {
            MOST_DEPTH
        };
        let shaped = |is_given: &dyn Fn(&Pattern, usize) -> bool| {
            let classify = |pattern: &Pattern, depth| match pattern {
                _ if is_given(pattern, depth) => Adornment::Bound,
                Pattern::Var(var, _) if ignored.contains(var) && !kept => Adornment::Ignored,
                _ => Adornment::Free,
            };
            shaped_subgoal(atom, limit, kept, &classify)
        };
        let open = || shaped_subgoal(atom, 0, false, &|_, _| Adornment::Free);
        let given = shaped(&|pattern, _| pattern.is_known(&self.bound));

        let benign = oracle.is_materializable(atom.relation);
        let everything_is_wanted = self.goal.is_open() && (benign && recursive || atom.relation == self.goal.predicate);
        if everything_is_wanted && oracle.is_safe(&open().key) {
            return open();
        }
        let chosen = if benign && self.rows > 1 && self.rows * WORTH_DEMANDING > traits.facts {
            shaped(&|pattern, _| pattern.is_ground())
        } else if recursive {
            let forwards = shaped(&|pattern, depth| pattern.is_known(&self.bound) && !self.is_invented(pattern, depth));
            if forwards.key == given.key || !oracle.is_safe(&forwards.key) {
                given
            } else if benign {
                forwards
            } else {
                let backwards = traits.may_fail != oracle.context.strategy.contains(&self.statement);
                Subgoal { gamble: Some(self.statement), ..if backwards { given } else { forwards } }
            }
        } else {
            given
        };
        let rare = self.is_few && self.rows <= WORTH_DEMANDING || chosen.leaves.bound.iter().all(Pattern::is_ground);
        if benign && chosen.leaves.bound.is_empty() {
            return open();
        }
        let steady = predicates
            .ends(atom.relation)
            .filter(|_| oracle.context.passes.contains(crate::Pass::SteadyEnd))
            .and_then(|ends| self.steady(atom, ends, &chosen.key));
        Subgoal { rare, key: AdornedPredicate { steady, ..chosen.key }, ..chosen }
    }

    /// The end of a closure's atom that clearly takes fewer values than the other, if both are known.
    fn steady(&self, atom: &Atom, ends: [usize; 2], key: &AdornedPredicate) -> Option<usize> {
        if ends.iter().any(|&end| key.shapes[end] != Adornment::Bound) {
            return None;
        }
        if atom.relation == self.goal.predicate {
            return self.goal.steady;
        }
        let is_fixed = |arg: &Pattern| arg.is_ground() || arg.all_vars(&|var| self.fixed.contains(&var));
        let is_steady = |end: &Pattern, other: &Pattern| {
            is_fixed(end) && !is_fixed(other)
                || end.is_known(&self.demanded) && !other.is_ground() && other.is_known(&self.derived)
        };
        [ends, [ends[1], ends[0]]]
            .into_iter()
            .find(|&[end, other]| is_steady(&atom.args[end], &atom.args[other]))
            .map(|[end, _]| end)
    }
}

/// A `kept` predicate must see every value of its last argument, to know the best.
pub(super) fn shaped_subgoal(atom: &Atom, limit: usize, kept: bool, classify: Classify<'_>) -> Subgoal {
    let mut leaves = Leaves::default();
    let shape = |(position, arg)| {
        let is_ranked = kept && position + 1 == atom.args.len();
        Adornment::of(arg, 0, limit, if is_ranked { &|_, _| Adornment::Free } else { classify }, &mut leaves)
    };
    let shapes = atom.args.iter().enumerate().map(shape).collect();
    Subgoal {
        key: AdornedPredicate { predicate: atom.relation, shapes, equal: Vec::new(), steady: None },
        leaves,
        gamble: None,
        rare: false,
    }
}
