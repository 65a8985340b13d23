//! The probabilities that `P` and `Bel` state outright.

use belfrog::procedure::{Failure, TermId};
use belfrog::{Argument, Call, Number, Stop};
use smallvec::SmallVec;

use super::facts::{FactSource, cite_rows};
use super::variable::Variable;
use crate::plugins::bayes::codes;
use crate::plugins::bayes::distribution::{Distribution, Imbalance, is_probability};
use crate::plugins::bayes::formula::Literal;
use crate::plugins::bayes::learned::learned_name;
use crate::plugins::pending::Pending;

/// One `P` or `Bel` fact.
#[derive(Clone, Copy)]
pub struct Stated {
    pub event: TermId,
    pub literal: Literal,
    pub value: TermId,
}

/// `value` as a probability of `event`.
pub fn probability(call: &Call<'_>, event: TermId, value: TermId) -> Result<Number, Failure> {
    let value = call.term(value);
    value.as_number().filter(is_probability).ok_or_else(|| {
        let event = call.term(event);
        let message = format!("{event} is given the probability {value}, which is not a number from 0 to 1");
        let failure = Failure::coded(codes::INVALID_PROBABILITY, message);
        match learned_name(value) {
            Some(_) => failure.with_hint(format!("only a draw's chance is learned by name: write `{value}::{event}`")),
            None => failure,
        }
    })
}

/// Has an error show the priors and the stated beliefs of a variable.
pub fn cite_priors(failure: Failure, variable: &Variable) -> Failure {
    let events = variable.events.iter().flat_map(|&(event, _)| [event, !event]);
    events.fold(failure, |failure, event| failure.citing("P", [event.into(), Argument::ANY]))
}

/// The error for probabilities that are no distribution, in the circumstance that `when` names.
pub fn imbalance(call: &Call<'_>, variable: &Variable, fault: Imbalance, when: &str) -> Failure {
    let message = match fault {
        Imbalance::TwoValues(state, one, other) => {
            format!("{} has two probabilities{when}, {one} and {other}", call.term(variable.names[state]))
        }
        Imbalance::Sum(sum) => {
            format!("the probabilities of {} sum to {sum}{when}, not to 1", variable.describe(call))
        }
    };
    Failure::coded(codes::INVALID_PROBABILITY, message)
}

/// The distribution that these facts state.
pub fn distribution(call: &Call<'_>, variable: &Variable, stated: &[Stated]) -> Result<Distribution, Stop> {
    let numbers = stated.iter().map(|fact| Ok((fact.literal, probability(call, fact.event, fact.value)?)));
    let completed = numbers.collect::<Result<SmallVec<[_; 4]>, Failure>>().and_then(|numbers| {
        Distribution::complete(variable.states(), numbers).map_err(|fault| imbalance(call, variable, fault, ""))
    });
    completed.map_err(|failure| {
        let cite = |failure: Failure, fact: &Stated| failure.citing("Bel", [fact.event, fact.value]);
        stated.iter().fold(cite_priors(failure, variable), cite).into()
    })
}

/// The `P` facts about a variable. It tells `blocked` of each event whose facts are not ready.
pub fn stated(
    call: &mut Call<'_>,
    facts: &FactSource,
    variable: &Variable,
    mut blocked: impl FnMut(TermId),
) -> Result<SmallVec<[Stated; 2]>, Stop> {
    let mut stated = SmallVec::new();
    let mut pending = Pending::default();
    for (event, literal) in variable.signed_events() {
        match pending.ready(facts.priors_of(call, event))? {
            Some(found) => stated.extend(found.into_iter().map(|value| Stated { event, literal, value })),
            None => blocked(event),
        }
    }
    pending.finish().map(|()| stated)
}

/// What `Bel` says about these states of a variable. A state is left out only once nothing can derive it.
pub fn believed(
    call: &mut Call<'_>,
    variable: &Variable,
    states: impl Iterator<Item = usize>,
) -> Result<SmallVec<[Stated; 2]>, Stop> {
    let mut stated = SmallVec::new();
    let mut pending = Pending::default();
    for state in states {
        let event = variable.names[state];
        match pending.ready(call.one("Bel", [event])) {
            Ok(Some(value)) => stated.push(Stated { event, literal: Literal::is(state), value: value.id() }),
            Ok(None) | Err(Stop::Unanswered(_)) => {}
            Err(Stop::Ambiguous(failure)) => {
                let hint = "an event has one prior or one table, and the priors of a variable's states sum to 1";
                // The user's own lines come before the rules for `Bel`.
                let failure = cite_priors(
                    Failure::coded(codes::INVALID_PROBABILITY, failure.message()).with_hint(hint),
                    variable,
                );
                return Err(cite_rows(failure, event).citing("Bel", [event.into(), Argument::ANY]).into());
            }
            Err(stop) => return Err(stop),
        }
    }
    pending.finish().map(|()| stated)
}
