//! What the compiler may look at while it writes the rules for a question.

use crate::compile::analysis::Closures;
use crate::compile::ir::Predicates;
use crate::compile::logical::{Reversals, Statistics};
use crate::term::Terms;
use crate::tuning::{Passes, Thresholds};

#[derive(Clone, Copy)]
pub(crate) struct CompileEnv<'a> {
    pub predicates: &'a Predicates,
    pub closures: &'a Closures,
    pub terms: &'a Terms,
    pub reversals: &'a Reversals,
    pub statistics: &'a dyn Statistics,
    pub passes: Passes,
    pub thresholds: &'a Thresholds,
}
