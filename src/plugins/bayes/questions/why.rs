//! What `why` says about the evidence and the networks behind an answer.

use belfrog::{Account, Call, Stop};

use super::evidence::Evidence;
use super::listing::first_names;
use crate::plugins::bayes::citations::{cite_alternatives, cite_beliefs, fact, stated};
use crate::plugins::bayes::network::Network;

pub fn name_variables(call: &Call<'_>, network: &Network, variables: &[usize], method: &str, account: &mut Account) {
    if !variables.is_empty() {
        let names = first_names(variables.iter().map(|&index| network.name(call, index)));
        account.remark(format!("{method} over these events and their alternatives: {names}"));
    }
}

pub fn of_evidence(call: &Call<'_>, evidence: &Evidence<'_>, account: &mut Account) {
    for action in &evidence.actions {
        account.remark(format!("{action} is made true and cut from its causes, so it says nothing of them"));
    }
    for reading in &evidence.readings {
        if let [_, formula, if_true, if_false] = call.term(reading.written).parts().collect::<Vec<_>>()[..] {
            account.remark(format!(
                "soft evidence weighs the worlds with {formula} by {if_true}, and the others by {if_false}"
            ));
        }
    }
    for (row, events) in &evidence.rows {
        account.remark(format!("{row} is {{{}}}", first_names(events.iter())));
    }
    for (case, observed) in &evidence.cases {
        for &formula in observed {
            account.because(fact("Observed", [*case, formula]));
        }
    }
}

/// `variables` are the ancestors of the question and of the evidence. The numbers of those that are `set` play no part.
pub fn of_networks(
    call: &mut Call<'_>,
    network: &mut Network,
    variables: &[usize],
    set: &[usize],
    account: &mut Account,
) -> Result<(), Stop> {
    let mut events = Vec::new();
    for &index in variables {
        events.extend(network.variable(index).events.iter().map(|&(event, _)| call.term(event)));
    }
    cite_alternatives(call, events, account)?;
    let mut believed = Vec::new();
    for &index in variables.iter().filter(|index| !set.contains(index)) {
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
