//! Objections where arithmetic, a comparison or a fold meets text that was loaded from a column of numbers.

use std::sync::Arc;

use hashbrown::HashSet;

use super::{Objection, Scene, check, with_rows_of_fold};
use crate::compile::clause::{Atom, Clause, Literal};
use crate::compile::flow::computations;
use crate::compile::pattern::{Pattern, Var, Vars, vars_of};
use crate::compile::predicate::{PredicateId, Predicates};
use crate::compile::refusal::Describe;
use crate::diagnostic::{Error, Site};
use crate::term::Fold;

/// With more suspect variables than this in a clause, only each one alone and all together are tried.
const MOST_COMBINED: usize = 4;

/// The columns that such text may reach.
#[derive(Default)]
pub(in crate::compile) struct StrayColumns(HashSet<(PredicateId, usize)>);

impl StrayColumns {
    /// Follows the text through a component's clauses, and returns whether any of them may meet it.
    pub fn extend(&mut self, members: &[PredicateId], predicates: &Predicates) -> bool {
        if !predicates.flaws.has_strays() {
            return false;
        }
        for &id in members {
            let key = predicates[predicates.store_of(id)].key;
            let loaded = (0..key.arity).filter(|&column| predicates.flaws.stray_columns.contains(&(key, column)));
            self.0.extend(loaded.map(|column| (id, column)));
        }
        let clauses = || members.iter().flat_map(|&id| &predicates[id].clauses);
        let mut known = usize::MAX;
        while std::mem::replace(&mut known, self.0.len()) != self.0.len() {
            for clause in clauses() {
                let (suspects, head) = (self.suspects(clause), &clause.head);
                let reached =
                    (0..head.args.len()).filter(|&column| !vars_of([&head.args[column]]).is_disjoint(&suspects));
                self.0.extend(reached.map(|column| (head.relation, column)));
            }
        }
        let meets = |clause: &Clause| {
            let suspects = self.suspects(clause);
            clause
                .body
                .iter()
                .any(|literal| self.folds(literal, predicates) || !numeric(literal).is_disjoint(&suspects))
        };
        clauses().any(meets) || members.iter().any(|&id| predicates.best(id).is_some() && self.has_last(id, predicates))
    }

    pub fn discard(&mut self, predicates: &HashSet<PredicateId>) {
        self.0.retain(|(id, _)| !predicates.contains(id));
    }

    fn has_last(&self, id: PredicateId, predicates: &Predicates) -> bool {
        predicates[id].key.arity.checked_sub(1).is_some_and(|last| self.0.contains(&(id, last)))
    }

    /// Whether a literal is a fold whose values may be such text. A count does not look at them.
    fn folds(&self, literal: &Literal, predicates: &Predicates) -> bool {
        matches!(literal, Literal::Fold { key, fold, .. } if *fold != Fold::Count && self.has_last(key.relation, predicates))
    }

    /// The variables that may take such text: from a column, from the rule that asks, or as a call hands it on.
    fn suspects(&self, clause: &Clause) -> Vars {
        let (mut suspects, mut supplied) = (Vars::new(), Vars::new());
        for literal in &clause.body {
            match literal {
                Literal::Atom(atom) | Literal::Tally { key: atom, .. } => {
                    let columns = (0..atom.args.len()).filter(|&column| self.0.contains(&(atom.relation, column)));
                    suspects.extend(vars_of(columns.map(|column| &atom.args[column])));
                    supplied.extend(literal.vars());
                }
                Literal::Fold { result, .. } => supplied.extend(vars_of([result])),
                Literal::Call { attached, args, .. } => {
                    suspects
                        .extend(vars_of(attached.signature.cells.iter().filter_map(|&position| args.get(position))));
                }
                _ => {}
            }
        }
        for computation in computations(&clause.body, &Vars::new()) {
            supplied.extend(computation.outputs);
        }
        // A question's own constants were not loaded from anywhere.
        let head = vars_of(&clause.head.args);
        suspects.extend(head.iter().filter(|var| !supplied.contains(var) && !clause.origin.is_parameter(**var)));
        for computation in computations(&clause.body, &head) {
            let call = &clause.body[computation.position];
            if !(&call.vars() - &numeric(call)).is_disjoint(&suspects) {
                suspects.extend(computation.outputs);
            }
        }
        suspects
    }
}

/// The variables that a literal gives to a procedure as numbers.
fn numeric(literal: &Literal) -> Vars {
    let Literal::Call { attached, args, .. } = literal else { return Vars::new() };
    let plain = |&position: &usize| if let Pattern::Var(var, false) = args[position] { Some(var) } else { None };
    attached.signature.numeric.iter().filter_map(plain).collect()
}

pub(super) fn objections(clause: &Clause, scene: Scene<'_>) -> Vec<Objection> {
    let (predicates, columns) = (scene.predicates, &scene.analysis.stray_columns);
    if !predicates.flaws.has_strays() {
        return Vec::new();
    }
    let (suspects, site, owner) = (columns.suspects(clause), &clause.origin.site, clause.head.relation);
    let object = |clause: Clause, values: Vec<Pattern>, user: &str| {
        let evidence = values.into_iter().map(|value| is_stray(owner, value, predicates)).collect();
        Objection::new(clause, evidence, describe(user, Some(site), predicates))
    };
    let mut objections = Vec::new();
    // A call that meets text has no answer, which would hide the text that another call meets.
    let used: Vec<Var> = clause
        .body
        .iter()
        .flat_map(numeric)
        .filter(|var| suspects.contains(var))
        .collect::<Vars>()
        .into_iter()
        .collect();
    for chosen in combinations(&used) {
        let (mut rest, last) = (clause.clone(), chosen.last());
        rest.body.retain(|literal| numeric(literal).is_disjoint(&chosen) && !columns.folds(literal, predicates));
        let user = clause.body.iter().find_map(|literal| match literal {
            Literal::Call { attached, .. } if last.is_some_and(|var| numeric(literal).contains(var)) => {
                Some(attached.signature.name.as_str())
            }
            _ => None,
        });
        let values = chosen.iter().map(|&var| var.into()).collect();
        objections.push(object(rest, values, user.unwrap_or_default()).unless_derived());
    }
    for (position, literal) in clause.body.iter().enumerate() {
        if let Literal::Fold { fold, .. } = literal
            && columns.folds(literal, predicates)
            && let Some((mut rest, mut rows)) = with_rows_of_fold(clause, position, predicates)
        {
            rest.body.retain(|other| !columns.folds(other, predicates));
            objections.push(object(rest, rows.args.pop().into_iter().collect(), &format!("`{}`", fold.name())));
        }
    }
    if let (Some(best), Some(value)) = (predicates.best(owner), clause.head.args.last())
        && !vars_of([value]).is_disjoint(&suspects)
    {
        objections.push(object(clause.clone(), vec![value.clone()], &format!("`{}`", best.keyword())));
    }
    objections
}

/// The evidence against the stored facts of a kept predicate, which `facts` matches, and its error.
pub(in crate::compile) fn stray_in_facts<R>(facts: &Atom, predicates: &Predicates) -> Option<(Literal<R>, Describe)> {
    let (best, last) = (predicates.best(facts.relation)?, facts.args.len().checked_sub(1)?);
    predicates.flaws.stray_columns.contains(&(predicates[facts.relation].key, last)).then(|| {
        let user = format!("`{}`", best.keyword());
        (is_stray(facts.relation, facts.args[last].clone(), predicates), describe(&user, None, predicates))
    })
}

fn is_stray<R>(owner: PredicateId, value: Pattern, predicates: &Predicates) -> Literal<R> {
    let strays = Arc::clone(&predicates.flaws.strays);
    check(owner, vec![value], move |values| strays.contains_key(&values[0].leading().id()))
}

fn describe(user: &str, site: Option<&Site>, predicates: &Predicates) -> Describe {
    let (strays, user, site) = (Arc::clone(&predicates.flaws.strays), user.to_owned(), site.cloned());
    Arc::new(move |witness| {
        let word = witness[0].leading();
        site.iter().fold(strays[&word.id()].error(word, &user), Error::or_at)
    })
}

fn combinations(vars: &[Var]) -> Vec<Vars> {
    if vars.len() > MOST_COMBINED {
        return vars.iter().map(|&var| Vars::from([var])).chain([vars.iter().copied().collect()]).collect();
    }
    let chosen = |bits: usize| (0..vars.len()).filter(|at| bits >> at & 1 == 1).map(|at| vars[at]).collect();
    (1..1 << vars.len()).map(chosen).collect()
}
