//! The optional passes, and the one list that runs them.
//!
//! The rest of the compiler calls no pass, only the function below for the level that it has reached. What a pass
//! shares with others stands outside, as `analysis::Closures` does, which proofs use too.

mod column_order;
mod computed_keys;
mod demand;
mod direct_folds;
mod dormant_choices;
mod estimate;
mod factoring;
mod families;
mod guards;
mod hidden_joins;
mod idle_columns;
mod levels;
mod linear;
mod linear_closure;
mod merged_starts;
mod narrowing;
mod projection;
mod range_folds;
mod recursive_pairs;
mod steady_end;
mod suspects;
mod transitive_closure;
mod unfolding;

use std::borrow::Cow;

use crate::compile::analysis::{Analysis, Scc, Scene};
use crate::compile::env::CompileEnv;
use crate::compile::ir::{AdornedPredicate, Atom, Clause, Layout, Literal, PredicateId, Predicates, Subgoal};
use crate::compile::logical::{GoalId, LogicalProgram, Role, Rule, TableSpec};
use crate::compile::lower::Lowered;
use crate::diagnostic::Result;
use crate::tuning::{Pass, Passes};
use levels::Split;
pub(crate) use levels::{Asker, FoldPlan, GoalChoice, SipsSource, Statement, Suppliers, Timing, Unfolded};

/// A pass, by the level that it works at. The levels are in the order in which a statement meets them.
#[derive(Clone, Copy)]
enum Level {
    /// Lowers a statement in its own way, or leaves it to the next pass.
    Statement(fn(&mut Statement<'_>, &mut Memory) -> Result<Option<Lowered>>),
    /// Gives other clauses to derive a goal from.
    Clauses(ClausesPass),
    /// Gives other clauses for one, which are taken if they can be answered as completely.
    Clause(fn(&Clause, Scene<'_>) -> Option<Unfolded>),
    /// Changes what an atom asks of its predicate, and returns whether it has.
    Subgoal(fn(&mut Subgoal, &Atom, Asker<'_>, CompileEnv<'_>) -> bool),
    /// Changes the goal that serves a subgoal, and returns whether it has.
    Goal(fn(&mut GoalChoice<'_>, &mut dyn SipsSource, CompileEnv<'_>) -> bool),
    /// Changes the derivations of a goal whose rules are about to be written.
    Layout(fn(&mut Layout, &AdornedPredicate, &mut dyn SipsSource, CompileEnv<'_>)),
    /// Gives another way to compute a fold, in place of asking its helper.
    Fold(fn(&Literal, &Subgoal, &mut dyn SipsSource, CompileEnv<'_>) -> Option<FoldPlan>),
    /// Gives the free leaf for each of a goal's free columns.
    Columns(fn(&AdornedPredicate, &Predicates) -> Option<Vec<usize>>),
    /// Finds a part of a rule to derive by itself.
    Rule(fn(&Rule, &LogicalProgram, Scc) -> Option<Split>),
}

type ClausesPass = fn(&[Clause], &AdornedPredicate, &Analysis, CompileEnv<'_>) -> Option<Vec<Clause>>;

const PASSES: &[(Pass, Level)] = &[
    (Pass::DormantChoices, Level::Statement(dormant_choices::run)),
    (Pass::Families, Level::Statement(families::run)),
    (Pass::TransitiveClosure, Level::Clauses(transitive_closure::run)),
    (Pass::LinearClosure, Level::Clauses(linear_closure::run)),
    (Pass::Unfolding, Level::Clause(unfolding::run)),
    (Pass::SteadyEnd, Level::Subgoal(steady_end::run)),
    (Pass::Demand, Level::Goal(demand::run)),
    (Pass::Narrowing, Level::Goal(narrowing::run)),
    (Pass::Factoring, Level::Goal(factoring::run)),
    (Pass::MergedStarts, Level::Layout(merged_starts::run)),
    (Pass::Projection, Level::Layout(projection::run)),
    (Pass::RangeFolds, Level::Fold(range_folds::run)),
    (Pass::DirectFolds, Level::Fold(direct_folds::run)),
    (Pass::ColumnOrder, Level::Columns(column_order::run)),
    (Pass::Guards, Level::Rule(guards::run)),
    (Pass::Suspects, Level::Rule(suspects::run)),
    (Pass::HiddenJoins, Level::Rule(hidden_joins::run)),
    (Pass::ComputedKeys, Level::Rule(computed_keys::run)),
    (Pass::IdleColumns, Level::Rule(idle_columns::run)),
    (Pass::RecursivePairs, Level::Rule(recursive_pairs::run)),
];

/// What passes remember from one statement to the next.
#[derive(Clone, Default)]
pub(crate) struct Memory {
    families: families::Families,
}

fn enabled(passes: Passes) -> impl Iterator<Item = (Pass, Level)> {
    PASSES.iter().copied().filter(move |&(pass, _)| passes.contains(pass))
}

/// The passes that may change what is derived for a predicate. Some predicates can't do without.
fn enabled_for(
    predicate: PredicateId,
    analysis: &Analysis,
    passes: Passes,
) -> impl Iterator<Item = (Pass, Level)> + use<> {
    let traits = analysis.of(predicate);
    enabled(if traits.may_object {
        // What is derived decides which faults in the data a question meets.
        Passes::default()
    } else if traits.is_combinatorial {
        passes.with(Pass::Demand)
    } else {
        passes
    })
}

pub(crate) fn rewrite_statement(mut statement: Statement<'_>, memory: &mut Memory, passes: Passes) -> Result<Lowered> {
    for (pass, level) in enabled(passes) {
        if let Level::Statement(run) = level
            && let Some(mut lowered) = run(&mut statement, memory)?
        {
            mark(&mut lowered.clauses, pass);
            return Ok(lowered);
        }
    }
    statement.into_plain()
}

/// The clauses to derive a goal from.
pub(crate) fn rewrite_clauses<'a>(
    key: &AdornedPredicate,
    analysis: &Analysis,
    env: CompileEnv<'a>,
) -> Cow<'a, [Clause]> {
    let mut clauses = Cow::Borrowed(&env.predicates[key.predicate].clauses[..]);
    for (pass, level) in enabled_for(key.predicate, analysis, env.passes) {
        if let Level::Clauses(run) = level
            && let Some(mut rewritten) = run(&clauses, key, analysis, env)
        {
            mark(&mut rewritten, pass);
            clauses = Cow::Owned(rewritten);
        }
    }
    clauses
}

pub(crate) fn rewrite_clause(clause: &Clause, scene: Scene<'_>, passes: Passes) -> Option<Unfolded> {
    enabled(passes).find_map(|(pass, level)| {
        let Level::Clause(run) = level else { return None };
        let mut unfolded = run(clause, scene)?;
        mark(&mut unfolded.clauses, pass);
        Some(unfolded)
    })
}

pub(crate) fn rewrite_subgoal(
    subgoal: &mut Subgoal,
    atom: &Atom,
    asker: Asker<'_>,
    analysis: &Analysis,
    env: CompileEnv<'_>,
) {
    for (pass, level) in enabled_for(atom.relation, analysis, env.passes) {
        if let Level::Subgoal(run) = level
            && run(subgoal, atom, asker, env)
        {
            subgoal.passes = subgoal.passes.with(pass);
        }
    }
}

pub(crate) fn rewrite_goal(choice: &mut GoalChoice<'_>, source: &mut dyn SipsSource, env: CompileEnv<'_>) {
    for (pass, level) in enabled_for(choice.atom.relation, source.analysis(), env.passes) {
        if let Level::Goal(run) = level
            && run(choice, source, env)
        {
            choice.subgoal.passes = choice.subgoal.passes.with(pass);
        }
    }
}

pub(crate) fn rewrite_fold(
    fold: &Literal,
    helper: &Subgoal,
    source: &mut dyn SipsSource,
    env: CompileEnv<'_>,
) -> Option<FoldPlan> {
    enabled(env.passes).find_map(|(_, level)| match level {
        Level::Fold(run) => run(fold, helper, source, env),
        _ => None,
    })
}

pub(crate) fn rewrite_layout(
    layout: &mut Layout,
    key: &AdornedPredicate,
    source: &mut dyn SipsSource,
    env: CompileEnv<'_>,
) {
    if !source.analysis().of(key.predicate).rests_on_recursion {
        return;
    }
    for (_, level) in enabled_for(key.predicate, source.analysis(), env.passes) {
        if let Level::Layout(run) = level {
            run(layout, key, source, env);
        }
    }
}

/// An order for a goal's free columns, and the pass that has chosen it.
pub(crate) fn rewrite_columns(key: &AdornedPredicate, env: CompileEnv<'_>) -> Option<(Vec<usize>, Pass)> {
    enabled(env.passes).find_map(|(pass, level)| match level {
        Level::Columns(run) => Some((run(key, env.predicates)?, pass)),
        _ => None,
    })
}

/// Adds a rule of a goal in the recursion `scc`, after the rules that are split off from it.
pub(crate) fn rewrite_rule(mut rule: Rule, goal: GoalId, scc: Scc, logical: &mut LogicalProgram, passes: Passes) {
    for (pass, level) in enabled(passes) {
        let Level::Rule(run) = level else { continue };
        while let Some(split) = run(&rule, logical, scc) {
            rule.passes = rule.passes.with(pass);
            let spec = TableSpec::new(split.columns.len(), Role::Supplementary, goal);
            let table = logical.add_table(TableSpec { scc: split.is_recursive.then_some(scc), ..spec });
            let part = split.apply(&mut rule, table);
            rewrite_rule(part, goal, scc, logical, passes);
        }
    }
    logical.add_rule(rule);
}

fn mark(clauses: &mut [Clause], pass: Pass) {
    for clause in clauses {
        clause.passes = clause.passes.with(pass);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_pass_is_listed_once_and_in_order() {
        assert_eq!(PASSES.iter().map(|&(pass, _)| pass).collect::<Vec<_>>(), Pass::ALL);
    }
}
