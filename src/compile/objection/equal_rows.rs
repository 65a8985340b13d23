//! Objections to a fold whose value would be another, had a file's equal rows not become one fact.

use std::sync::Arc;

use super::with_rows_of_fold;
use crate::compile::analysis::Scene;
use crate::compile::graph;
use crate::compile::ir::{
    Atom, Clause, Literal, Merger, Objection, Pattern, PredicateId, Vars, computed_from, test_literal, vars_of,
};
use crate::diagnostic::{Code, Error, Site};
use crate::term::{Fold, Number, Term, TermId};

/// The most copies of one fold's clause in which views are looked into.
const MOST_COPIES: usize = 64;

pub(super) fn equal_rows_objections(clause: &Clause, scene: Scene<'_>) -> Vec<Objection> {
    let mut objections = Vec::new();
    for (position, literal) in clause.body.iter().enumerate() {
        if let Literal::Fold { key, fold, .. } = literal
            && !matches!(fold, Fold::Min | Fold::Max)
            && scene.analysis.of(key.relation).rests_on_merged
            && let Some((opened, rows)) = with_rows_of_fold(clause, position, scene.predicates)
        {
            let fold = Folding { fold: *fold, key_width: key.args.len() };
            objections.extend(fold.objections(opened, rows, scene));
        }
    }
    objections
}

struct Folding {
    fold: Fold,
    key_width: usize,
}

impl Folding {
    /// The last literal of `clause` is the atom for the fold's `rows`.
    fn objections(&self, mut clause: Clause, rows: Atom, scene: Scene<'_>) -> Vec<Objection> {
        // A second copy of the atom stays in place, and shows what its arguments become.
        let first = clause.body.len();
        clause.body.push(Literal::Atom(rows));
        let mut pending = vec![(clause, first)];
        let mut objections = Vec::new();
        let mut copies = 0;
        while let Some((clause, first_unseen)) = pending.pop() {
            for (position, literal) in clause.body.iter().enumerate().skip(first_unseen) {
                let Literal::Atom(atom) = literal else { continue };
                let traits = scene.analysis.of(atom.relation);
                let definitions = scene.predicates[atom.relation].clauses.len();
                // A kept predicate has one row for a key in any case.
                if !traits.rests_on_merged || scene.predicates.best(atom.relation).is_some() {
                    continue;
                }
                let Some(rows) = clause.body[first - 1].atom() else { continue };
                if self.takes_each_row(&clause, rows, atom) {
                    objections.extend(self.object(clause.clone(), rows, atom, scene));
                }
                if traits.is_recursive || copies + definitions > MOST_COPIES {
                    objections.extend(self.object_by_value(&clause, rows, atom, scene));
                } else {
                    copies += definitions;
                    pending
                        .extend(scene.unfold(&clause, position).into_iter().map(|copy| (copy, clause.body.len() - 1)));
                }
            }
        }
        objections
    }

    /// Where there is no telling which fact gave an atom, objects if any merged one could have given its value.
    fn object_by_value(&self, clause: &Clause, rows: &Atom, atom: &Atom, scene: Scene<'_>) -> Vec<Objection> {
        let used = inputs(clause, rows, vars_of(rows.args.last()));
        let mut objections = Vec::new();
        for (column, value) in atom.args.iter().enumerate().filter(|_| self.fold != Fold::Count) {
            if vars_of([value]).is_disjoint(&used) {
                continue;
            }
            for (relation, source) in copied_from(atom.relation, column, scene) {
                let mut clause = clause.clone();
                let mut args: Vec<Pattern> =
                    (0..scene.predicates[relation].key.arity).map(|_| clause.fresh_var().into()).collect();
                args[source] = value.clone();
                let fact = Atom { relation, args };
                clause.body.push(Literal::Atom(fact.clone()));
                objections.extend(self.object(clause, rows, &fact, scene));
            }
        }
        objections
    }

    /// Objects where `atom`, which gives one of the fold's `rows`, is a merged fact.
    fn object(&self, mut clause: Clause, rows: &Atom, atom: &Atom, scene: Scene<'_>) -> Option<Objection> {
        let key = scene.predicates[atom.relation].key;
        let merged = Arc::clone(scene.predicates.flaws.merged.get(&key)?);
        let name = key.describe(scene.terms)?;
        let fold = self.fold;
        let owner = clause.head.relation;
        let value = rows.args.last()?.clone();
        let mut evidence = vec![test_literal(owner, vec![value.clone()], move |values| matters_twice(fold, values[0]))];
        if fold == Fold::Mean {
            let mut other = Atom { relation: rows.relation, args: rows.args[..self.key_width].to_vec() };
            other.args.resize_with(rows.args.len(), || clause.fresh_var().into());
            let values: Vec<Pattern> = vec![value, other.args.last()?.clone()];
            evidence.push(Literal::Atom(other));
            evidence.push(test_literal(owner, values, |values| values[0] != values[1] && !values[1].is_missing()));
        }
        let ids = |row: &[Term<'_>]| row.iter().map(|term| term.id()).collect::<smallvec::SmallVec<[TermId; 8]>>();
        let rows = Arc::clone(&merged);
        evidence.push(test_literal(owner, atom.args.clone(), move |row| rows.find(&ids(row)).is_some()));
        let site = clause.origin.site.clone();
        let describe = move |row: &[Term<'_>]| {
            let values: Vec<String> = row.iter().map(Term::to_string).collect();
            equal_rows_error(fold, &format!("{name}({})", values.join(",")), merged.find(&ids(row)), &site)
        };
        Some(Objection::new(clause, evidence, Arc::new(describe)))
    }

    /// Whether the fold is meant to have one of its `rows` for each of the atom's. A rule that merely drops a column
    /// has asked for distinct values, and so has a count over a single column.
    fn takes_each_row(&self, clause: &Clause, rows: &Atom, atom: &Atom) -> bool {
        let own = vars_of(&atom.args);
        let value = vars_of(rows.args.last());
        if own.is_subset(&vars_of(&rows.args[..self.key_width])) {
            return false;
        }
        let is_whole = own.is_subset(&inputs(clause, rows, vars_of(&rows.args)));
        if self.fold == Fold::Count {
            return is_whole && atom.args.len() > 1;
        }
        is_whole || !(&inputs(clause, rows, value.clone()) - &value).is_disjoint(&own)
    }
}

fn equal_rows_error(fold: Fold, fact: &str, merger: Option<&Merger>, site: &Site) -> Error {
    let files = merger.map_or("a file", |merger| &merger.files);
    let message = format!("`{}` would count equal rows of {files} once: they are all the one fact {fact}", fold.name());
    let mut error = Error::new(Code::EQUAL_ROWS, message).at(site.clone(), "");
    if let Some(merger) = merger {
        if let Some(load) = &merger.site {
            error = error.at(load.clone(), "the rows are loaded here");
        }
        error = error.with_hint(&merger.cure);
    }
    error
}

/// These variables of a fold's `rows`, and those that its conditions compute them from.
fn inputs(clause: &Clause, rows: &Atom, vars: Vars) -> Vars {
    let others: Vec<_> = clause.body.iter().filter(|literal| literal.atom() != Some(rows)).cloned().collect();
    computed_from(&others, vars)
}

/// The columns whose values rules copy into this one, however many rules that takes.
fn copied_from(predicate: PredicateId, column: usize, scene: Scene<'_>) -> Vec<(PredicateId, usize)> {
    graph::reachable([(predicate, column)], |(id, column)| {
        let mut sources = Vec::new();
        if scene.predicates.best(id).is_some() {
            return sources;
        }
        for clause in &scene.predicates[id].clauses {
            for (_, atom) in clause.atoms() {
                let is_copied = |&at: &usize| !atom.args[at].is_ground() && atom.args[at] == clause.head.args[column];
                sources.extend((0..atom.args.len()).filter(is_copied).map(|at| (atom.relation, at)));
            }
        }
        sources
    })
}

/// Whether a second row with this value could change the fold.
fn matters_twice(fold: Fold, value: Term<'_>) -> bool {
    match (fold, value.as_number()) {
        (Fold::Count, _) => !value.is_missing(),
        (_, None) => false,
        (Fold::Sum, Some(number)) => number != Number::ZERO,
        (Fold::Product, Some(number)) => number != Number::ZERO && number != Number::ONE,
        _ => true,
    }
}
