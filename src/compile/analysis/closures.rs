//! Finds the predicates that are transitive closures. Passes derive them faster, and proofs follow them link by link.

use hashbrown::HashMap;

use super::composition::{Composition, distinct_vars, held_apart};
use crate::compile::ir::{Atom, Clause, Key, Literal, Name, Pattern, PredicateId, Predicates, Withdrawn};

/// The clause that makes a predicate transitive, for each that has one.
#[derive(Clone, Default)]
pub(crate) struct Closures(HashMap<PredicateId, TransitiveRule>);

/// `T(x,z) :- T(x,y), T(y,z)`
#[derive(Clone)]
pub(crate) struct TransitiveRule {
    pub clause: Clause,
    pub composition: Composition,
    /// The predicate for the rows that do not come from this clause.
    pub links: PredicateId,
}

impl TransitiveRule {
    /// The clause with a link for one of its legs.
    pub fn with_link_as(&self, leg: usize) -> Clause {
        with_link(&self.clause, self.composition.legs[leg], self.links)
    }
}

/// A closure of just the clauses `T :- E` and `T :- E, T`, or `T :- T, E`.
pub(crate) struct LinearClosure<'c> {
    pub exit: &'c Clause,
    /// The exit's one atom.
    pub link: &'c Atom,
    pub step: &'c Clause,
    pub composition: Composition,
}

impl Closures {
    pub fn transitive_rule(&self, id: PredicateId) -> Option<&TransitiveRule> {
        self.0.get(&id)
    }

    /// Keeps a predicate's links up to date with its last clause.
    pub fn note_last_clause(&mut self, id: PredicateId, predicates: &mut Predicates) {
        let Name::User(name) = predicates[id].key.name else { return };
        let Some(clause) = predicates[id].clauses.last() else { return };
        let last = predicates[id].clauses.len() - 1;
        let mut unlinked = last..last + 1;
        if !self.0.contains_key(&id)
            && let Some(composition) =
                composition(clause, predicates, |atom| (atom.relation == id).then(|| atom.args.clone()))
            && composition.has_fixed_cost == [false; 2]
        {
            let clause = clause.clone();
            let links = predicates.id(Key { name: Name::Links(name), ..predicates[id].key });
            predicates[links].facts = predicates[id].facts;
            predicates[links].clauses.clear();
            predicates[id].links = Some(links);
            self.0.insert(id, TransitiveRule { clause, composition, links });
            unlinked = 0..last;
        }
        let Some(links) = predicates[id].links else { return };
        for number in unlinked {
            let clause = &predicates[id].clauses[number];
            // Turning the links around turns every path around.
            let reversal = self.0.get(&id).and_then(|rule| rule.composition.reversal_in(clause));
            let mut clause = reversal.map_or_else(|| clause.clone(), |position| with_link(clause, position, links));
            clause.head.relation = links;
            predicates[links].clauses.push(clause);
        }
    }

    /// Takes a predicate's withdrawn clauses out of its links too.
    pub fn withdraw(&mut self, id: PredicateId, withdrawn: &Withdrawn, predicates: &mut Predicates) {
        if self.0.get(&id).is_some_and(|rule| withdrawn.covers(&rule.clause.origin)) {
            self.0.remove(&id);
        }
        if let Some(links) = predicates[id].links {
            predicates[links].clauses.retain(|clause| !withdrawn.covers(&clause.origin));
        }
    }

    /// The columns at which a closure's paths start and end.
    pub fn ends(&self, id: PredicateId, predicates: &Predicates) -> Option<[usize; 2]> {
        let ends = |composition: &Composition| [composition.from, composition.to];
        match self.transitive_rule(id) {
            Some(rule) => Some(ends(&rule.composition)),
            None => Some(ends(&self.linear(&predicates[id].clauses, predicates)?.composition)),
        }
    }

    /// The linear closure that a predicate is, given all of its clauses.
    pub fn linear<'c>(&self, clauses: &'c [Clause], predicates: &Predicates) -> Option<LinearClosure<'c>> {
        let [one, other] = clauses else { return None };
        let id = one.head.relation;
        if predicates[id].facts > 0 || self.0.contains_key(&id) {
            return None;
        }
        LinearClosure::of(one, other, predicates).or_else(|| LinearClosure::of(other, one, predicates))
    }
}

impl<'c> LinearClosure<'c> {
    /// The step with the recursion on this leg, unless it is there already.
    pub fn recursing_on(&self, leg: usize) -> Option<Clause> {
        let Self { exit, link, step, composition } = self;
        let near = composition.legs[leg];
        let far = composition.legs[1 - leg];
        let old_link = step.body[near].atom().filter(|atom| atom.relation == link.relation)?;
        let mut new_link = rearranged(old_link, link, &exit.head)?;
        let mut path = step.body[far].atom()?.clone();
        // Each leg keeps its cost, and takes the other's place.
        for end in [composition.from, composition.to] {
            std::mem::swap(&mut new_link.args[end], &mut path.args[end]);
        }
        let mut step = Clause::clone(step);
        step.body[near] = Literal::Atom(path);
        step.body[far] = Literal::Atom(rearranged(&new_link, &exit.head, link)?);
        Some(step)
    }

    fn of(exit: &'c Clause, step: &'c Clause, predicates: &Predicates) -> Option<Self> {
        let [Literal::Atom(link), conditions @ ..] = &exit.body[..] else { return None };
        let own = exit.head.relation;
        let head_vars = distinct_vars(exit.head.args.iter().filter(|arg| !arg.is_ground()))?;
        if distinct_vars(&link.args)? != head_vars || link.relation == own {
            return None;
        }
        let composition = composition(step, predicates, |atom| match atom.relation {
            relation if relation == link.relation => rearranged(atom, link, &exit.head).map(|leg| leg.args),
            relation => (relation == own).then(|| atom.args.clone()),
        })?;
        let ends = [composition.from, composition.to].map(|column| &exit.head.args[column]);
        let bars_loops =
            |condition| held_apart(condition).is_some_and(|pair| ends.iter().all(|end| pair.contains(end)));
        let [first, second] = composition.legs.map(|leg| step.body[leg].predicate());
        let recursive_leg = usize::from(second == Some(own));
        let is_linear = first != second
            && !composition.has_fixed_cost[recursive_leg]
            && conditions.iter().all(|condition| composition.cost.is_none() && bars_loops(condition));
        is_linear.then_some(Self { exit, link, step, composition })
    }
}

/// A kept predicate forgets rows, which is harmless only if it ranks them by their cost.
fn composition(
    clause: &Clause,
    predicates: &Predicates,
    leg: impl Fn(&Atom) -> Option<Vec<Pattern>>,
) -> Option<Composition> {
    let is_kept = predicates.best(clause.head.relation).is_some();
    Composition::of(clause, leg).filter(|found| !is_kept || found.cost == clause.head.args.len().checked_sub(1))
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
    if let Some(atom) = clause.body[position].atom_mut() {
        atom.relation = links;
    }
    clause
}
