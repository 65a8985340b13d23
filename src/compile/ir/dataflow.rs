//! How values pass through a body's calls.

use super::clause::Literal;
use super::pattern::{Vars, vars_of};

/// A call or a [`Literal::Unify`], and the variables that it gives a value.
pub(crate) struct Computation {
    pub position: usize,
    pub outputs: Vars,
    pub is_last_resort: bool,
}

/// The body's computations in an order in which they can run once its atoms have. Where they can't, the
/// `given` variables are taken to come from the question.
pub(crate) fn computations<R: Copy>(body: &[Literal<R>], given: &Vars) -> Vec<Computation> {
    let is_stored = |literal: &&Literal<R>| {
        matches!(literal, Literal::Atom(_) | Literal::Tally { .. } | Literal::Fold { .. } | Literal::RangeFold { .. })
    };
    let mut bound = vars_of(body.iter().filter(is_stored).flat_map(Literal::patterns));
    let mut waiting: Vec<usize> = (0..body.len()).collect();
    let mut order = Vec::new();
    loop {
        let ready =
            waiting.iter().filter_map(|&position| Some((needs_last_resort(&body[position], &bound)?, position)));
        if let Some((is_last_resort, position)) = ready.min() {
            let outputs = &body[position].vars() - &bound;
            bound.extend(&outputs);
            waiting.retain(|&other| other != position);
            order.push(Computation { position, outputs, is_last_resort });
            continue;
        }
        // The head's other variables are then computed, and not given.
        let awaited = waiting.iter().flat_map(|&position| body[position].vars());
        let awaited: Vars = awaited.filter(|var| !bound.contains(var)).collect();
        let Some(&var) = given.intersection(&awaited).next() else { return order };
        bound.insert(var);
    }
}

/// For a computation that can run once the `bound` variables have values, whether only as a last resort.
fn needs_last_resort<R>(literal: &Literal<R>, bound: &Vars) -> Option<bool> {
    match literal {
        Literal::Call { attached, .. } => Some(attached.signature.modes[call_mode(literal, bound)?].last_resort),
        Literal::Unify(var, pattern) if bound.contains(var) || pattern.is_known(bound) => Some(false),
        _ => None,
    }
}

/// The variables that a body binds without a procedure's last resort.
pub(crate) fn surely_bound<R: Copy>(body: &[Literal<R>], mut bound: Vars) -> Vars {
    loop {
        let before = bound.len();
        for literal in body {
            let binds = match literal {
                Literal::Atom(_) => true,
                Literal::Fold { .. } | Literal::RangeFold { .. } => literal.group().is_subset(&bound),
                _ => needs_last_resort(literal, &bound) == Some(false),
            };
            if binds {
                bound.extend(literal.vars());
            }
        }
        if bound.len() == before {
            return bound;
        }
    }
}

/// These variables, and all that the `literals` link to them.
pub(crate) fn linked_vars<'a, R: Copy + 'a>(
    literals: impl Iterator<Item = &'a Literal<R>> + Clone,
    mut vars: Vars,
) -> Vars {
    loop {
        let before = vars.len();
        for own in literals.clone().map(Literal::vars) {
            if !own.is_disjoint(&vars) {
                vars.extend(own);
            }
        }
        if vars.len() == before {
            return vars;
        }
    }
}

/// The mode in which a call can be made, once the `bound` variables have values.
pub(crate) fn call_mode<R>(literal: &Literal<R>, bound: &Vars) -> Option<usize> {
    let Literal::Call { attached, args, denied, .. } = literal else { return None };
    let possible = !denied || args.iter().all(|arg| arg.is_known(bound));
    attached.signature.mode_for(|position| args[position].is_known(bound)).filter(|_| possible)
}

/// What a call would do at some point of a body. Both the SIPS and the join order place calls by this.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum CallKind {
    /// All of its arguments are known.
    Test,
    /// It has at most one answer.
    Function,
    Generator,
    /// Its mode may miss answers, as an inverse that rounds does.
    LastResort,
}

/// The kind of a call, if it can be made once the `bound` variables have values.
pub(crate) fn call_kind<R>(literal: &Literal<R>, bound: &Vars) -> Option<CallKind> {
    let Literal::Call { attached, args, .. } = literal else { return None };
    let mode = &attached.signature.modes[call_mode(literal, bound)?];
    Some(if args.iter().all(|arg| arg.is_known(bound)) {
        CallKind::Test
    } else if mode.last_resort {
        CallKind::LastResort
    } else if mode.single {
        CallKind::Function
    } else {
        CallKind::Generator
    })
}

/// These variables, and those that the body computes them from.
pub(crate) fn computed_from<R: Copy>(body: &[Literal<R>], mut vars: Vars) -> Vars {
    for computation in computations(body, &Vars::new()).iter().rev() {
        if !computation.outputs.is_disjoint(&vars) {
            vars.extend(body[computation.position].vars());
        }
    }
    vars
}

/// These variables, and those that calls with one answer compute from them.
pub(crate) fn computable<'a, R: Copy + 'a>(literals: impl Iterator<Item = &'a Literal<R>>, mut known: Vars) -> Vars {
    let literals: Vec<_> = literals.collect();
    while let Some(call) = literals.iter().find(|literal| call_kind(literal, &known) == Some(CallKind::Function)) {
        known.extend(call.vars());
    }
    known
}
