//! From the variables that a question touches to a net for inference.

use belfrog::{Call, Stop};
use hashbrown::HashMap;
use smallvec::SmallVec;

use crate::plugins::bayes::inference::{Net, NetBuilder, certain_state};
use crate::plugins::bayes::network::Network;
use crate::plugins::bayes::network::beliefs::{check_no_prior, root_prior};
use crate::plugins::interrupt::poll;
use crate::plugins::pending::Pending;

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
