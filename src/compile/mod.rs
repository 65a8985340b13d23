//! From formulas to plans. Nothing here names a back end.
//!
//! The stages, in order: `resolve` turns a syntax tree into a term; `lower` turns terms into
//! clauses; `analysis` learns how predicates depend on each other; `sequence` and `demand` rewrite
//! clauses into rules that derive only what a question needs; `schedule` orders the rules; and
//! `planner` chooses each rule's joins.

mod analysis;
mod clause;
mod closure;
mod composition;
pub(crate) mod conclusions;
mod demand;
mod dormant;
mod factor;
mod family;
mod faults;
mod flaws;
mod flow;
mod goals;
mod graph;
mod higher_order;
mod inquiry;
mod lower;
mod modes;
mod monotone;
mod objection;
mod outdated;
mod pattern;
mod predicate;
mod program;
mod query;
mod refusal;
mod resolve;
mod retract;
mod rule;
mod schedule;
mod sequence;
mod shape;
mod statements;
mod statistics;
mod study;
mod subgoal;
mod trace;
mod unify;
mod variant;

pub(crate) use clause::{Atom, Clause, Literal};
pub(crate) use composition::Composition;
pub(crate) use flaws::{Merger, Stray};
pub(crate) use goals::{Access, AccessHint, Goals, Need, TabledProcedure};
pub(crate) use lower::{split_atom, unproven_part};
pub(crate) use modes::call_mode;
pub(crate) use pattern::{Pattern, Var, Vars, vars_of};
pub(crate) use predicate::{Best, Key, Name, PredicateId, Predicates};
pub(crate) use program::Program;
pub(crate) use query::Query;
pub(crate) use refusal::Refusal;
pub(crate) use resolve::{Assertion, Resolver, Row};
pub(crate) use retract::Withdrawn;
pub(crate) use rule::{Head, LogicalProgram, Role, Rule, TableId};
pub(crate) use schedule::{GoalId, Schedule, Stage, Task};
pub(crate) use shape::Adornment;
pub(crate) use statistics::Statistics;
pub(crate) use study::{Environment, Reversals};
pub(crate) use trace::Backtrace;
