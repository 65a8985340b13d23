//! Citing priors, rows, beliefs and alternatives in a proof.

use belfrog::{Account, Call, Stop, Term, Value};

use super::network::facts::Row;
use crate::plugins::pending::Pending;

pub fn fact<'a>(predicate: &str, arguments: impl IntoIterator<Item = Term<'a>>) -> Value {
    Value::apply(predicate, arguments)
}

pub fn stated(call: &Call<'_>, row: &Row) -> Value {
    let arguments = [row.event].into_iter().chain(row.conditions()).chain([row.probability]);
    fact(if row.given.1.is_some() { "JCP" } else { "CP" }, arguments.map(|id| call.term(id)))
}

/// Cites the beliefs in those of the events that have one.
pub fn cite_beliefs<'a>(call: &mut Call<'a>, mut events: Vec<Term<'a>>, account: &mut Account) -> Result<(), Stop> {
    events.sort_unstable();
    events.dedup();
    let mut pending = Pending::default();
    for event in events {
        match pending.ready(call.one("Bel", [event])) {
            Ok(Some(value)) => account.because(fact("Bel", [event, value])),
            Ok(None) | Err(Stop::Unanswered(_)) => {}
            Err(stop) => return Err(stop),
        }
    }
    pending.finish()
}

/// Cites the `andor(1,1)`s that make these events states of their variables.
pub fn cite_alternatives<'a>(call: &mut Call<'a>, events: Vec<Term<'a>>, account: &mut Account) -> Result<(), Stop> {
    let mut groups = Vec::new();
    let mut pending = Pending::default();
    for event in events.into_iter().flat_map(|event| [event, !event]) {
        groups.extend(pending.ready(call.alternatives(event))?.into_iter().flatten());
    }
    groups.sort_unstable();
    groups.dedup();
    for group in groups {
        account.because(group);
    }
    pending.finish()
}
