//! The part of the knowledge base's networks that calls have read so far.

use std::sync::Arc;

use hashbrown::HashMap;

use super::facts::{Facts, cite_rows};
use super::family::Family;
use super::formula::Literal;
use super::pending::Pending;
use super::prior::Stated;
use super::table::{Layout, Table};
use super::variable::Variable;
use crate::{Call, Failure, Stop, Term, TermId};

/// Variables are numbered in the order in which they were read, so no answer may depend on the numbers.
#[derive(Default)]
pub(super) struct Network {
    pub facts: Facts,
    places: HashMap<TermId, Place>,
    entries: Vec<Entry>,
    /// The variables that one rule makes have one table.
    pub tables: HashMap<Layout, Arc<Table>>,
}

#[derive(Clone, Copy)]
enum Place {
    Known(u32, Literal),
    /// Its variable's facts have been asked for. Until this event's alternatives come, another call
    /// need only wait for those.
    Blocked(TermId),
}

struct Entry {
    variable: Variable,
    priors: Option<Box<[Stated]>>,
    family: Option<Family>,
}

impl Network {
    /// The variable of an event or a negated event, and what the event says about it.
    pub fn locate<'a>(&mut self, call: &mut Call<'a>, event: Term<'a>) -> Result<(usize, Literal), Stop> {
        if let Some(place) = self.place(event.id()) {
            return Ok(place);
        }
        if let Some(&Place::Blocked(blocker)) = self.places.get(&event.id().unnegated()) {
            call.alternatives(blocker)?;
        }
        let variable = Variable::read(call, &self.facts, event, |event, blocker| {
            _ = self.places.insert(event, Place::Blocked(blocker))
        })?;
        let index = self.entries.len() as u32;
        self.places.extend(variable.events.iter().map(|&(event, literal)| (event, Place::Known(index, literal))));
        self.entries.push(Entry { variable, priors: None, family: None });
        self.locate(call, event)
    }

    /// Like [`Self::locate`], for a variable that has been read.
    pub fn place(&self, event: TermId) -> Option<(usize, Literal)> {
        let &Place::Known(index, literal) = self.places.get(&event.unnegated())? else { return None };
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
        if priors.is_none() {
            let (mut found, mut stated, mut pending) = (Vec::new(), Vec::new(), Pending::default());
            for &(event, literal) in &variable.events {
                for (event, literal) in [(event, literal), (!event, literal.opposite(variable.states()))] {
                    self.facts.priors(call, call.term(event), &mut found, &mut pending)?;
                    stated.extend(found.drain(..).map(|(event, value)| Stated { event, literal, value }));
                }
            }
            pending.finish()?;
            *priors = Some(stated.into());
        }
        Ok(priors.as_deref().unwrap_or_default())
    }

    /// The parents and the table of a variable that has rows.
    pub fn read_family(&mut self, call: &mut Call<'_>, index: usize) -> Result<&Family, Stop> {
        let family = match self.entries[index].family.take() {
            Some(family) => family,
            None => Family::read(call, self, index)?,
        };
        Ok(self.entries[index].family.insert(family))
    }

    /// A variable's family, if it has rows and they have been read.
    pub fn family(&self, index: usize) -> Option<&Family> {
        self.entries[index].family.as_ref()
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
        let failure = Failure::new(format!(
            "the network has a cycle: {} depends on {}",
            names[0],
            [&names[1..], &names[..1]].concat().join(", which depends on ")
        ));
        let failure =
            failure.with_hint("no event may be its own ancestor; give one of these a prior in place of its rows");
        events.iter().take(SHOWN).fold(failure, |failure, event| cite_rows(failure, event.id())).into()
    }

    /// The error for a state that the rows of `child` mention, and that has no belief.
    pub fn unbelieved(&self, call: &Call<'_>, child: usize, parent: usize, state: usize) -> Stop {
        let event = call.term(self.variable(parent).names[state]);
        let child = self.variable(child).rows.iter().map(|row| call.term(row.event)).min().unwrap_or(event);
        let failure = Failure::new(format!("{child} depends on {event}, which has no belief")).with_hint(format!(
            "state P({event}, ...) or give it CP rows; Bel follows from them by the rules of `load bayes`"
        ));
        cite_rows(failure, child.id()).into()
    }
}
