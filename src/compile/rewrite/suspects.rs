//! In a rule whose head is an error, tests an atom's rows before they are joined with anything.
//!
//! Hardly any row passes such a test, and while the table of those suspects is empty, the rule costs nothing.

use super::levels::Split;
use crate::compile::analysis::Scc;
use crate::compile::ir::{Literal, Refusal, vars_of};
use crate::compile::logical::{Head, LogicalProgram, Rule};

pub(super) fn run(rule: &Rule, _: &LogicalProgram, _: Scc) -> Option<Split> {
    let Head::Refusal(Refusal { witness, .. }) = &rule.head else { return None };
    let test = rule.body.iter().rposition(|literal| match literal {
        Literal::Call { attached, args, .. } => args == witness && attached.signature.never_fails,
        _ => false,
    })?;
    let needed = vars_of(witness);
    let (position, atom) = rule.atoms().filter(|(_, atom)| needed.is_subset(&vars_of(&atom.args))).last()?;
    Some(Split::new(vec![position, test], Vec::from_iter(vars_of(&atom.args))))
}
