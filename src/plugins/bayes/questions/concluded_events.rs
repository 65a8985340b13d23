//! Refusing an event that has a prior or rows, and that a rule, a draw or a fact also concludes.

use belfrog::procedure::{AtomId, Certainty, Failure, GroundProgram, Source, TermId};
use belfrog::{Call, Stop};
use hashbrown::{HashMap, HashSet};

use super::reach::{Reach, as_event, event_of, live_rules};
use super::rules::Rules;
use crate::plugins::bayes::codes;
use crate::plugins::bayes::network::Network;
use crate::plugins::bayes::network::facts::cite_rows;
use crate::plugins::bayes::network::prior::cite_priors;
use crate::plugins::bayes::statement_atoms::states_in;

/// Only the `andor(1,1)` of an event's own variable may conclude it, from the other states.
pub fn check(call: &mut Call<'_>, network: &Network, rules: &mut Rules, reach: &Reach) -> Result<(), Stop> {
    if reach.concluded_events.is_empty() {
        return Ok(());
    }
    let ground = reach.ground_program(call, rules)?;
    let mut search = Search { call, network, ground, seen: HashSet::new(), has_states: HashMap::new() };
    let mut atoms = reach.concluded_events.clone();
    atoms.sort_by_key(|&atom| ground.formula(atom).map(|formula| call.term(formula)));
    atoms.into_iter().try_for_each(|atom| search.check(atom))
}

struct Search<'s, 'a> {
    call: &'s Call<'a>,
    network: &'s Network,
    ground: &'a GroundProgram,
    /// Atoms that follow from the states of a variable alone.
    seen: HashSet<(AtomId, usize)>,
    has_states: HashMap<TermId, bool>,
}

impl Search<'_, '_> {
    fn check(&mut self, event: AtomId) -> Result<(), Stop> {
        let Self { call, network, ground, .. } = *self;
        let variable_of = |atom: AtomId| Some(network.place(ground.formula(atom)?)?.0);
        let Some(own) = variable_of(event) else { return Ok(()) };
        // Each atom, with the state that is concluded from it and the statement that does so.
        let mut pending = vec![(event, event, None)];
        while let Some((atom, state, statement)) = pending.pop() {
            let is_state = variable_of(atom) == Some(own);
            let is_event = as_event(atom, ground).is_some();
            if is_event && !is_state || ground.source(atom) != Source::Rules {
                return Err(self.refusal(own, state, statement));
            }
            let is_settled = is_event && atom != event || !is_state && ground.certainty(atom) == Certainty::Always;
            if is_settled || !self.seen.insert((atom, own)) {
                continue;
            }
            let state = if is_state { atom } else { state };
            for rule in live_rules(atom, ground).filter(|&rule| event_of(rule, ground).is_none()) {
                let has_states = |statement| {
                    *self.has_states.entry(statement).or_insert_with(|| !states_in(call.term(statement)).is_empty())
                };
                if !rule.statement.map_or(!rule.premises.is_empty() && ground.formula(atom).is_none(), has_states) {
                    let cause = if is_state { rule.statement } else { statement.or(rule.statement) };
                    return Err(self.refusal(own, state, cause));
                }
                pending.extend(rule.premises.iter().map(|&premise| (premise, state, rule.statement.or(statement))));
            }
        }
        Ok(())
    }

    fn refusal(&self, index: usize, state: AtomId, statement: Option<TermId>) -> Stop {
        let variable = self.network.variable(index);
        let event = self.call.term(self.ground.formula(state).unwrap_or(variable.names[0]));
        let statement = statement.map(|statement| self.call.term(statement));
        let cause = statement.map_or_else(|| "a fact".to_owned(), |statement| statement.to_string());
        let message =
            format!("{} has its probability from a network, but {cause} also concludes {event}", event.unnegated());
        let hint = "to let rules add to a prior, write it as a draw, such as `0.3::F`; to say that an event was observed, put it in the evidence";
        let mut failure = Failure::coded(codes::NETWORK_STRUCTURE, message).with_hint(hint);
        if let Some(site) = statement.and_then(|statement| self.call.site(statement)) {
            failure = failure.at(site);
        }
        cite_rows(cite_priors(failure, variable), event.unnegated().id()).into()
    }
}
