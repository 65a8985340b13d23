//! The justifications of each kind of claim.

use super::graph::{Claim, ClaimKind, Justification, JustificationGraph, Premises};
use super::{Grounder, Purpose};
use crate::compile::{Clause, Listing, PredicateId, Twins};
use crate::diagnostic::Result;
use crate::eval::fault::Fault;
use crate::eval::operators::could_match;

impl Grounder<'_> {
    /// Finds the justifications of all the claims that have none yet.
    pub fn expand_level(&mut self, graph: &mut JustificationGraph) -> Result<(), Fault> {
        let mut level: Vec<usize> = (graph.expanded..graph.claims.len()).collect();
        graph.expanded = graph.claims.len();
        let key = |number: usize| (graph.claims[number].kind, graph.claims[number].predicate);
        level.sort_by_key(|&number| key(number));
        let groups: Vec<&[usize]> = level.chunk_by(|&left, &right| key(left) == key(right)).collect();
        self.check_room(graph)?;
        for group in groups {
            match self.purpose {
                Purpose::Proof { .. } => self.expand_for_proof(group, graph)?,
                Purpose::Worlds(twins) => self.expand_for_worlds(group, twins, graph)?,
            }
        }
        Ok(())
    }

    /// Expands claims that share their kind and their predicate.
    fn expand_for_proof(&mut self, group: &[usize], graph: &mut JustificationGraph) -> Result<(), Fault> {
        let Claim { kind, predicate, .. } = graph.claims[group[0]];
        let width = graph.claims[group[0]].row.len();
        match kind {
            ClaimKind::Holds => self.expand_atoms(group, predicate, graph)?,
            ClaimKind::Call { denied, .. } if graph.is_step[group[0]] => {
                self.expand_calls(group, predicate, denied, graph)?
            }
            ClaimKind::Forall if let Some(confirmations) = self.program.predicates[predicate].confirmations => {
                self.expand_counts(group, confirmations, width, None, graph)?;
            }
            ClaimKind::Call { .. } | ClaimKind::Comparison | ClaimKind::Absent | ClaimKind::Forall => {
                graph.grant(group)
            }
            ClaimKind::Fold => self.expand_counts(group, predicate, width - 1, None, graph)?,
            ClaimKind::Tally { key_width, at_least } => {
                self.expand_counts(group, predicate, key_width as usize, Some(at_least as usize), graph)?;
            }
            ClaimKind::Shown(_) => {}
        }
        Ok(())
    }

    /// Likewise. The one justification of an uncertain `unproven` has what it denies as its premise.
    fn expand_for_worlds(
        &mut self,
        group: &[usize],
        twins: &Twins,
        graph: &mut JustificationGraph,
    ) -> Result<(), Fault> {
        let Claim { kind, predicate, .. } = graph.claims[group[0]];
        let twin = twins.get(predicate);
        if let Some(fault) = twin.and_then(|twin| twin.fault.clone()) {
            return Err(fault.into());
        }
        let is_event = twins.is_event_helper(predicate);
        match (kind, twin) {
            (ClaimKind::Holds, Some(twin)) => {
                let whole_group = group;
                let is_caused = |&claim: &usize| !twins.is_cut(predicate, &graph.claims[claim].row, self.program);
                let group = &Vec::from_iter(group.iter().copied().filter(is_caused));
                let derived = self.grant_facts(group, predicate, graph)?;
                for listing in twin.listings.iter() {
                    let group = self.given_by(&listing.clause, &derived, graph);
                    self.add_instances(&group, listing, graph)?;
                }
                // A fact is true in every world, but it may not be an event too.
                if let Some(listing) = twin
                    .listings
                    .last()
                    .filter(|_| derived.len() < group.len() && twins.has_events(predicate, self.program))
                {
                    let facts: Vec<usize> =
                        group.iter().copied().filter(|claim| derived.binary_search(claim).is_err()).collect();
                    self.add_instances(&facts, listing, graph)?;
                }
                self.add_opposites(whole_group, twins, graph);
            }
            (ClaimKind::Holds, None) if is_event || self.program.predicates[predicate].choice.is_some() => {}
            (ClaimKind::Holds, None) => {
                let width = graph.claims[group[0]].row.len();
                let found = self.rows(group, predicate, width, &[], graph)?;
                let held = group.iter().zip(found).filter(|(_, cells)| !cells.is_empty());
                graph.grant(&Vec::from_iter(held.map(|(&claim, _)| claim)));
            }
            (ClaimKind::Absent | ClaimKind::Forall, _) if twin.is_some() || is_event => {
                for &claim in group {
                    let denied = graph.add(Claim::holds(predicate, graph.claims[claim].row.clone()), self.program);
                    graph.justify(claim, None, Premises::from_elem(denied, 1));
                }
            }
            (ClaimKind::Tally { key_width, at_least }, Some(_)) => {
                self.expand_counts(group, predicate, key_width as usize, Some(at_least as usize), graph)?;
            }
            _ => graph.grant(group),
        }
        Ok(())
    }

    /// Adds the negation of each of these claims, which share their predicate, if anything concludes that.
    pub(super) fn add_opposites(&self, group: &[usize], twins: &Twins, graph: &mut JustificationGraph) {
        let Some(opposite) = group.first().and_then(|&claim| self.program.opposite(graph.claims[claim].predicate))
        else {
            return;
        };
        for &claim in group {
            let other =
                graph.add(Claim::holds(twins.possible(opposite), graph.claims[claim].row.clone()), self.program);
            graph.opposites.push([claim, other]);
        }
    }

    /// Grants the claims that are stored facts, and returns the others.
    fn grant_facts(
        &mut self,
        group: &[usize],
        predicate: PredicateId,
        graph: &mut JustificationGraph,
    ) -> Result<Vec<usize>> {
        self.evaluator.take_changes(self.program, self.terms)?;
        let store = self.program.predicates.store_of(predicate);
        let is_fact = |&number: &usize| !self.evaluator.facts(store, &graph.claims[number].row).is_empty();
        let (facts, derived): (Vec<usize>, Vec<usize>) = group.iter().copied().partition(is_fact);
        graph.grant(&facts);
        Ok(derived)
    }

    fn expand_atoms(
        &mut self,
        group: &[usize],
        predicate: PredicateId,
        graph: &mut JustificationGraph,
    ) -> Result<(), Fault> {
        let derived = self.grant_facts(group, predicate, graph)?;
        if graph.is_linkwise && self.expand_links(&derived, predicate, graph)? || derived.is_empty() {
            return Ok(());
        }
        for number in 0..self.program.predicates[predicate].clauses.len() {
            let clause = &self.program.predicates[predicate].clauses[number];
            let group = self.given_by(clause, &derived, graph);
            if group.is_empty() {
                continue;
            }
            let mut clause = clause.clone();
            let (helper, vars) = self.program.instances(predicate, number, &Vec::from_iter(0..clause.body.len()));
            let circular = self.program.circular_range(predicate);
            clause.body.retain(|literal| literal.predicate().is_none_or(|id| !circular.contains(&id)));
            self.add_instances(&group, &Listing { clause, helper, vars }, graph)?;
        }
        Ok(())
    }

    /// Those of the claims that a clause's head could match.
    fn given_by(&self, clause: &Clause, group: &[usize], graph: &JustificationGraph) -> Vec<usize> {
        let could_give = |&claim: &usize| {
            let mut pairs = clause.head.args.iter().zip(&graph.claims[claim].row);
            pairs.all(|(arg, &value)| could_match(arg, value, self.terms))
        };
        group.iter().copied().filter(could_give).collect()
    }

    /// If the predicate is transitive: each of these claims is a link, or a link and then a path.
    fn expand_links(
        &mut self,
        group: &[usize],
        predicate: PredicateId,
        graph: &mut JustificationGraph,
    ) -> Result<bool, Fault> {
        let Some(links) = self.program.predicates[predicate].links else { return Ok(false) };
        let Some((clause, (helper, vars))) = self.program.step_instances(predicate) else { return Ok(false) };
        for &claim in group {
            let link = graph.add(Claim::holds(links, graph.claims[claim].row.clone()), self.program);
            graph.justify(claim, None, Premises::from_elem(link, 1));
        }
        self.add_instances(group, &Listing { clause, helper, vars }, graph)?;
        Ok(true)
    }

    /// A fold rests on all the rows under its key, and a tally on enough of them.
    fn expand_counts(
        &mut self,
        group: &[usize],
        predicate: PredicateId,
        key_width: usize,
        at_least: Option<usize>,
        graph: &mut JustificationGraph,
    ) -> Result<(), Fault> {
        let arity = self.program.predicates[predicate].key.arity;
        for (&claim, cells) in group.iter().zip(self.rows(group, predicate, key_width, &[], graph)?) {
            self.check_room(graph)?;
            let except = graph.claims[claim].row.clone();
            let counted = cells.chunks_exact(arity).filter(|&row| at_least.is_none() || *row != *except);
            let premises: Premises =
                counted.map(|row| graph.add(Claim::holds(predicate, row.into()), self.program)).collect();
            graph.push(Justification { claim, rule: None, needed: at_least.unwrap_or(premises.len()), premises });
        }
        Ok(())
    }
}
