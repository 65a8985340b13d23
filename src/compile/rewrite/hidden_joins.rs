//! Gives columns of their own to the variables that a rule joins on inside a term.
//!
//! In `Owns(pair(x,y)), Rich(x)`, no lookup can find the pairs for one `x`.

use super::levels::Split;
use crate::compile::analysis::Scc;
use crate::compile::ir::{Literal, Pattern, vars_of};
use crate::compile::logical::{LogicalProgram, Rule, TableId};

pub(super) fn run(rule: &Rule, _: &LogicalProgram, _: Scc) -> Option<Split> {
    let (position, atom) =
        rule.atoms().find(|&(position, atom)| atom.args.iter().any(|arg| is_joined_partly(arg, position, rule)))?;
    Some(Split::new(vec![position], Vec::from_iter(vars_of(&atom.args))))
}

/// Whether a literal other than the one at `position` has some of the variables in `arg`, but not all.
fn is_joined_partly(arg: &Pattern, position: usize, rule: &Rule) -> bool {
    let inside = vars_of([arg]);
    let joins_partly = |literal: &Literal<TableId>| {
        let vars = literal.vars();
        !matches!(literal, Literal::Differ(..)) && !inside.is_disjoint(&vars) && !inside.is_subset(&vars)
    };
    inside.len() > 1 && !arg.is_wide() && rule.literals_outside(&[position]).any(joins_partly)
}
