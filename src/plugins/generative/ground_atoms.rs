//! Atoms as values, with their quantified variables filled in.

use belfrog::limits::MAX_RULE_DEPTH;
use belfrog::procedure::Failure;
use belfrog::{Code, Form, Stop, Term, Value};
use smallvec::SmallVec;

use super::limits::MAX_FORMULA_INSTANCES;
use crate::plugins::comparison::Comparison;

/// The values of the variables in scope, the innermost last.
pub type Scope<'a> = [(Term<'a>, Value)];

pub fn value_of(term: Term<'_>) -> Result<Value, Stop> {
    instance(term, &[])
}

pub fn instance<'a>(term: Term<'a>, scope: &Scope<'a>) -> Result<Value, Stop> {
    let mut parts_left = MAX_FORMULA_INSTANCES;
    fill(term, scope, 0, &mut parts_left)
}

fn fill<'a>(term: Term<'a>, scope: &Scope<'a>, depth: usize, parts_left: &mut usize) -> Result<Value, Stop> {
    if term.is_negated() {
        return Ok(!fill(!term, scope, depth, parts_left)?);
    }
    let Some(form) = term.form() else { return Ok(term.into()) };
    if let Some((_, value)) = scope.iter().rfind(|(variable, _)| *variable == term) {
        return Ok(value.clone());
    }
    if depth == MAX_RULE_DEPTH || *parts_left < term.parts().len() {
        let limits = format!("{MAX_RULE_DEPTH} levels and {MAX_FORMULA_INSTANCES} parts");
        return Err(Failure::coded(Code::TERM_LIMIT, format!("an atom or a cell may have {limits} at most")).into());
    }
    *parts_left -= term.parts().len();
    let mut parts: Vec<_> = term.parts().collect();
    if form.is_unordered() {
        parts.sort_unstable();
    }
    let parts = parts.into_iter().map(|part| fill(part, scope, depth + 1, parts_left));
    Ok(Value::Compound(form, parts.collect::<Result<_, _>>()?))
}

/// An atom's head and its arguments, which may be none.
pub fn split(atom: &Value) -> (&Value, &[Value]) {
    match atom {
        Value::Compound(Form::Apply, parts) => (&parts[0], &parts[1..]),
        _ => (atom, &[]),
    }
}

/// The comparison that an atom makes, and its two sides.
pub fn as_comparison(atom: &Value) -> Option<(Comparison, &Value, &Value)> {
    let (Value::Text(name), [left, right]) = split(atom) else { return None };
    Some((Comparison::named(name)?, left, right))
}

pub fn is_atom(term: Term<'_>) -> bool {
    matches!(term.unnegated().form(), None | Some(Form::Apply | Form::Variable))
}

/// The different atoms in these formulas, as they are written.
pub fn atoms_in<'a>(formulas: impl IntoIterator<Item = Term<'a>>) -> Vec<Term<'a>> {
    let mut pending: Vec<_> = formulas.into_iter().map(Term::unnegated).collect();
    let mut visited = hashbrown::HashSet::new();
    let mut atoms = Vec::new();
    while let Some(formula) = pending.pop() {
        if !visited.insert(formula) {
            continue;
        }
        if is_atom(formula) {
            atoms.push(formula);
        } else {
            pending.extend(formula.parts().map(Term::unnegated));
        }
    }
    atoms
}

/// Calls `visit` with each way to choose one of so many things at every position.
pub fn for_each_choice(sizes: &[usize], mut visit: impl FnMut(&[usize]) -> Result<(), Stop>) -> Result<(), Stop> {
    let mut choice = vec![0; sizes.len()];
    while !sizes.contains(&0) {
        visit(&choice)?;
        let Some(position) = (0..sizes.len()).rfind(|&at| choice[at] + 1 < sizes[at]) else { break };
        choice[position] += 1;
        choice[position + 1..].fill(0);
    }
    Ok(())
}

/// The compounds of this form that have one of the options at each position.
pub fn product(form: Form, options: &[Vec<Value>]) -> Result<Vec<Value>, Stop> {
    let sizes: Vec<_> = options.iter().map(Vec::len).collect();
    if sizes.iter().fold(1usize, |count, &size| count.saturating_mul(size)) > MAX_FORMULA_INSTANCES {
        return Err(too_many_instances().into());
    }
    let mut compounds = Vec::new();
    for_each_choice(&sizes, |choice| {
        compounds
            .push(Value::Compound(form, options.iter().zip(choice).map(|(values, &at)| values[at].clone()).collect()));
        Ok(())
    })?;
    Ok(compounds)
}

/// The atoms that one with sets in it stands for: as in a fact, one for each member, at any depth.
pub fn without_sets(atom: &Value) -> Result<Option<Vec<Value>>, Stop> {
    let (form, parts) = match atom {
        Value::Compound(form @ (Form::Apply | Form::Set), parts) if !parts.is_empty() => (*form, parts),
        Value::Not(inner) => return Ok(without_sets(inner)?.map(|atoms| atoms.into_iter().map(|atom| !atom).collect())),
        _ => return Ok(None),
    };
    let opened = deeper(|| parts.iter().map(without_sets).collect::<Result<SmallVec<[_; 4]>, _>>())?;
    if form == Form::Apply && opened.iter().all(Option::is_none) {
        return Ok(None);
    }
    let options: Vec<_> =
        opened.into_iter().zip(parts).map(|(found, part)| found.unwrap_or_else(|| vec![part.clone()])).collect();
    if form == Form::Set { Ok(Some(options.concat())) } else { product(form, &options).map(Some) }
}

pub fn too_many_instances() -> Failure {
    Failure::coded(
        Code::SIZE_LIMIT,
        format!("the formulas have more instances than the limit of {MAX_FORMULA_INSTANCES}"),
    )
}

/// Runs `work` with enough stack for one more level of a formula.
pub fn deeper<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(512 << 10, 4 << 20, work)
}
