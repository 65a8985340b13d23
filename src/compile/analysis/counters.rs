//! Recognises a recursion that counts towards a limit, as `N(y) :- N(x), Less(x,100), Sum(x,1,y)` does.

use crate::compile::ir::{Literal, Pattern, Vars};
use crate::term::{Number, Terms};

/// Whether `value` lies a constant step from one of the recursion's `own` values, towards a `finite` limit.
pub(super) fn is_counted_to_a_limit(
    value: &Pattern,
    body: &[Literal],
    own: &Vars,
    finite: &Vars,
    terms: &Terms,
) -> bool {
    let mut steps = body.iter().filter_map(|literal| step_to(value, literal, own, terms));
    steps.any(|Step { from, rises }| {
        body.iter().flat_map(ordered_pairs).any(|[lower, upper]| {
            let (count, limit) = if rises { (lower, upper) } else { (upper, lower) };
            (count == from || count == value) && limit.is_known(finite)
        })
    })
}

struct Step<'a> {
    from: &'a Pattern,
    rises: bool,
}

/// A call whose slopes are all strict, whatever the signs, is taken to add or subtract.
fn step_to<'a>(value: &Pattern, literal: &'a Literal, own: &Vars, terms: &Terms) -> Option<Step<'a>> {
    let Literal::Call { attached, args, denied: false, .. } = literal else { return None };
    let to = args.iter().position(|arg| arg == value).filter(|_| args.len() == 3)?;
    let from = args.iter().position(|arg| matches!(arg, Pattern::Var(var, false) if own.contains(var)))?;
    let by = args.iter().position(Pattern::is_ground)?;
    let rises_with = |input| {
        let slope = attached.signature.slope_between(input, to)?;
        (slope.is_strict && slope.factors.is_empty()).then_some(slope.rises)
    };
    let Pattern::Const(step) = args[by] else { return None };
    let is_positive = terms.get(step).as_number()? > Number::ZERO;
    let rises = rises_with(by)? == is_positive;
    rises_with(from)?.then_some(Step { from: &args[from], rises })
}

/// The arguments that a call holds in order, the lower of each pair first.
fn ordered_pairs(literal: &Literal) -> Vec<[&Pattern; 2]> {
    let Literal::Call { attached, args, denied: false, .. } = literal else { return Vec::new() };
    attached.signature.ascending.iter().map(|(pair, _)| pair.map(|at| &args[at])).collect()
}
