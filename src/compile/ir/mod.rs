//! The intermediate forms that the compiler's parts hand to each other: patterns, clauses, predicates and adornments.

mod adornment;
mod change;
mod clause;
mod data_flaws;
mod dataflow;
mod declarations;
mod derivation;
mod draws;
mod formula;
mod inequalities;
mod key;
mod limit;
mod objection;
mod pattern;
mod predicates;
mod range;
mod refusal;
mod sips;
mod unify;
mod withdrawn;
mod written;

pub(crate) use adornment::{AdornedPredicate, Adornment, Leaves};
pub(crate) use change::Change;
pub(crate) use clause::{Atom, Clause, Literal, Origin, atoms_of, vars_of_other_atoms};
pub(crate) use data_flaws::{DataFlaws, Flaw, Merger, StrayPlace};
pub(crate) use dataflow::{
    CallKind, Computation, call_kind, call_mode, computable, computations, computed_from, linked_vars, surely_bound,
};
pub(crate) use declarations::{Declaration, Declarations, DeclaredColumn};
pub(crate) use derivation::{Blueprint, Derivation, Layout, Premise, Scratch, Target};
pub(crate) use draws::{Choice, Members, chance_of, exclusive_draws, has_draws, is_learned, split_draw, whole_of};
pub(crate) use formula::{is_atomic, is_computed, is_constant, split_atom, unproven_part};
pub(crate) use inequalities::{Inequalities, Solution};
pub(crate) use key::{Best, Key, Name, PredicateId};
pub(crate) use limit::{Limit, Side};
pub(crate) use objection::{Objection, test_literal};
pub(crate) use pattern::{
    Pattern, Substitution, Var, Vars, as_patterns, first_vars, fresh_var, lone_vars, substitute_all, vars_of,
};
pub(crate) use predicates::{Meaning, Predicate, Predicates, StandsFor};
pub(crate) use range::{ENDLESS_RANGE, WIDE_RANGE, range_bounds, range_width};
pub(crate) use refusal::{Describe, Refusal};
pub(crate) use sips::{Ending, Safety, Sips, SipsStep, Subgoal};
pub(crate) use unify::unify;
pub(crate) use withdrawn::Withdrawn;
pub(crate) use written::Written;
