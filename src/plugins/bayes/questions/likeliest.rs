//! `Likeliest(evidence, events, state, p)`: the most probable joint state of some events, with the rest summed out.

use belfrog::procedure::Failure;
use belfrog::{Account, Argument, Call, Diagnostic, Form, Number, Procedure, Signature, Stop, Term};
use hashbrown::{HashMap, HashSet};

use super::listing::first_names;
use super::posed::{Posed, SharedBy, questioning};
use super::query::{Purpose, Query, Target};
use super::question::{JointState, probability_of};
use super::sets_in_events::members;
use crate::plugins::bayes::codes;
use crate::plugins::bayes::network::Network;
use crate::plugins::bayes::statement_atoms::is_variable;
use crate::plugins::pending::Pending;

pub struct Likeliest;

/// The true and the negated events of a joint state, and its probability.
type Explanation<'a> = (Vec<Term<'a>>, Number);

impl Procedure for Likeliest {
    fn signature(&self) -> Signature {
        questioning(Signature::new("Likeliest", ["++--"]).whole(0).ranges_over(1)).help(
            "Likeliest(evidence,events,state,p)",
            "state is a part of the events' most probable joint state, whose probability is p",
        )
    }

    fn call(&self, call: &mut Call<'_>) -> Result<(), Stop> {
        let query = query_of(call, Purpose::Answer)?;
        let posed = SharedBy::<Self>::of(call).lock().pose(call, &mut [], &query)?;
        let Some((events, probability)) = likeliest(call, &query, &posed)? else { return Ok(()) };
        for event in events {
            call.answer([event.into(), Argument::from(probability.clone())]);
        }
        Ok(())
    }

    fn explain(&self, call: &mut Call<'_>, account: &mut Account) -> Result<(), Stop> {
        let query = query_of(call, Purpose::Explanation)?;
        let shared = SharedBy::<Self>::of(call);
        let posed = shared.lock().pose(call, &mut [], &query)?;
        if let Some((events, probability)) = likeliest(call, &query, &posed)? {
            let state = first_names(events.into_iter());
            account.remark(format!("the likeliest joint state is {{{state}}}, with probability {probability}"));
        }
        let mut shared = shared.lock();
        if let Posed::Worlds(question) = &posed {
            question.name_draws("exact inference", account);
            let state = Target::new(call, call.argument(2))?;
            if posed.sought().iter().any(|&(_, event)| event == state.written.unnegated()) {
                question.show_proofs(call, &shared.network, state, account)?;
            }
        }
        shared.explain(call, &query, &posed, "exact inference", account)
    }

    fn explain_false(&self, call: &mut Call<'_>, account: &mut Account) -> Result<(), Stop> {
        self.explain(call, account)
    }
}

fn query_of<'a>(call: &mut Call<'a>, purpose: Purpose) -> Result<Query<'a>, Stop> {
    let (evidence, events) = (call.argument(0), call.argument(1));
    let mut targets = smallvec::SmallVec::new();
    let mut pending = Pending::default();
    for written in members(call, events)?.into_iter().map(Term::unnegated) {
        let target = call.term_for(with_holes(written)?).and_then(|pattern| Target::new(call, pattern));
        targets.extend(pending.ready(target)?.map(|target| Target { written, ..target }));
    }
    pending.finish()?;
    Ok(Query::new(evidence, Some(events), targets, purpose))
}

/// An event with a hole for each of its variables.
fn with_holes(term: Term<'_>) -> Result<Argument, Stop> {
    let unsigned = match term.unnegated().form() {
        _ if term.is_ground() => return Ok(term.into()),
        Some(Form::Variable) => Argument::ANY,
        Some(Form::Apply) => {
            let parts = || term.unnegated().parts().map(with_holes).collect::<Result<Vec<_>, _>>();
            Argument::compound(Form::Apply, stacker::maybe_grow(64 << 10, 1 << 20, parts)?)
        }
        _ => {
            let message = format!("{term} holds a variable, but only single events can be listed");
            let hint = "write the events as a set, such as `{Ill(?x), Away(?y)}`";
            return Err(Failure::coded(codes::NOT_AN_EVENT, message).with_hint(hint).into());
        }
    };
    Ok(if term.is_negated() { !unsigned } else { unsigned })
}

/// Whether an instance of a pattern's holes has one value for each variable that the pattern repeats.
fn repeats_alike<'a>(pattern: Term<'a>, instance: Term<'a>) -> bool {
    let mut values = HashMap::new();
    let mut pairs = vec![(pattern, instance)];
    while let Some((part, value)) = pairs.pop() {
        if !is_variable(part) {
            pairs.extend(part.unnegated().parts().zip(value.unnegated().parts()).filter(|(part, _)| !part.is_ground()));
            continue;
        }
        let value = if part.is_negated() { !value } else { value };
        let is_blank = part.unnegated().parts().all(|name| name.as_symbol() == Some("_"));
        if !is_blank && *values.entry(part.unnegated()).or_insert(value) != value {
            return false;
        }
    }
    true
}

/// There is none if the evidence is impossible, or if an event has no probability.
fn likeliest<'a>(call: &mut Call<'a>, query: &Query<'a>, posed: &Posed<'a>) -> Result<Option<Explanation<'a>>, Stop> {
    let sought = posed.sought();
    let mut is_found = vec![false; query.targets.len()];
    let mut chosen = Vec::new();
    for (number, &(position, event)) in sought.iter().enumerate() {
        if repeats_alike(query.targets[position].written, event) {
            is_found[position] = true;
            chosen.push(number);
        }
    }
    for (target, _) in query.targets.iter().zip(is_found).filter(|&(_, is_found)| !is_found) {
        if !target.is_pattern() {
            return Ok(None);
        }
        let message = match target.formula.is_hole() {
            true => format!("there is no network for {} to range over; name the facts, as in `Up(?x)`", target.written),
            false => format!("no event matches {}, and no world derives such a fact", target.written),
        };
        call.report(Diagnostic::note(codes::NO_BELIEF, message));
    }
    let Some(JointState { truths, probability }) = posed.likeliest(call, &chosen)? else { return Ok(None) };
    let is_named = |position: usize| !query.targets[position].formula.is_hole();
    let events = chosen.iter().zip(truths).map(|(&number, truth)| {
        let (position, event) = sought[number];
        (if truth { event } else { !event }, is_named(position))
    });
    let events = shown(events.collect(), &SharedBy::<Likeliest>::of(call).lock().network);
    Ok(Some((events, probability_of(call, probability))))
}

/// Leaves out the states that a variable does not have, unless they are named or it has none of the others.
fn shown<'a>(events: Vec<(Term<'a>, bool)>, network: &Network) -> Vec<Term<'a>> {
    let variable_of = |event: Term<'_>| network.place(event.id()).map(|(index, _)| index);
    let true_events = events.iter().map(|&(event, _)| event).filter(|event| !event.is_negated());
    let with_true_event: HashSet<_> = true_events.map(variable_of).collect();
    let is_shown = |&(event, is_named): &(Term<'a>, bool)| {
        is_named || !event.is_negated() || !with_true_event.contains(&variable_of(event))
    };
    let mut shown: Vec<_> = events.into_iter().filter(is_shown).map(|(event, _)| event).collect();
    shown.sort_unstable();
    shown.dedup();
    shown
}
