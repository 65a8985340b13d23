//! `rowOf(table, i)` as evidence: the events that a row's cells stand for.

use belfrog::procedure::{Failure, TermId};
use belfrog::{Argument, Call, Code, Diagnostic, Form, Stop, Term, Value};
use hashbrown::HashMap;

use super::listing::first_names;
use super::query::{Query, Target};
use super::rules::Rules;
use crate::plugins::bayes::cell_states::{is_mark_for_missing, state_of};
use crate::plugins::bayes::codes;
use crate::plugins::bayes::network::{Network, matching_events};
use crate::plugins::generative::{RowCell, row_cells};
use crate::plugins::pending::Pending;

/// What a column's cells are in the model.
enum Meaning {
    /// The networks' events `column(state)`, each with its state as text.
    States(Vec<String>, Vec<TermId>),
    /// Facts `column(value)` that rules derive.
    Values,
    /// That the event `column` is true or false.
    Truths,
}

impl Meaning {
    /// Whether its numbers may be those of so many bins.
    fn may_be_bins(&self, count: u32) -> bool {
        match self {
            Self::States(states, _) => {
                let mut numbers = states.iter().filter_map(|state| state.parse::<f64>().ok()).peekable();
                numbers.peek().is_some()
                    && numbers.all(|number| number.fract() == 0.0 && (1.0..=f64::from(count)).contains(&number))
            }
            Self::Values => true,
            Self::Truths => false,
        }
    }
}

/// For each column so far that the model has, its name there and its meaning.
#[derive(Default)]
pub struct Columns(HashMap<String, Option<(TermId, Meaning)>>);

impl Columns {
    /// Leaves out the missing cells, the columns that the model lacks, and those that the query asks about.
    pub fn events<'a>(
        &mut self,
        call: &mut Call<'a>,
        network: &mut Network,
        rules: &mut Rules,
        [table, row]: [Term<'a>; 2],
        query: &Query<'a>,
    ) -> Result<Vec<Term<'a>>, Stop> {
        let cells = row_cells(call, table, row)?;
        let asked: Vec<Term<'a>> = query.targets.iter().flat_map(Target::predicates).collect();
        let mut events = Vec::new();
        let mut lacking = Vec::new();
        let mut pending = Pending::default();
        for cell in &cells {
            if !self.0.contains_key(&cell.column) {
                let Some(found) = pending.ready(find_column(call, network, rules, &cell.column))? else { continue };
                self.0.insert(cell.column.clone(), found);
            }
            match &self.0[&cell.column] {
                None => lacking.push(Value::from(&cell.column)),
                Some((name, _)) if asked.contains(&call.term(*name)) => {}
                Some((name, meaning)) => {
                    let event = event_of(call, cell, call.term(*name), meaning, [table, row]);
                    events.extend(pending.ready(event)?.flatten());
                }
            }
        }
        pending.finish()?;
        if !lacking.is_empty() {
            let names = first_names(lacking.iter());
            let hint = "a column `smoke` stands for events such as `smoke(yes)`, or for `smoke` and `~smoke`";
            if lacking.len() == cells.len() && self.0.values().all(Option::is_none) {
                let message = format!("the model has no event for any column of {table}: {names}");
                return Err(Failure::coded(Code::UNKNOWN_COLUMN, message).with_hint(hint).into());
            }
            let message =
                format!("the model has no event for these columns of {table}, so they are no evidence: {names}");
            call.report(Diagnostic::note(codes::IGNORED_EVIDENCE, message));
        }
        Ok(events)
    }
}

/// A column's name may differ from its events' by being all in capitals, or in none, or by starting with one.
fn find_column(
    call: &mut Call<'_>,
    network: &mut Network,
    rules: &mut Rules,
    column: &str,
) -> Result<Option<(TermId, Meaning)>, Stop> {
    let mut letters = column.chars();
    let capitalized =
        letters.next().into_iter().flat_map(char::to_uppercase).chain(letters.flat_map(char::to_lowercase));
    for spelling in [column.to_owned(), column.to_lowercase(), capitalized.collect(), column.to_uppercase()] {
        let name = call.term_for(spelling.into())?;
        if let Some(meaning) = meaning_of(call, network, rules, name)? {
            return Ok(Some((name.id(), meaning)));
        }
    }
    Ok(None)
}

fn meaning_of<'a>(
    call: &mut Call<'a>,
    network: &mut Network,
    rules: &mut Rules,
    name: Term<'a>,
) -> Result<Option<Meaning>, Stop> {
    let pattern = call.term_for(Argument::compound(Form::Apply, [name.into(), Argument::ANY]))?;
    let mut states = Vec::new();
    let mut is_event = false;
    if !rules.event_sources(call)?.is_empty() {
        let mut pending = Pending::default();
        for event in matching_events::candidates(call, pattern)?.into_iter().chain([name]) {
            let Some((index, _)) = pending.ready(network.locate(call, event))? else { continue };
            if pending.ready(network.priors(call, index))?.is_some() && network.has_probabilities(index) {
                is_event |= event == name;
                states.extend(network.variable(index).events.iter().map(|&(event, _)| call.term(event)));
            }
        }
        pending.finish()?;
    }
    states.retain(|&event| matching_events::matches(pattern, event));
    states.sort_unstable();
    states.dedup();
    Ok(if !states.is_empty() {
        let text = |state: Term<'_>| state.as_symbol().map_or_else(|| state.to_string(), str::to_owned);
        let texts = states.iter().filter_map(|event| event.parts().next_back()).map(text).collect();
        Some(Meaning::States(texts, states.into_iter().map(Term::id).collect()))
    } else if rules.mentions(call, pattern)?.is_concluded {
        Some(Meaning::Values)
    } else {
        (is_event || rules.mentions(call, name)?.is_concluded).then_some(Meaning::Truths)
    })
}

/// There is none for a cell such as `NA`, unless a state has that name.
fn event_of<'a>(
    call: &mut Call<'a>,
    cell: &RowCell,
    name: Term<'a>,
    meaning: &Meaning,
    [table, row]: [Term<'a>; 2],
) -> Result<Option<Term<'a>>, Stop> {
    let is_missing = matches!(&cell.value, Value::Text(text) if is_mark_for_missing(text));
    let bin = cell.borrowed_bin(call, |count| meaning.may_be_bins(count))?;
    let (value, truth) = bin.as_ref().map_or((&cell.value, cell.truth), |bin| (bin, None));
    let (states, events) = match meaning {
        Meaning::Values if is_missing => return Ok(None),
        Meaning::Values => {
            return call
                .term_for(Argument::compound(Form::Apply, [name.into(), Argument::from(value.clone())]))
                .map(Some);
        }
        Meaning::States(states, events) => (states.iter().map(String::as_str).collect(), &events[..]),
        Meaning::Truths => (vec!["yes", "no"], &[name.id(), !name.id()][..]),
    };
    match state_of(&states, value, truth) {
        Some(state) => Ok(Some(call.term(events[state]))),
        None if is_missing => Ok(None),
        None => {
            let message = format!("row {row} of {table} has {value} for {name}, which is none of its states");
            let hint = format!("its states are {}", first_names(states.into_iter().map(Value::from)));
            Err(Failure::coded(codes::UNKNOWN_VALUE, message).with_hint(hint).into())
        }
    }
}
