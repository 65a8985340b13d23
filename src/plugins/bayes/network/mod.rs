//! The part of the knowledge base's networks that calls have read so far.

pub mod beliefs;
mod event_index;
pub mod facts;
pub mod family;
pub mod matching_events;
pub mod prior;
mod row_errors;
pub mod variable;

use belfrog::procedure::{Failure, TermId};
use belfrog::{Call, Stop, Term};
use hashbrown::HashMap;

use self::event_index::{EventIndex, Place};
use self::facts::{FactSource, cite_rows};
use self::family::Family;
use self::prior::Stated;
use self::variable::Variable;
use super::codes;
use super::cpt::Tables;
use super::formula::{Literal, is_connective};
use crate::plugins::pending::Pending;

/// Variables are numbered in the order in which they were read, so no answer may depend on the numbers.
#[derive(Default)]
pub struct Network {
    pub facts: FactSource,
    places: EventIndex,
    entries: Vec<Entry>,
    /// The variables that one rule makes have one table.
    pub tables: Tables,
    /// Whether `unproven(event)` is `~event`, as it is where nothing but networks takes part.
    pub is_closed: bool,
}

struct Entry {
    variable: Variable,
    priors: Part<Box<[Stated]>>,
    family: Part<Family>,
}

/// Something about a variable that takes a read for each of its states or rows.
enum Part<T> {
    Unread,
    /// All of those have been asked for. Another call need only wait for the one about this event.
    Blocked(TermId),
    Read(T),
}

impl Network {
    /// The variable of an event or a negated event, and what the event says about it.
    pub fn locate<'a>(&mut self, call: &mut Call<'a>, event: Term<'a>) -> Result<(usize, Literal), Stop> {
        if let Some(place) = self.place(event.id()) {
            return Ok(place);
        }
        if self.is_closed
            && let Some(denied) = event.unnegated().as_unproven().filter(|&denied| !is_connective(denied))
        {
            let (index, literal) = self.locate(call, !denied)?;
            self.places.insert(event.id(), Place::Known(index as u32, literal));
            return self.locate(call, event);
        }
        if let Some(Place::Blocked(blocker)) = self.places.get(event.id()) {
            let mut pending = Pending::default();
            self.facts.rows(call, call.term(blocker), &mut Vec::new(), &mut pending)?;
            pending.ready(call.alternatives(blocker))?;
            pending.finish()?;
        }
        let variable = Variable::read(call, &self.facts, event, |event, blocker| {
            self.places.insert(event, Place::Blocked(blocker))
        })?;
        let index = self.entries.len() as u32;
        for &(event, literal) in variable.events.iter() {
            self.places.insert(event, Place::Known(index, literal));
        }
        self.entries.push(Entry { variable, priors: Part::Unread, family: Part::Unread });
        self.locate(call, event)
    }

    /// Like [`Self::locate`], for a variable that has been read.
    #[inline]
    pub fn place(&self, event: TermId) -> Option<(usize, Literal)> {
        let Place::Known(index, literal) = self.places.get(event)? else { return None };
        let index = index as usize;
        Some((index, if event.is_negated() { literal.opposite(self.variable(index).states()) } else { literal }))
    }

    pub fn variable_count(&self) -> usize {
        self.entries.len()
    }

    pub fn variable(&self, index: usize) -> &Variable {
        &self.entries[index].variable
    }

    /// The event that stands for a variable in messages and in sorting.
    pub fn name<'a>(&self, call: &Call<'a>, index: usize) -> Term<'a> {
        call.term(self.variable(index).names[0])
    }

    /// The `P` facts about a variable.
    pub fn priors(&mut self, call: &mut Call<'_>, index: usize) -> Result<&[Stated], Stop> {
        let Entry { variable, priors, .. } = &mut self.entries[index];
        if let Part::Blocked(event) = *priors {
            self.facts.priors_of(call, event)?;
        }
        if !matches!(priors, Part::Read(_)) {
            let stated = prior::stated(call, &self.facts, variable, |event| *priors = Part::Blocked(event))?;
            *priors = Part::Read(stated[..].into());
        }
        Ok(if let Part::Read(priors) = priors { priors } else { &[] })
    }

    /// Whether a variable has rows, or priors that have been read.
    pub fn has_probabilities(&self, index: usize) -> bool {
        let Entry { variable, priors, .. } = &self.entries[index];
        !variable.rows.is_empty() || matches!(priors, Part::Read(priors) if !priors.is_empty())
    }

    /// The parents and the table of a variable that has rows.
    pub fn read_family(&mut self, call: &mut Call<'_>, index: usize) -> Result<Family, Stop> {
        match &self.entries[index].family {
            Part::Read(family) => return Ok(family.clone()),
            &Part::Blocked(event) => {
                // A fault is found again below, along with the row that leads to it.
                if matches!(self.locate(call, call.term(event)), Err(Stop::Waiting)) {
                    return Err(Stop::Waiting);
                }
            }
            Part::Unread => {}
        }
        let family = Family::read(call, self, index)?;
        self.entries[index].family = Part::Read(family.clone());
        Ok(family)
    }

    /// Notes that a variable's family waits for the variable of this event.
    pub fn postpone_family(&mut self, index: usize, event: TermId) {
        self.entries[index].family = Part::Blocked(event);
    }

    /// A variable's family, if it has rows and they have been read.
    pub fn family(&self, index: usize) -> Option<&Family> {
        if let Part::Read(family) = &self.entries[index].family { Some(family) } else { None }
    }

    /// Variables, which include their own ancestors, by depth and then by name.
    pub fn sorted(&self, call: &Call<'_>, mut variables: Vec<usize>) -> Result<Vec<usize>, Stop> {
        let parents = |index: usize| self.family(index).map_or(&[][..], |family| &family.parents);
        variables.sort_unstable_by_key(|&index| self.name(call, index));
        // A variable has no depth while it is on the path.
        let mut depths: HashMap<usize, Option<usize>> = HashMap::with_capacity(variables.len());
        let mut path = Vec::new();
        for &start in &variables {
            if !depths.contains_key(&start) {
                depths.insert(start, None);
                path.push((start, 0));
            }
            while let Some((index, next)) = path.pop() {
                let Some(&parent) = parents(index).get(next) else {
                    let deepest = parents(index).iter().filter_map(|parent| depths[parent]).max();
                    depths.insert(index, Some(deepest.map_or(0, |depth| depth + 1)));
                    continue;
                };
                path.push((index, next + 1));
                match depths.get(&parent) {
                    Some(Some(_)) => {}
                    Some(None) => {
                        let cycle = path.iter().map(|&(member, _)| member).skip_while(|&member| member != parent);
                        return Err(self.cycle(call, &cycle.collect::<Vec<_>>()));
                    }
                    None => {
                        depths.insert(parent, None);
                        path.push((parent, 0));
                    }
                }
            }
        }
        variables.sort_by_cached_key(|index| depths[index]);
        Ok(variables)
    }

    /// The error for variables that each depend on the next, and the last on the first.
    pub fn cycle(&self, call: &Call<'_>, cycle: &[usize]) -> Stop {
        const SHOWN: usize = 12;
        let mut events: Vec<_> = cycle
            .iter()
            .filter_map(|&index| self.variable(index).rows.iter().map(|row| call.term(row.event)).min())
            .collect();
        let least = (0..events.len()).min_by_key(|&at| events[at]).unwrap_or(0);
        events.rotate_left(least);
        let mut names: Vec<_> = events.iter().take(SHOWN).map(Term::to_string).collect();
        if events.len() > SHOWN {
            names.push(format!("{} more events", events.len() - SHOWN));
        }
        let chain = [&names[1..], &names[..1]].concat().join(", which depends on ");
        let message = format!("the network has a cycle: {} depends on {chain}", names[0]);
        let failure = Failure::coded(codes::NETWORK_STRUCTURE, message)
            .with_hint("no event may be its own ancestor; give one of these a prior in place of its rows");
        events.iter().take(SHOWN).fold(failure, |failure, event| cite_rows(failure, event.id())).into()
    }

    /// The error for a state that the rows of `child` mention, and that has no belief.
    pub fn unbelieved(&self, call: &Call<'_>, child: usize, parent: usize, state: usize) -> Stop {
        let event = call.term(self.variable(parent).names[state]);
        let child = self.variable(child).rows.iter().map(|row| call.term(row.event)).min().unwrap_or(event);
        let message = format!("{child} depends on {event}, which has no belief");
        let hint = format!(
            "check its spelling, state P({event}, ...) or give it CP rows; Bel follows from them by the rules of `load bayes`"
        );
        let failure = Failure::coded(codes::NO_BELIEF, message).with_hint(hint);
        cite_rows(failure, child.id()).into()
    }
}
