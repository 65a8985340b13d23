//! Objections to a fold whose value would be another, had a file's equal rows not become one fact.

use std::sync::Arc;

use super::{Objection, Scene, check, with_rows_of_fold};
use crate::compile::clause::{Atom, Clause, Literal};
use crate::compile::pattern::{Pattern, vars_of};
use crate::compile::predicate::Name;
use crate::diagnostic::Error;
use crate::term::{Fold, Number, Term, TermId};

/// The most views that are looked through for one fold.
const MOST_UNFOLDINGS: usize = 256;

pub(super) fn objections(clause: &Clause, scene: Scene<'_>) -> Vec<Objection> {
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
        let (mut pending, mut objections) = (vec![(clause, first)], Vec::new());
        for _ in 0..MOST_UNFOLDINGS {
            let Some((clause, position)) = pending.pop() else { break };
            let Some(literal) = clause.body.get(position) else { continue };
            pending.push((clause.clone(), position + 1));
            let Literal::Atom(atom) = literal else { continue };
            if !scene.analysis.of(atom.relation).rests_on_merged {
                continue;
            }
            objections.extend(self.object(&clause, first - 1, atom, scene));
            if scene.is_view(atom.relation) {
                let is_helper = scene.predicates[atom.relation].key.name == Name::Helper;
                let views =
                    scene.predicates[atom.relation].clauses.iter().filter(|view| is_helper || keeps_rows_apart(view));
                let unfolded = views.filter_map(|view| clause.unfolded(position, view, scene.terms));
                pending.extend(unfolded.map(|unfolded| (unfolded, clause.body.len() - 1)));
            }
        }
        objections
    }

    /// Objects where `atom`, which gives the row at `position` of the clause, is a merged fact.
    fn object(&self, clause: &Clause, position: usize, atom: &Atom, scene: Scene<'_>) -> Option<Objection> {
        let key = scene.predicates[atom.relation].key;
        let (merged, name) = (Arc::clone(scene.predicates.flaws.merged.get(&key)?), key.describe(scene.terms)?);
        let (mut clause, rows) = (clause.clone(), clause.body[position].atom()?.clone());
        // A count over a single column can only be meant for its distinct values.
        let counts_values = self.fold == Fold::Count && atom.args.len() == 1;
        if counts_values || vars_of(&atom.args).is_subset(&vars_of(&rows.args[..self.key_width])) {
            return None;
        }
        let (fold, owner, value) = (self.fold, clause.head.relation, rows.args.last()?.clone());
        let mut evidence = vec![check(owner, vec![value.clone()], move |values| matters_twice(fold, values[0]))];
        if fold == Fold::Mean {
            let mut other = Atom { relation: rows.relation, args: rows.args[..self.key_width].to_vec() };
            other.args.resize_with(rows.args.len(), || clause.fresh_var().into());
            let values: Vec<Pattern> = vec![value, other.args.last()?.clone()];
            evidence.push(Literal::Atom(other));
            evidence.push(check(owner, values, |values| values[0] != values[1] && !values[1].is_missing()));
        }
        let ids = |row: &[Term<'_>]| row.iter().map(|term| term.id()).collect::<smallvec::SmallVec<[TermId; 8]>>();
        let rows = Arc::clone(&merged);
        evidence.push(check(owner, atom.args.clone(), move |row| rows.find(&ids(row)).is_some()));
        let site = clause.origin.site.clone();
        let describe = move |row: &[Term<'_>]| {
            let (fold, values) = (fold.name(), row.iter().map(Term::to_string).collect::<Vec<_>>().join(","));
            let (merger, cause) = (merged.find(&ids(row)), format!("they are all the one fact {name}({values})"));
            let files = merger.map_or("a file", |merger| &merger.files);
            let mut error =
                Error::input(format!("`{fold}` would count equal rows of {files} once: {cause}")).at(site.clone(), "");
            if let Some(load) = merger.and_then(|merger| merger.site.clone()) {
                error = error.at(load, "the rows are loaded here");
            }
            merger.into_iter().fold(error, |error, merger| error.with_hint(&merger.cure))
        };
        Some(Objection::new(clause, evidence, Arc::new(describe)))
    }
}

/// Whether a rule has a use for each column of its antecedents. One that drops a column has asked for distinct rows.
fn keeps_rows_apart(view: &Clause) -> bool {
    let mut uses = vec![0_usize; view.var_count];
    for pattern in view.head.args.iter().chain(view.body.iter().flat_map(Literal::patterns)) {
        pattern.visit_vars(0, &mut |var, _| uses[var.0] += 1);
    }
    !uses.contains(&1)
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
