//! From the variables that a question touches to a net for inference.

use belfrog::procedure::Failure;
use belfrog::{Call, Stop};
use hashbrown::HashMap;
use smallvec::SmallVec;

use crate::plugins::bayes::codes;
use crate::plugins::bayes::distribution::Distribution;
use crate::plugins::bayes::inference::{Net, NetBuilder, certain_state};
use crate::plugins::bayes::network::Network;
use crate::plugins::bayes::network::facts::cite_rows;
use crate::plugins::bayes::network::prior::{self, cite_priors};
use crate::plugins::interrupt::poll;
use crate::plugins::pending::Pending;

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

/// Each variable's node in the net, and its vague states.
pub type Nodes = HashMap<usize, (usize, Box<[u32]>)>;

/// Some of the variables are `set` to a state.
pub fn build(
    call: &mut Call<'_>,
    network: &mut Network,
    variables: &[usize],
    set: &HashMap<usize, usize>,
) -> Result<(Net, Nodes), Stop> {
    let mut net = Net::default();
    let mut nodes = Nodes::with_capacity(variables.len());
    let mut pending = Pending::default();
    for (step, &index) in variables.iter().enumerate() {
        poll(call, step)?;
        if let Some(&state) = set.get(&index) {
            let states = network.variable(index).states();
            nodes.insert(index, (net.add(states, &[], certain_state(states, state)), Box::default()));
        } else if network.family(index).is_some() {
            check_no_prior(call, network, index)?;
        } else if let Some(prior) = pending.ready(root_prior(call, network, index))? {
            nodes.insert(index, (net.add_root(&prior.shares), prior.vague));
        }
    }
    pending.finish()?;
    let caused = variables.iter().filter(|&index| !set.contains_key(index));
    for (index, family) in caused.filter_map(|&index| Some((index, network.family(index)?))) {
        poll(call, nodes.len())?;
        let is_vague = |&&(slot, state): &&(usize, u32)| nodes[&family.parents[slot]].1.contains(&state);
        if let Some(&(slot, state)) = family.table.mentioned.iter().find(is_vague) {
            return Err(network.unbelieved(call, index, family.parents[slot], state as usize));
        }
        let parents: SmallVec<[usize; 4]> = family.parents.iter().map(|parent| nodes[parent].0).collect();
        let node =
            family.table.add_to(&mut net, &parents).map_err(|refusal| refusal.about(network.name(call, index)))?;
        nodes.insert(index, (node, family.table.vague()));
    }
    Ok((net, nodes))
}
