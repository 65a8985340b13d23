//! The instances of a conclusion that has variables in it.

use belfrog::{Call, Form, Stop, Term, Value};

use super::atoms::Atoms;
use super::ground_atoms::{deeper, is_atom, product, value_of};

fn matches(pattern: Term<'_>, value: &Value) -> bool {
    match value {
        _ if pattern.is_hole() || pattern.form() == Some(Form::Variable) => true,
        Value::Not(inner) => pattern.is_negated() && matches(!pattern, inner),
        Value::Compound(form, parts) => {
            (pattern.form(), pattern.parts().len()) == (Some(*form), parts.len())
                && (form.is_unordered() || pattern.parts().zip(parts).all(|(part, value)| matches(part, value)))
        }
        _ => pattern.unnegated().form().is_none() && Value::from(pattern) == *value,
    }
}

/// The formulas in which each hole has a value that the data have in its place.
pub fn instances(call: &mut Call<'_>, atoms: &mut dyn Atoms, pattern: Term<'_>) -> Result<Vec<Value>, Stop> {
    if !pattern.has_holes() {
        return Ok(vec![value_of(pattern)?]);
    }
    if pattern.is_negated() {
        return Ok(instances(call, atoms, !pattern)?.into_iter().map(|instance| !instance).collect());
    }
    let has_open_head = pattern.as_application().is_some_and(|(head, _)| head.has_holes());
    let Some(form) = pattern.form().filter(|_| !has_open_head) else {
        return Ok(atoms.vocabulary(call)?.into_iter().filter(|atom| matches(pattern, atom)).collect());
    };
    let mut options = Vec::new();
    for (position, part) in pattern.parts().enumerate() {
        options.push(if is_atom(pattern) && part.has_holes() {
            let mut values = atoms.values(call, &value_of(pattern)?, position - 1)?;
            values.retain(|value| matches(part, value));
            values
        } else {
            deeper(|| instances(call, atoms, part))?
        });
    }
    product(form, &options)
}
