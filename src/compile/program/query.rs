//! Questions and procedures' reads, as lookups in one predicate.
//!
//! Whatever is more than a lookup gets a helper predicate. Its constants become parameters, so that
//! questions which differ only in those share the helper and its tables.

use std::sync::Arc;

use hashbrown::HashMap;

use super::Program;
use crate::compile::ir::{
    Adornment, Atom, Clause, Key, Leaves, Literal, Name, Origin, Pattern, PredicateId, Var, is_constant, split_atom,
    unproven_part,
};
use crate::compile::lower::{IfUnbound, Lowering, Parameterized};
use crate::diagnostic::{Result, Site};
use crate::term::{TermId, Terms};

/// The rows of a predicate that have the `known` arguments.
pub(crate) struct Query {
    pub predicate: PredicateId,
    pub known: Vec<Option<TermId>>,
    /// The argument that each of the question's variables stands for. One that occurs only inside
    /// `unproven` stands for none.
    pub columns: Vec<Option<usize>>,
}

/// What the questions that share a helper have in common.
#[derive(Clone, PartialEq, Eq, Hash)]
struct QuestionKind {
    /// The formula with parameters for its constants.
    outline: TermId,
    variables: Vec<TermId>,
    optional: bool,
}

#[derive(Clone)]
struct QuestionHelper {
    predicate: PredicateId,
    /// The argument that each of the variables stands for.
    columns: Vec<Option<usize>>,
}

#[derive(Clone, Default)]
pub(super) struct QueryHelpers {
    questions: HashMap<QuestionKind, QuestionHelper>,
    reads: HashMap<(Key, Vec<Adornment>), PredicateId>,
}

impl Program {
    /// The lookup for a formula's true instances. If `optional`, those that can't be listed are left out.
    pub fn query(
        &mut self,
        formula: TermId,
        variables: &[TermId],
        optional: bool,
        site: &Site,
        terms: &mut Terms,
    ) -> Result<Query> {
        // A 0 may be a count that no group with rows has, so an open question's plan must see it.
        let zero = (self.predicates.has_counts && !terms.is_plain(formula)).then(TermId::default);
        let query = self.plain_query(formula, variables, terms);
        if let Some(query) = query.filter(|query| zero.is_none() || !query.known.contains(&zero)) {
            return Ok(query);
        }
        let question = Parameterized::of(formula, zero, terms)?;
        let kind = QuestionKind { outline: question.outline, variables: variables.to_vec(), optional };
        if !self.helpers.questions.contains_key(&kind) {
            let parameters = question.parameters(terms)?;
            let helper = self.define_question(formula, &kind, &parameters, site, terms)?;
            self.helpers.questions.insert(kind.clone(), helper);
        }
        let QuestionHelper { predicate, columns } = self.helpers.questions[&kind].clone();
        let mut known: Vec<_> = question.constants.into_iter().map(Some).collect();
        known.resize(self.predicates[predicate].key.arity, None);
        Ok(Query { predicate, known, columns })
    }

    fn define_question(
        &mut self,
        formula: TermId,
        kind: &QuestionKind,
        parameters: &[TermId],
        site: &Site,
        terms: &mut Terms,
    ) -> Result<QuestionHelper> {
        let options = self.lowering_options();
        let mut lowering = Lowering::new(&mut self.predicates, terms, formula, options);
        let vars = lowering.open_question(&kind.variables, parameters, kind.outline);
        let listed: Vec<Var> = vars.iter().flatten().copied().collect();
        let unbound = if kind.optional { IfUnbound::Skip } else { IfUnbound::Refuse };
        let predicate = lowering.define(kind.outline, &listed, unbound)?.relation;
        let lowered = lowering.finish(site);
        self.install(lowered, site);
        self.predicates[predicate].is_question = true;
        let column = |var: &Option<Var>| listed.iter().position(|listed| Some(*listed) == *var);
        Ok(QuestionHelper { predicate, columns: vars[parameters.len()..].iter().map(column).collect() })
    }

    /// Whether nothing could give an instance of a formula, once a question has woken what waited.
    pub fn lacks(&self, formula: TermId, terms: &Terms) -> bool {
        let key = split_atom(terms, formula).0;
        matches!(key.name, Name::User(_))
            && self.templates.is_empty()
            && self.predicates.procedure(key).is_none()
            && self.predicates.find(key).is_none_or(|id| self.predicates[id].is_empty())
            && unproven_part(terms, formula).is_none()
    }

    /// The lookup for an atom that needs no helper.
    pub fn plain_query(&mut self, formula: TermId, variables: &[TermId], terms: &Terms) -> Option<Query> {
        let (key, arguments) = split_atom(terms, formula);
        let Name::User(_) = key.name else { return None };
        let known: Vec<_> = arguments.iter().map(|&term| Some(term).filter(|&term| is_constant(terms, term))).collect();
        let columns: Vec<_> =
            variables.iter().map(|variable| arguments.iter().position(|term| term == variable)).collect();
        let plain = columns.iter().flatten().count() == variables.len()
            && known.iter().flatten().count() + variables.len() == arguments.len()
            && !(self.unique_bindings && variables.len() > 1)
            && unproven_part(terms, formula).is_none()
            && self.predicates.procedure(key).is_none();
        plain.then(|| Query { predicate: self.predicates.id(key), known, columns })
    }

    /// Drops the clauses of the questions so far, so that none is blamed for a later one's error.
    pub fn forget_questions(&mut self) {
        for (_, QuestionHelper { predicate, .. }) in self.helpers.questions.drain() {
            self.predicates[predicate].clauses.clear();
        }
    }

    /// The predicate for a read, which has the bound leaves of `adornments` in extra columns at the
    /// front if it is a helper.
    pub fn reader(&mut self, key: Key, adornments: &[Adornment], site: &Site) -> PredicateId {
        let procedure = self.predicates.procedure(key).map(|(predicate, attached)| (predicate, Arc::clone(attached)));
        if procedure.is_none() && adornments.iter().all(Adornment::is_leaf) {
            return self.predicates.id(key);
        }
        if let Some(&helper) = self.helpers.reads.get(&(key, adornments.to_vec())) {
            return helper;
        }
        let mut var_count = 0;
        let mut leaves = Leaves::default();
        let args: Vec<Pattern> =
            adornments.iter().map(|adornment| adornment.pattern(&mut var_count, &mut leaves)).collect();
        let columns = [&leaves.bound[..], &args[..]].concat();
        let head = Atom { relation: self.predicates.helper(columns.len()), args: columns };
        let body = vec![match procedure {
            Some((predicate, attached)) => Literal::Call { predicate, attached, args, denied: key.negated },
            None => Literal::Atom(Atom { relation: self.predicates.id(key), args }),
        }];
        let helper = head.relation;
        self.predicates[helper].clauses.push(Clause::new(head, body, var_count, Origin::unstated(site)));
        self.helpers.reads.insert((key, adornments.to_vec()), helper);
        helper
    }
}
