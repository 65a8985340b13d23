//! What `why` says about a probability that `BelGiven` gives.

use belfrog::{Account, Call, Stop};

use super::evidence::Evidence;
use crate::plugins::bayes::citations::{cite_alternatives, cite_beliefs, fact, stated};
use crate::plugins::bayes::network::Network;

const MOST_NAMES: usize = 12;

/// `variables` are the ancestors of the question and of the evidence.
pub fn of_diagnosis(
    call: &mut Call<'_>,
    network: &mut Network,
    variables: &[usize],
    account: &mut Account,
) -> Result<(), Stop> {
    let mut names = Vec::new();
    for &index in variables.iter().take(MOST_NAMES) {
        names.push(network.name(call, index).to_string());
    }
    if variables.len() > MOST_NAMES {
        names.push(format!("{} more", variables.len() - MOST_NAMES));
    }
    if !names.is_empty() {
        account.remark(format!("exact inference over these events and their alternatives: {}", names.join(", ")));
    }
    for (case, observed) in Evidence::read(call)?.cases {
        for formula in observed {
            account.because(fact("Observed", [case, formula]));
        }
    }
    let mut events = Vec::new();
    for &index in variables {
        events.extend(network.variable(index).events.iter().map(|&(event, _)| call.term(event)));
    }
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
        for row in rows.iter() {
            account.because(stated(call, row));
        }
        if rows.is_empty() && priors.len() + 1 < variable.states() {
            let is_open = |state: &usize| priors.iter().all(|prior| prior.literal.state as usize != *state);
            believed.extend((0..variable.states()).filter(is_open).map(|state| call.term(variable.names[state])));
        }
    }
    cite_beliefs(call, believed, account)
}
