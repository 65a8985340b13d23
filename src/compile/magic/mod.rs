//! From a question to the rules that derive just what it needs: the magic sets rewriting.
//!
//! `specialize` fits a clause to a goal, `sips` orders its antecedents, and `adorn` says what each asks of its
//! predicate. `safety` repeats that until it knows which goals can be answered. `goals` gives those their tables,
//! `emit` writes their rules, and `stratify` schedules the rules. `show` prints them. `ways` says where all of
//! a predicate is derived though less is asked, and `contests` lists those choices for the evaluator to review.
//! After a change, `additions` says which goals `extend` can give more rules, and `invalidate` drops the others.

mod additions;
mod adorn;
mod by_source;
mod contests;
mod emit;
mod extend;
mod goals;
mod invalidate;
mod lookup;
mod oracle;
mod safety;
mod show;
mod sips;
mod specialize;
mod stratify;
mod ways;

pub(crate) use goals::{Goals, Need};
pub(crate) use show::RuleRecorder;
pub use show::{RewrittenRule, RuleGroup};
