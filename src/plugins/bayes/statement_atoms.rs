//! The atoms of statements, and the terms that can reach a predicate's argument through them.

use belfrog::procedure::Definition;
use belfrog::{Call, Form, Stop, Term};
use hashbrown::HashSet;

pub fn is_variable(term: Term<'_>) -> bool {
    term.unnegated().form() == Some(Form::Variable)
}

/// Whether the term is an event, or a variable that may be one.
pub fn is_atom(term: Term<'_>) -> bool {
    matches!(term.unnegated().form(), None | Some(Form::Apply | Form::Variable))
        && term.unnegated().as_unproven().is_none()
}

/// The variables that a quantifier or a fold binds, and the formulas that any compound is made of.
pub fn open(formula: Term<'_>) -> (Vec<Term<'_>>, Vec<Term<'_>>) {
    if let Some(part) = formula.unnegated().as_unproven() {
        return (Vec::new(), vec![part]);
    }
    let mut variables: Vec<_> = formula.unnegated().parts().collect();
    let form = formula.unnegated().form();
    let bound = form.map_or(0, |form| form.bound_variables(variables.len()));
    let mut formulas = variables.split_off(bound);
    match form {
        // The last part is the result.
        Some(Form::Fold(_)) => formulas.truncate(1),
        Some(Form::Compare(_) | Form::Chain) => formulas.clear(),
        // The first part is the chance.
        Some(Form::Draw) => _ = formulas.drain(..1),
        _ => {}
    }
    (variables, formulas)
}

/// The unnegated atoms that a formula is made of.
pub fn atoms_in(formula: Term<'_>) -> Vec<Term<'_>> {
    let mut atoms = Vec::new();
    let mut pending = vec![formula];
    while let Some(formula) = pending.pop() {
        if is_atom(formula) {
            atoms.push(formula.unnegated());
        } else {
            pending.extend(open(formula).1);
        }
    }
    atoms
}

/// Whether a formula has an unnegated atom only inside rules, conjunctions, draws and `unproven`, none of them negated.
pub fn is_only_affirmed(atom: Term<'_>, formula: Term<'_>) -> bool {
    let mut pending = vec![(formula, true)];
    while let Some((formula, is_affirmed)) = pending.pop() {
        let is_affirmed = is_affirmed && !formula.is_negated();
        if is_atom(formula) {
            if formula.unnegated() == atom && !is_affirmed {
                return false;
            }
            continue;
        }
        let parts = open(formula).1;
        let keeps_signs = match formula.unnegated().form() {
            Some(Form::AndOr { min, .. }) => min as usize == parts.len(),
            Some(Form::All | Form::Group | Form::Entails { .. } | Form::Draw) => true,
            _ => formula.as_unproven().is_some(),
        };
        pending.extend(parts.into_iter().map(|part| (part, is_affirmed && keeps_signs)));
    }
    true
}

/// The name and the arity of an atom's predicate, unless a variable stands for it.
#[inline]
pub fn predicate_of(atom: Term<'_>) -> Option<(Term<'_>, usize)> {
    let atom = atom.unnegated();
    let (name, arity) = atom.as_application().map_or((atom, 0), |(name, arguments)| (name, arguments.len()));
    (name.form().is_none() && !name.is_hole()).then_some((name, arity))
}

/// Like [`predicate_of`], with the name as text.
pub fn named_predicate(atom: Term<'_>) -> Option<(&str, usize)> {
    predicate_of(atom).and_then(|(name, arity)| Some((name.as_symbol()?, arity)))
}

/// An atom's arguments, without the names of their columns.
pub fn arguments(atom: Term<'_>) -> impl Iterator<Item = Term<'_>> {
    atom.parts().skip(1).map(|argument| match argument.form() {
        Some(Form::Named) => argument.parts().nth(1).unwrap_or(argument),
        _ => argument,
    })
}

/// An argument of a predicate: its name, its arity, and the position.
pub type Column<'a> = (&'a str, usize, usize);

/// Where a variable is an argument of a statement's atoms.
pub fn columns_of<'a>(variable: Term<'a>, statement: Term<'a>) -> Vec<Column<'a>> {
    let mut columns = Vec::new();
    for atom in atoms_in(statement) {
        let Some((name, arity)) = predicate_of(atom) else { continue };
        for (position, argument) in arguments(atom).enumerate() {
            if argument.unnegated() == variable.unnegated() {
                columns.extend(name.as_symbol().map(|name| (name, arity, position)));
            }
        }
    }
    columns
}

/// The terms that rules write in these columns, and those that `stated` picks from the facts in them.
/// A variable is followed to the columns that it may take its value from. Nothing is derived, so not
/// all of these terms need get there, and some hold variables.
pub fn sources<'a>(
    call: &Call<'a>,
    mut columns: Vec<Column<'a>>,
    stated: impl Fn(Definition<'_, 'a>, usize) -> Vec<Term<'a>>,
) -> Result<Vec<Term<'a>>, Stop> {
    let mut terms = Vec::new();
    let mut seen = HashSet::new();
    while let Some(column @ (name, arity, position)) = columns.pop() {
        if !seen.insert(column) {
            continue;
        }
        let definition = call.definition(name, arity)?;
        terms.extend(stated(definition, position));
        for conclusion in definition.conclusions() {
            if predicate_of(conclusion.atom).is_none() {
                continue;
            }
            for argument in arguments(conclusion.atom).nth(position).into_iter().flat_map(Term::members) {
                if is_variable(argument) {
                    columns.extend(columns_of(argument, conclusion.statement));
                } else {
                    terms.push(argument);
                }
            }
        }
    }
    terms.sort_unstable();
    terms.dedup();
    Ok(terms)
}

/// The connectives and rules, unnegated, that may get to these columns.
pub fn formulas_in<'a>(call: &Call<'a>, columns: Vec<Column<'a>>) -> Result<Vec<Term<'a>>, Stop> {
    let terms = sources(call, columns, |definition, position| definition.formulas(position))?;
    Ok(terms.into_iter().filter(|&term| !is_atom(term)).map(Term::unnegated).collect())
}

/// Whether a formula is an `andor(1,1)` of atoms, which a network reads as a variable.
pub fn is_choice_of_atoms(connective: Term<'_>) -> bool {
    connective.form() == Some(Form::AndOr { min: 1, max: 1 }) && connective.parts().all(is_atom)
}

/// The members, unnegated, of each such formula in a statement.
pub fn states_in(statement: Term<'_>) -> Vec<Term<'_>> {
    let mut states = Vec::new();
    let mut pending = vec![statement];
    while let Some(formula) = pending.pop() {
        if is_choice_of_atoms(formula) {
            states.extend(formula.parts().map(Term::unnegated));
        } else if !is_atom(formula) {
            pending.extend(open(formula).1);
        }
    }
    states
}
