//! What is left of a set fact without some of its members.

use std::collections::{BTreeMap, BTreeSet};

use hashbrown::HashSet;

use crate::compile::{Row, split_atom};
use crate::diagnostic::Result;
use crate::term::{Form, TermId, Terms};

/// What is left of a set fact is kept as this many smaller ones at most, and else as plain facts.
const MOST_SUBSETS: usize = 64;

/// A set fact, as the values for each of its arguments.
type SetFact = Vec<BTreeSet<TermId>>;

/// The largest set facts within `set` that have none of the `removed` rows.
pub(super) fn remainder(set: TermId, removed: &[Row], terms: &mut Terms) -> Result<Vec<TermId>> {
    let (key, arguments) = split_atom(terms, set);
    let mut whole = SetFact::new();
    for argument in arguments {
        whole.push(terms.members(argument)?.into_iter().collect());
    }
    let widest = (0..whole.len()).max_by_key(|&column| whole[column].len()).unwrap_or(0);
    let mut subsets = vec![whole];
    for line in lines(removed, widest) {
        subsets = without(subsets, &line);
        if subsets.len() > MOST_SUBSETS {
            let removed: HashSet<&[TermId]> = removed.iter().map(|row| &row[..]).collect();
            let mut members = terms.members(set)?;
            members.retain(|&member| !removed.contains(&split_atom(terms, member).1[..]));
            return Ok(members);
        }
    }
    let mut formulas = Vec::new();
    for subset in subsets {
        let mut row = Vec::new();
        for values in subset {
            row.push(terms.compound(Form::Set, &Vec::from_iter(values))?);
        }
        formulas.push(key.fact(&row, terms)?);
    }
    Ok(formulas)
}

/// The rows as set facts, each of those that differ only in one column.
fn lines(rows: &[Row], column: usize) -> impl Iterator<Item = SetFact> {
    let mut by_rest: BTreeMap<Row, BTreeSet<TermId>> = BTreeMap::new();
    for row in rows {
        let mut rest = row.clone();
        let value = rest.remove(column);
        by_rest.entry(rest).or_default().insert(value);
    }
    by_rest.into_iter().map(move |(rest, values)| {
        let mut line: SetFact = rest.into_iter().map(|value| BTreeSet::from([value])).collect();
        line.insert(column, values);
        line
    })
}

/// The largest set facts within these that have no row of `unwanted`.
fn without(sets: Vec<SetFact>, unwanted: &SetFact) -> Vec<SetFact> {
    let overlaps = |set: &SetFact| set.iter().zip(unwanted).all(|(values, unwanted)| !values.is_disjoint(unwanted));
    let (overlapping, mut kept): (Vec<SetFact>, Vec<SetFact>) = sets.into_iter().partition(overlaps);
    for set in overlapping {
        for column in (0..set.len()).filter(|&column| !set[column].is_subset(&unwanted[column])) {
            let mut smaller = set.clone();
            smaller[column].retain(|value| !unwanted[column].contains(value));
            let covers = |other: &SetFact| smaller.iter().zip(other).all(|(own, other)| own.is_subset(other));
            if !kept.iter().any(covers) {
                kept.push(smaller);
            }
        }
    }
    kept
}
