//! The lints, a file each.
//!
//! One that needs a single formula is called from the visitor. One that depends on other statements keeps state in
//! the checker, which shows it each formula's summary and later asks for its warnings.

pub(super) mod constants;
pub(super) mod lone_variable;
pub(super) mod lost_zeros;
pub(super) mod or_entailment;
pub(super) mod predicates;
pub(super) mod term_like_call;
pub(super) mod types;
pub(super) mod unused_variable;
