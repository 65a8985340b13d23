//! What `why` says about a belief.

use belfrog::{Account, Call, Stop, Term, Value};

use super::bel_given::evidence::Evidence;
use super::formula::{events_in, is_connective};
use super::network::Network;
use super::network::facts::{Facts, Row};
use crate::plugins::pending::Pending;

const MOST_NAMES: usize = 12;

fn fact<'a>(predicate: &str, arguments: impl IntoIterator<Item = Term<'a>>) -> Value {
    Value::apply(predicate, arguments)
}

fn stated(call: &Call<'_>, row: &Row) -> Value {
    let arguments = [row.event].into_iter().chain(row.conditions()).chain([row.probability]);
    fact(if row.given.1.is_some() { "JCP" } else { "CP" }, arguments.map(|id| call.term(id)))
}

/// Cites the beliefs in those of the events that have one.
fn cite_beliefs<'a>(call: &mut Call<'a>, mut events: Vec<Term<'a>>, account: &mut Account) -> Result<(), Stop> {
    events.sort_unstable();
    events.dedup();
    let mut pending = Pending::default();
    for event in events {
        match pending.ready(call.one("Bel", [event])) {
            Ok(value) => value.into_iter().for_each(|value| account.because(fact("Bel", [event, value]))),
            Err(Stop::Unanswered(_)) => {}
            Err(stop) => return Err(stop),
        }
    }
    pending.finish()
}

/// Cites the `andor(1,1)`s that make these events states of their variables.
fn cite_alternatives<'a>(call: &mut Call<'a>, events: Vec<Term<'a>>, account: &mut Account) -> Result<(), Stop> {
    let (mut groups, mut pending) = (Vec::new(), Pending::default());
    for event in events.into_iter().flat_map(|event| [event, !event]) {
        groups.extend(pending.ready(call.alternatives(event))?.into_iter().flatten());
    }
    groups.sort_unstable();
    groups.dedup();
    groups.into_iter().for_each(|group| account.because(group));
    pending.finish()
}

pub fn of_prediction(call: &mut Call<'_>, account: &mut Account) -> Result<(), Stop> {
    let (event, mut rows, mut pending) = (call.argument(0), Vec::new(), Pending::default());
    Facts::Asked.rows(call, event, &mut rows, &mut pending)?;
    pending.finish()?;
    if rows.is_empty() {
        let Some(group) = call.alternatives(event)?.into_iter().find(|group| group.parts().len() > 2) else {
            return Ok(());
        };
        account.remark("what the other states leave of 1");
        account.because(group);
        return cite_beliefs(call, group.parts().filter(|&other| other != event).collect(), account);
    }
    rows.sort_by_key(|row| (call.term(row.given.0), row.given.1.map(|second| call.term(second))));
    account.remark("the sum of each row's probability times the belief in its condition");
    let mut parents = Vec::new();
    for row in &rows {
        account.because(stated(call, row));
        for condition in row.conditions() {
            parents.extend(events_in(call.term(condition))?);
        }
    }
    if rows.iter().any(|row| row.given.1.is_some() || is_connective(call.term(row.given.0))) {
        account.remark("a condition on several parents counts with their joint belief");
    }
    cite_alternatives(call, parents.clone(), account)?;
    cite_beliefs(call, parents, account)
}

/// A belief that the rows do not give is false because of the one that they do.
pub fn of_false_prediction(call: &mut Call<'_>, account: &mut Account) -> Result<(), Stop> {
    of_prediction(call, account)?;
    cite_beliefs(call, vec![call.argument(0)], account)
}

/// `variables` are the ancestors of the question and of the evidence.
pub fn of_diagnosis(
    call: &mut Call<'_>,
    network: &mut Network,
    variables: &[usize],
    account: &mut Account,
) -> Result<(), Stop> {
    let mut names: Vec<_> = variables.iter().take(MOST_NAMES).map(|&at| network.name(call, at).to_string()).collect();
    names.extend((variables.len() > MOST_NAMES).then(|| format!("{} more", variables.len() - MOST_NAMES)));
    account.remark(format!("exact inference over these events and their alternatives: {}", names.join(", ")));
    for (case, observed) in Evidence::read(call)?.cases {
        for formula in observed {
            account.because(fact("Observed", [case, formula]));
        }
    }
    let events =
        variables.iter().flat_map(|&index| &network.variable(index).events).map(|&(event, _)| call.term(event));
    let events = events.collect();
    cite_alternatives(call, events, account)?;
    let mut believed = Vec::new();
    for &index in variables {
        let priors = network.priors(call, index)?.to_vec();
        let variable = network.variable(index);
        for prior in &priors {
            account.because(fact("P", [prior.event, prior.value].map(|id| call.term(id))));
        }
        let mut rows = variable.rows.to_vec();
        rows.sort_by_key(|row| (call.term(row.event), call.term(row.given.0), row.given.1.map(|id| call.term(id))));
        rows.iter().for_each(|row| account.because(stated(call, row)));
        if rows.is_empty() && priors.len() + 1 < variable.states() {
            let is_open = |state: &usize| priors.iter().all(|prior| prior.literal.state as usize != *state);
            believed.extend((0..variable.states()).filter(is_open).map(|state| call.term(variable.names[state])));
        }
    }
    cite_beliefs(call, believed, account)
}
