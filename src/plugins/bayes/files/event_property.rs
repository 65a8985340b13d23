//! The property that keeps a variable's events, where its names in a file don't say them.
//!
//! Its value is `STATE:EVENT|STATE:EVENT...`, with each part percent-encoded, since other tools' readers trip over
//! blanks, quotes, `=` and more. A state's later events are synonyms. Of two states, one that has none is the other's
//! negation.

use std::borrow::Cow;

use belfrog::{Form, Number, Value};
use hashbrown::{HashMap, HashSet};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

use super::fault::{Fault, excerpt};
use super::network_file::{FileVariable, NetworkFile, OwnEvents};
use super::parsed::{ParsedFile, Word};

pub const NAME: &str = "belfrog_events";

const ENCODED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'_').remove(b'-').remove(b'.').remove(b',').remove(b'(').remove(b')').remove(b'~');

/// The value for a variable that needs the property.
pub fn value_of(variable: &FileVariable) -> Option<String> {
    let events = variable.own_events.as_ref()?;
    let is_negation_implied = events.is_boolean() && events.synonyms.is_empty();
    let named = events.states.iter().enumerate().take(if is_negation_implied { 1 } else { usize::MAX });
    let mut parts = Vec::new();
    for (state, event) in named.chain(events.synonyms.iter().map(|(state, synonym)| (*state, synonym))) {
        let state = utf8_percent_encode(&variable.states[state], ENCODED);
        parts.push(format!("{state}:{}", utf8_percent_encode(&event.to_string(), ENCODED)));
    }
    Some(parts.join("|"))
}

/// The value in a property of the form `NAME = VALUE`, if it is this one.
pub fn value_in(property: Word<'_>) -> Option<Word<'_>> {
    let value = property.text.trim_start().strip_prefix(NAME)?.trim_start().strip_prefix('=')?;
    Some(Word::new(value.trim().trim_matches('"').trim(), property.at))
}

/// Gives each variable that has the property its events.
pub fn read_all(parsed: &ParsedFile<'_>, network: &mut NetworkFile) -> Result<(), Fault> {
    if parsed.variables.iter().all(|variable| variable.events.is_none()) {
        return Ok(());
    }
    let mut seen = HashSet::new();
    for (written, variable) in parsed.variables.iter().zip(&mut network.variables) {
        if let Some(Word { text, at, .. }) = written.events {
            let unfit = |why| format!("the property {NAME} of {} {why}; mend it or remove it", variable.name);
            let events = read(text, &variable.states).map_err(|why| Fault::new(at, unfit(why)))?;
            variable.own_events = Some(Box::new(events));
        }
        for event in unnegated_events(variable) {
            if let Some(event) = seen.replace(event) {
                let message = format!("{} has the event {event}, which an earlier state has too", variable.name);
                return Err(Fault::new(written.events.unwrap_or(written.name).at, message));
            }
        }
    }
    Ok(())
}

fn read(value: &str, states: &[String]) -> Result<OwnEvents, String> {
    let numbers: HashMap<&str, usize> = states.iter().map(String::as_str).zip(0..).collect();
    let mut named = vec![None; states.len()];
    let mut synonyms = Vec::new();
    for part in value.split('|') {
        let malformed = || format!("has `{}` in place of a state and its event", excerpt(part));
        let (state, event) = part.split_once(':').ok_or_else(malformed)?;
        let state = decoded(state).ok_or_else(malformed)?;
        let event = decoded(event).and_then(|event| event.parse().ok()).filter(is_event).ok_or_else(malformed)?;
        let &state = numbers.get(&*state).ok_or_else(|| format!("names `{}`, which is no state", excerpt(&state)))?;
        match &mut named[state] {
            Some(_) => synonyms.push((state, event)),
            first => *first = Some(event),
        }
    }
    if let [Some(event), other @ None] | [other @ None, Some(event)] = &mut named[..] {
        *other = Some(!event.clone());
    }
    let event = |(event, state): (Option<Value>, _)| event.ok_or_else(|| format!("has no event for the state {state}"));
    Ok(OwnEvents { states: named.into_iter().zip(states).map(event).collect::<Result<_, _>>()?, synonyms })
}

fn decoded(text: &str) -> Option<Cow<'_, str>> {
    percent_decode_str(text).decode_utf8().ok()
}

fn is_event(value: &Value) -> bool {
    match value {
        Value::Not(denied) => is_event(denied),
        Value::Compound(form, _) => *form == Form::Apply,
        _ => true,
    }
}

/// Each event of a variable once, in a form that is equal wherever the terms are.
fn unnegated_events(variable: &FileVariable) -> Vec<Value> {
    let Some(events) = &variable.own_events else {
        let term = |text: &String| Number::from_printed(text).map_or_else(|| Value::from(text), Value::from);
        return variable.states.iter().map(|state| Value::apply(term(&variable.name), [term(state)])).collect();
    };
    let states = &events.states[..if events.is_boolean() { 1 } else { events.states.len() }];
    let all = states.iter().chain(events.synonyms.iter().map(|(_, synonym)| synonym));
    all.map(|event| if let Value::Not(denied) = event { Value::clone(denied) } else { event.clone() }).collect()
}
