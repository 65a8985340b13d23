//! The columns of a question's answers: its variables in their order, with the types that `declare` gives them.

use crate::answers::{AnswerColumn, ColumnSource, Instances};
use crate::compile::{Key, Name, split_atom};
use crate::context::Environment;
use crate::syntax::Formula;
use crate::term::{Form, TermId, Type, Value};

/// The values that a program gives to some of a question's variables, by their names.
pub(super) type Given = [(String, TermId)];

pub(super) fn columns(
    instances: &Instances,
    written: &Formula<'_>,
    given: &Given,
    env: &Environment,
) -> Vec<AnswerColumn> {
    let types = declared_types(instances.formula, env);
    let declared = |term: TermId| {
        let own = || types.iter().filter(|&&(argument, _)| argument == term).map(|&(_, kind)| kind);
        // Text takes numbers and dates too, so either of those says more.
        own().find(|&kind| kind != Type::Text).or(own().next())
    };
    let mut columns = Vec::new();
    for (position, &variable) in instances.variables.iter().enumerate() {
        columns.push(AnswerColumn { source: ColumnSource::Variable(position), declared: declared(variable) });
    }
    if given.is_empty() {
        return columns;
    }
    for (name, value) in given {
        let source = ColumnSource::Given(name.clone(), Value::from(env.terms.get(*value)));
        columns.push(AnswerColumn { source, declared: declared(*value) });
    }
    let order = written.loose_variables();
    columns.sort_by_key(|column| {
        let name = match &column.source {
            ColumnSource::Variable(position) => {
                env.terms.get(instances.variables[*position]).parts().find_map(|name| name.as_symbol())
            }
            ColumnSource::Given(name, _) => Some(name.as_str()),
        };
        order.iter().position(|&(own, _)| Some(own) == name)
    });
    columns
}

/// Each argument in a formula whose column has a declared type, with that type.
fn declared_types(formula: TermId, env: &Environment) -> Vec<(TermId, Type)> {
    let mut types = Vec::new();
    let mut pending = if env.declarations.is_empty() { Vec::new() } else { vec![formula] };
    while let Some(formula) = pending.pop() {
        match env.terms.parts(formula.unnegated()) {
            Some((Form::Apply, _)) => {
                let (Key { name: Name::User(name), arity, .. }, arguments) = split_atom(&env.terms, formula) else {
                    continue;
                };
                if let Some(declared) =
                    env.terms.symbol_text(name).and_then(|name| env.declarations.explicit(name, arity))
                {
                    types.extend(declared.types().map(|(position, kind)| (arguments[position], kind)));
                }
            }
            Some((_, parts)) => pending.extend(parts),
            None => {}
        }
    }
    types
}
