//! Cuts a failing script down to one from which nothing more can go.

use super::check::{Fault, check};
use super::tally::Tally;
use crate::naive::{Kind, Statement, Term};

pub fn shrink(mut script: Vec<Statement>, mut fault: Fault) -> (Vec<Statement>, Fault) {
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for simplify in [false, true] {
            for position in (0..script.len()).rev() {
                for replacement in if simplify { simpler_statements(&script[position]) } else { vec![None] } {
                    let mut shorter = script.clone();
                    shorter.splice(position..=position, replacement);
                    if let Ok(Some(same)) = check(&shorter, &mut Tally::default())
                        && same.sort == fault.sort
                    {
                        (script, fault, changed) = (shorter, same, true);
                        break;
                    }
                }
            }
        }
    }
    (script, fault)
}

fn simpler_statements(statement: &Statement) -> Vec<Option<Statement>> {
    match statement {
        Statement::Assert(stratum, formula) => {
            // A rule that loses an antecedent may range over more than the naive evaluator's universe.
            let no_looser = simpler(formula).into_iter().filter(|term| looseness(term, &[]) <= looseness(formula, &[]));
            no_looser.map(|term| Some(Statement::Assert(*stratum, term))).collect()
        }
        Statement::Ask(question, both_sides) => {
            let one_side = both_sides.then(|| Statement::Ask(question.clone(), false));
            let smaller = simpler(question).into_iter().map(|term| Statement::Ask(term, *both_sides));
            one_side.into_iter().chain(smaller).map(Some).collect()
        }
        _ => Vec::new(),
    }
}

/// How many variables of consequents occur in no antecedent.
fn looseness(formula: &Term, conditions: &[&Term]) -> usize {
    match formula.kind {
        Kind::All(_) => looseness(&formula.parts[0], conditions),
        Kind::Entails(_) => {
            let conditions = [conditions, &[&formula.parts[0]]].concat();
            formula.parts[1].parts.iter().map(|consequent| looseness(consequent, &conditions)).sum()
        }
        _ => {
            let is_loose = |name: &&_| !conditions.iter().any(|given| given.shared_variables().contains(*name));
            formula.free_variables().iter().filter(is_loose).count()
        }
    }
}

/// The term with one part dropped, or replaced by a part of its own, in every way.
fn simpler(term: &Term) -> Vec<Term> {
    let (count, mut found) = (term.parts.len(), Vec::new());
    let without = |position: usize| [&term.parts[..position], &term.parts[position + 1..]].concat();
    match &term.kind {
        Kind::Group | Kind::Set if count > 1 => found.extend((0..count).map(|at| term.kind.clone().of(without(at)))),
        &Kind::AndOr(min, max) => {
            found.extend(term.parts.iter().filter(|member| !matches!(member.core().kind, Kind::Variable(_))).cloned());
            for (min, max) in [(min, max), (min.saturating_sub(1), max.saturating_sub(1)), (min, max.max(1) - 1)] {
                if count > 2 && min <= max && max < count && max - min < count - 1 {
                    found.extend((0..count).map(|at| Kind::AndOr(min, max).of(without(at))));
                }
            }
        }
        Kind::Entails(_) => found.extend(term.parts[1].parts.iter().cloned()),
        Kind::All(names) => {
            let free = term.parts[0].free_variables();
            let used: Vec<_> = names.iter().filter(|&name| free.contains(name)).cloned().collect();
            found.extend((used.len() < names.len()).then(|| term.parts[0].clone().for_all(used)));
        }
        _ => {}
    }
    for (position, part) in term.parts.iter().enumerate() {
        for smaller in simpler(part) {
            let mut changed = term.clone();
            changed.parts[position] = smaller;
            if let Kind::Entails(needed) = &mut changed.kind {
                *needed = changed.parts[0].parts.len().min(*needed);
            }
            found.push(changed);
        }
    }
    found
}
