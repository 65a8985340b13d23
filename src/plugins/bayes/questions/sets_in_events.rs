//! An event that holds a set stands for one event for each member.

use belfrog::limits::MAX_RULE_DEPTH;
use belfrog::{Argument, Call, Form, Stop, Term};

use crate::plugins::bayes::formula::is_connective;
use crate::plugins::pending::Pending;

/// About what one member of a set takes while the set is taken apart.
const MEMBER_BYTES: usize = 256;

/// The terms that one with sets stands for. The empty set stands for none.
pub fn members<'a>(call: &mut Call<'a>, term: Term<'a>) -> Result<Vec<Term<'a>>, Stop> {
    let mut members = Vec::new();
    let mut pending = Pending::default();
    for member in term.members() {
        for instance in instances(call, member)? {
            members.extend(pending.ready(call.term_for(instance))?);
        }
    }
    pending.finish().map(|()| members)
}

/// A term for each way to choose a member from each of its sets.
fn instances(call: &Call<'_>, term: Term<'_>) -> Result<Vec<Argument>, Stop> {
    let plain = term.unnegated();
    if !plain.has_sets() {
        return Ok(vec![term.into()]);
    }
    let choices = stacker::maybe_grow(64 << 10, 1 << 20, || {
        plain.parts().map(|part| instances(call, part)).collect::<Result<Vec<_>, _>>()
    })?;
    let unsigned: Vec<Argument> = if plain.form() == Some(Form::Set) {
        choices.concat()
    } else {
        let count = choices.iter().fold(1, |count: usize, choice| count.saturating_mul(choice.len()));
        call.check_memory(count.saturating_mul(MEMBER_BYTES * choices.len()))?;
        let instance = |mut number: usize| {
            let parts = choices.iter().map(|choice| {
                let part = choice[number % choice.len()].clone();
                number /= choice.len();
                part
            });
            Argument::compound(Form::Apply, parts)
        };
        (0..count).map(instance).collect()
    };
    Ok(unsigned.into_iter().map(|instance| if term.is_negated() { !instance } else { instance }).collect())
}

/// The formula with each event that holds a set replaced by the conjunction of those that it stands for.
pub fn without_sets<'a>(call: &mut Call<'a>, formula: Term<'a>) -> Result<Term<'a>, Stop> {
    match rewritten(call, formula, 0)? {
        Some(rewritten) => call.term_for(rewritten),
        None => Ok(formula),
    }
}

/// `None` stands for the formula as it is.
fn rewritten(call: &Call<'_>, formula: Term<'_>, depth: usize) -> Result<Option<Argument>, Stop> {
    let plain = formula.unnegated();
    let Some(form) = plain.form() else { return Ok(None) };
    if depth > MAX_RULE_DEPTH {
        return Ok(None);
    }
    if !is_connective(formula) {
        if !plain.has_sets() {
            return Ok(None);
        }
        let events = instances(call, formula)?;
        let count = events.len() as u32;
        return Ok(Some(Argument::compound(Form::AndOr { min: count, max: count }, events)));
    }
    let parts = plain.parts().map(|part| rewritten(call, part, depth + 1)).collect::<Result<Vec<_>, _>>()?;
    if parts.iter().all(Option::is_none) {
        return Ok(None);
    }
    let parts = parts.into_iter().zip(plain.parts()).map(|(new, old)| new.unwrap_or_else(|| old.into()));
    let whole = Argument::compound(form, parts);
    Ok(Some(if formula.is_negated() { !whole } else { whole }))
}
