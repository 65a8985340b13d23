//! From formulas to a logical program. Nothing here names an executor.
//!
//! Each folder imports only from those above it in this list.
//!
//! | folder | job |
//! |---|---|
//! | `ir` | patterns, clauses, predicates and adornments |
//! | `lower` | a syntax tree to a term, and a term to clauses |
//! | `analysis` | what holds of each predicate: its recursion, its modes, whether it is monotone or a closure |
//! | `objection` | extra clauses for the faults that only the data can show |
//! | `logical` | the output: rules over tables, and their schedule |
//! | `rewrite` | the optional passes, and the list that runs them |
//! | `magic` | a question to the rules that derive just what it needs |
//! | `program` | the statements that have been asserted |

mod analysis;
mod env;
pub(crate) mod graph;
mod ir;
mod logical;
mod lower;
mod magic;
mod objection;
mod program;
mod rewrite;
mod subsets;

pub(crate) use analysis::{Scc, TransitiveRule};
pub(crate) use env::CompileEnv;
pub(crate) use ir::{
    Adornment, Atom, Best, CallKind, Change, Clause, Flaw, Key, Literal, Merger, Name, Pattern, PredicateId,
    Predicates, Refusal, StrayPlace, Var, Vars, Withdrawn, call_kind, call_mode, is_constant, split_atom, vars_of,
};
pub(crate) use ir::{Choice, Members, has_draws, is_learned, whole_of};
pub(crate) use ir::{Declaration, Declarations, DeclaredColumn, StandsFor, Written, is_computed};
pub(crate) use ir::{Inequalities, Limit, Side, Solution, computable};
pub(crate) use logical::{
    Access, AccessHint, Backtrace, Contest, GoalId, Head, LogicalProgram, Reversals, Role, Rule, Schedule, Stage,
    Statistics, TableId, TabledProcedure, Task, Way, Ways,
};
pub(crate) use lower::{Assertion, Resolver, Row, Vocabulary};
pub(crate) use magic::{Goals, Need, RuleRecorder};
pub use magic::{RewrittenRule, RuleGroup};
pub(crate) use program::{Cause, Link, Misses, Outline, Program, Query, Settlement, Source};
pub(crate) use program::{Edition, Listing, Twins, uncertain_read};
pub(crate) use subsets::proper_subsets;
