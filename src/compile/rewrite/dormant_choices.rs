//! Gives a ground connective no rules until something is said of one of its members.
//!
//! Nothing follows from `xor{Red(a), Green(a)}` until `Red` or `Green` has a fact or a rule. A file may state
//! thousands of such choices only as data, for questions and procedures to look up.

use super::Memory;
use super::levels::{Statement, Timing};
use crate::compile::ir::{Key, Name, is_constant, split_atom, unproven_part};
use crate::compile::lower::{Lowered, may_coincide};
use crate::diagnostic::Result;
use crate::term::Form;

/// Lowers only the belief in the statement, if the rest can wait.
pub(super) fn run(statement: &mut Statement<'_>, _: &mut Memory) -> Result<Option<Lowered>> {
    let Some(waits_for) = undefined_members(statement) else { return Ok(None) };
    let Statement { formula, site, .. } = *statement;
    let mut lowering = statement.lowering();
    lowering.believe(formula, &[])?;
    Ok(Some(Lowered { waits_for, ..lowering.finish(site) }))
}

/// The members' predicates, if the statement is a choice that can wait for them.
fn undefined_members(statement: &Statement<'_>) -> Option<Vec<Key>> {
    let Statement { formula, predicates, terms, timing, .. } = statement;
    let (Form::AndOr { min, .. }, members) = terms.parts(*formula)? else { return None };
    if *timing == Timing::Now || min as usize == members.len() {
        return None;
    }
    let mut keys = Vec::new();
    for &member in members {
        let key = split_atom(terms, member).0.unnegated();
        let Name::User(name) = key.name else { return None };
        let is_simple = is_constant(terms, member) && unproven_part(terms, member).is_none();
        if !is_simple || predicates.defines(name, key.arity) || predicates.procedure(key).is_some() {
            return None;
        }
        keys.push(key);
    }
    keys.dedup();
    (!may_coincide(terms, *formula)).then_some(keys)
}
