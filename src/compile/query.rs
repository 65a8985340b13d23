//! Questions and procedures' reads, as lookups in one predicate.
//!
//! Whatever is more than a lookup gets a helper predicate. Its constants become parameters, so that
//! questions which differ only in those share the helper and its tables.

use std::sync::Arc;

use hashbrown::HashMap;

use super::clause::{Atom, Clause, Literal, Origin};
use super::inquiry::Inquiry;
use super::lower::{Lowering, split_atom, unproven_part};
use super::pattern::{Pattern, Var};
use super::predicate::{Key, Name, PredicateId};
use super::program::Program;
use super::shape::{Adornment, Leaves};
use crate::diagnostic::{Result, Site};
use crate::term::{Form, Number, TermId, Terms};

/// The rows of a predicate that have the `known` arguments.
pub(crate) struct Query {
    pub predicate: PredicateId,
    pub known: Vec<Option<TermId>>,
    /// The argument that each of the question's variables stands for. One that occurs only inside
    /// `unproven` stands for none.
    pub columns: Vec<Option<usize>>,
}

/// A question with parameters for its constants, its variables, and whether it is optional.
type Outline = (TermId, Vec<TermId>, bool);

#[derive(Clone, Default)]
pub(super) struct Helpers {
    pub inquiries: HashMap<Inquiry, PredicateId>,
    questions: HashMap<Outline, (PredicateId, Vec<Option<usize>>)>,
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
        let mut constants = Vec::new();
        let outline = parameterized(formula, false, zero, &mut constants, terms)?;
        let key = (outline, variables.to_vec(), optional);
        if !self.helpers.questions.contains_key(&key) {
            let parameters = (0..constants.len()).map(|number| parameter(number, terms)).collect::<Result<Vec<_>>>()?;
            let mut lowering = Lowering::new(&mut self.predicates, terms, formula, self.unique_bindings);
            let vars = lowering.open_question(variables, &parameters, outline);
            let listed: Vec<Var> = vars.iter().flatten().copied().collect();
            let helper = lowering.define(outline, &listed, optional)?;
            let lowered = lowering.finish(site);
            self.install(lowered, site);
            self.predicates[helper.relation].is_question = true;
            let column = |var: &Option<Var>| listed.iter().position(|listed| Some(*listed) == *var);
            self.helpers
                .questions
                .insert(key.clone(), (helper.relation, vars[parameters.len()..].iter().map(column).collect()));
        }
        let (predicate, columns) = self.helpers.questions[&key].clone();
        let mut known: Vec<_> = constants.into_iter().map(Some).collect();
        known.resize(self.predicates[predicate].key.arity, None);
        Ok(Query { predicate, known, columns })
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
        let known: Vec<_> = arguments.iter().map(|&term| Some(term).filter(|&term| is_constant(term, terms))).collect();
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
        for (_, (predicate, _)) in self.helpers.questions.drain() {
            self.predicates[predicate].clauses.clear();
        }
    }

    /// The predicate for a read, which has the bound leaves of `shapes` in extra columns at the
    /// front if it is a helper.
    pub fn reader(&mut self, key: Key, shapes: &[Adornment], site: &Site) -> PredicateId {
        let procedure = self.predicates.procedure(key).map(|(predicate, attached)| (predicate, Arc::clone(attached)));
        if procedure.is_none() && shapes.iter().all(Adornment::is_leaf) {
            return self.predicates.id(key);
        }
        if let Some(&helper) = self.helpers.reads.get(&(key, shapes.to_vec())) {
            return helper;
        }
        let (mut var_count, mut leaves) = (0, Leaves::default());
        let args: Vec<Pattern> = shapes.iter().map(|shape| shape.pattern(&mut var_count, &mut leaves)).collect();
        let columns = [&leaves.bound[..], &args[..]].concat();
        let head = Atom { relation: self.predicates.helper(columns.len()), args: columns };
        let body = vec![match procedure {
            Some((predicate, attached)) => Literal::Call { predicate, attached, args, denied: key.negated },
            None => Literal::Atom(Atom { relation: self.predicates.id(key), args }),
        }];
        let (helper, origin) =
            (head.relation, Arc::new(Origin { site: site.clone(), formula: TermId::HOLE, names: Vec::new() }));
        self.predicates[helper].clauses.push(Clause { head, body, var_count, origin, optional: false });
        self.helpers.reads.insert((key, shapes.to_vec()), helper);
        helper
    }
}

fn is_constant(term: TermId, terms: &Terms) -> bool {
    terms.is_plain(term) && !terms.has_sets(term)
}

/// A variable that no user can write, since its name is negated.
pub(super) fn parameter(number: usize, terms: &mut Terms) -> Result<TermId> {
    let name = !terms.number(&Number::from(number))?;
    terms.compound(Form::Variable, &[name])
}

/// The term with a parameter in place of each constant argument, which is added to `constants`. One may be `kept`.
pub(super) fn parameterized(
    term: TermId,
    is_argument: bool,
    kept: Option<TermId>,
    constants: &mut Vec<TermId>,
    terms: &mut Terms,
) -> Result<TermId> {
    if is_argument && is_constant(term, terms) && Some(term) != kept {
        constants.push(term);
        return parameter(constants.len() - 1, terms);
    }
    let (form, mut parts) = match terms.parts(term.unnegated()) {
        Some((
            form @ (Form::Apply | Form::AndOr { .. } | Form::Group | Form::Entails { .. } | Form::All | Form::Fold(_)),
            parts,
        )) => (form, parts.to_vec()),
        _ => return Ok(term),
    };
    let is_atom = form == Form::Apply && unproven_part(terms, term).is_none();
    for part in &mut parts[usize::from(form == Form::Apply)..] {
        *part = parameterized(*part, is_argument || is_atom, kept, constants, terms)?;
    }
    Ok(terms.compound(form, &parts)?.negated_if(term.is_negated()))
}
