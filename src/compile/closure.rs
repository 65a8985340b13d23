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
use super::shape::Adornment;
use super::study::AdornedPredicate;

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
            && shape.has_fixed_cost == [false; 2]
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

    /// The columns at which a closure's paths start and end.
    pub(super) fn ends(&self, id: PredicateId) -> Option<[usize; 2]> {
        let ends = |shape: &Composition| [shape.from, shape.to];
        let transitive = self[id].transitivity.as_ref().and_then(Transitivity::rule).map(|(_, shape)| ends(shape));
        transitive.or_else(|| self.linear(id).map(|linear| ends(&linear.shape)))
    }

    /// The clauses to evaluate for a goal.
    pub(super) fn clauses_for(
        &self,
        key: &AdornedPredicate,
        analysis: &Analysis,
        passes: crate::tuning::Passes,
    ) -> Cow<'_, [Clause]> {
        let (predicate, is_finite_and_total) = (&self[key.predicate], |links| analysis.of(links).is_finite_and_total());
        let rewritten = if let Some(Transitivity { links, rule: Some((rule, shape)) }) = &predicate.transitivity {
            // One relation among many in a table of triples is not worth a copy of them all.
            let is_worthwhile = !key.is_open() || !rule.head.args.iter().any(Pattern::is_ground);
            (is_finite_and_total(*links) && is_worthwhile && passes.contains(crate::Pass::TransitiveClosure))
                .then(|| through_links(rule, shape, *links, key))
        } else {
            let linear = self.linear(key.predicate).filter(|linear| {
                passes.contains(crate::Pass::LinearClosure) && is_finite_and_total(linear.link.relation)
            });
            linear.and_then(|linear| linear.recursing_on(known_leg(&linear.shape, key)?))
        };
        rewritten.map_or(Cow::Borrowed(&predicate.clauses), |clauses| Cow::Owned(clauses.into()))
    }

    fn linear(&self, id: PredicateId) -> Option<Linear<'_>> {
        let ([one, other], 0) = (&self[id].clauses[..], self[id].facts) else { return None };
        self.linear_with(one, other).or_else(|| self.linear_with(other, one))
    }

    fn linear_with<'c>(&self, exit: &'c Clause, step: &'c Clause) -> Option<Linear<'c>> {
        let ([Literal::Atom(link), conditions @ ..], own) = (&exit.body[..], exit.head.relation) else { return None };
        if distinct(&link.args)? != distinct(exit.head.args.iter().filter(|arg| !arg.is_ground()))?
            || link.relation == own
        {
            return None;
        }
        let shape = self.composition(step, |atom| match atom.relation {
            relation if relation == link.relation => rearranged(atom, link, &exit.head).map(|leg| leg.args),
            relation => (relation == own).then(|| atom.args.clone()),
        })?;
        let ends = [shape.from, shape.to].map(|column| &exit.head.args[column]);
        let bars_loops =
            |condition| held_apart(condition).is_some_and(|pair| ends.iter().all(|end| pair.contains(end)));
        let [first, second] = shape.legs.map(|leg| step.body[leg].predicate());
        let recursive = usize::from(second == Some(own));
        (first != second
            && !shape.has_fixed_cost[recursive]
            && conditions.iter().all(|condition| shape.cost.is_none() && bars_loops(condition)))
        .then_some(Linear { exit, link, step, shape })
    }
}

/// A closure of just the clauses `T :- E` and `T :- E, T`, or `T :- T, E`.
struct Linear<'c> {
    exit: &'c Clause,
    /// The exit's one atom.
    link: &'c Atom,
    step: &'c Clause,
    shape: Composition,
}

impl Linear<'_> {
    /// The clauses with the recursion on this leg, unless it is there already.
    fn recursing_on(&self, leg: usize) -> Option<[Clause; 2]> {
        let ([near, far], mut step) = ([leg, 1 - leg].map(|leg| self.shape.legs[leg]), self.step.clone());
        let link = step.body[near].atom().filter(|atom| atom.relation == self.link.relation)?;
        let (mut link, mut path) = (rearranged(link, self.link, &self.exit.head)?, step.body[far].atom()?.clone());
        // Each leg keeps its cost, and takes the other's place.
        for end in [self.shape.from, self.shape.to] {
            std::mem::swap(&mut link.args[end], &mut path.args[end]);
        }
        step.body[near] = Literal::Atom(path);
        step.body[far] = Literal::Atom(rearranged(&link, &self.exit.head, self.link)?);
        Some([self.exit.clone(), step])
    }
}

/// The instance of `to` that has the values that `atom` gives to the variables of `from`.
fn rearranged(atom: &Atom, from: &Atom, to: &Atom) -> Option<Atom> {
    let value = |arg: &Pattern| match from.args.iter().position(|other| other == arg) {
        Some(position) => Some(atom.args[position].clone()),
        None => arg.is_ground().then(|| arg.clone()),
    };
    Some(Atom { relation: to.relation, args: to.args.iter().map(value).collect::<Option<_>>()? })
}

fn with_link(clause: &Clause, position: usize, links: PredicateId) -> Clause {
    let mut clause = clause.clone();
    clause.body[position].atom_mut().into_iter().for_each(|atom| atom.relation = links);
    clause
}

/// The leg with the one end that a goal knows, or with its steady end.
fn known_leg(shape: &Composition, key: &AdornedPredicate) -> Option<usize> {
    let knows = |column: usize| {
        key.shapes[column].count(&Adornment::Bound) > 0 && key.steady.is_none_or(|steady| steady == column)
    };
    (knows(shape.from) != knows(shape.to)).then(|| usize::from(knows(shape.to)))
}

/// `T :- Links` and `T :- T, Links`. With both ends known alike, the search goes forwards.
fn through_links(rule: &Clause, shape: &Composition, links: PredicateId, key: &AdornedPredicate) -> [Clause; 2] {
    let recursive = known_leg(shape, key).unwrap_or(usize::from(key.shapes[shape.to] == Adornment::Bound));
    let [link, path] = [1 - recursive, recursive].map(|leg| shape.legs[leg]);
    let mut step = with_link(rule, link, links);
    // Where both legs know an end, the first one written is the first one taken.
    if path < link {
        step.body.swap(link, path);
    }
    let args: Vec<Pattern> = (0..key.shapes.len()).map(|number| Var(number).into()).collect();
    // The exit outlives the rule, so it is no part of that statement.
    let origin = Arc::new(Origin::unstated(&rule.origin.site));
    let body = vec![Literal::Atom(Atom { relation: links, args: args.clone() })];
    let head = Atom { relation: key.predicate, args };
    [Clause { head, body, var_count: key.shapes.len(), origin, optional: false }, step]
}
