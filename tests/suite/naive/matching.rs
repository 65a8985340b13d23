//! Patterns against closed terms, and what sets stand for.

use super::term::{Bindings, Kind, Term};

/// Every way to extend `bindings` so that `pattern` becomes `value`.
pub fn matches(pattern: &Term, value: &Term, bindings: &Bindings) -> Vec<Bindings> {
    match &pattern.kind {
        // A fact with a set is stored with each of its members too, and those are what a variable takes.
        Kind::Variable(_) | Kind::Wildcard if value.has(&|part| part.kind == Kind::Set) => Vec::new(),
        Kind::Wildcard => vec![bindings.clone()],
        Kind::Variable(name) if bindings.get(name).is_some_and(|bound| bound != value) => Vec::new(),
        Kind::Variable(name) => {
            let mut extended = bindings.clone();
            extended.insert(name.clone(), value.clone());
            vec![extended]
        }
        Kind::Not => matches(&pattern.parts[0], &value.negated(), bindings),
        kind if *kind != value.kind || pattern.parts.len() != value.parts.len() => Vec::new(),
        Kind::Set | Kind::AndOr(..) | Kind::Group => in_any_order(&pattern.parts, &value.parts, bindings),
        _ if pattern.parts.iter().zip(&value.parts).any(|(pattern, value)| clashes(pattern, value, bindings)) => {
            Vec::new()
        }
        _ => pattern.parts.iter().zip(&value.parts).fold(vec![bindings.clone()], |found, (pattern, value)| {
            found.iter().flat_map(|bindings| matches(pattern, value, bindings)).collect()
        }),
    }
}

/// Whether a constant or a bound variable differs from the value. Most matches fail so, and this copies nothing.
fn clashes(pattern: &Term, value: &Term, bindings: &Bindings) -> bool {
    match &pattern.kind {
        Kind::Variable(name) => bindings.get(name).is_some_and(|bound| bound != value),
        Kind::Symbol(_) | Kind::Number(_) => pattern != value,
        _ => false,
    }
}

fn in_any_order(patterns: &[Term], values: &[Term], bindings: &Bindings) -> Vec<Bindings> {
    let Some((first, rest)) = patterns.split_first() else { return vec![bindings.clone()] };
    let mut found = Vec::new();
    for (position, value) in values.iter().enumerate() {
        for extended in matches(first, value, bindings) {
            found.extend(in_any_order(rest, &[&values[..position], &values[position + 1..]].concat(), &extended));
        }
    }
    found
}

/// Every way to pick `size` of the items, by position.
pub fn subsets(items: &[Term], size: usize) -> Vec<Vec<Term>> {
    match items.split_first() {
        _ if size == 0 => vec![Vec::new()],
        Some((first, rest)) if size <= items.len() => {
            let with_first = subsets(rest, size - 1).into_iter().map(|others| [vec![first.clone()], others].concat());
            with_first.chain(subsets(rest, size)).collect()
        }
        _ => Vec::new(),
    }
}

/// The term with each set in it replaced by each of its subsets.
pub fn reductions(term: &Term) -> Vec<Term> {
    let choices = match term.kind {
        Kind::Set => (1..=term.parts.len()).flat_map(|size| subsets(&term.parts, size)).collect(),
        _ => vec![term.parts.clone()],
    };
    let mut found = Vec::new();
    for parts in choices {
        let mut rows = vec![Vec::new()];
        for options in parts.iter().map(reductions) {
            let longer =
                |row: &Vec<Term>| options.iter().map(|one| [row.clone(), vec![one.clone()]].concat()).collect();
            rows = rows.iter().flat_map::<Vec<_>, _>(longer).collect();
        }
        found.extend(rows.into_iter().map(|row| term.kind.clone().of(row).normal()));
    }
    found
}
