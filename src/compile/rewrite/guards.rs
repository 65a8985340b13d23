//! Takes out of a rule a join that shares no variable with the head or the other atoms.
//!
//! In `Late(x) :- Train(x), Storm(c), Near(c)`, the last two only need to hold once, and would multiply the trains.

use super::levels::Split;
use crate::compile::analysis::Scc;
use crate::compile::ir::{Literal, Vars, linked_vars};
use crate::compile::logical::{LogicalProgram, Rule, TableId};

pub(super) fn run(rule: &Rule, _: &LogicalProgram, _: Scc) -> Option<Split> {
    let head = rule.head_vars();
    let mut seen = Vars::new();
    for start in rule.body.iter().map(Literal::vars) {
        if !start.is_disjoint(&seen) || start.is_empty() {
            continue;
        }
        let linked = linked_vars(rule.body.iter(), start);
        let guard: Vec<usize> = (0..rule.body.len()).filter(|&at| !rule.body[at].vars().is_disjoint(&linked)).collect();
        if guard.len() > 1
            && linked.is_disjoint(&head)
            && !guard.iter().any(|&position| rule.body[position].may_fail())
            && rule.literals_outside(&guard).any(has_rows)
        {
            return Some(Split { goes_last: true, ..Split::new(guard, Vec::new()) });
        }
        seen.extend(linked);
    }
    None
}

fn has_rows(literal: &Literal<TableId>) -> bool {
    matches!(literal, Literal::Atom(_)) && !literal.vars().is_empty()
}
