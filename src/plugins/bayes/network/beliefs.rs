//! Whether a variable has its probabilities from a prior or from rows, and not from both.

use belfrog::procedure::Failure;
use belfrog::{Call, Stop};

use super::Network;
use super::facts::cite_rows;
use super::prior::{self, cite_priors};
use crate::plugins::bayes::codes;
use crate::plugins::bayes::distribution::Distribution;

/// A root's distribution: from `P`, and from `Bel` where that leaves more than a remainder open.
pub fn root_prior(call: &mut Call<'_>, network: &mut Network, index: usize) -> Result<Distribution, Stop> {
    let mut stated = network.priors(call, index)?.to_vec();
    let variable = network.variable(index);
    let prior = prior::distribution(call, variable, &stated)?;
    if prior.vague.is_empty() {
        return Ok(prior);
    }
    stated.extend(prior::believed(call, variable, prior.vague.iter().map(|&state| state as usize))?);
    prior::distribution(call, variable, &stated)
}

/// Refuses a prior for a state whose probability its rows already give.
pub fn check_no_prior(call: &mut Call<'_>, network: &mut Network, index: usize) -> Result<(), Stop> {
    for fact in network.priors(call, index)?.to_vec() {
        let variable = network.variable(index);
        let has_rows = network.family(index).is_some_and(|family| family.table.has_rows[fact.literal.state as usize]);
        if has_rows || variable.states() == 2 {
            let message = format!("{} has two beliefs: a prior, and one from rows", call.term(fact.event));
            let hint = "only an event without parents has a prior; to say that it was observed, put it in the evidence";
            let failure = Failure::coded(codes::INVALID_PROBABILITY, message).with_hint(hint);
            return Err(cite_rows(cite_priors(failure, variable), variable.rows[0].event).into());
        }
    }
    Ok(())
}
