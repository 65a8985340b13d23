//! Refusing networks whose probabilities rest on something that no file can hold.

use belfrog::procedure::{Certainty, Conclusion, Definition, Failure, Source};
use belfrog::{Call, Stop, Term};
use hashbrown::{HashMap, HashSet};

use crate::plugins::bayes::codes;
use crate::plugins::bayes::formula::events_in;
use crate::plugins::bayes::network::Network;
use crate::plugins::bayes::network::facts::{PREDICATES, Row, cite_rows};
use crate::plugins::bayes::network::prior::cite_priors;
use crate::plugins::bayes::statement_atoms::{predicate_of, states_in};
use crate::plugins::bayes::ties::{Given, Ties};
use crate::plugins::interrupt::poll;
use crate::plugins::pending::Pending;

const ONLY_NETWORKS: &str =
    "a network file holds only events that have a prior or CP rows; `save` writes draws and rules";

/// The error for a variable that has these states with no probability.
pub fn open_states(call: &Call<'_>, network: &Network, index: usize, states: &[u32]) -> Stop {
    let variable = network.variable(index);
    if !network.has_probabilities(index)
        && states.len() == variable.states()
        && let Some((row, parent)) = row_that_names(call, network, index)
    {
        let child = call.term(row.event);
        let failure = match source_of(call, parent) {
            Some(source) => {
                let message =
                    format!("{child} depends on {parent}, which is no part of a network, but comes from {source}");
                Failure::coded(codes::NETWORK_STRUCTURE, message).with_hint(ONLY_NETWORKS)
            }
            None => Failure::coded(codes::NO_BELIEF, format!("{child} depends on {parent}, which has no belief"))
                .with_hint(format!("check its spelling, state P({parent}, ...) or give it CP rows")),
        };
        return row.cite(failure).into();
    }
    let [one, other] = [0, 1].map(|at| call.term(variable.names[states[at] as usize]));
    let failure = Failure::coded(codes::NO_BELIEF, format!("{one} and {other} have no probabilities of their own"))
        .with_hint("a network file needs one for each state, so only one state of a variable may get the remainder");
    cite_priors(failure, variable).into()
}

/// A row whose condition has an event of this variable, and that event.
fn row_that_names<'a>(call: &Call<'a>, network: &Network, index: usize) -> Option<(Row, Term<'a>)> {
    let is_own = |event: &Term<'_>| network.place(event.id()).is_some_and(|(variable, _)| variable == index);
    let rows = (0..network.variable_count()).flat_map(|child| &network.variable(child).rows);
    let naming = rows.filter_map(|row| {
        let mut events = row.conditions().filter_map(|condition| events_in(call.term(condition)).ok()).flatten();
        Some((*row, events.find(is_own)?))
    });
    naming.min_by_key(|&(row, event)| (call.term(row.event), event))
}

fn with_definition<T>(call: &Call<'_>, event: Term<'_>, read: impl FnOnce(Definition<'_, '_>) -> T) -> Option<T> {
    let (name, arity) = predicate_of(event)?;
    call.definition(name.as_symbol()?, arity).ok().map(read)
}

/// What gives the atoms of an event's predicate, if anything does.
fn source_of(call: &Call<'_>, event: Term<'_>) -> Option<&'static str> {
    if event.as_unproven().is_some() {
        return Some("rules");
    }
    let concludes = |conclusion: &Conclusion<'_>| !states_in(conclusion.statement).contains(&conclusion.atom);
    with_definition(call, event, |definition| {
        if definition.rests_on_draws() {
            Some("draws")
        } else if definition.conclusions().iter().any(concludes) {
            Some("rules")
        } else {
            definition.has_facts().then_some("facts")
        }
    })?
}

/// Refuses an event that a draw may give too.
pub fn check_draws(call: &mut Call<'_>, network: &Network, variables: &[usize]) -> Result<(), Stop> {
    let mut is_drawn = HashMap::new();
    let mut seen = HashSet::new();
    let mut pending = Pending::default();
    for (step, variable) in variables.iter().map(|&index| network.variable(index)).enumerate() {
        poll(call, step)?;
        for &(event, _) in &variable.events {
            let event = call.term(event);
            let rests_on_draws =
                || with_definition(call, event, |definition| definition.rests_on_draws()) == Some(true);
            if !*is_drawn.entry(predicate_of(event)).or_insert_with(rests_on_draws) {
                continue;
            }
            let Some(grounded) = pending.ready(call.ground(event, &PREDICATES))? else { continue };
            let ground = grounded.program;
            let mut atoms = grounded.atoms.to_vec();
            while let Some(atom) = atoms.pop() {
                if ground.certainty(atom) == Certainty::Never || !seen.insert(atom) {
                    continue;
                }
                match ground.source(atom) {
                    Source::Member(member) => {
                        let draw = call.term(member.statement);
                        let message = format!("{event} has its probability from a network, but also rests on {draw}");
                        let failure = Failure::coded(codes::NETWORK_STRUCTURE, message).with_hint(ONLY_NETWORKS);
                        return Err(cite_rows(cite_priors(failure, variable), event.id()).into());
                    }
                    Source::Unproven(denied) => atoms.push(denied),
                    _ => atoms.extend(ground.premises(atom).chain(ground.opposite(atom))),
                }
            }
        }
    }
    pending.finish()
}

/// Refuses what `BelGiven` would, since the file would say less than is believed.
pub fn check_ties(call: &mut Call<'_>, network: &Network, ties: &mut Ties, variables: &[usize]) -> Result<(), Stop> {
    let mut pending = Pending::default();
    for (step, variable) in variables.iter().map(|&index| network.variable(index)).enumerate() {
        poll(call, step)?;
        if pending.ready(ties.are_safe(call, variable))? == Some(false) {
            pending.ready(ties.check_formulas(call, variable))?;
            pending.ready(ties.check_events(call, variable, Given::default()))?;
        }
    }
    pending.finish()
}
