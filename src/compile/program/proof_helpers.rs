//! Helper predicates through which proofs and contradictions are found by ordinary evaluation.

use std::sync::Arc;

use super::Program;
use super::inquiries::Inquiry;
use crate::compile::ir::{
    Atom, Clause, Key, Literal, Origin, Pattern, PredicateId, Var, Vars, as_patterns, first_vars, vars_of,
};
use crate::diagnostic::Site;
use crate::procedure::Explainer;

/// A clause, and the helper predicate that lists its instances: the head's arguments, and then these variables.
pub(crate) struct Listing {
    pub clause: Clause,
    pub helper: PredicateId,
    pub vars: Vec<Var>,
}

impl Program {
    /// A predicate with a row wherever these literals of a clause hold. It has the head's arguments,
    /// and then the variables that are returned with it.
    pub fn instances(&mut self, predicate: PredicateId, number: usize, literals: &[usize]) -> (PredicateId, Vec<Var>) {
        let mut clause = self.predicates[predicate].clauses[number].clone();
        clause.optional &= literals.len() == clause.body.len();
        clause.body = literals.iter().map(|&position| clause.body[position].clone()).collect();
        let (helper, vars) = self.instances_of(clause, Inquiry::Instances(predicate, number, literals.to_vec()));
        self.note_copy(helper, predicate);
        (helper, vars)
    }

    /// A transitive predicate's rule with a link as its first leg, and the predicate of its instances.
    pub fn step_instances(&mut self, predicate: PredicateId) -> Option<(Clause, (PredicateId, Vec<Var>))> {
        let step = self.transitive_rule(predicate)?.with_link_as(0);
        Some((step.clone(), self.instances_of(step, Inquiry::Step(predicate))))
    }

    fn instances_of(&mut self, mut clause: Clause, inquiry: Inquiry) -> (PredicateId, Vec<Var>) {
        let mut vars: Vars = clause.body.iter().flat_map(Literal::vars).collect();
        vars.extend(vars_of(&clause.head.args));
        clause.head.args.extend(as_patterns(&vars));
        (self.inquire(inquiry, |_| clause), vars.into_iter().collect())
    }

    /// A predicate with a procedure's arguments, and then the number, the kind and the term of each item in its account.
    pub fn account(&mut self, procedure: PredicateId, denied: bool, site: &Site) -> Option<PredicateId> {
        let attached = Arc::clone(self.predicates[procedure].attached.as_ref()?);
        Some(self.inquire(Inquiry::Account(procedure, denied), |program| {
            let attached = Explainer::attach(attached, denied);
            let args = first_vars(attached.signature.arity());
            let predicate = program.predicates.helper(args.len());
            program.predicates[predicate].attached = Some(Arc::clone(&attached));
            program.predicates[predicate].reads = program.predicates[procedure].reads.clone();
            let call = Literal::Call { predicate, attached, args: args.clone(), denied: false };
            clause(vec![call], predicate, args, site)
        }))
    }

    /// A predicate with the rows that a user's predicate and its negation both have, if both are defined.
    pub fn conflict(&mut self, predicate: PredicateId, site: &Site) -> Option<PredicateId> {
        let key = self.predicates[predicate].key;
        let negation = self.predicates.find(Key { negated: true, ..key });
        let negation = negation.filter(|&negation| !key.negated && !self.predicates[negation].is_empty())?;
        Some(self.inquire(Inquiry::Conflict(predicate), |_| {
            let side = |relation| Literal::Atom(Atom { relation, args: first_vars(key.arity) });
            clause(vec![side(predicate), side(negation)], predicate, first_vars(key.arity), site)
        }))
    }
}

fn clause(body: Vec<Literal>, relation: PredicateId, args: Vec<Pattern>, site: &Site) -> Clause {
    let var_count = args.len();
    Clause::new(Atom { relation, args }, body, var_count, Origin::unstated(site))
}
