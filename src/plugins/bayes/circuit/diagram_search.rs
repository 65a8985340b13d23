//! The likeliest joint state of some decision diagrams, by branch and bound.
//!
//! No state can outweigh a partial one that it completes. Where a wanted diagram is just one of the variables, the bound
//! takes that variable's best value in place of the sum. So if all are, it is exact, and the search never turns back.

use super::diagram_store::Store;
use super::signal::{Algebra, Signal};
use crate::plugins::bayes::inference::{Found, Real, Refusal, Wide, certain, greater};

/// A state must be this much likelier than the best so far, or rounding would have every tie searched.
const MARGIN: f64 = 1.0 + 1e-11;

/// The worlds with the evidence, with some truths before this depth, and with this one at it.
struct Branch {
    depth: usize,
    truth: bool,
    worlds: Signal,
    bound: Wide,
}

/// The evidence must be possible.
pub(super) fn likeliest(store: &mut Store<'_, '_>, evidence: Signal, wanted: &[Signal]) -> Result<Found, Refusal> {
    let mut is_chosen = vec![false; store.variable_count()];
    let mut scale = Wide::ONE / store.odds(&[evidence])?[0][0];
    for (number, [chance, rest]) in wanted.iter().filter_map(|&diagram| store.as_variable(diagram)) {
        if !std::mem::replace(&mut is_chosen[number], true) {
            scale = scale * greater(chance, rest);
        }
    }
    // From the top down, each conjunction leaves most of the diagram as it is.
    let mut order: Vec<usize> = (0..wanted.len()).collect();
    order.sort_by_key(|&position| store.level(wanted[position]));

    let mut best = Found { odds: vec![certain(false); wanted.len()], weight: Wide::ZERO };
    let mut odds = best.odds.clone();
    let mut bounds = Vec::new();
    let mut pending = vec![Branch { depth: 0, truth: true, worlds: evidence, bound: Wide::ONE }];
    while let Some(Branch { depth, truth, worlds, bound }) = pending.pop() {
        if bound <= best.weight * MARGIN.to_wide() {
            continue;
        }
        if let Some(last) = depth.checked_sub(1) {
            odds[order[last]] = certain(truth);
        }
        let Some(&next) = order.get(depth) else {
            best = Found { odds: odds.clone(), weight: bound };
            continue;
        };
        let mut branch = |truth: bool| {
            let worlds = store.and(worlds, wanted[next].negated_if(!truth))?;
            store.extend_best_odds(&mut bounds, &is_chosen)?;
            let bound = worlds.oriented(bounds[worlds.node()])[0] * scale;
            Ok::<_, Refusal>(Branch { depth: depth + 1, truth, worlds, bound })
        };
        let (if_true, if_false) = (branch(true)?, branch(false)?);
        pending.extend(if if_false.bound > if_true.bound { [if_true, if_false] } else { [if_false, if_true] });
    }
    Ok(best)
}
