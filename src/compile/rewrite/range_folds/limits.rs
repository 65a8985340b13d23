//! Turns the conditions that mix a fold's group and its rows into limits on the rows' columns.

use hashbrown::HashSet;

use super::parts::Parts;
use crate::compile::ir::{Inequalities, Leaves, Limit, Literal, Pattern, Side, Vars};
use crate::procedure::Law;

/// What says the same as the mixed conditions.
#[derive(Default)]
pub(super) struct Limits {
    pub limits: Vec<Limit<Pattern>>,
    /// More calls for each side.
    pub outer: Vec<Literal>,
    pub inner: Vec<Literal>,
}

/// The limits on the `rows` by the `known` variables, unless they would leave some of the mixed conditions unsaid.
/// One of those may be `said` already.
pub(super) fn limits(
    parts: &Parts,
    rows: &Leaves,
    known: &Vars,
    said: Option<usize>,
    var_count: &mut usize,
) -> Option<Limits> {
    let inequalities = Inequalities { literals: parts.mixed.iter().collect(), known };
    let mut found = Limits::default();
    let mut tests = HashSet::new();
    let mut absorbed = HashSet::<_>::from_iter(said);
    for (column, unknown) in (rows.bound.len()..).zip(&rows.free) {
        for solution in inequalities.solve(column, unknown, var_count) {
            if solution.limit.is_comparison && solution.through.is_disjoint(&(&parts.inner_vars | &parts.outer_vars)) {
                tests.insert(solution.test);
                absorbed.extend(solution.links);
                found.outer.extend(solution.calls);
                found.limits.push(solution.limit);
            }
        }
        for (position, literal) in parts.mixed.iter().enumerate() {
            if let Some(value) = differs_from(literal, unknown).filter(|value| value.is_known(known)) {
                absorbed.insert(position);
                found.limits.push(Limit { column, side: Side::Apart, value: value.clone(), is_comparison: false });
            }
        }
    }

    for (position, literal) in parts.mixed.iter().enumerate().filter(|(position, _)| !absorbed.contains(position)) {
        let Literal::Call { attached, args, .. } = literal else { return None };
        let pairs = &attached.signature.ascending;
        if pairs.is_empty() || !(0..pairs.len()).all(|pair| tests.contains(&(position, pair))) {
            return None;
        }
        // An argument between two others may have a condition of its own, as that of `Between` must be whole.
        for &([middle, _], _) in pairs.iter().filter(|([lower, _], _)| pairs.iter().any(|(pair, _)| pair[1] == *lower))
        {
            let mut test = literal.clone();
            for arg in test.patterns_mut() {
                *arg = args[middle].clone();
            }
            if args[middle].is_known(known) {
                found.outer.push(test);
            } else if args[middle].is_known(&parts.inner_vars) {
                found.inner.push(test);
            } else {
                return None;
            }
        }
    }
    Some(found)
}

/// The other side of a literal that only says that `pattern` is not some term.
fn differs_from<'a>(literal: &'a Literal, pattern: &Pattern) -> Option<&'a Pattern> {
    let is_inequality = match literal {
        Literal::Call { attached, denied, .. } => {
            attached.signature.law == Some(if *denied { Law::Equality } else { Law::Inequality })
        }
        _ => matches!(literal, Literal::Differ(..)),
    };
    match literal.patterns()[..] {
        [own, other] | [other, own] if is_inequality && own == pattern => Some(other),
        _ => None,
    }
}
