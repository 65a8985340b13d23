//! What `why` says about a belief that `calculatedBel` gives.

use belfrog::{Account, Call, Stop};

use crate::plugins::bayes::citations::{cite_alternatives, cite_beliefs, stated};
use crate::plugins::bayes::formula::{events_in, is_connective};
use crate::plugins::bayes::network::facts::FactSource;
use crate::plugins::pending::Pending;

pub fn of_prediction(call: &mut Call<'_>, account: &mut Account) -> Result<(), Stop> {
    let event = call.argument(0);
    let mut rows = Vec::new();
    let mut pending = Pending::default();
    FactSource::Asked.rows(call, event, &mut rows, &mut pending)?;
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
