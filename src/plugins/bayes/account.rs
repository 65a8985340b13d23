//! What `why` says about a belief.

use super::facts::{Facts, Row};
use super::formula::{events_in, is_connective};
use super::network::Network;
use super::pending::Pending;
use super::walk::evidence_case;
use crate::{Account, Argument, Call, Stop, Term, Value};

/// A diagnosis that rests on more facts than this names its variables only.
const MOST_FACTS: usize = 100;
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

pub(super) fn of_prediction(call: &mut Call<'_>, account: &mut Account) -> Result<(), Stop> {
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
        account.remark("parents that share an ancestor count with their joint belief, not with a product");
    }
    cite_beliefs(call, parents, account)
}

/// `variables` are the ancestors of the question and of the evidence.
pub(super) fn of_diagnosis(
    call: &mut Call<'_>,
    network: &mut Network,
    variables: &[usize],
    account: &mut Account,
) -> Result<(), Stop> {
    let mut names: Vec<_> = variables.iter().take(MOST_NAMES).map(|&at| network.name(call, at).to_string()).collect();
    names.extend((variables.len() > MOST_NAMES).then(|| format!("{} more", variables.len() - MOST_NAMES)));
    account.remark(format!("exact inference over the variables of {}", names.join(", ")));
    for case in call.argument(1).members().into_iter().filter_map(evidence_case) {
        let mut observed: Vec<_> =
            call.all("Observed", [case.into(), Argument::ANY])?.iter().map(|row| row[1]).collect();
        observed.sort_unstable();
        observed.into_iter().for_each(|formula| account.because(fact("Observed", [case, formula])));
    }
    let rows: usize = variables.iter().map(|&index| network.variable(index).rows.len()).sum();
    if rows + variables.len() > MOST_FACTS {
        account.remark(format!("their priors and their {rows} rows are too many to list"));
        return Ok(());
    }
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
