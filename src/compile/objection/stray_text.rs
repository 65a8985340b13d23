//! Objections where arithmetic, a comparison or a fold meets loaded text that passes for a number or a date.

use std::sync::Arc;

use super::with_rows_of_fold;
use crate::compile::analysis::{Scene, misled_vars};
use crate::compile::ir::{
    Atom, Clause, Describe, Flaw, Literal, Objection, Pattern, PredicateId, Predicates, Var, Vars, as_patterns,
    test_literal, vars_of,
};
use crate::compile::subsets::proper_subsets;
use crate::diagnostic::Site;

/// With more suspect variables than this in a clause, only each one alone and all together are tried.
const MOST_COMBINED: usize = 4;

pub(super) fn stray_text_objections(clause: &Clause, scene: Scene<'_>) -> Vec<Objection> {
    scene.predicates.flaws.present().flat_map(|flaw| objections_for(flaw, clause, scene)).collect()
}

fn objections_for(flaw: Flaw, clause: &Clause, scene: Scene<'_>) -> Vec<Objection> {
    let predicates = scene.predicates;
    let columns = &scene.analysis.stray_columns;
    let suspects = columns.suspects(flaw, clause);
    let owner = clause.head.relation;
    let object = |rest: Clause, values: Vec<Pattern>, user: &str| {
        let evidence = values.into_iter().map(|value| is_stray(flaw, owner, value, predicates)).collect();
        Objection::new(rest, evidence, describe(flaw, user, Some(&clause.origin.site), predicates))
    };
    let mut objections = Vec::new();
    // A call that meets text has no answer, which would hide the text that another call meets.
    let used: Vars = clause
        .body
        .iter()
        .flat_map(|literal| misled_vars(flaw, literal))
        .filter(|var| suspects.contains(var))
        .collect();
    for chosen in groups_to_try(used) {
        let mut rest = clause.clone();
        rest.body.retain(|literal| {
            misled_vars(flaw, literal).is_disjoint(&chosen) && !columns.folds(flaw, literal, predicates)
        });
        let user = chosen.last().and_then(|&var| first_user(flaw, clause, var)).unwrap_or_default();
        let objection = object(rest, as_patterns(&chosen), user);
        // Text does compare with a date, so the head may have been derived by that very mistake.
        objections.push(if flaw == Flaw::NoDate { objection } else { objection.unless_derived() });
    }
    for (position, literal) in clause.body.iter().enumerate() {
        if let Literal::Fold { fold, .. } = literal
            && columns.folds(flaw, literal, predicates)
            && let Some((mut rest, mut rows)) = with_rows_of_fold(clause, position, predicates)
        {
            rest.body.retain(|other| !columns.folds(flaw, other, predicates));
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

/// The name of the first procedure that takes `var` as a number or a date.
fn first_user(flaw: Flaw, clause: &Clause, var: Var) -> Option<&str> {
    clause.body.iter().find_map(|literal| match literal {
        Literal::Call { attached, .. } if misled_vars(flaw, literal).contains(&var) => {
            Some(attached.signature.name.as_str())
        }
        _ => None,
    })
}

/// The evidence against the stored facts of a kept predicate, which `facts` matches, and its error.
pub(crate) fn stray_in_facts<R>(facts: &Atom, predicates: &Predicates) -> Option<(Literal<R>, Describe)> {
    let best = predicates.best(facts.relation)?;
    let last = facts.args.len().checked_sub(1)?;
    let column = (predicates[facts.relation].key, last);
    let flaw = predicates.flaws.present().find(|&flaw| predicates.flaws.strays(flaw).columns.contains(&column))?;
    let user = format!("`{}`", best.keyword());
    Some((
        is_stray(flaw, facts.relation, facts.args[last].clone(), predicates),
        describe(flaw, &user, None, predicates),
    ))
}

fn is_stray<R>(flaw: Flaw, owner: PredicateId, value: Pattern, predicates: &Predicates) -> Literal<R> {
    let strays = Arc::clone(&predicates.flaws.strays(flaw).words);
    test_literal(owner, vec![value], move |values| strays.contains_key(&values[0].leading().id()))
}

fn describe(flaw: Flaw, user: &str, site: Option<&Site>, predicates: &Predicates) -> Describe {
    let strays = Arc::clone(&predicates.flaws.strays(flaw).words);
    let user = user.to_owned();
    let site = site.cloned();
    Arc::new(move |witness| {
        let word = witness[0].leading();
        let error = strays[&word.id()].error(flaw, word, &user);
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
