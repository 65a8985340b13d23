//! `do(F)` in the evidence: which variables are set to a state, and which derived facts to true or false.

use belfrog::procedure::{Certainty, Failure, Source, TermId};
use belfrog::{Argument, Call, Code, Form, Stop, Term};
use hashbrown::{HashMap, HashSet};

use super::query::Purpose;
use super::rules::Rules;
use crate::plugins::bayes::codes;
use crate::plugins::bayes::formula::is_connective;
use crate::plugins::bayes::network::Network;
use crate::plugins::bayes::statement_atoms::{is_only_affirmed, named_predicate, predicate_of};
use crate::plugins::pending::Pending;

#[derive(Default)]
pub struct Interventions {
    /// The state of each of the networks' variables that is set.
    pub states: HashMap<usize, usize>,
    /// Whether each of the other atoms is derived. An atom and its negation count apart.
    pub truths: HashMap<TermId, bool>,
    /// Those atoms in order, unless the ground program with no intervention will do.
    pub cut: Vec<TermId>,
}

impl Interventions {
    pub fn read<'a>(
        call: &mut Call<'a>,
        network: &mut Network,
        rules: &mut Rules,
        mut actions: Vec<Term<'a>>,
        purpose: Purpose,
    ) -> Result<Self, Stop> {
        let mut interventions = Self::default();
        let mut pending = Pending::default();
        while let Some(action) = actions.pop() {
            match action.form() {
                Some(Form::AndOr { min, .. }) if !action.is_negated() && min as usize == action.parts().len() => {
                    actions.extend(action.parts())
                }
                _ => _ = pending.ready(interventions.add(call, network, rules, action))?,
            }
        }
        pending.finish()?;
        let mut atoms: Vec<Term<'a>> = interventions.truths.keys().map(|&atom| call.term(atom)).collect();
        atoms.sort_unstable();
        // A proof must stop at the intervention, so it needs the ground program that does.
        let mut needs_cut = purpose == Purpose::Explanation;
        let mut pending = Pending::default();
        for &atom in &atoms {
            let gives_negation = atom.is_negated() && interventions.truths[&atom.id()];
            needs_cut = needs_cut
                || gives_negation && pending.ready(may_use_negation(call, atom))? == Some(true)
                || pending.ready(is_open_already(call, rules, atom.unnegated()))? == Some(false);
        }
        pending.finish()?;
        if needs_cut {
            interventions.cut = atoms.into_iter().map(Term::id).collect();
        }
        Ok(interventions)
    }

    /// Refuses to set a fact that decides which states one of the question's `variables` has.
    pub fn check_facts(
        &self,
        call: &Call<'_>,
        network: &Network,
        rules: &mut Rules,
        variables: &HashSet<usize>,
    ) -> Result<(), Stop> {
        let mut facts: Vec<_> = self.truths.keys().map(|&fact| call.term(fact).unnegated()).collect();
        facts.sort_unstable();
        facts.dedup_by_key(|&mut fact| predicate_of(fact));
        for fact in facts {
            for &index in variables.iter().filter(|&&index| network.has_probabilities(index)) {
                if rules.states_rest_on(call, network.name(call, index), fact)? {
                    return Err(changes_network(fact, "the states of a variable"));
                }
            }
        }
        Ok(())
    }

    /// Refuses to set an event outside the question's `variables` that has no probabilities, no other states, and no
    /// row that depends on it.
    pub fn check_events(
        &self,
        call: &mut Call<'_>,
        network: &Network,
        rules: &mut Rules,
        variables: &HashSet<usize>,
    ) -> Result<(), Stop> {
        let mut unknown_events = Vec::new();
        for &index in self.states.keys() {
            let event = network.name(call, index);
            let is_known = network.has_probabilities(index)
                || variables.contains(&index)
                || network.variable(index).events.len() > 1
                || rules.is_condition(call, event)?;
            if !is_known {
                unknown_events.push(event);
            }
        }
        unknown_events.into_iter().min().map_or(Ok(()), |event| Err(unknown(event)))
    }

    fn add<'a>(
        &mut self,
        call: &mut Call<'a>,
        network: &mut Network,
        rules: &mut Rules,
        action: Term<'a>,
    ) -> Result<(), Stop> {
        let unproven = action.as_unproven().filter(|_| !action.is_negated());
        let event = unproven.map_or(action, |atom| !atom);
        if is_connective(event) || event.unnegated().as_unproven().is_some() || !event.is_ground() {
            return Err(unclear(action)
                .with_hint("write events or facts, each true or negated, joined by `and`")
                .into());
        }
        if !rules.event_sources(call)?.is_empty() {
            let (index, literal) = network.locate(call, event)?;
            network.priors(call, index)?;
            if network.has_probabilities(index) || !rules.derive(call, network, index)? {
                if literal.negated {
                    let hint = format!("name one of the states {}", network.variable(index).describe(call));
                    return Err(unclear(action).with_hint(hint).into());
                }
                let state = literal.state as usize;
                return if *self.states.entry(index).or_insert(state) == state {
                    Ok(())
                } else {
                    Err(conflict(action))
                };
            }
        }
        let mentions = rules.mentions(call, event)?;
        if !mentions.is_concluded && !mentions.is_premise {
            return Err(unknown(event.unnegated()));
        }
        if let Some(source) = rules.source_resting_on(call, event)? {
            return Err(changes_network(event.unnegated(), &format!("the facts of {source}")));
        }
        for (atom, truth) in [(!event, false)].into_iter().chain(unproven.is_none().then_some((event, true))) {
            if *self.truths.entry(atom.id()).or_insert(truth) != truth {
                return Err(conflict(action));
            }
        }
        Ok(())
    }
}

/// Whether an atom is true in only some worlds, and nothing gives its negation. The rules that use it then allow for
/// either truth already, so many such interventions can share one ground program.
fn is_open_already(call: &mut Call<'_>, rules: &mut Rules, atom: Term<'_>) -> Result<bool, Stop> {
    let Some((name, arity)) = named_predicate(atom) else {
        return Ok(false);
    };
    if !rules.may_be_drawn(call, atom)? {
        return Ok(false);
    }
    // The ground program of a recursion may take another way to the same atoms, which passes this one by.
    let is_recursive = call.definition(name, arity)?.uses(name, arity);
    let sources = rules.event_sources(call)?;
    let grounded = call.ground(atom, sources)?;
    let ground = grounded.program;
    let is_open = |&own: &_| {
        let is_only_drawn = ground.premises(own).all(|premise| matches!(ground.source(premise), Source::Member(_)));
        ground.certainty(own) == Certainty::Sometimes && (is_only_drawn || !is_recursive)
    };
    Ok(!grounded.is_denied && grounded.atoms.iter().all(is_open))
}

/// Whether a statement may conclude something from the negation of an atom of this one's predicate.
fn may_use_negation(call: &mut Call<'_>, atom: Term<'_>) -> Result<bool, Stop> {
    let Some((name, arity)) = named_predicate(atom) else {
        return Ok(true);
    };
    if !call.alternatives(atom)?.is_empty() || !call.alternatives(!atom)?.is_empty() {
        return Ok(true);
    }
    let premises = call.definition(name, arity)?.premises();
    Ok(premises.iter().any(|used| predicate_of(used.atom).is_none() || !is_only_affirmed(used.atom, used.statement)))
}

fn unclear(action: Term<'_>) -> Failure {
    Failure::coded(codes::NOT_AN_EVENT, format!("do({action}) does not say just what is to be made true"))
}

fn changes_network(action: Term<'_>, part: &str) -> Stop {
    let message = format!("an intervention on {action} may change {part}, but a network is the same in all worlds");
    Failure::coded(Code::UNCERTAIN_FACTS, message)
        .with_hint("put the fact in the condition of a CP, or write a draw, such as `A => 0.3::B`")
        .into()
}

fn conflict(action: Term<'_>) -> Stop {
    Stop::coded(codes::INVALID_STATES, format!("do({action}) conflicts with another intervention in the evidence"))
}

fn unknown(event: Term<'_>) -> Stop {
    Failure::coded(codes::NO_BELIEF, format!("the evidence intervenes on {event}, which no network or rule has"))
        .with_hint("check its spelling")
        .citing("Observed", [Argument::ANY, Argument::compound(Form::Apply, ["do".into(), Argument::from(event)])])
        .into()
}
