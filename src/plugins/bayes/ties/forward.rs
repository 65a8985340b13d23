//! Following statements forwards from an event, to another event or to something that is denied.

use belfrog::procedure::TermId;
use belfrog::{Call, Stop};
use hashbrown::HashSet;

use super::backward::Backward;
use super::condition::{Condition, Goal};
use super::derivation::{Descent, Premise};
use super::pattern::{Bindings, Pattern};
use super::statement_index::StatementIndex;
use super::tie::{Scope, Tie, is_about_events};
use crate::plugins::bayes::statement_atoms::is_choice_of_atoms;
use crate::plugins::pending::Pending;

/// What a statement concludes, if a condition holds.
struct Effect {
    statement: TermId,
    /// It is `within` the connective that concludes it.
    conclusion: Goal,
    condition: Condition<Goal>,
}

pub struct Forward<'s, 'a> {
    call: &'s mut Call<'a>,
    index: &'s mut StatementIndex,
    scope: Scope<'s>,
    steps_taken: usize,
    pending: Pending,
    pub has_read: bool,
    /// The first atom whose reads were not ready.
    pub blocker: Option<Pattern>,
}

impl<'s, 'a> Forward<'s, 'a> {
    pub fn new(call: &'s mut Call<'a>, index: &'s mut StatementIndex, scope: Scope<'s>) -> Self {
        Self { call, index, scope, steps_taken: 0, pending: Pending::default(), has_read: false, blocker: None }
    }

    pub fn run(&mut self, events: Vec<Pattern>) -> Result<Option<Tie>, Stop> {
        let mut seen = HashSet::new();
        let mut unvisited: Vec<_> = events.into_iter().map(|event| (event, true)).collect();
        while let Some((premise, is_state)) = unvisited.pop() {
            let effects = self.effects_of(&premise, is_state)?;
            self.note_blocker(&premise);
            for effect in effects {
                let mut atom = effect.conclusion.atom.clone();
                match self.scope {
                    Scope::Predicate => atom = atom.outline(),
                    Scope::Event { states, .. } if states.contains_key(&atom) => continue,
                    Scope::Event { .. } => {}
                }
                let is_event = match atom.split(self.call) {
                    Some((name, arguments)) if is_about_events(name, arguments.len()) => continue,
                    Some(_) => Backward::new(self.call, self.index, self.scope).is_event(&atom),
                    None => Ok(true),
                };
                self.has_read = true;
                let is_event = self.pending.ready(is_event)?;
                self.note_blocker(&atom);
                let Some(is_event) = is_event else { continue };
                let tie = self.tie(effect, is_event);
                if let Some(tie) = self.pending.ready(tie)?.flatten() {
                    return Ok(Some(tie));
                }
                if !is_event && seen.insert(atom.clone()) {
                    unvisited.push((atom, false));
                }
            }
        }
        std::mem::take(&mut self.pending).finish().map(|()| None)
    }

    fn note_blocker(&mut self, atom: &Pattern) {
        if self.blocker.is_none() && self.pending.is_waiting() {
            self.blocker = Some(atom.clone());
        }
    }

    fn effects_of(&mut self, atom: &Pattern, is_state: bool) -> Result<Vec<Effect>, Stop> {
        let Some((name, arguments)) = atom.split(self.call) else { return Ok(Vec::new()) };
        let mut effects = if is_state { Vec::new() } else { self.effects_on_alternatives(atom)? };
        let mut uses = self.index.entry(self.call, name, arguments.len())?.uses.matching(self.call, atom);
        // A statement can hold many atoms that match.
        uses.dedup();
        for (statement, bindings) in uses {
            if matches!(self.scope, Scope::Event { evidence, .. } if evidence.contains(&statement)) {
                continue;
            }
            let term = self.call.term(statement);
            let premise = Premise { atom, bindings, is_state };
            for derivation in Descent::consequences(self.call, self.index, &mut self.steps_taken, term, &premise)? {
                let conditions: Vec<_> = derivation.inner.into_iter().chain(derivation.outer).collect();
                let condition = Condition::AtLeast(conditions.len(), conditions);
                if let Some(goal) = condition.goal_like(atom) {
                    let conclusion = Goal { atom: derivation.conclusion, within: goal.within.clone() };
                    effects.push(Effect { statement, conclusion, condition });
                }
            }
        }
        Ok(effects)
    }

    /// A state that holds denies the others, and one that is denied may leave another.
    fn effects_on_alternatives(&mut self, atom: &Pattern) -> Result<Vec<Effect>, Stop> {
        let mut effects = Vec::new();
        for (state, holds) in [(atom.clone(), true), (atom.clone().negated_if(true), false)] {
            let groups = self.pending.ready(self.call.alternatives(state.argument()))?.unwrap_or_default();
            for group in groups.into_iter().filter(|&group| is_choice_of_atoms(group)) {
                let within = group.is_ground().then(|| (group.id(), Bindings::default()));
                for other in group.parts().map(Pattern::of).filter(|other| *other != state) {
                    effects.push(Effect {
                        statement: group.id(),
                        conclusion: Goal { atom: other.negated_if(holds), within: within.clone() },
                        condition: Condition::Holds(Goal { atom: atom.clone(), within: within.clone() }),
                    });
                }
            }
        }
        Ok(effects)
    }

    /// The tie that an effect makes, where it is an event, or where it and its opposite turn on two variables.
    fn tie(&mut self, effect: Effect, is_event: bool) -> Result<Option<Tie>, Stop> {
        let Effect { statement, conclusion, mut condition } = effect;
        let opposite = Goal { atom: conclusion.atom.clone().negated_if(true), within: conclusion.within };
        if !is_event && !self.may_be_believed(&opposite.atom)? {
            return Ok(None);
        }
        let Scope::Event { states, .. } = self.scope else {
            return Ok(Some(Tie { statement, other: conclusion.atom, concludes_other: is_event }));
        };
        if !is_event {
            condition = Condition::AtLeast(2, vec![condition, Condition::Holds(opposite)]);
        }
        let events = Backward::new(self.call, self.index, self.scope).events_behind(statement, condition)?;
        if !events.iter().any(|event| states.keys().any(|state| state.overlaps(event))) {
            return Ok(None);
        }
        let other = if is_event {
            Some(conclusion.atom.unnegated())
        } else {
            events.into_iter().find(|event| !states.contains_key(event))
        };
        Ok(other.map(|other| Tie { statement, other, concludes_other: is_event }))
    }

    /// Whether a fact or a statement may give the atom in its sign. Most effects are never denied, which this
    /// tells without following any rule backwards.
    fn may_be_believed(&mut self, atom: &Pattern) -> Result<bool, Stop> {
        let Some((name, arguments)) = atom.split(self.call) else { return Ok(true) };
        if self.is_concluded(atom.outline(), name, arguments.len())? {
            return Ok(true);
        }
        let has_facts = self.index.entry(self.call, name, arguments.len())?.has_facts;
        if !has_facts
            || matches!(self.scope, Scope::Predicate)
            || self.index.rests_on_beliefs(self.call, name, arguments.len())?
        {
            return Ok(has_facts);
        }
        atom.is_derived(self.call)
    }

    fn is_concluded(&mut self, outline: Pattern, name: &str, arity: usize) -> Result<bool, Stop> {
        if let Some(&is_concluded) = self.index.is_concluded.get(&outline) {
            return Ok(is_concluded);
        }
        let mut statements = self.index.entry(self.call, name, arity)?.statements.matching(self.call, &outline);
        statements.dedup_by_key(|&mut (statement, _)| statement);
        let goal = Goal { atom: outline, within: None };
        let mut is_concluded = false;
        for (statement, _) in statements {
            let statement = self.call.term(statement);
            if !Descent::derivations(self.call, self.index, &mut self.steps_taken, statement, &goal)?.is_empty() {
                is_concluded = true;
                break;
            }
        }
        self.index.is_concluded.insert(goal.atom, is_concluded);
        Ok(is_concluded)
    }
}
