//! A recursion's clauses, rewritten to read stored copies of the rows that they need in full.

use std::sync::Arc;

use hashbrown::HashMap;

use super::loosen::{LEFT_OUT, Loosened, any_row, masked};
use super::outline::Outline;
use super::unsettled::Misses;
use crate::compile::ir::{Atom, Clause, Literal, Pattern, PredicateId, StandsFor, as_patterns, first_vars, vars_of};
use crate::compile::program::Program;

/// Where the settled rows of one predicate go.
#[derive(Clone, Copy)]
pub(crate) struct Copy {
    /// The true rows.
    pub rows: PredicateId,
    /// The undecided rows in a well-founded recursion. In any other, the keys whose rows are all there.
    pub beside: PredicateId,
    /// For a fold, a predicate to ask for its keys, which meets any flaw of a data file that the fold would.
    pub trial: Option<PredicateId>,
}

pub(crate) struct Settlement {
    pub outline: Outline,
    /// By the predicate that is copied.
    pub copies: HashMap<PredicateId, Copy>,
    /// What questions have needed and is not settled, unless all is.
    pub misses: Option<Arc<Misses>>,
}

impl Program {
    /// Rewrites a recursion's clauses. With `misses`, they also report each key that they need.
    pub fn read_copies(&mut self, outline: Outline, misses: Option<Arc<Misses>>) -> Arc<Settlement> {
        let mut copies = HashMap::new();
        for &id in &outline.members {
            let written = self.predicates[id].clauses.clone();
            let mut clauses = Vec::new();
            for clause in &written {
                clauses.push(self.reading_copies(clause, &outline, &mut copies));
            }
            if let Some(misses) = &misses {
                for clause in &written {
                    for target in clause.body.iter().filter_map(|literal| outline.target(literal)) {
                        clauses.push(self.reporting(clause, target, &outline, misses));
                    }
                }
            }
            self.rewrite(id, clauses);
        }
        let settlement = Arc::new(Settlement { outline, copies, misses });
        if settlement.misses.is_some() {
            self.recursions.incomplete.push(Arc::clone(&settlement));
        }
        settlement
    }

    fn reading_copies(
        &mut self,
        written: &Clause,
        outline: &Outline,
        copies: &mut HashMap<PredicateId, Copy>,
    ) -> Clause {
        let mut clause = Clause { body: Vec::new(), ..written.clone() };
        for literal in &written.body {
            clause.body.push(literal.clone());
            let Some(target) = outline.target(literal) else { continue };
            let copy =
                *copies.entry(target.relation).or_insert_with(|| self.copy_for(literal, target, written, outline));
            if let Some(atom) = clause.body.last_mut().and_then(Literal::atom_mut) {
                atom.relation = copy.rows;
            }
            if !outline.is_well_founded {
                let key = masked(&target.args, &outline.masks[&target.relation]);
                clause.body.push(Literal::Atom(Atom { relation: copy.beside, args: key }));
            }
        }
        clause
    }

    fn copy_for(&mut self, literal: &Literal, target: &Atom, user: &Clause, outline: &Outline) -> Copy {
        let arity = self.predicates[target.relation].key.arity;
        let [rows, beside] = [self.own_helper(arity), self.own_helper(arity)];
        self.predicates[rows].stands_for = Some(StandsFor::Rows(target.relation));
        self.predicates[beside].stands_for = Some(StandsFor::Guard);
        let flaws = &self.predicates.flaws;
        let mut trial = None;
        if let Literal::Fold { fold, .. } = *literal
            && (flaws.has_strays() || !flaws.merged.is_empty())
        {
            let mut clause = Clause { var_count: target.args.len(), ..user.clone() };
            let key = Atom { relation: target.relation, args: first_vars(target.args.len()) };
            let row = any_row(&key, arity, &mut clause);
            let args = masked(&key.args, &outline.masks[&target.relation]);
            let result = clause.fresh_var().into();
            clause.head = Atom { relation: self.own_helper(arity), args };
            clause.body = vec![Literal::Atom(row), Literal::Fold { key, fold, result }];
            let id = *trial.insert(clause.head.relation);
            self.predicates[id].clauses.push(clause);
        }
        Copy { rows, beside, trial }
    }

    /// A clause that gives nothing, and reports the keys of `target` that `written` could need.
    fn reporting(&mut self, written: &Clause, target: &Atom, outline: &Outline, misses: &Arc<Misses>) -> Clause {
        let mut loosened = Loosened::default();
        for literal in &written.body {
            match literal {
                Literal::Fold { result, .. } if outline.target(literal).is_some() => loosened.lose([result]),
                _ if outline.target(literal).is_some() => {}
                _ => loosened.keep(literal.clone()),
            }
        }
        let (mut body, lost) = loosened.finish();
        let key: Vec<Pattern> = masked(&target.args, &outline.masks[&target.relation]);
        // The call stands in for all that would have given the head its other values.
        let rest = as_patterns(&(&vars_of(&written.head.args) & &lost));
        let attached = misses.procedure(target.relation, key.len(), rest.len());
        let args = [key, vec![LEFT_OUT], rest].concat();
        let predicate = self.own_helper(args.len());
        self.predicates[predicate].attached = Some(Arc::clone(&attached));
        self.predicates[predicate].stands_for = Some(StandsFor::Report);
        body.push(Literal::Call { predicate, attached, args, denied: false });
        Clause { body, ..written.clone() }
    }
}
