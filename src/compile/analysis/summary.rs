//! Works out an SCC's traits from its clauses.

use super::extent::Surveyor;
use super::traits::{Extent, Scc, Traits};
use super::types::doubtful_columns;
use crate::compile::ir::{Clause, Literal, Pattern, Predicate, PredicateId, Var, range_bounds, vars_of};
use crate::procedure::{Binding, Signature};

/// The traits of an SCC whose members have these `definitions`, given those of the predicates below it.
pub(super) fn summarize<'a>(
    members: &[PredicateId],
    definitions: impl IntoIterator<Item = &'a Predicate>,
    surveyor: Surveyor<'_>,
) -> Traits {
    let Surveyor { below, predicates, .. } = surveyor;
    let mut traits = Traits {
        scc: Scc(members.iter().copied().fold(members[0], Ord::min)),
        kept: members.iter().copied().filter(|&member| predicates.best(member).is_some()).min(),
        may_fail: false,
        may_object: false,
        is_combinatorial: false,
        invents: false,
        is_recursive: false,
        rests_on_recursion: false,
        is_being_settled: false,
        is_open_ended: false,
        extent: Extent::Bounded,
        cycles_are_endless: false,
        rests_on_merged: false,
        facts: 0,
        inputs: 0,
        rows: 0,
        largest: 0,
    };
    let mut values = Extent::Bounded;
    for predicate in definitions {
        traits.facts = traits.facts.max(predicate.facts);
        traits.rests_on_merged |= predicates.flaws.merged.contains_key(&predicate.key);
        traits.is_being_settled |= predicate.stands_for.is_some();
        if let Some(attached) = &predicate.attached {
            traits.may_fail |= !attached.signature.never_fails;
            if generates(&attached.signature) && range_bounds(&attached.signature).is_none() {
                traits.extent = Extent::Endless;
            }
        }
        let mut rows = predicate.facts;
        for clause in predicate.clauses.iter().filter(|clause| !predicates.never_fires(clause)) {
            let listing = surveyor.listing(clause);
            rows = rows.saturating_add(listing.rows);
            traits.extent = traits.extent.max(listing.ranges);
            traits.inputs = traits.inputs.max(listing.widest);
            values = values.max(surveyor.values(clause));
        }
        traits.rows = traits.rows.max(rows);
        traits.invents |= !predicate.key.name.is_record() && predicate.clauses.iter().any(invents);
        traits.may_object |= predicate.clauses.iter().any(|clause| !doubtful_columns(clause, predicates).is_empty());
        traits.is_combinatorial |= predicate.clauses.iter().any(is_combinatorial);
        for used in predicate.dependencies() {
            match below.get(&used) {
                Some(below) => traits.inherit(below),
                None => traits.is_recursive = true,
            }
        }
    }
    traits.is_open_ended = values == Extent::Endless;
    if traits.is_recursive && traits.invents {
        traits.extent = traits.extent.max(values);
    }
    traits.inputs = traits.inputs.max(traits.facts);
    traits.largest = traits.largest.max(traits.rows);
    traits.rests_on_recursion |= traits.is_recursive;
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
