//! How many rows a clause gives when nothing is asked of it in particular, and whether their values are finitely many.

use hashbrown::HashMap;

use super::counters::is_counted_to_a_limit;
use super::traits::{Extent, Traits};
use crate::compile::ir::{
    Atom, CallKind, Clause, ENDLESS_RANGE, Literal, Pattern, PredicateId, Predicates, Vars, WIDE_RANGE, call_kind,
    linked_vars, range_bounds, range_width, vars_of,
};
use crate::term::Terms;

/// A helper that needs some arguments given is looked into if it has no more clauses than this, and lies no deeper.
const MOST_HELPER_CLAUSES: usize = 4;
const MOST_HELPER_DEPTH: usize = 3;

/// Looks at the clauses of one SCC.
#[derive(Clone, Copy)]
pub(super) struct Surveyor<'a> {
    /// The predicates below the SCC.
    pub below: &'a HashMap<PredicateId, Traits>,
    pub predicates: &'a Predicates,
    pub terms: &'a Terms,
}

/// What listing a clause comes to.
pub(super) struct Listing {
    /// About how many rows it gives. A join on a shared variable is taken to be as large as its larger side.
    pub rows: usize,
    /// How far the ranges that it lists go.
    pub ranges: Extent,
    /// The numbers in the widest of them, of those that are bounded.
    pub widest: usize,
}

impl Surveyor<'_> {
    /// How far the values in a consequent go. There is no end to those that a question gives, or that are built
    /// from the SCC's own, unless a limit stops their count.
    pub fn values(self, clause: &Clause) -> Extent {
        let finite = self.finite_vars(clause, Vars::new(), 0);
        let is_own = |atom: &&Atom| !self.below.contains_key(&atom.relation);
        let own = vars_of(clause.body.iter().filter_map(listed_atom).filter(is_own).flat_map(|atom| &atom.args));
        let extent = |arg: &Pattern| {
            if arg.is_known(&finite) || matches!(arg, Pattern::Var(var, _) if own.contains(var)) {
                Extent::Bounded
            } else if is_counted_to_a_limit(arg, &clause.body, &own, &finite, self.terms) {
                Extent::Finite
            } else {
                Extent::Endless
            }
        };
        clause.head.args.iter().map(extent).max().unwrap_or(Extent::Bounded)
    }

    /// The variables that take finitely many values if these do, whatever the SCC's own rows are.
    fn finite_vars(self, clause: &Clause, mut finite: Vars, depth: usize) -> Vars {
        let mut rest: Vec<&Literal> = clause.body.iter().collect();
        while let Some(position) = rest.iter().position(|literal| self.has_finite_answers(literal, &finite, depth)) {
            finite.extend(rest.swap_remove(position).vars());
        }
        finite
    }

    fn has_finite_answers(self, literal: &Literal, given: &Vars, depth: usize) -> bool {
        if let Some(atom) = listed_atom(literal) {
            let Some(traits) = self.below.get(&atom.relation) else { return false };
            return !traits.is_open_ended || !traits.is_recursive && self.is_finite_call(atom, given, depth);
        }
        match literal {
            Literal::Fold { key, .. } => vars_of(&key.args).is_subset(given),
            _ => matches!(call_kind(literal, given), Some(CallKind::Function | CallKind::Generator)),
        }
    }

    /// Whether an atom of a helper, such as `Succ(x,y) :- Sum(x,1,y)`, has finitely many rows for what is `given`.
    fn is_finite_call(self, atom: &Atom, given: &Vars, depth: usize) -> bool {
        let clauses = &self.predicates[atom.relation].clauses;
        let is_finite = |clause: &Clause| {
            let known = clause.head.args.iter().zip(&atom.args).filter(|(_, arg)| arg.is_known(given));
            let finite = self.finite_vars(clause, vars_of(known.map(|(own, _)| own)), depth + 1);
            clause.head.args.iter().all(|arg| arg.is_known(&finite))
        };
        depth < MOST_HELPER_DEPTH && clauses.len() <= MOST_HELPER_CLAUSES && clauses.iter().all(is_finite)
    }

    /// Goes through a clause's body as a join would, and multiplies wherever nothing links the next literal to the last.
    pub fn listing(self, clause: &Clause) -> Listing {
        let wanted = linked_vars(clause.body.iter(), vars_of(&clause.head.args));
        let mut listing = Listing { rows: 1, ranges: Extent::Bounded, widest: 0 };
        let mut bound = Vars::new();
        let mut rest: Vec<&Literal> = clause.body.iter().collect();
        while let Some((position, growth)) = self.next_listed(&rest, &bound) {
            let literal = rest.remove(position);
            let vars = literal.vars();
            if call_kind(literal, &bound) == Some(CallKind::Generator) {
                let width = range_width(literal, self.terms);
                listing.ranges = listing.ranges.max(extent_of_range(width));
                listing.widest = listing.widest.max(width.filter(|&width| width <= WIDE_RANGE).unwrap_or(0));
            }
            if !vars.is_disjoint(&wanted) {
                listing.rows = match growth {
                    Growth::Joined(rows) => listing.rows.max(rows),
                    Growth::Scanned(rows) | Growth::Listed(rows) | Growth::Unknown(rows) => {
                        listing.rows.saturating_mul(rows)
                    }
                };
            }
            bound.extend(vars);
        }
        // These wait for what a question gives.
        if rest.iter().any(|literal| is_range(literal)) {
            listing.ranges = listing.ranges.max(Extent::Finite);
        }
        listing
    }

    fn next_listed(self, rest: &[&Literal], bound: &Vars) -> Option<(usize, Growth)> {
        let mut best: Option<(usize, Growth)> = None;
        for (position, literal) in rest.iter().enumerate() {
            match self.growth(literal, bound) {
                Some(growth @ Growth::Joined(_)) => return Some((position, growth)),
                Some(growth) if best.is_none_or(|(_, least)| growth < least) => best = Some((position, growth)),
                _ => {}
            }
        }
        best
    }

    fn growth(self, literal: &Literal, bound: &Vars) -> Option<Growth> {
        let is_linked = !literal.vars().is_disjoint(bound);
        if let Some(atom) = listed_atom(literal) {
            let traits = self.below.get(&atom.relation);
            let rows = traits.map_or(1, |traits| traits.rows);
            return Some(if traits.is_some_and(|traits| traits.is_open_ended) && !is_linked {
                Growth::Unknown(rows)
            } else if is_linked {
                Growth::Joined(rows)
            } else {
                Growth::Scanned(rows)
            });
        }
        if let Literal::Fold { key, .. } = literal {
            let groups = self.below.get(&key.relation).map_or(1, |traits| traits.rows);
            return Some(if vars_of(&key.args).is_subset(bound) { Growth::Joined(1) } else { Growth::Unknown(groups) });
        }
        Some(match (call_kind(literal, bound)?, range_width(literal, self.terms)) {
            (CallKind::Test | CallKind::Function, _) => Growth::Joined(1),
            (CallKind::Generator, Some(width)) => Growth::Listed(width),
            (CallKind::Generator | CallKind::LastResort, _) => Growth::Unknown(1),
        })
    }
}

/// What a literal does to the rows so far, with its own rows. A join takes the first of these that it can.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Growth {
    Joined(usize),
    Scanned(usize),
    Listed(usize),
    /// There may be far more.
    Unknown(usize),
}

fn listed_atom(literal: &Literal) -> Option<&Atom> {
    literal.atom().filter(|_| !literal.needs_complete())
}

fn is_range(literal: &Literal) -> bool {
    matches!(literal, Literal::Call { attached, .. } if range_bounds(&attached.signature).is_some())
}

fn extent_of_range(width: Option<usize>) -> Extent {
    match width {
        Some(..=WIDE_RANGE) => Extent::Bounded,
        Some(..=ENDLESS_RANGE) | None => Extent::Finite,
        Some(_) => Extent::Endless,
    }
}
