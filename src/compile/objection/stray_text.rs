//! Objections where arithmetic, a comparison or a fold meets text that was loaded from a column of numbers.

use std::sync::Arc;

use super::with_rows_of_fold;
use crate::compile::analysis::{Scene, numeric_vars};
use crate::compile::ir::{
    Atom, Clause, Describe, Literal, Objection, Pattern, PredicateId, Predicates, Var, Vars, as_patterns, test_literal,
    vars_of,
};
use crate::compile::subsets::proper_subsets;
use crate::diagnostic::Site;

/// With more suspect variables than this in a clause, only each one alone and all together are tried.
const MOST_COMBINED: usize = 4;

pub(super) fn stray_text_objections(clause: &Clause, scene: Scene<'_>) -> Vec<Objection> {
    let predicates = scene.predicates;
    if !predicates.flaws.has_strays() {
        return Vec::new();
    }
    let columns = &scene.analysis.stray_columns;
    let suspects = columns.suspects(clause);
    let owner = clause.head.relation;
    let object = |rest: Clause, values: Vec<Pattern>, user: &str| {
        let evidence = values.into_iter().map(|value| is_stray(owner, value, predicates)).collect();
        Objection::new(rest, evidence, describe(user, Some(&clause.origin.site), predicates))
    };
    let mut objections = Vec::new();
    // A call that meets text has no answer, which would hide the text that another call meets.
    let used: Vars = clause.body.iter().flat_map(numeric_vars).filter(|var| suspects.contains(var)).collect();
    for chosen in groups_to_try(used) {
        let mut rest = clause.clone();
        rest.body.retain(|literal| numeric_vars(literal).is_disjoint(&chosen) && !columns.folds(literal, predicates));
        let user = chosen.last().and_then(|&var| first_user(clause, var)).unwrap_or_default();
        objections.push(object(rest, as_patterns(&chosen), user).unless_derived());
    }
    for (position, literal) in clause.body.iter().enumerate() {
        if let Literal::Fold { fold, .. } = literal
            && columns.folds(literal, predicates)
            && let Some((mut rest, mut rows)) = with_rows_of_fold(clause, position, predicates)
        {
            rest.body.retain(|other| !columns.folds(other, predicates));
            objections.push(object(rest, Vec::from_iter(rows.args.pop()), &format!("`{}`", fold.name())));
        }
    }
    if let Some(best) = predicates.best(owner)
        && let Some(value) = clause.head.args.last()
        && !vars_of([value]).is_disjoint(&suspects)
    {
        objections.push(object(clause.clone(), vec![value.clone()], &format!("`{}`", best.keyword())));
    }
    objections
}

/// The name of the first procedure that takes `var` as a number.
fn first_user(clause: &Clause, var: Var) -> Option<&str> {
    clause.body.iter().find_map(|literal| match literal {
        Literal::Call { attached, .. } if numeric_vars(literal).contains(&var) => {
            Some(attached.signature.name.as_str())
        }
        _ => None,
    })
}

/// The evidence against the stored facts of a kept predicate, which `facts` matches, and its error.
pub(crate) fn stray_in_facts<R>(facts: &Atom, predicates: &Predicates) -> Option<(Literal<R>, Describe)> {
    let best = predicates.best(facts.relation)?;
    let last = facts.args.len().checked_sub(1)?;
    predicates.flaws.stray_columns.contains(&(predicates[facts.relation].key, last)).then(|| {
        let user = format!("`{}`", best.keyword());
        (is_stray(facts.relation, facts.args[last].clone(), predicates), describe(&user, None, predicates))
    })
}

fn is_stray<R>(owner: PredicateId, value: Pattern, predicates: &Predicates) -> Literal<R> {
    let strays = Arc::clone(&predicates.flaws.strays);
    test_literal(owner, vec![value], move |values| strays.contains_key(&values[0].leading().id()))
}

fn describe(user: &str, site: Option<&Site>, predicates: &Predicates) -> Describe {
    let strays = Arc::clone(&predicates.flaws.strays);
    let user = user.to_owned();
    let site = site.cloned();
    Arc::new(move |witness| {
        let word = witness[0].leading();
        let error = strays[&word.id()].error(word, &user);
        match &site {
            Some(site) => error.or_at(site),
            None => error,
        }
    })
}

/// The groups of variables that may hold text at once.
fn groups_to_try(vars: Vars) -> Vec<Vars> {
    let mut groups = match vars.len() {
        0 => return Vec::new(),
        1..=MOST_COMBINED => proper_subsets(&vars),
        _ => vars.iter().map(|&var| Vars::from([var])).collect(),
    };
    groups.push(vars);
    groups
}
