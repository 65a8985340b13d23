//! How values pass through a body's calls.

use super::clause::Literal;
use super::modes::call_mode;
use super::pattern::{Vars, vars_of};

/// A call or a [`Literal::Unify`], and the variables that it gives a value.
pub(super) struct Computation {
    pub position: usize,
    pub outputs: Vars,
    pub is_last_resort: bool,
}

/// The body's computations in an order in which they can run once its atoms have. Where they can't, the
/// `given` variables are taken to come from the question.
pub(super) fn computations<R: Copy>(body: &[Literal<R>], given: &Vars) -> Vec<Computation> {
    let is_stored =
        |literal: &&Literal<R>| matches!(literal, Literal::Atom(_) | Literal::Tally { .. } | Literal::Fold { .. });
    let mut bound = vars_of(body.iter().filter(is_stored).flat_map(Literal::patterns));
    let (mut waiting, mut order): (Vec<usize>, _) = ((0..body.len()).collect(), Vec::new());
    loop {
        let ready = waiting.iter().filter_map(|&position| {
            let is_last_resort = match &body[position] {
                call @ Literal::Call { attached, .. } => attached.signature.modes[call_mode(call, &bound)?].last_resort,
                Literal::Unify(var, pattern) if bound.contains(var) || pattern.is_known(&bound) => false,
                _ => return None,
            };
            Some((is_last_resort, position))
        });
        match ready.min() {
            Some((is_last_resort, position)) => {
                let outputs = &body[position].vars() - &bound;
                bound.extend(&outputs);
                waiting.retain(|&other| other != position);
                order.push(Computation { position, outputs, is_last_resort });
            }
            None => {
                // The head's other variables are then computed, and not given.
                let awaited = waiting.iter().flat_map(|&position| body[position].vars());
                let awaited: Vars = awaited.filter(|var| !bound.contains(var)).collect();
                let Some(&var) = given.intersection(&awaited).next() else { return order };
                bound.insert(var);
            }
        }
    }
}

/// These variables, and those that the body computes them from.
pub(super) fn computed_from<R: Copy>(body: &[Literal<R>], mut vars: Vars) -> Vars {
    for computation in computations(body, &Vars::new()).iter().rev() {
        if !computation.outputs.is_disjoint(&vars) {
            vars.extend(body[computation.position].vars());
        }
    }
    vars
}
