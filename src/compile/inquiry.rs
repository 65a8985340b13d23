//! Helper predicates through which proofs and contradictions are found by ordinary evaluation.

use std::sync::Arc;

use super::clause::{Atom, Clause, Literal, Origin};
use super::pattern::{Pattern, Var, Vars, as_patterns, vars_of};
use super::predicate::{Key, PredicateId};
use super::program::Program;
use crate::diagnostic::Site;
use crate::procedure::Explainer;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Inquiry {
    /// A predicate, one of its clauses, and some of that clause's literals.
    Instances(PredicateId, usize, Vec<usize>),
    /// A transitive predicate, for its rule with a link as the first leg.
    Step(PredicateId),
    Account(PredicateId, bool),
    Conflict(PredicateId),
}

impl Program {
    /// A predicate with a row wherever these literals of a clause hold. It has the head's arguments,
    /// and then the variables that are returned with it.
    pub fn instances(&mut self, predicate: PredicateId, number: usize, literals: &[usize]) -> (PredicateId, Vec<Var>) {
        let mut clause = self.predicates[predicate].clauses[number].clone();
        clause.optional &= literals.len() == clause.body.len();
        clause.body = literals.iter().map(|&position| clause.body[position].clone()).collect();
        self.instances_of(clause, Inquiry::Instances(predicate, number, literals.to_vec()))
    }

    /// A transitive predicate's rule with a link as its first leg, and the predicate of its instances.
    pub fn step_instances(&mut self, predicate: PredicateId) -> Option<(Clause, (PredicateId, Vec<Var>))> {
        let step = self.predicates[predicate].transitivity.as_ref()?.step()?;
        Some((step.clone(), self.instances_of(step, Inquiry::Step(predicate))))
    }

    fn instances_of(&mut self, mut clause: Clause, inquiry: Inquiry) -> (PredicateId, Vec<Var>) {
        let mut vars: Vars = clause.body.iter().flat_map(Literal::vars).collect();
        vars.extend(vars_of(&clause.head.args));
        clause.head.args.extend(as_patterns(&vars));
        (self.inquire(inquiry, |_| clause), vars.into_iter().collect())
    }

    /// A predicate with a procedure's arguments, and then each number and item of its account of them.
    pub fn account(&mut self, procedure: PredicateId, denied: bool, site: &Site) -> Option<PredicateId> {
        let attached = Arc::clone(self.predicates[procedure].attached.as_ref()?);
        Some(self.inquire(Inquiry::Account(procedure, denied), |program| {
            let attached = Explainer::attach(attached, denied);
            let (args, reads) = (variables(attached.signature.arity()), program.predicates[procedure].reads.clone());
            let predicate = program.predicates.helper(args.len());
            (program.predicates[predicate].attached, program.predicates[predicate].reads) =
                (Some(Arc::clone(&attached)), reads);
            clause(
                vec![Literal::Call { predicate, attached, args: args.clone(), denied: false }],
                predicate,
                args,
                site,
            )
        }))
    }

    /// A predicate with the rows that a user's predicate and its negation both have, if both are defined.
    pub fn conflict(&mut self, predicate: PredicateId, site: &Site) -> Option<PredicateId> {
        let key = self.predicates[predicate].key;
        let negation = self.predicates.find(Key { negated: true, ..key });
        let negation = negation.filter(|&negation| !key.negated && !self.predicates[negation].is_empty())?;
        Some(self.inquire(Inquiry::Conflict(predicate), |_| {
            let side = |relation| Literal::Atom(Atom { relation, args: variables(key.arity) });
            clause(vec![side(predicate), side(negation)], predicate, variables(key.arity), site)
        }))
    }

    /// The helper for an inquiry. The first time, it becomes the head of the clause that `write` gives.
    fn inquire(&mut self, inquiry: Inquiry, write: impl FnOnce(&mut Self) -> Clause) -> PredicateId {
        if let Some(&helper) = self.helpers.inquiries.get(&inquiry) {
            return helper;
        }
        let mut clause = write(self);
        let helper = self.predicates.helper(clause.head.args.len());
        clause.head.relation = helper;
        self.predicates[helper].clauses.push(clause);
        self.helpers.inquiries.insert(inquiry, helper);
        helper
    }
}

fn variables(count: usize) -> Vec<Pattern> {
    (0..count).map(|number| Var(number).into()).collect()
}

fn clause(body: Vec<Literal>, relation: PredicateId, args: Vec<Pattern>, site: &Site) -> Clause {
    let origin = Arc::new(Origin::unstated(site));
    Clause { var_count: args.len(), head: Atom { relation, args }, body, origin, optional: false }
}
