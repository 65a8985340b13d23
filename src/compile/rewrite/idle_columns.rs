//! Drops the columns that nothing uses from an atom that no other atom leads into.
//!
//! In `Pair(x,y) :- Buyer(x), Sale(y,day)`, each buyer would meet each `y` once for every day.

use super::levels::Split;
use crate::compile::analysis::Scc;
use crate::compile::ir::{Pattern, Var, vars_of, vars_of_other_atoms};
use crate::compile::logical::{LogicalProgram, Rule};

pub(super) fn run(rule: &Rule, _: &LogicalProgram, _: Scc) -> Option<Split> {
    for (position, atom) in rule.atoms() {
        let own = vars_of(&atom.args);
        let others = vars_of_other_atoms(&rule.body, position);
        if others.is_empty() || !own.is_disjoint(&others) || atom.args.iter().any(Pattern::is_wide) {
            continue;
        }
        let wanted = &rule.vars_outside(&[position]) | &rule.head_vars();
        let used: Vec<Var> = own.intersection(&wanted).copied().collect();
        if !used.is_empty() && used.len() < own.len() {
            return Some(Split::new(vec![position], used));
        }
    }
    None
}
