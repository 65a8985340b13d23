//! Refusing what is believed about a network's events, but is no part of the network.
//!
//! A network takes its events' probabilities from priors and rows alone. So it would ignore a rule or a
//! connective that concludes one event from another or a contradiction from several, and a prior on a formula.
//! Most predicates of events have none of those, which is found out once, with nothing derived.

mod backward;
mod condition;
mod derivation;
mod errors;
mod forward;
mod pattern;
mod statement_index;
mod tie;

use belfrog::procedure::{Definition, TermId};
use belfrog::{Argument, Call, Diagnostic, Form, Stop, Term};
use hashbrown::HashMap;

use self::backward::Backward;
use self::errors::{rated_formula, tied};
use self::forward::Forward;
use self::pattern::Pattern;
use self::statement_index::StatementIndex;
use self::tie::{Scope, Tie};
use super::codes;
use super::formula::{Literal, is_connective};
use super::network::variable::Variable;
use super::statement_atoms::{atoms_in, is_choice_of_atoms, named_predicate, predicate_of};
use crate::plugins::pending::Pending;

/// What may be wrong with the events of one predicate.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Risks {
    /// One may be believed outright.
    may_be_believed: bool,
    /// One may be concluded from another event.
    is_tied: bool,
    /// Another event, or something that is denied, may be concluded from one.
    has_effects: bool,
    /// One may be in a formula that has a probability of its own.
    is_rated: bool,
    /// Finding this out took reads.
    has_read: bool,
}

#[derive(Default)]
pub struct Ties {
    index: StatementIndex,
    risks: HashMap<(TermId, usize), Risks>,
    /// For a predicate, an atom that the search for its risks has waited for. Other calls need only wait for that.
    blockers: HashMap<(TermId, usize), Pattern>,
}

/// What a question takes as given.
#[derive(Clone, Copy, Default)]
pub struct Given<'g> {
    pub formulas: &'g [TermId],
    /// What those of them that are events say about the variable in hand.
    pub literals: &'g [Literal],
}

impl Ties {
    /// Whether no event of this one's predicate needs a check.
    #[inline]
    pub fn is_safe<'a>(&mut self, call: &mut Call<'a>, event: Term<'a>) -> Result<bool, Stop> {
        let risks = self.risks(call, event)?;
        Ok(!risks.may_be_believed && !risks.is_tied && !risks.has_effects && !risks.is_rated)
    }

    /// Whether none of a variable's events needs a check.
    pub fn are_safe(&mut self, call: &mut Call<'_>, variable: &Variable) -> Result<bool, Stop> {
        let mut are_safe = true;
        for &(event, _) in &variable.events {
            are_safe &= self.is_safe(call, call.term(event))?;
        }
        Ok(are_safe)
    }

    #[inline]
    fn risks<'a>(&mut self, call: &mut Call<'a>, event: Term<'a>) -> Result<Risks, Stop> {
        let Some((name, arity)) = predicate_of(event) else {
            return Ok(Risks { is_rated: is_connective(event), ..Risks::default() });
        };
        let risks = match self.risks.get(&(name.id(), arity)) {
            Some(&risks) => risks,
            None => self.assess(call, event.unnegated(), name, arity)?,
        };
        if risks.has_read {
            call.rely_on_cache();
        }
        Ok(risks)
    }

    #[cold]
    fn assess<'a>(
        &mut self,
        call: &mut Call<'a>,
        event: Term<'a>,
        name: Term<'a>,
        arity: usize,
    ) -> Result<Risks, Stop> {
        if let Some(blocker) = self.blockers.get(&(name.id(), arity)) {
            self.index.wait_for(call, blocker)?;
        }
        let is_rated = !self.index.rated(call, (name.id(), arity))?.is_empty();
        let mut risks = Risks { is_rated, ..Risks::default() };
        if let Some(text) = name.as_symbol()
            && is_spoken_of(call.definition(text, arity)?)
        {
            let entry = self.index.entry(call, text, arity)?;
            let is_used = !entry.uses.is_empty();
            risks.may_be_believed = entry.has_facts;
            risks.has_read = !entry.statements.is_empty();
            if risks.has_read {
                for signed in [event, !event] {
                    let mut search = Backward::new(call, &mut self.index, Scope::Predicate);
                    let tie = search.run(Pattern::of(signed).outline());
                    if let Some(blocker) = search.blocker.take() {
                        self.blockers.insert((name.id(), arity), blocker);
                    }
                    risks.is_tied |= tie?.is_some();
                    risks.may_be_believed |= search.is_concluded;
                }
            }
            risks.has_effects = is_used;
            if is_used && !risks.is_tied {
                let mut effects = Forward::new(call, &mut self.index, Scope::Predicate);
                let tie = effects.run([event, !event].map(|signed| Pattern::of(signed).outline()).to_vec());
                if let Some(blocker) = effects.blocker.take() {
                    self.blockers.insert((name.id(), arity), blocker);
                }
                risks.has_effects = tie?.is_some();
                risks.has_read |= effects.has_read;
            }
            // What rules conclude from a network's answers is a verdict on them, and no input.
            risks.may_be_believed = risks.may_be_believed && !self.index.rests_on_beliefs(call, text, arity)?;
        }
        self.risks.insert((name.id(), arity), risks);
        Ok(risks)
    }

    /// Refuses a probability of its own for a formula that is or holds one of the variable's events.
    pub fn check_formulas(&mut self, call: &mut Call<'_>, variable: &Variable) -> Result<(), Stop> {
        let mut pending = Pending::default();
        for &(event, _) in &variable.events {
            let event = call.term(event);
            if !self.risks(call, event)?.is_rated {
                continue;
            }
            let mut formulas = vec![Argument::from(event)];
            if let Some((name, arity)) = predicate_of(event) {
                let rated = self.index.rated(call, (name.id(), arity))?;
                let matches = rated.into_iter().flat_map(|rated| rated.matching(call, &Pattern::of(event)));
                formulas = matches.map(|(formula, bindings)| bindings.formula(call.term(formula))).collect();
            }
            for formula in formulas {
                if let Some(formula) = pending.ready(self.index.with_facts(call, &formula))?.flatten() {
                    return Err(rated_formula(formula).into());
                }
            }
        }
        pending.finish()
    }

    /// Refuses whatever ties one of the variable's events to another event.
    pub fn check_events(&mut self, call: &mut Call<'_>, variable: &Variable, given: Given<'_>) -> Result<(), Stop> {
        let mut pending = Pending::default();
        let mut states = HashMap::new();
        let mut causes = Vec::new();
        for (event, literal) in variable.signed_events() {
            let event = call.term(event);
            let risks = self.risks(call, event)?;
            let is_given = given.literals.iter().any(|observed| observed.entails(literal));
            if risks.may_be_believed && !is_given && pending.ready(is_believed(call, event))? == Some(true) {
                if let Some(tie) = pending.ready(self.joint_claim(call, event))?.flatten() {
                    return Err(tied(call, variable, event.unnegated(), &tie).into());
                }
                call.report(Diagnostic::note(
                    codes::IGNORED_EVIDENCE,
                    format!("{event} is believed, but it is no evidence unless BelGiven is given it"),
                ));
            }
            if risks.has_effects {
                causes.push(event);
            }
            if states.is_empty() && (risks.is_tied || risks.has_effects) {
                states
                    .extend(variable.signed_events().map(|(event, literal)| (Pattern::of(call.term(event)), literal)));
            }
            if !risks.is_tied {
                continue;
            }
            let scope = Scope::Event { literal: Some(literal), states: &states, evidence: given.formulas };
            let tie = Backward::new(call, &mut self.index, scope).run(Pattern::of(event));
            if let Some(tie) = pending.ready(tie)?.flatten() {
                return Err(tied(call, variable, event.unnegated(), &tie).into());
            }
        }
        pending.finish()?;
        let mut pending = Pending::default();
        for event in causes {
            let scope = Scope::Event { literal: None, states: &states, evidence: given.formulas };
            let tie = Forward::new(call, &mut self.index, scope).run(vec![Pattern::of(event)]);
            if let Some(tie) = pending.ready(tie)?.flatten() {
                return Err(tied(call, variable, event.unnegated(), &tie).into());
            }
        }
        pending.finish()
    }

    /// Whether the variable has a prior, rows or a belief of the user's own.
    pub fn is_in_network(&mut self, call: &mut Call<'_>, variable: &Variable) -> Result<bool, Stop> {
        let mut pending = Pending::default();
        let mut is_in_network = false;
        for &(event, _) in &variable.events {
            let is_event = self.index.has_belief(call, &event.into());
            is_in_network |= pending.ready(is_event)? == Some(true);
        }
        pending.finish().map(|()| is_in_network)
    }

    /// A connective such as `and`, which settles this event and another one together.
    fn joint_claim<'a>(&mut self, call: &mut Call<'a>, event: Term<'a>) -> Result<Option<Tie>, Stop> {
        let pattern = Pattern::of(event);
        let Some((name, arguments)) = pattern.split(call) else { return Ok(None) };
        for (statement, _) in self.index.entry(call, name, arguments.len())?.statements.matching(call, &pattern) {
            let connective = call.term(statement);
            let is_connective = matches!(connective.unnegated().form(), Some(Form::AndOr { .. }));
            if !is_connective || is_choice_of_atoms(connective) {
                continue;
            }
            for other in atoms_in(connective) {
                let other = Pattern::of(other);
                if other != pattern.unnegated()
                    && other.is_ground()
                    && self.index.has_belief(call, &other.argument())?
                {
                    return Ok(Some(Tie { statement, other, concludes_other: false }));
                }
            }
        }
        Ok(None)
    }
}

fn is_spoken_of(definition: Definition<'_, '_>) -> bool {
    definition.has_facts() || !definition.conclusions().is_empty() || !definition.premises().is_empty()
}

fn is_believed<'a>(call: &mut Call<'a>, event: Term<'a>) -> Result<bool, Stop> {
    let Some((name, _)) = named_predicate(event) else { return Ok(false) };
    let arguments = event.unnegated().parts().skip(1);
    let rows = if event.is_negated() { call.all_false(name, arguments) } else { call.all(name, arguments) };
    Ok(!rows?.is_empty())
}
