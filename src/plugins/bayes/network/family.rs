//! A variable's rows, read as a table over its parents.

use std::sync::Arc;

use belfrog::procedure::TermId;
use belfrog::{Call, Stop, Term};
use smallvec::SmallVec;

use super::Network;
use super::facts::{Row, rests_on_beliefs};
use super::prior::{Stated, believed, cite_priors, probability};
use super::row_errors::RowErrors;
use super::variable::Variable;
use crate::plugins::bayes::cpt::Table;
use crate::plugins::bayes::cpt::decision_diagram::{Entry, RowFault, StateLayout};
use crate::plugins::bayes::formula::{Formula, Literal};
use crate::plugins::pending::Pending;

#[derive(Clone)]
pub struct Family {
    /// In the order of their names.
    pub parents: SmallVec<[usize; 2]>,
    pub table: Arc<Table>,
}

impl Family {
    pub fn read(call: &mut Call<'_>, network: &mut Network, index: usize) -> Result<Self, Stop> {
        let mut rows = SmallVec::<[Row; 8]>::from_slice(&network.variable(index).rows);
        rows.sort_unstable_by_key(|row| row.given);
        let mut pending = Pending::default();
        let unlocated = locate_parents(call, network, &rows)?;
        // Beside rows, a prior is a state's probability in every case. Two states leave no room for one.
        let is_wide = network.variable(index).states() > 2;
        let priors = if is_wide { pending.ready(network.priors(call, index))?.map(<[_]>::to_vec) } else { None };
        if let Some(event) = unlocated {
            network.postpone_family(index, event);
            return Err(Stop::Waiting);
        }
        pending.finish()?;

        let mut conditions = Vec::with_capacity(rows.len());
        for alike in rows.chunk_by(|one, other| one.given == other.given) {
            conditions.push((read_condition(call, &alike[0], &mut |call, event| network.locate(call, event))?, alike));
        }
        let parents = number_parents(call, network, &mut conditions);
        conditions.sort_by(|one, other| one.0.cmp(&other.0));

        // The rows were read event by event.
        let by_event = network.variable(index).rows.chunk_by(|one, other| one.event == other.event);
        let mut events: SmallVec<[TermId; 8]> = by_event.map(|alike| alike[0].event).collect();
        events.sort_unstable();
        events.dedup();
        let subjects: SmallVec<[Literal; 2]> =
            events.iter().filter_map(|&event| Some(network.place(event)?.1)).collect();
        let variable = network.variable(index);
        let mut layout = StateLayout {
            states: variable.states(),
            parents: parents.iter().map(|&parent| network.variable(parent).states()).collect(),
            conditions: Vec::with_capacity(conditions.len()),
            subjects,
            priors: Vec::new(),
        };
        let mut sources = Vec::with_capacity(conditions.len());
        for (formula, alike) in conditions {
            layout.conditions.push((formula, entries(call, alike, &events)?));
            sources.push(alike);
        }
        if let Some(priors) = &priors {
            add_priors(call, variable, priors, &mut layout)?;
        }

        let table = network.tables.of(layout);
        if matches!(table, Err(RowFault::Gap { .. } | RowFault::Overlap { .. })) {
            check_spelling(call, network, index, &parents)?;
        }
        let origin = RowErrors { call, network, index, parents: &parents, events: &events, sources: &sources };
        Ok(Self { table: table.map_err(|fault| origin.explain(fault))?, parents })
    }
}

/// The variables that the conditions mention, in the order of their names. Each condition then refers to them by
/// their positions in that order.
fn number_parents(call: &Call<'_>, network: &Network, conditions: &mut [(Formula, &[Row])]) -> SmallVec<[usize; 2]> {
    let mut by_number: SmallVec<[usize; 32]> = SmallVec::new();
    for (formula, _) in conditions.iter() {
        formula.for_each_event(&mut |parent, _| by_number.push(parent));
    }
    by_number.sort_unstable();
    by_number.dedup();
    let mut parents: SmallVec<[usize; 2]> = by_number.iter().copied().collect();
    parents.sort_unstable_by_key(|&parent| network.name(call, parent));
    let mut slots: SmallVec<[usize; 8]> = (0..parents.len()).collect();
    slots.sort_unstable_by_key(|&slot| parents[slot]);
    for (formula, _) in conditions {
        formula.renumber(&|parent| slots[by_number.partition_point(|&other| other < parent)]);
    }
    parents
}

/// The probabilities in rows that have one condition. `events` are those with rows, in order.
fn entries(call: &Call<'_>, rows: &[Row], events: &[TermId]) -> Result<SmallVec<[Entry; 1]>, Stop> {
    let mut entries = SmallVec::<[Entry; 1]>::with_capacity(rows.len());
    for row in rows {
        let value = probability(call, row.event, row.probability).map_err(|failure| row.cite(failure))?;
        entries.push(Entry { subject: events.partition_point(|&event| event < row.event), value });
    }
    entries.sort_unstable();
    Ok(entries)
}

/// Adds the priors of the states that have no rows.
fn add_priors(call: &Call<'_>, variable: &Variable, priors: &[Stated], layout: &mut StateLayout) -> Result<(), Stop> {
    let has_rows = layout.has_rows();
    for fact in priors {
        if !has_rows[fact.literal.state as usize] {
            let value = probability(call, fact.event, fact.value).map_err(|fault| cite_priors(fault, variable))?;
            layout.priors.push((fact.literal, value));
        }
    }
    Ok(())
}

/// Refuses a parent that nothing is said about. A misspelt one makes the rows seem to overlap or to leave gaps.
fn check_spelling(call: &mut Call<'_>, network: &mut Network, child: usize, parents: &[usize]) -> Result<(), Stop> {
    let can_read_priors = !rests_on_beliefs(call, "P", 2)?;
    let mut pending = Pending::default();
    for &parent in parents {
        if !network.variable(parent).rows.is_empty() {
            continue;
        }
        if can_read_priors && pending.ready(network.priors(call, parent))?.is_none_or(|priors| !priors.is_empty()) {
            continue;
        }
        let variable = network.variable(parent);
        if pending.ready(believed(call, variable, 0..variable.states()))?.is_some_and(|beliefs| beliefs.is_empty()) {
            return Err(network.unbelieved(call, child, parent, 0));
        }
    }
    pending.finish()
}

/// Reads the variables of the events in the rows' conditions. It returns an event whose variable must be waited for.
fn locate_parents<'a>(call: &mut Call<'a>, network: &mut Network, rows: &[Row]) -> Result<Option<TermId>, Stop> {
    // Rows name the same few events again and again, so the latest that have waited are not tried twice.
    let mut unlocated = SmallVec::<[TermId; 8]>::new();
    let mut locate = |call: &mut Call<'a>, event: Term<'a>| {
        let event = event.unnegated();
        if !unlocated.iter().rev().take(8).any(|&other| other == event.id()) {
            match network.locate(call, event) {
                Err(Stop::Waiting) => unlocated.push(event.id()),
                place => return place,
            }
        }
        Ok((0, Literal::is(0)))
    };
    for alike in rows.chunk_by(|one, other| one.given == other.given) {
        for condition in alike[0].conditions() {
            read_formula(call, condition, &alike[0], &mut locate)?;
        }
    }
    Ok(unlocated.last().copied())
}

/// A row's condition over the network's variables.
fn read_condition<'a>(
    call: &mut Call<'a>,
    row: &Row,
    locate: &mut impl FnMut(&mut Call<'a>, Term<'a>) -> Result<(usize, Literal), Stop>,
) -> Result<Formula, Stop> {
    let mut read = |condition| read_formula(call, condition, row, locate);
    match row.given {
        (only, None) => read(only),
        (first, Some(second)) => Ok(Formula::all(vec![read(first)?, read(second)?])),
    }
}

fn read_formula<'a>(
    call: &mut Call<'a>,
    formula: TermId,
    row: &Row,
    locate: &mut impl FnMut(&mut Call<'a>, Term<'a>) -> Result<(usize, Literal), Stop>,
) -> Result<Formula, Stop> {
    Formula::read(call.term(formula), &mut |event| locate(call, event)).map_err(|stop| match stop {
        Stop::Failed(failure) => row.cite(failure).into(),
        other => other,
    })
}
