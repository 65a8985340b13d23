//! What facts, rules and draws say of a predicate, which decides whether a network alone can answer for its atoms.

use belfrog::procedure::{Conclusion, EventSources, TermId};
use belfrog::{Argument, Call, Stop, Term};
use hashbrown::{HashMap, HashSet};

use crate::plugins::bayes::library::alone_defines_beliefs;
use crate::plugins::bayes::network::Network;
use crate::plugins::bayes::network::facts::PREDICATES;
use crate::plugins::bayes::network::prior::believed;
use crate::plugins::bayes::statement_atoms::{Column, atoms_in, named_predicate, predicate_of, sources, states_in};

const CONDITIONS: [Column<'static>; 3] = [("CP", 3, 1), ("JCP", 4, 1), ("JCP", 4, 2)];
const WITH_BELIEFS: EventSources = &[PREDICATES[0], PREDICATES[1], PREDICATES[2], ("Bel", 2)];

/// An `andor(1,1)` that only makes atoms the states of a variable does not count here.
#[derive(Clone, Copy, Default)]
pub struct Mentions {
    pub is_concluded: bool,
    pub is_premise: bool,
}

#[derive(Default)]
pub struct Rules {
    sources: Option<EventSources>,
    mentions: HashMap<(TermId, usize), Mentions>,
    drawn: HashMap<(TermId, usize), bool>,
    /// The atoms that facts and rules write in the conditions of rows.
    conditions: Option<HashSet<TermId>>,
    /// Whether the states of one predicate's variables rest on another.
    resting_states: HashMap<[Option<(TermId, usize)>; 2], bool>,
}

impl Rules {
    /// The predicates that name the networks' events. There are none if there is no network.
    pub fn event_sources(&mut self, call: &Call<'_>) -> Result<EventSources, Stop> {
        if let Some(sources) = self.sources {
            return Ok(sources);
        }
        let is_defined =
            |(name, arity)| call.definition(name, arity).map(|own| own.has_facts() || !own.conclusions().is_empty());
        let mut sources: EventSources = &[];
        for predicate in PREDICATES {
            if is_defined(predicate)? {
                sources = &PREDICATES;
            }
        }
        if is_defined(("Bel", 2))? && !alone_defines_beliefs(call)? {
            sources = WITH_BELIEFS;
        }
        Ok(*self.sources.insert(sources))
    }

    /// Whether a variable with no prior and no rows is left to the rules.
    pub fn derive(&mut self, call: &mut Call<'_>, network: &Network, index: usize) -> Result<bool, Stop> {
        let variable = network.variable(index);
        let mut is_mentioned = false;
        for &(event, _) in &variable.events {
            let mentions = self.mentions(call, call.term(event))?;
            is_mentioned |= mentions.is_concluded || mentions.is_premise || call.term(event).as_unproven().is_some();
        }
        Ok(is_mentioned && (!self.has_own_beliefs() || believed(call, variable, 0..variable.states())?.is_empty()))
    }

    /// Whether an event with no prior may have a `Bel` all the same.
    fn has_own_beliefs(&self) -> bool {
        self.sources.is_some_and(|sources| sources.len() == WITH_BELIEFS.len())
    }

    pub fn mentions(&mut self, call: &Call<'_>, atom: Term<'_>) -> Result<Mentions, Stop> {
        let Some((name, arity)) = predicate_of(atom) else { return Ok(Mentions::default()) };
        if let Some(&mentions) = self.mentions.get(&(name.id(), arity)) {
            return Ok(mentions);
        }
        let text = name.as_symbol().map_or_else(|| name.to_string(), str::to_owned);
        let definition = call.definition(&text, arity)?;
        let counts = |mention: &Conclusion<'_>| !states_in(mention.statement).contains(&mention.atom);
        let mentions = Mentions {
            is_concluded: definition.has_facts() || definition.conclusions().iter().any(counts),
            is_premise: definition
                .premises()
                .iter()
                .any(|premise| predicate_of(premise.atom).is_some() && counts(premise)),
        };
        self.mentions.insert((name.id(), arity), mentions);
        Ok(mentions)
    }

    /// Whether some row of a network has this event in its condition.
    pub fn is_condition(&mut self, call: &mut Call<'_>, event: Term<'_>) -> Result<bool, Stop> {
        let event = event.unnegated();
        let written = match &mut self.conditions {
            Some(written) => written,
            unread => {
                let conditions = sources(call, CONDITIONS.into(), |rows, position| rows.values(position))?;
                unread.insert(conditions.into_iter().flat_map(atoms_in).map(Term::id).collect())
            }
        };
        if written.contains(&event.id()) {
            return Ok(true);
        }
        for (name, arity, position) in CONDITIONS {
            for signed in [event, !event] {
                let pattern = (0..arity).map(|at| if at == position { signed.into() } else { Argument::ANY });
                if !call.all(name, pattern)?.is_empty() {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    /// Whether a rule that makes atoms of an event's predicate the states of a variable may use one like `cause`.
    pub fn states_rest_on(&mut self, call: &Call<'_>, event: Term<'_>, cause: Term<'_>) -> Result<bool, Stop> {
        let (Some(own), Some(other)) = (named_predicate(event), named_predicate(cause)) else { return Ok(false) };
        let key = [event, cause].map(|atom| predicate_of(atom).map(|(name, arity)| (name.id(), arity)));
        if let Some(&rests) = self.resting_states.get(&key) {
            return Ok(rests);
        }
        let mut rests = false;
        for Conclusion { atom, statement, .. } in call.definition(own.0, own.1)?.conclusions() {
            let states = states_in(statement);
            if !states.contains(&atom) {
                continue;
            }
            for used in
                atoms_in(statement).into_iter().filter(|used| !states.contains(used)).filter_map(named_predicate)
            {
                rests |= used == other || call.definition(used.0, used.1)?.uses(other.0, other.1);
            }
        }
        self.resting_states.insert(key, rests);
        Ok(rests)
    }

    /// A predicate of the networks, such as `CP`, that is this atom's or that rules may derive from it.
    pub fn source_resting_on(&mut self, call: &Call<'_>, atom: Term<'_>) -> Result<Option<&'static str>, Stop> {
        let Some((name, arity)) = named_predicate(atom) else { return Ok(None) };
        for &(source, source_arity) in self.event_sources(call)? {
            if (source, source_arity) == (name, arity) || call.definition(source, source_arity)?.uses(name, arity) {
                return Ok(Some(source));
            }
        }
        Ok(None)
    }

    /// Whether a draw may give an atom of this one's predicate.
    pub fn may_be_drawn(&mut self, call: &Call<'_>, atom: Term<'_>) -> Result<bool, Stop> {
        let Some((name, arity)) = predicate_of(atom) else { return Ok(false) };
        if let Some(&is_drawn) = self.drawn.get(&(name.id(), arity)) {
            return Ok(is_drawn);
        }
        let is_drawn = call.definition(name.as_symbol().unwrap_or_default(), arity)?.rests_on_draws();
        self.drawn.insert((name.id(), arity), is_drawn);
        Ok(is_drawn)
    }
}
