//! Reading all of the knowledge base's networks, with their tables written out.

use std::sync::{Mutex, PoisonError};

use belfrog::procedure::{Failure, TermId};
use belfrog::{Call, Number, Stop, Value};

use super::network_file::{FileVariable, NetworkFile, OwnEvents};
use super::structure::too_many_cells;
use super::tables::absorb_rounding;
use super::unwritable;
use crate::plugins::bayes::codes;
use crate::plugins::bayes::distribution::Shares;
use crate::plugins::bayes::network::Network;
use crate::plugins::bayes::network::beliefs::{check_no_prior, root_prior};
use crate::plugins::bayes::network::variable::Variable;
use crate::plugins::bayes::ties::Ties;
use crate::plugins::interrupt::poll;
use crate::plugins::pending::Pending;

/// About what a state takes, with its event and its names.
const STATE_BYTES: usize = 400;

/// What is kept while the call waits.
#[derive(Default)]
struct Progress {
    network: Network,
    ties: Ties,
    /// The events that have a prior or rows.
    events: Option<Vec<TermId>>,
}

/// Every variable, after its parents. Each has its events, and no names yet.
pub fn networks(call: &mut Call<'_>) -> Result<NetworkFile, Stop> {
    let progress = call.cache::<Mutex<Progress>>();
    let Progress { network, ties, events } = &mut *progress.lock().unwrap_or_else(PoisonError::into_inner);
    if events.is_none() {
        network.is_closed = true;
        let held = network.facts.hold_all(call, call.term(TermId::ANY))?;
        *events = Some(held.into_iter().map(|event| event.id()).collect());
    }
    let mut pending = Pending::default();
    for (step, &event) in events.iter().flatten().enumerate() {
        poll(call, step)?;
        pending.ready(network.locate(call, call.term(event)))?;
    }
    pending.finish()?;
    let priors = read_probabilities(call, network)?;
    let order = network.sorted(call, (0..network.variable_count()).collect())?;
    unwritable::check_draws(call, network, &order)?;
    unwritable::check_ties(call, network, ties, &order)?;
    check_size(call, network, &order)?;

    let mut positions = vec![0; order.len()];
    let mut file = NetworkFile::default();
    for (position, &index) in order.iter().enumerate() {
        poll(call, position)?;
        positions[index] = position;
        let variable = network.variable(index);
        let mut written = FileVariable { own_events: Some(Box::new(events_of(call, variable))), ..Default::default() };
        match network.family(index) {
            Some(family) => {
                written.parents = family.parents.iter().map(|&parent| positions[parent]).collect();
                written.table.reserve_exact(family.table.cells() as usize);
                family.table.for_each_row(|row| written.table.extend_from_slice(row));
            }
            None => written.table = priors[index].to_vec(),
        }
        // Loading would round a row that misses 1, as one of thirds does, to fewer digits.
        for row in written.table.chunks_mut(variable.states()) {
            absorb_rounding(row);
        }
        file.variables.push(written);
    }
    Ok(file)
}

/// Reads each variable's family, and gives the priors of those that have none.
fn read_probabilities(call: &mut Call<'_>, network: &mut Network) -> Result<Vec<Shares>, Stop> {
    let mut priors = Vec::new();
    let mut pending = Pending::default();
    let mut faulty_rows = None;
    // Reading a family adds the parents that have no facts.
    while priors.len() < network.variable_count() {
        let index = priors.len();
        poll(call, index)?;
        priors.push(Shares::new());
        let vague = if network.variable(index).rows.is_empty() {
            let Some(prior) = pending.ready(root_prior(call, network, index))? else { continue };
            priors[index] = prior.shares;
            prior.vague
        } else {
            match pending.ready(network.read_family(call, index)) {
                Ok(Some(family)) => {
                    pending.ready(check_no_prior(call, network, index))?;
                    family.table.vague()
                }
                Ok(None) => continue,
                // Rows need not cover the cases of a derived parent, which is then the better thing to name.
                Err(stop) => {
                    faulty_rows.get_or_insert(stop);
                    continue;
                }
            }
        };
        if !vague.is_empty() {
            return Err(unwritable::open_states(call, network, index, &vague));
        }
    }
    pending.finish()?;
    faulty_rows.map_or(Ok(priors), Err)
}

/// Refuses what `load-network` would.
fn check_size(call: &Call<'_>, network: &Network, variables: &[usize]) -> Result<(), Stop> {
    let mut cells = 0.0;
    let mut states = 0;
    for &index in variables {
        let own_states = network.variable(index).states();
        states += own_states;
        cells += network.family(index).map_or(own_states as f64, |family| family.table.cells());
        if let Some(message) = too_many_cells(cells, &network.name(call, index)) {
            let hint = "a file lists every case of a variable's parents; `save` writes the rows as they are stated";
            return Err(Failure::coded(codes::NETWORK_LIMIT, message).with_hint(hint).into());
        }
    }
    let bytes = cells as usize * size_of::<Number>() + states * STATE_BYTES;
    call.check_memory(bytes).map_err(|error| Stop::coded(error.code(), &error.diagnostic().message))
}

fn events_of(call: &Call<'_>, variable: &Variable) -> OwnEvents {
    let mut synonyms = Vec::new();
    for &(event, literal) in &variable.events {
        let event = if literal.negated { !event } else { event };
        let state = literal.state as usize;
        let is_opposite = variable.states() == 2 && variable.names[1 - state] == !event;
        if variable.names[state] != event && !is_opposite {
            synonyms.push((state, Value::from(call.term(event))));
        }
    }
    OwnEvents { states: variable.names.iter().map(|&name| call.term(name).into()).collect(), synonyms }
}
