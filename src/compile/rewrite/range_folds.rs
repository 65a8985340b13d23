//! Folds a range of sorted rows, where a fold compares its rows with values from outside.
//!
//! Plainly, `count(j,t)({Score(j,t), Greater(t,s)} : n)` derives every pair of an `s` and a higher score. Here the scores
//! are derived once, and each `s` is a limit on them. Where the fold's own conditions look up or compute the limits,
//! each solution of those conditions gets a partial result, and a plain fold combines these.

mod limits;
mod parts;

use self::limits::{Limits, limits};
use self::parts::{Parts, partitions};
use super::levels::{FoldPlan, SipsSource};
use crate::compile::env::CompileEnv;
use crate::compile::ir::{
    AdornedPredicate, Adornment, Atom, Blueprint, Derivation, Inequalities, Layout, Leaves, Literal, Pattern, Sips,
    SipsStep, Subgoal, Var, Vars, test_literal, vars_of,
};
use crate::procedure::Law;
use crate::term::Fold;
use crate::tuning::{Pass, Passes};

pub(super) fn run(
    literal: &Literal,
    _: &Subgoal,
    source: &mut dyn SipsSource,
    env: CompileEnv<'_>,
) -> Option<FoldPlan> {
    let Literal::Fold { key, fold, result } = literal else { return None };
    let helper = &env.predicates[key.relation];
    let [clause] = &helper.clauses[..] else { return None };
    let may_compare =
        |literal| is_inequality(literal) || literal.atom().is_some_and(|atom| env.predicates.is_derived(atom.relation));
    if *fold == Fold::Product || !clause.body.iter().any(may_compare) {
        return None;
    }
    let mut adornments = vec![Adornment::Bound; key.args.len()];
    adornments.resize(helper.key.arity, Adornment::Free);
    // A second order would be an objection, which must see each pair.
    let [sips] = &source.sips(&AdornedPredicate::new(key.relation, adornments), env)[..] else { return None };
    if !sips.is_complete() || !sips.literals().any(is_inequality) {
        return None;
    }
    let head = sips.leaves.columns().iter().map(plain_var).collect::<Option<_>>()?;
    let folding = Folding { key, fold: *fold, result, sips, head };
    partitions(sips, source, env).into_iter().find_map(|parts| folding.plan(parts))
}

fn is_inequality(literal: &Literal) -> bool {
    match literal {
        Literal::Call { attached, .. } => {
            attached.signature.only_compares || attached.signature.law == Some(Law::Inequality)
        }
        _ => matches!(literal, Literal::Differ(..)),
    }
}

fn plain_var(pattern: &Pattern) -> Option<Var> {
    if let Pattern::Var(var, false) = *pattern { Some(var) } else { None }
}

/// A fold, and the order of its helper's clause once the group is given.
struct Folding<'a> {
    key: &'a Atom,
    fold: Fold,
    result: &'a Pattern,
    sips: &'a Sips,
    /// The helper's columns: the group, what tells the rows apart, and last the value.
    head: Vec<Var>,
}

/// The mixed call that gives the value, as `Diff(t,s,gap)` does. The least gap is that of the least `t`.
struct Shift {
    position: usize,
    /// The fold to take of the column.
    fold: Fold,
}

impl Folding<'_> {
    fn plan(&self, mut parts: Parts) -> Option<FoldPlan> {
        let head: Vars = self.head.iter().copied().collect();
        let keys = &parts.inner_vars & &parts.outer_vars;
        let known = &parts.outer_vars & &head;
        let value = *self.head.last().filter(|value| keys.is_subset(&head) && !known.contains(value))?;
        let (rows, mut leaves) = self.adorned(&keys, &parts.inner_vars);
        let shift =
            if parts.inner_vars.contains(&value) { None } else { Some(self.shift(&parts, &known, &mut leaves)?) };
        let mut sips = self.sips.clone();
        let shifting = shift.as_ref().map(|shift| shift.position);
        let Limits { limits, outer, inner } = limits(&parts, &leaves, &known, shifting, &mut sips.clause.var_count)?;
        let folded = leaves.free.last()?.clone();
        parts.outer.extend(outer.into_iter().map(SipsStep::Direct));
        parts.inner.extend(inner.into_iter().map(SipsStep::Direct));
        if shift.is_some() {
            let is_number =
                test_literal(rows.predicate, vec![folded.clone()], |values| values[0].as_number().is_some());
            parts.inner.push(SipsStep::Direct(is_number));
        }

        let key = Atom { relation: rows.predicate, args: leaves.bound.clone() };
        let rows_goal = (rows.clone(), blueprint(Sips { leaves: leaves.clone(), steps: parts.inner, ..sips.clone() }));
        if parts.outer.is_empty() && shift.is_none() {
            let result = self.result.clone();
            let mut literal = Literal::RangeFold { key, fold: self.fold, result, limits, is_partial: false };
            self.rename_group(&mut literal);
            return Some(FoldPlan::Rewritten { goals: vec![rows_goal], literal });
        }

        let combined = match self.fold {
            Fold::Count | Fold::Sum => Fold::Sum,
            Fold::Min | Fold::Max => self.fold,
            // There is at most one mean to choose from.
            Fold::Mean if parts.has_one_outer_solution => Fold::Min,
            Fold::Mean | Fold::Product => return None,
        };
        // The partial result takes the place of the values that it is made of.
        let fold = shift.map_or(self.fold, |shift| shift.fold);
        let partial = Literal::RangeFold { key, fold, result: folded, limits, is_partial: fold == Fold::Sum };
        let subgoal =
            Subgoal { key: rows, leaves, speculative: None, rare: false, forgoes_demand: false, passes: Passes::NONE };
        parts.outer.push(SipsStep::Derived(partial, subgoal));
        parts.outer.extend(shifting.map(|position| SipsStep::Direct(parts.mixed[position].clone())));
        parts.outer_vars.insert(value);
        let (partials, leaves) = self.adorned(&vars_of(&self.sips.leaves.bound), &parts.outer_vars);
        let goals = vec![rows_goal, (partials, blueprint(Sips { leaves, steps: parts.outer, ..sips }))];
        let literal = Literal::Fold { key: self.key.clone(), fold: combined, result: self.result.clone() };
        Some(FoldPlan::Rewritten { goals, literal })
    }

    /// How the value follows from one of the columns of the `rows`, which is made their last.
    fn shift(&self, parts: &Parts, known: &Vars, rows: &mut Leaves) -> Option<Shift> {
        let opposite = match self.fold {
            Fold::Min => Fold::Max,
            Fold::Max => Fold::Min,
            _ => return None,
        };
        let value = Pattern::from(*self.head.last()?);
        let inequalities = Inequalities { literals: Vec::new(), known };
        for (position, call) in parts.mixed.iter().enumerate() {
            for column in 0..rows.free.len() {
                if let Some(link) = inequalities.link(call, &rows.free[column])
                    && *call.patterns()[link.output] == value
                {
                    rows.free[column..].rotate_left(1);
                    return Some(Shift { position, fold: if link.rises { self.fold } else { opposite } });
                }
            }
        }
        None
    }

    /// The helper with the `bound` variables given, and with no columns but those and the `kept` ones.
    fn adorned(&self, bound: &Vars, kept: &Vars) -> (AdornedPredicate, Leaves) {
        let mut leaves = Leaves::default();
        let adornment = |var: &Var| {
            let adornment = match (bound.contains(var), kept.contains(var)) {
                (true, _) => Adornment::Bound,
                (false, true) => Adornment::Free,
                (false, false) => Adornment::Ignored,
            };
            adornment.collect(&(*var).into(), &mut leaves);
            adornment
        };
        (AdornedPredicate::new(self.key.relation, self.head.iter().map(adornment).collect()), leaves)
    }

    /// Puts the fold's own arguments in place of the helper's variables for the group.
    fn rename_group(&self, literal: &mut Literal) {
        let mut given = literal.patterns_mut();
        given.pop();
        for pattern in given {
            *pattern = pattern.map_vars(&mut |var| {
                let argument = self.head.iter().zip(&self.key.args).find(|&(&own, _)| own == var);
                argument.map_or(var.into(), |(_, argument)| argument.clone())
            });
        }
    }
}

fn blueprint(sips: Sips) -> Blueprint {
    let layout = Layout { derivations: vec![Derivation::from_sips(sips)], ..Layout::default() };
    Blueprint { pass: Pass::RangeFolds, layout }
}
