//! A twin's clauses, and the helpers that list their instances.

use hashbrown::HashSet;

use super::Twins;
use crate::compile::ir::{
    Atom, Clause, Literal, Origin, Pattern, PredicateId, Vars, as_patterns, first_vars, split_atom, test_literal,
    vars_of,
};
use crate::compile::program::Program;
use crate::compile::program::proof_helpers::Listing;
use crate::diagnostic::Site;
use crate::procedure::Detail;
use crate::term::{TermId, Terms};

impl Program {
    pub(super) fn write_twin(
        &mut self,
        original: PredicateId,
        asked: &[TermId],
        twins: &Twins,
        site: &Site,
        terms: &Terms,
    ) -> Vec<Listing> {
        let twin = twins.possible(original);
        self.predicates[twin].confirmations = self.predicates[original].confirmations;
        let events = twins.events_of(original, self);
        let cut = twins.cut_rows(original, self);
        let shortcut = if events.is_none() && cut.is_none() {
            self.link_by_link(original, asked, twins.detail, terms)
        } else {
            None
        };
        let mut listings = Vec::new();
        for mut clause in shortcut.unwrap_or_else(|| self.written_clauses(original).to_vec()) {
            clause.head.relation = twin;
            let possible = self.loosened_body(&clause, twins);
            if twins.detail == Detail::Uncertain {
                clause.body.retain(|literal| literal.atom().is_some_and(|atom| self.varies(atom.relation, twins)));
            }
            for atom in clause.body.iter_mut().filter_map(Literal::atom_mut) {
                atom.relation = twins.possible(atom.relation);
            }
            listings.push(self.add_to_twin(clause, possible));
        }
        if let Some(events) = events {
            let (clause, possible) = self.event_clause(twin, events);
            listings.push(self.add_to_twin(clause, possible));
        }
        let mut cut = Vec::from_iter(cut.into_iter().flatten());
        cut.sort_unstable();
        for row in cut {
            let head = Atom { relation: twin, args: row.iter().map(|&value| Pattern::Const(value)).collect() };
            self.predicates[twin].clauses.push(Clause::new(head, Vec::new(), 0, Origin::unstated(site)));
        }
        listings
    }

    /// The antecedents that hold wherever some world has those of the clause.
    fn loosened_body(&self, clause: &Clause, twins: &Twins) -> Vec<Literal> {
        let mut body = Vec::new();
        let mut dropped = Vars::new();
        for literal in &clause.body {
            let mut literal = literal.clone();
            let twin = literal.predicate().and_then(|id| twins.twin_for(id));
            match (&literal, twin) {
                (Literal::Atom(atom), _) if self.predicates[atom.relation].choice.is_some() => {
                    dropped.extend(literal.vars())
                }
                // What every world has is unproven in none. That may be all that ends a recursion.
                (Literal::Absent(_), Some(twin)) if twins.get(twin).is_some_and(|twin| twin.is_monotone) => {
                    body.push(literal)
                }
                (Literal::Absent(_), Some(_)) => dropped.extend(literal.vars()),
                _ => {
                    if let (Some(atom), Some(twin)) = (literal.atom_mut(), twin) {
                        atom.relation = twin;
                    }
                    body.push(literal);
                }
            }
        }
        // A variable that only a dropped antecedent had must still get a value, or the clause must be refused.
        let kept = vars_of(body.iter().flat_map(Literal::patterns).chain(&clause.head.args));
        let unbound = &dropped - &kept;
        if !unbound.is_empty() {
            body.push(test_literal(clause.head.relation, as_patterns(&unbound), |_| true));
        }
        body
    }

    /// Gives a twin the clause with this `possible` body, and makes the helper for its instances.
    fn add_to_twin(&mut self, clause: Clause, possible: Vec<Literal>) -> Listing {
        let mut vars: Vars = clause.body.iter().flat_map(Literal::vars).collect();
        vars.extend(
            clause.origin.member().filter(|member| possible.iter().any(|literal| literal.vars().contains(member))),
        );
        let rows = Clause { body: possible, ..clause.clone() };
        let mut instances = rows.clone();
        instances.head.args.extend(as_patterns(&vars));
        let helper = self.predicates.helper(instances.head.args.len());
        instances.head.relation = helper;
        self.predicates[helper].clauses.push(instances);
        self.predicates[rows.head.relation].clauses.push(rows);
        Listing { clause, helper, vars: vars.into_iter().collect() }
    }

    /// A closure's clauses, with a path that grows a link at a time, away from the end that the questions share.
    /// That has a ground rule for each link, and not for each pair of paths, and its cycles are linear.
    fn link_by_link(&self, id: PredicateId, asked: &[TermId], detail: Detail, terms: &Terms) -> Option<Vec<Clause>> {
        let leg = self.shared_end(id, asked, terms);
        let Some(rule) = self.transitive_rule(id) else {
            // A proof must show the rule as it was written.
            let closure = self
                .closures
                .linear(self.written_clauses(id), &self.predicates)
                .filter(|_| detail == Detail::Uncertain)?;
            let step = closure.recursing_on(leg.filter(|_| closure.composition.cost.is_none())?)?;
            return Some(vec![closure.exit.clone(), step]);
        };
        if rule.clause.atoms().any(|(_, atom)| self.predicates[atom.relation].choice.is_some()) {
            return None;
        }
        let args = first_vars(self.predicates[id].key.arity);
        let link = Literal::Atom(Atom { relation: rule.links, args: args.clone() });
        let origin = Origin::unstated(&rule.clause.origin.site);
        let exit = Clause::new(Atom { relation: id, args: args.clone() }, vec![link], args.len(), origin);
        Some(vec![exit, rule.with_link_as(1 - leg.unwrap_or(0))])
    }

    /// 0 if the atoms that are asked of a closure have fewer starts than ends, and 1 if they have more.
    fn shared_end(&self, id: PredicateId, asked: &[TermId], terms: &Terms) -> Option<usize> {
        let [starts, ends] = self.closures.ends(id, &self.predicates)?.map(|column| {
            let atoms =
                asked.iter().map(|&atom| split_atom(terms, atom)).filter(|(key, _)| *key == self.predicates[id].key);
            let values: HashSet<TermId> = atoms.map(|(_, row)| row[column]).collect();
            if values.iter().any(|&value| terms.has_holes(value)) { usize::MAX } else { values.len() }
        });
        (starts != ends).then_some(usize::from(starts > ends))
    }
}
