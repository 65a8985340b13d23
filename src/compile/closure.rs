//! Derives a transitive closure one link at a time, from whichever end a goal knows.
//!
//! As written, `T(x,z) :- T(x,y), T(y,z)` finds each path once for every node on it, and a question
//! about one node derives the paths of all that it reaches.

use std::borrow::Cow;
use std::sync::Arc;

use super::analysis::Analysis;
use super::clause::{Atom, Clause, Literal, Origin};
use super::composition::{Composition, distinct, held_apart};
use super::pattern::{Pattern, Var};
use super::predicate::{Key, Name, PredicateId, Predicates};
use super::retract::Withdrawn;
use super::shape::Shape;
use super::study::GoalKey;

/// What a predicate has once a clause has made it transitive.
#[derive(Clone)]
pub(crate) struct Transitivity {
    /// A predicate with the same facts and all the other clauses.
    pub links: PredicateId,
    /// The clause, unless it has been taken back.
    rule: Option<(Clause, Composition)>,
}

impl Transitivity {
    pub fn rule(&self) -> Option<&(Clause, Composition)> {
        self.rule.as_ref()
    }

    /// The rule with a link for its first leg.
    pub(super) fn step(&self) -> Option<Clause> {
        self.rule().map(|(rule, shape)| with_link(rule, shape.legs[0], self.links))
    }
}

impl Predicates {
    /// Keeps the links up to date with a predicate's last clause.
    pub(super) fn link_last_clause(&mut self, id: PredicateId) {
        let (Name::User(name), Some(clause)) = (self[id].key.name, self[id].clauses.last()) else { return };
        let mut unlinked = self[id].clauses.len() - 1..self[id].clauses.len();
        if self[id].transitivity.as_ref().is_none_or(|known| known.rule.is_none())
            && let Some(shape) = self.composition(clause, |atom| (atom.relation == id).then(|| atom.args.clone()))
        {
            let rule = Some((clause.clone(), shape));
            let links = self.id(Key { name: Name::Links(name), ..self[id].key });
            (self[links].facts, self[links].clauses) = (self[id].facts, Vec::new());
            (self[id].transitivity, unlinked) = (Some(Transitivity { links, rule }), 0..unlinked.start);
        }
        let Some(Transitivity { links, rule }) = &self[id].transitivity else { return };
        let linked = |clause: &Clause| {
            // Turning the links around turns every path around.
            let reversal = rule.as_ref().and_then(|(_, shape)| shape.reversal_in(clause));
            let mut clause = reversal.map_or_else(|| clause.clone(), |position| with_link(clause, position, *links));
            clause.head.relation = *links;
            clause
        };
        let (links, clauses) = (*links, self[id].clauses[unlinked].iter().map(linked).collect::<Vec<_>>());
        self[links].clauses.extend(clauses);
    }

    /// Takes a predicate's withdrawn clauses out of its links too.
    pub(super) fn unlink(&mut self, id: PredicateId, withdrawn: &Withdrawn) {
        let Some(Transitivity { links, rule }) = &mut self[id].transitivity else { return };
        rule.take_if(|(clause, _)| withdrawn.covers(&clause.origin));
        let links = *links;
        self[links].clauses.retain(|clause| !withdrawn.covers(&clause.origin));
    }

    /// The predicate whose table holds this one's facts.
    pub fn store_of(&self, id: PredicateId) -> PredicateId {
        let Key { name: Name::Links(name), .. } = self[id].key else { return id };
        self.find(Key { name: Name::User(name), ..self[id].key }).unwrap_or(id)
    }

    /// A kept predicate forgets rows, which is harmless only if it ranks them by their cost.
    fn composition(&self, clause: &Clause, leg: impl Fn(&Atom) -> Option<Vec<Pattern>>) -> Option<Composition> {
        let is_kept = self.best(clause.head.relation).is_some();
        Composition::of(clause, leg).filter(|shape| !is_kept || shape.cost == clause.head.args.len().checked_sub(1))
    }

    /// The clauses to evaluate for a goal.
    pub(super) fn clauses_for(&self, key: &GoalKey, analysis: &Analysis) -> Cow<'_, [Clause]> {
        let is_tame = |links| analysis.of(links).is_tame();
        let predicate = &self[key.predicate];
        let rewritten = match (&predicate.transitivity, &predicate.clauses[..]) {
            (Some(Transitivity { links, rule: Some((rule, shape)) }), _) => {
                // One relation among many in a table of triples is not worth a copy of them all.
                let is_worthwhile = !key.is_open() || !rule.head.args.iter().any(Pattern::is_ground);
                (is_tame(*links) && is_worthwhile).then(|| through_links(rule, shape, *links, key))
            }
            (_, [one, other]) if predicate.facts == 0 => {
                self.turned(one, other, key, is_tame).or_else(|| self.turned(other, one, key, is_tame))
            }
            _ => None,
        };
        rewritten.map_or(Cow::Borrowed(&predicate.clauses), |clauses| Cow::Owned(clauses.into()))
    }

    /// `T :- E` and `T :- E, T`, with the recursion on the leg at the goal's known end.
    fn turned(
        &self,
        exit: &Clause,
        step: &Clause,
        key: &GoalKey,
        is_tame: impl Fn(PredicateId) -> bool,
    ) -> Option<[Clause; 2]> {
        let [Literal::Atom(link), conditions @ ..] = &exit.body[..] else { return None };
        if distinct(&link.args)? != distinct(&exit.head.args)? || link.relation == key.predicate {
            return None;
        }
        let rearranged = |args: &[Pattern], from: &Atom, to: &Atom| -> Option<Vec<Pattern>> {
            to.args.iter().map(|var| Some(args[from.args.iter().position(|other| other == var)?].clone())).collect()
        };
        let leg = |atom: &Atom| match atom.relation {
            relation if relation == link.relation => rearranged(&atom.args, link, &exit.head),
            relation => (relation == key.predicate).then(|| atom.args.clone()),
        };
        let shape = self.composition(step, leg).filter(|_| is_tame(link.relation))?;
        let ends = [shape.from, shape.to].map(|column| &exit.head.args[column]);
        let bars_loops =
            |condition| held_apart(condition).is_some_and(|pair| ends.iter().all(|end| pair.contains(end)));
        let near = known_leg(&shape, key)?;
        let [near, far] = [near, 1 - near].map(|leg| shape.legs[leg]);
        let (first, rest) = (step.body[near].atom()?, step.body[far].atom()?);
        if (first.relation, rest.relation) != (link.relation, key.predicate)
            || !conditions.iter().all(|condition| shape.cost.is_none() && bars_loops(condition))
        {
            return None;
        }
        let mut turned = step.clone();
        turned.body[near] = Literal::Atom(Atom { relation: key.predicate, args: leg(first)? });
        turned.body[far] =
            Literal::Atom(Atom { relation: link.relation, args: rearranged(&rest.args, &exit.head, link)? });
        Some([exit.clone(), turned])
    }
}

fn with_link(clause: &Clause, position: usize, links: PredicateId) -> Clause {
    let mut clause = clause.clone();
    clause.body[position].atom_mut().into_iter().for_each(|atom| atom.relation = links);
    clause
}

fn knows(key: &GoalKey, column: usize) -> bool {
    key.shapes[column].count(&Shape::Bound) > 0
}

/// The leg with the one end that a goal knows.
fn known_leg(shape: &Composition, key: &GoalKey) -> Option<usize> {
    (knows(key, shape.from) != knows(key, shape.to)).then(|| usize::from(knows(key, shape.to)))
}

/// `T :- Links` and `T :- T, Links`. With both ends known, the search goes forwards.
fn through_links(rule: &Clause, shape: &Composition, links: PredicateId, key: &GoalKey) -> [Clause; 2] {
    let step = with_link(rule, shape.legs[usize::from(!knows(key, shape.to))], links);
    let args: Vec<Pattern> = (0..key.shapes.len()).map(|number| Var(number).into()).collect();
    // The exit outlives the rule, so it is no part of that statement.
    let origin = Arc::new(Origin::unstated(&rule.origin.site));
    let body = vec![Literal::Atom(Atom { relation: links, args: args.clone() })];
    let head = Atom { relation: key.predicate, args };
    [Clause { head, body, var_count: key.shapes.len(), origin, optional: false }, step]
}
