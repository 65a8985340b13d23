//! The check that each procedure gets enough of its arguments, and the errors for variables that nothing binds.

use crate::compile::ir::{Clause, Literal, Vars, call_mode, vars_of};
use crate::diagnostic::{Code, Error, Result};
use crate::term::Terms;

/// Refuses a clause that leaves a procedure short of arguments whatever the question.
pub(crate) fn check_modes(clause: &Clause, terms: &Terms) -> Result<()> {
    let (mut calls, others): (Vec<_>, Vec<_>) =
        clause.body.iter().partition(|literal| matches!(literal, Literal::Call { .. }));
    if calls.is_empty() {
        return Ok(());
    }
    let mut bound = vars_of(&clause.head.args);
    bound.extend(
        others.iter().filter(|literal| !matches!(literal, Literal::Differ(..))).flat_map(|literal| literal.vars()),
    );
    while let Some(ready) = calls.iter().position(|call| call_mode(call, &bound).is_some()) {
        bound.extend(calls.remove(ready).vars());
    }
    match calls.first() {
        Some(call) if !clause.optional => Err(unbound_error(clause, Some(call), &bound, terms)),
        _ => Ok(()),
    }
}

/// Those of the variables that the user has named, for a message.
fn named(clause: &Clause, vars: &Vars, terms: &Terms) -> String {
    let names = vars.iter().filter_map(|var| terms.get(*clause.origin.names.get(var.0)?).as_symbol());
    let names: Vec<String> = names.map(|name| format!("`{name}`")).collect();
    if names.is_empty() { "its variables".to_owned() } else { names.join(" and ") }
}

/// The error for a clause with too many folds whose `groups` nothing binds.
pub(crate) fn unlisted_error(clause: &Clause, groups: &Vars, terms: &Terms) -> Error {
    let names = named(clause, groups, terms);
    Error::new(Code::UNBOUND_ARGUMENT, format!("too many folds would each have to list the values of {names}"))
        .at(clause.origin.site.clone(), "")
        .with_hint(format!("add an antecedent that binds {names}"))
}

/// The error for a clause that can't get past `literal` or, without one, can't fill in its head.
pub(crate) fn unbound_error(clause: &Clause, literal: Option<&Literal>, bound: &Vars, terms: &Terms) -> Error {
    let vars = literal.map_or_else(|| vars_of(&clause.head.args), Literal::vars);
    let names = named(clause, &(&vars - bound), terms);
    let written = literal.and_then(|literal| clause.origin.written_as(literal));
    let error = match literal {
        _ if let Some(written) = written => {
            let names = named(clause, &(&vars_of([&written.pattern]) - bound), terms);
            Error::new(
                Code::UNBOUND_ARGUMENT,
                format!("`{}` can't be worked out, since nothing binds {names}", terms.get(written.formula)),
            )
            .with_hint("add an antecedent that binds it; an equation is solved only for an unknown that it has once")
        }
        Some(Literal::Call { attached, denied: true, .. }) => Error::new(
            Code::UNBOUND_ARGUMENT,
            format!("~{} needs every argument known, and nothing binds {names}", attached.signature.name),
        )
        .with_hint("a procedure says that an instance is false only when it is given the whole instance"),
        // A procedure that no user can name stands for `unproven` or a fold.
        Some(Literal::Call { attached, .. }) if !attached.signature.name.starts_with('(') => {
            let signature = &attached.signature;
            Error::new(
                Code::UNBOUND_ARGUMENT,
                format!("{} needs more of its arguments known, and nothing binds {names}", signature.name),
            )
            .with_hint(format!(
                "its modes are {}, where + is an argument that must be known",
                signature.describe_modes()
            ))
        }
        _ => Error::new(
            Code::INFINITE_ANSWERS,
            format!("the question has infinitely many answers, since this holds for every value of {names}"),
        )
        .with_hint(format!("put a constant in the question, or add an antecedent that binds {names}")),
    };
    error.at(clause.origin.site.clone(), "")
}
