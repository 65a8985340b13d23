//! The part of a question that rules derive: its atoms in the ground program, and the networks' events below those.

use std::sync::LazyLock;

use belfrog::procedure::{
    AtomId, Certainty, EventSources, Failure, GroundProgram, GroundRule, Grounded, Source, TermId,
};
use belfrog::{Call, Stop, Term};
use hashbrown::HashSet;

use super::rules::Rules;
use crate::plugins::bayes::codes;
use crate::plugins::bayes::formula::events_in;
use crate::plugins::bayes::network::Network;
use crate::plugins::interrupt::poll;
use crate::plugins::pending::Pending;

#[derive(Default)]
pub struct Reach {
    /// Whether the networks alone can't answer.
    pub is_needed: bool,
    /// The variables with no prior and no rows, until it is known whether rules derive their events.
    pub unjudged: Vec<usize>,
    /// Those whose events they do derive.
    pub derived: HashSet<usize>,
    /// The instances of the patterns that are asked about, but for the networks' events, each with its target's position.
    pub instances: Vec<(usize, AtomId)>,
    /// What interventions have cut from its causes in the ground program.
    pub cut: Vec<TermId>,
    /// The events that rules use, and that have not been handed to the networks yet.
    pub new_events: Vec<TermId>,
    pub events: HashSet<TermId>,
    /// The atoms that are events, and that have another rule too.
    pub concluded_events: Vec<AtomId>,
    /// An atom that has been grounded, through which the ground program can be had again.
    grounded: Option<TermId>,
    ungrounded: Vec<TermId>,
    /// The networks' events to check for a rule or a fact that gives them too, once rules take part.
    suspects: Vec<TermId>,
    seen: HashSet<AtomId>,
}

/// The event that a rule stands for, if it says that a world has that event, or has its negation.
pub fn event_of(rule: GroundRule<'_>, ground: &GroundProgram) -> Option<TermId> {
    let &[premise] = rule.premises else { return None };
    match ground.source(premise) {
        Source::Event => ground.formula(premise),
        Source::Unproven(event) if ground.source(event) == Source::Event => Some(!ground.formula(event)?),
        _ => None,
    }
}

/// The event or the negated event that an atom is.
pub fn as_event(atom: AtomId, ground: &GroundProgram) -> Option<TermId> {
    ground.rules(atom).find_map(|rule| event_of(rule, ground))
}

/// The rules of an atom that hold in some world, as far as that is plain.
pub fn live_rules(atom: AtomId, ground: &GroundProgram) -> impl Iterator<Item = GroundRule<'_>> {
    let is_possible = |&&premise: &&AtomId| ground.certainty(premise) != Certainty::Never;
    ground.rules(atom).filter(move |rule| rule.premises.iter().filter(is_possible).count() >= rule.needed)
}

impl Reach {
    pub fn is_done(&self) -> bool {
        self.unjudged.is_empty() && self.ungrounded.is_empty() && self.new_events.is_empty()
    }

    pub fn ground_program<'a>(&self, call: &mut Call<'a>, rules: &mut Rules) -> Result<&'a GroundProgram, Stop> {
        static EMPTY: LazyLock<GroundProgram> = LazyLock::new(GroundProgram::default);
        self.grounded.map_or(Ok(&EMPTY), |atom| Ok(self.ground(call, rules, call.term(atom))?.program))
    }

    pub fn ground<'a>(&self, call: &mut Call<'a>, rules: &mut Rules, atom: Term<'_>) -> Result<Grounded<'a>, Stop> {
        let sources = rules.event_sources(call)?;
        call.ground_cut(atom, sources, &self.cut)
    }

    /// Takes an unnegated event that is no part of any network.
    pub fn add_derived(&mut self, event: Term<'_>) -> Result<(), Stop> {
        self.is_needed = true;
        match event.as_unproven() {
            Some(formula) if !formula.is_ground() => {
                let failure = Failure::coded(codes::NOT_AN_EVENT, format!("nothing binds the variables of {event}"));
                let hint = format!("for \"no instance\", write a rule such as `{event} => none.`, and use that");
                return Err(failure.with_hint(hint).into());
            }
            Some(formula) => self.new_events.extend(events_in(formula)?.into_iter().map(Term::id)),
            None => self.ungrounded.push(event.id()),
        }
        Ok(())
    }

    /// Has a network's event checked for a draw that gives it too.
    pub fn check_event(&mut self, event: TermId) {
        self.ungrounded.push(event);
    }

    /// Likewise for a rule or a fact, unless the networks alone can answer.
    pub fn suspect_event(&mut self, event: TermId) {
        self.suspects.push(event);
    }

    /// Goes as far as it can.
    pub fn advance(&mut self, call: &mut Call<'_>, network: &Network, rules: &mut Rules) -> Result<(), Stop> {
        let mut pending = Pending::default();
        for (step, index) in std::mem::take(&mut self.unjudged).into_iter().enumerate() {
            poll(call, step)?;
            match pending.ready(rules.derive(call, network, index))? {
                None => self.unjudged.push(index),
                Some(false) => {}
                Some(true) => {
                    self.derived.insert(index);
                    for &(event, _) in &network.variable(index).events {
                        self.add_derived(call.term(event))?;
                    }
                }
            }
        }
        if self.is_needed {
            self.ungrounded.append(&mut self.suspects);
        }
        let sources = rules.event_sources(call)?;
        for (step, event) in std::mem::take(&mut self.ungrounded).into_iter().enumerate() {
            poll(call, step)?;
            match pending.ready(self.ground(call, rules, call.term(event)))? {
                Some(grounded) => {
                    self.grounded = Some(event);
                    self.follow(grounded.atoms, grounded.program, sources);
                }
                None => self.ungrounded.push(event),
            }
        }
        pending.finish()
    }

    /// Has one more call wait for what the last advance asked for.
    pub fn wait(&self, call: &mut Call<'_>, network: &Network, rules: &mut Rules) -> Result<(), Stop> {
        if let Some(&index) = self.unjudged.last() {
            rules.derive(call, network, index)?;
        }
        if let Some(&event) = self.ungrounded.last() {
            self.ground(call, rules, call.term(event))?;
        }
        Ok(())
    }

    /// Finds the instances of a pattern that rules derive. Those of the networks have been read.
    pub fn list(
        &mut self,
        call: &mut Call<'_>,
        network: &Network,
        rules: &mut Rules,
        (position, pattern): (usize, Term<'_>),
    ) -> Result<(), Stop> {
        let sources = rules.event_sources(call)?;
        if pattern.is_hole()
            || !sources.is_empty() && self.cut.is_empty() && !rules.mentions(call, pattern)?.is_concluded
        {
            return Ok(());
        }
        let mut grounded = self.ground(call, rules, pattern.unnegated())?;
        self.grounded = Some(pattern.unnegated().id());
        if pattern.is_negated() && grounded.is_denied {
            grounded = self.ground(call, rules, pattern)?;
        }
        let ground = grounded.program;
        let is_own = |&atom: &AtomId| {
            let place = ground.formula(atom).and_then(|formula| network.place(formula));
            as_event(atom, ground).is_none() && place.is_none_or(|(index, _)| !network.has_probabilities(index))
        };
        let instances: Vec<AtomId> = grounded.atoms.iter().copied().filter(is_own).collect();
        self.is_needed |= !instances.is_empty();
        self.follow(&instances, ground, sources);
        self.instances.extend(instances.into_iter().map(|atom| (position, atom)));
        Ok(())
    }

    /// Finds the events that these atoms rest on.
    fn follow(&mut self, atoms: &[AtomId], ground: &GroundProgram, sources: EventSources) {
        if sources.is_empty() {
            return;
        }
        let mut pending = atoms.to_vec();
        while let Some(atom) = pending.pop() {
            if ground.certainty(atom) == Certainty::Never || !self.seen.insert(atom) {
                continue;
            }
            pending.extend(ground.opposite(atom));
            if let Some(event) = as_event(atom, ground) {
                if self.events.insert(event.unnegated()) {
                    self.new_events.push(event.unnegated());
                }
                if live_rules(atom, ground).count() > 1 {
                    self.concluded_events.push(atom);
                }
            } else if let Source::Unproven(denied) = ground.source(atom) {
                pending.push(denied);
            } else if ground.certainty(atom) == Certainty::Sometimes {
                pending.extend(live_rules(atom, ground).flat_map(|rule| rule.premises));
            } else {
                // An event that makes an atom certain is also concluded.
                let is_certain = |&premise: &AtomId| ground.certainty(premise) == Certainty::Always;
                let sure = ground.rules(atom).filter(|rule| rule.premises.iter().all(is_certain));
                pending.extend(sure.flat_map(|rule| rule.premises));
            }
        }
    }
}
