//! Fits a clause's head to a goal's adornments.

use std::borrow::Cow;

use crate::compile::env::CompileEnv;
use crate::compile::ir::{AdornedPredicate, Adornment, Clause, Leaves, Literal, Pattern, Substitution, unify};
use crate::term::Terms;

/// A clause that is fitted to a goal.
#[derive(Clone)]
pub(super) struct Instance<'g> {
    pub clause: Clause,
    pub leaves: Leaves,
    pub goal: &'g AdornedPredicate,
    /// How many levels deep its antecedents were written.
    pub written_depth: usize,
}

/// The instances of `clause` that could give rows of `goal`.
pub(super) fn specialize<'g>(clause: &Clause, goal: &'g AdornedPredicate, env: CompileEnv<'_>) -> Vec<Instance<'g>> {
    if env.predicates.never_fires(clause) {
        return Vec::new();
    }
    let written_depth = clause.body.iter().flat_map(Literal::patterns).map(Pattern::depth).max().unwrap_or(0);
    let Some(clause) = diagonal(clause, &goal.equal, env.terms) else { return Vec::new() };
    let instance = |mut fit: Fit<'_>| {
        let mut clause = Clause { var_count: fit.var_count, ..Clause::clone(&clause) };
        clause.substitute(&fit.substitution);
        fit.leaves.substitute(&fit.substitution);
        Instance { clause, leaves: fit.leaves, goal, written_depth }
    };
    fits(&clause, &goal.adornments, env.terms).into_iter().map(instance).collect()
}

/// One way to fit a consequent to a goal's adornments, so far.
#[derive(Clone)]
struct Fit<'s> {
    substitution: Substitution,
    var_count: usize,
    leaves: Leaves,
    /// What is still to fit, the next pair last.
    pending: Vec<(&'s Adornment, Pattern)>,
}

fn fits<'s>(clause: &Clause, adornments: &'s [Adornment], terms: &Terms) -> Vec<Fit<'s>> {
    let pending = adornments.iter().zip(clause.head.args.iter().cloned()).rev().collect();
    let start =
        Fit { substitution: Substitution::new(), var_count: clause.var_count, leaves: Leaves::default(), pending };
    let mut unfinished = vec![start];
    let mut finished = Vec::new();
    while let Some(mut fit) = unfinished.pop() {
        let Some((adornment, pattern)) = fit.pending.pop() else {
            finished.push(fit);
            continue;
        };
        match (adornment, pattern.substituted(&fit.substitution)) {
            (Adornment::Bound | Adornment::Free | Adornment::Ignored, pattern) => {
                adornment.collect(&pattern, &mut fit.leaves);
                unfinished.push(fit);
            }
            (_, Pattern::Var(var, negated)) => {
                let value = adornment.pattern(&mut fit.var_count, &mut fit.leaves);
                fit.substitution.insert(var, value.negated_if(negated));
                unfinished.push(fit);
            }
            (Adornment::Head(head), pattern) => {
                if pattern == Pattern::Const(*head) {
                    unfinished.push(fit);
                }
            }
            (Adornment::Compound(form, inner, negated), pattern) => {
                let Some((own_form, parts, own_negated)) = pattern.opened(terms) else { continue };
                if own_form != *form || parts.len() != inner.len() || own_negated != *negated {
                    continue;
                }
                let orders = if form.is_unordered() { permutations(parts) } else { vec![parts] };
                for parts in orders {
                    let mut next = fit.clone();
                    next.pending.extend(inner.iter().zip(parts).rev());
                    unfinished.push(next);
                }
            }
        }
    }
    finished
}

/// An instance of `clause` that gives all its rows in which these pairs of arguments are `equal`, if it has any.
fn diagonal<'c>(clause: &'c Clause, equal: &[[usize; 2]], terms: &Terms) -> Option<Cow<'c, Clause>> {
    let pairs = equal.iter().map(|pair| pair.map(|at| clause.head.args[at].clone()));
    let unifier = unify(pairs.collect(), terms)?;
    let mut instance = Cow::Borrowed(clause);
    if !unifier.substitution.is_empty() {
        instance.to_mut().substitute(&unifier.substitution);
    }
    Some(instance)
}

fn permutations(parts: Vec<Pattern>) -> Vec<Vec<Pattern>> {
    let mut orders = vec![Vec::new()];
    for part in parts {
        for order in std::mem::take(&mut orders) {
            for at in 0..=order.len() {
                let mut longer = order.clone();
                longer.insert(at, part.clone());
                orders.push(longer);
            }
        }
    }
    orders
}
